"""Keeping results in nbgrader's own gradebook, beside the marks that people give. Start at `store`."""
