"""Plain data: all that ever passes between a student's code and the checks. Both sides import this package."""
