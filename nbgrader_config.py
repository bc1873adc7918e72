"""The course's settings, read by both `lenses` and `nbgrader`."""

from autograder.hooks import connect_nbgrader

c = get_config()  # noqa: F821

c.CourseDirectory.course_id = "three-lenses"
c.CourseDirectory.source_directory = "solutions"
c.CourseDirectory.release_directory = "exercises"

# Where the book is published. Hints link to it; without it they link to the local build in _build/html.
# c.Lenses.book_url = "https://example.org/regression/"

# Every reference solution here takes well under a second.
c.Limits.cell_seconds = 10

connect_nbgrader(c)
