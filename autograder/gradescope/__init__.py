"""The Gradescope autograder: `bundle` writes the zip, and the rest runs in Gradescope's container."""
