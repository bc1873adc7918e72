"""From submissions to results. Start with `grader.py`, which grades one, and `batch.py`, which grades a class."""
