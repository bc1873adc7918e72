"""`lenses demo`: a generated class, graded for real in a scratch copy of the course."""

import tempfile
from pathlib import Path

from ..authoring.classroom import write_class
from ..course.bundled import bundled_course, copy_course
from ..course.course import Course
from ..grading.pool import Pool
from ..reports.terminal import say
from .grade_command import run_grade

CLASS_SIZE = 30


def run_demo(name: str | None, pool: Pool) -> None:
    """The submissions are made from the bundled solutions and known mistakes, so they can be trusted."""
    root = Path(tempfile.mkdtemp(prefix="lenses-demo-"))
    copy_course(root)
    if (built := bundled_course() / "_build").is_dir():
        (root / "_build").symlink_to(built)  # so that the hints' links open
    course = Course.open(root)
    name = name or course.assignments()[0]
    write_class(course.assignment(name), root / "download", CLASS_SIZE)
    say(f"These {CLASS_SIZE} submissions of {name} are generated, and are graded for real in {root}.")
    run_grade(root, name, root / "download", pool, as_json=False, force=False, trust=True)
    say("Open that report in a browser. Each student's name in it leads to their feedback page.")
