"""Reaching a course and its records from inside one of nbgrader's commands."""

import copy
from typing import Any

from ..course.course import Course
from ..grading.records import records_of
from ..model.grade import Grade


def course_of(config: Any, root: str) -> Course:
    """The course as the running command sees it, with its command line's settings."""
    config = copy.deepcopy(config)
    config.CourseDirectory.root = root
    return Course(config)


def current_grades(course: Course, name: str) -> dict[str, Grade]:
    """The grades of those whom this engine has graded, with today's marks and deadlines."""
    with records_of(course, name) as records:
        return {student: grade for student in course.students(name) if (grade := records.grade(student))}
