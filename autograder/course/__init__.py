"""A course on disk: its settings and folders, and its assignments read into plain data."""
