"""Driving a sandbox from outside: starting it, holding it to its limits, and carrying on after it dies."""
