"""From a download to the folders in submitted/, and from such a folder into memory."""
