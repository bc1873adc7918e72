"""Grades out: a plain CSV or a filled copy of the LMS's own sheet, and a zip of feedback to upload."""
