"""Turning one submission into a result. It runs in a worker, outside the sandbox, and never imports nbgrader."""
