"""Comparing a result with the right one, and saying how they differ."""
