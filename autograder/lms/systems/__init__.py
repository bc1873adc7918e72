"""One file for each learning management system. `description` says what such a file provides."""
