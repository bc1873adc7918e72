"""The systems that are understood. A new one is one file in this folder, and its place in this list."""

from . import blackboard, brightspace, canvas, moodle

# The first to recognise a sheet's header gets it, so the more particular tests come first.
SYSTEMS = (brightspace.LMS, moodle.LMS, canvas.LMS, blackboard.LMS)
