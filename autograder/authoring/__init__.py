"""For whoever writes an assignment: the checks on its checks, and the making of its handout."""
