"""Reaching a course and its records from inside one of nbgrader's commands."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ..course.course import Course
from ..gradebook.store import open_gradebook
from ..grading.records import Records
from ..grading.setup import Setup
from ..model.grade import Grade


def course_of(config: Any, root: str) -> Course:
    """The course as the running command sees it, with its command line's settings."""
    config = copy.deepcopy(config)
    config.CourseDirectory.root = root
    return Course(config)


@contextmanager
def records_of(course: Course, name: str) -> Iterator[Records]:
    """An assignment's records. Afterwards the class report and the gradebook's late penalties are up to date."""
    setup = Setup.of(course, name)
    with open_gradebook(course, setup.assignment) as gradebook:
        records = Records(course, setup, gradebook)
        try:
            yield records
        finally:
            records.write_report()


def current_grades(course: Course, name: str) -> dict[str, Grade]:
    """The grades of those whom this engine has graded, with today's marks and deadlines."""
    with records_of(course, name) as records:
        return {student: grade for student in course.students(name) if (grade := records.grade(student))}
