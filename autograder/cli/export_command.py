"""`lenses export`, from end to end."""

from functools import partial
from pathlib import Path

from ..course.course import Course
from ..gradebook.store import open_gradebook
from ..grading.records import Records
from ..grading.setup import Setup
from ..lms.exporting.export import ExportOptions, export
from ..lms.exporting.matching import remember_times
from ..lms.exporting.sheet import read_sheet
from ..model.errors import LensesError
from ..model.grade import Grade
from ..reports.feedback import feedback_path


def run_export(
    root: Path, name: str, into: Path | None, out: Path | None, column: str | None, allow_unmarked: bool
) -> list[str]:
    """Returns the lines to print."""
    course = Course.open(root)
    setup = Setup.of(course, name)
    sheet = read_sheet(into) if into else None
    with open_gradebook(course, setup.assignment) as gradebook:
        # The sheet's times are stored first, so that the grades and their feedback are made with them.
        changed_times = remember_times(course, name, sheet) if sheet else []
        records = Records(course, setup, gradebook)
        try:
            grades = _current_grades(records)
        finally:
            records.write_report()
        page_of = partial(feedback_path, course, setup.assignment)
        options = ExportOptions(sheet, column, out, allow_unmarked)
        return export(course, name, grades, records.late_policy, page_of, options) + changed_times


def _current_grades(records: Records) -> list[Grade]:
    """With the marks given since grading, which also go into the feedback. An outdated grade is never exported."""
    name = records.name
    students = records.course.students(name)
    if not students:
        raise LensesError(f"There are no submissions of {name}. Run `lenses grade {name} DOWNLOAD` first.")
    grades = []
    for student in students:
        ticket, _ = records.read(student)
        grade = records.settled(ticket)
        if grade is None:
            raise LensesError(
                f"{student} has not been graded since their files, the assignment or the grader last changed. "
                f"Run `lenses grade {name}` first."
            )
        grades.append(records.publish(ticket, grade))
    return grades
