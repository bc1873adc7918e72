"""`lenses release`: check an assignment, then regenerate its handout."""

from ..course.course import Course
from ..grading.setup import Setup
from ..grading.worker import grader_for
from ..model.errors import LensesError
from .audit import Audit
from .bench import Bench
from .handout import is_up_to_date, make_handout, notes_for_author, notes_on_withheld, replace_handout
from .leaks import solutions_on_show
from .selfcheck_package import visible_checks


def release(course: Course, setup: Setup, seeds: int, check_only: bool) -> str:
    """Returns what to tell the author. With `check_only`, a handout that is out of date is an error."""
    name, bench = setup.assignment.name, Bench(grader_for(setup))
    audit = Audit(bench, course.source(name), seeds)
    if problems := audit.problems():  # the solution may have failed for want of a file that was withheld
        _stop_for(name, problems + notes_on_withheld(course, name))
    files = make_handout(course, bench)
    _stop_for(name, list(solutions_on_show(setup.assignment, visible_checks(bench))))
    notes = [*audit.notes, *notes_for_author(course, setup.assignment)]
    if is_up_to_date(course, name, files):
        outcome = "the handout is up to date"
    elif check_only:
        raise LensesError(f"The handout of {name} is out of date. Run `lenses release {name}`.")
    else:
        notes += replace_handout(course, name, files)
        outcome = f"wrote {course.release(name)}"
    return "\n  ".join([f"{name}: {outcome}. {audit.summary()}", *notes])


def _stop_for(name: str, problems: list[str]) -> None:
    if problems:
        raise LensesError("\n  ".join([f"{name} was not released:", *problems]))
