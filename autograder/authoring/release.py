"""`lenses release`: check an assignment, then regenerate its handout."""

import copy
import logging
import shutil
import tempfile
from pathlib import Path

from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory

from ..course.load import PRIVATE_FILES
from ..course.settings import Course
from ..grading.grader import Grader
from ..grading.setup import Setup
from ..grading.worker import grader_for
from ..model.errors import LensesError
from .audit import Audit
from .handout import add_selfcheck, same_handout


def release(course: Course, setup: Setup, seeds: int, check_only: bool) -> str:
    """Returns a line that sums up. With `check_only`, a handout that is out of date is an error."""
    name, grader = setup.assignment.name, grader_for(setup)
    audit = Audit(grader, course.source(name), seeds)
    if audit.problems:
        raise LensesError("\n  ".join([f"{name} was not released:", *audit.problems]))
    with tempfile.TemporaryDirectory(dir=course.state) as scratch:
        fresh = _generate(course, grader, Path(scratch))
        if leaks := audit.leaks(fresh):
            raise LensesError("\n  ".join([f"{name} was not released:", *leaks]))
        if same_handout(fresh, course.release(name)):
            return f"{name}: the handout is up to date. {audit.summary}"
        if check_only:
            raise LensesError(f"The handout of {name} is out of date. Run `lenses release {name}`.")
        shutil.rmtree(course.release(name), ignore_errors=True)
        shutil.copytree(fresh, course.release(name))
    return f"{name}: wrote {course.release(name)}. {audit.summary}"


def _generate(course: Course, grader: Grader, scratch: Path) -> Path:
    name, config = grader.assignment.name, copy.deepcopy(course.config)
    config.CourseDirectory.update(assignment_id=name, release_directory=str(scratch.relative_to(course.root)))
    config.CourseDirectory.ignore = [*course.directory.ignore, *(PRIVATE_FILES if grader.assignment.checks else [])]
    # The gradebook is brought up to date when grading, where marks that were already given can be kept.
    config.GenerateAssignment.update(no_database=True, post_convert_hook=None)
    config.SaveCells.enabled = False
    directory = CourseDirectory(config=config)
    try:
        GenerateAssignment(directory, config=config, log=logging.getLogger(__name__)).start()
    except NbGraderException as error:
        raise LensesError(f"nbgrader could not generate the handout of {name}: {error}") from error
    folder = Path(directory.format_path(directory.release_directory, ".", name))
    add_selfcheck(course, grader, folder)
    return folder
