"""The course's settings, read by both `lenses` and `nbgrader`."""

from autograder.hooks import connect_nbgrader

c = get_config()  # noqa: F821

c.CourseDirectory.course_id = "three-lenses"
c.CourseDirectory.source_directory = "solutions"
c.CourseDirectory.release_directory = "exercises"

# Where the book is published. Hints link to it; without it they link to the local build in _build/html.
# c.Lenses.book_url = "https://example.org/regression/"

# Deadlines are applied by `lenses export`, so changing them needs no regrade.
# c.Deadlines.timezone = "Europe/London"
# c.Deadlines.due = {"price": "2027-01-15 23:59"}
# c.Deadlines.extensions = {"price": {"s01": "2027-01-18 23:59"}}  # by student id or LMS id
# c.Deadlines.percent_per_day = 10  # of the maximum, for each 24 hours begun
# c.Deadlines.grace_minutes = 15

# Every reference solution here takes well under a second.
c.Limits.cell_seconds = 10

connect_nbgrader(c)
