"""A sandboxed autograder for nbgrader courses. It knows nothing about any one subject."""
