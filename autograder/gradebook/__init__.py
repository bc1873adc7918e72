"""Keeping results where nbgrader keeps them: its gradebook and its autograded/ folder."""
