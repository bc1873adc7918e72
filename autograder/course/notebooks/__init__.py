"""From a source as its author wrote it, in text or as .ipynb, to a notebook with all of nbgrader's metadata."""
