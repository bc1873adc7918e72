"""`lenses demo`: a generated class, graded for real in a scratch copy of the course."""

import shutil
import sys
import tempfile
from pathlib import Path

from ..authoring.classroom import write_class
from ..course.bundled import bundled_course, copy_course
from ..course.course import Course
from ..grading.pool import Pool
from ..reports.terminal import say
from .grade_command import run_grade
from .mark_command import run_marking

CLASS_SIZE = 30


def run_demo(name: str | None, pool: Pool) -> tuple[Path, str]:
    """Returns the scratch course and the assignment that was graded in it.

    The submissions are made from the bundled solutions and known mistakes, so they can be trusted.
    """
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
    return root, name


def lead_to_marking(root: Path, name: str) -> None:
    """Open the marking page for someone at a terminal. A script must not be kept waiting, so it is only told how."""
    say("\nThe written answers are generated too, from the model answers, so many of them resemble those.")
    if sys.stdin.isatty() and sys.stdout.isatty():
        run_marking(root, name)
    program = shutil.which("lenses", path=Path(sys.executable).parent) or "lenses"
    say(f'To mark them at any time, go to {root} and run "{program}" mark {name}')
