"""Gathering what a worker needs to grade one of a course's assignments."""

from pathlib import Path

from .course.bundled import bundled_course
from .course.load import load_assignment
from .course.settings import Course
from .judge.grader import Task
from .run.template import Conditions
from .sandbox.policy import Policy


def load_task(course: Course, name: str, trust: bool = False, download: Path | None = None) -> Task:
    assignment = load_assignment(course, name)
    private = [course.root, bundled_course(), course.source("."), course.submitted(".", "."), *filter(None, [download])]
    if course.directory.db_url.startswith("sqlite:///"):
        private.append(course.root / course.directory.db_url.removeprefix("sqlite:///"))
    policy = Policy(
        "trusted" if trust else "required",
        secret=tuple(str(path.resolve()) for path in private),
        readable=tuple(str(course.root / path) for path in course.settings.readable),
    )
    return Task(assignment, course.seed(), Conditions(policy, course.limits, assignment.imports))
