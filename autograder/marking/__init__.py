"""`lenses mark`: the marking page, served on this machine or written as one file for each marker of a team."""
