"""From the files that a student handed in to the notebooks that they meant: choose, parse, match, rebuild."""
