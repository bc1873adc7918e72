"""`lenses export`, from end to end."""

from collections.abc import Iterator
from pathlib import Path

from ..course.settings import Course
from ..gradebook.store import open_gradebook
from ..grading.records import Records
from ..grading.setup import Setup
from ..lms.exporting import export
from ..model.errors import LensesError
from ..model.grade import Grade


def run_export(
    root: Path, name: str, into: Path | None, out: Path | None, column: str | None, allow_unmarked: bool
) -> list[str]:
    course = Course.open(root)
    setup = Setup.of(course, name)
    with open_gradebook(course, setup.assignment) as gradebook:
        records = Records(course, setup, gradebook)
        grades = _current_grades(records)
        try:
            return export(course, name, grades, records.late_policy, into, out, allow_unmarked, column)
        finally:
            records.write_report()


def _current_grades(records: Records) -> Iterator[Grade]:
    """With the marks given since grading, which also go into the feedback. An outdated grade is never exported."""
    name = records.name
    students = records.course.students(name)
    if not students:
        raise LensesError(f"There are no submissions of {name}. Run `lenses grade {name} DOWNLOAD` first.")
    for student in students:
        grade = records.settled(records.read(student)[0])
        if grade is None:
            raise LensesError(
                f"{student} has not been graded since their files, the assignment or the grader last changed. "
                f"Run `lenses grade {name}` first."
            )
        yield records.publish(grade)
