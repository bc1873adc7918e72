"""The plain data that every other package passes around. Nothing here reads a course or runs code."""
