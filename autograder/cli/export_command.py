"""`lenses export`, from end to end."""

from functools import partial
from pathlib import Path

from ..course.course import Course
from ..course.database import graded_assignments
from ..grading.records import Records, records_of
from ..lms.collecting.origin import origins_of_all
from ..lms.exporting.export import ExportOptions, cautions, export, export_term, refuse_unready
from ..lms.exporting.people import GradedAssignment
from ..lms.exporting.sheet import read_sheet
from ..lms.roster import remembered_roster
from ..model.errors import LensesError
from ..model.grade import Grade
from ..reports.feedback import feedback_path


def run_export(
    root: Path, name: str | None, into: Path | None, out: Path | None, column: str | None, allow_unmarked: bool
) -> list[str]:
    """Export one assignment or, without a name, the term. Returns the lines to print."""
    course = Course.open(root)
    if name is not None:
        course.require(name)
        return _export_one(course, name, ExportOptions(read_sheet(into) if into else None, column, out, allow_unmarked))
    if into or column:
        raise LensesError("A sheet is filled for one assignment at a time: run `lenses export NAME --into SHEET`.")
    return _export_term(course, ExportOptions(out=out, allow_unmarked=allow_unmarked))


def _export_one(course: Course, name: str, options: ExportOptions) -> list[str]:
    with records_of(course, name) as records:
        # The sheet's times are stored first, so that the grades and their feedback are made with them.
        changed_times = records.learn_from(options.sheet) if options.sheet else []
        grades = _current_grades(records)
        _refuse_disputed(records, options)
        page_of = partial(feedback_path, course, records.setup.assignment)
        return export(course, name, grades, records.late_policy, page_of, options) + changed_times


def _export_term(course: Course, options: ExportOptions) -> list[str]:
    """Nothing is written unless each assignment that has submissions could be exported by itself."""
    names = course.assignments()
    if not names:
        course.require("")  # which says that this is not a course
    graded = graded_assignments(course.gradebook_address)
    assignments, lines, refusals = [], [], []
    for name in names:
        if not course.students(name) and name not in graded:
            continue
        try:
            assignment, its_cautions = _ready_for_the_term(course, name, options)
        except LensesError as error:  # the others are tried too, so that one run names all that is left to do
            refusals.append(f"{name}: {error}")
        else:
            assignments.append(assignment)
            lines += [f"{name}: {line}" for line in its_cautions]
    if refusals:
        raise LensesError("\n".join(["The term's table was not written.", *refusals]))
    with_points = [assignment for assignment in assignments if assignment.grades[0].max_score]
    if not with_points:
        raise LensesError("There are no grades to export. Run `lenses grade NAME DOWNLOAD` first.")
    if left_out := sorted(set(names) - {assignment.name for assignment in with_points}):
        lines.append(f"Left out, as they have no submissions or no points: {', '.join(left_out)}.")
    if removed := sorted(graded - set(names)):
        lines.append(f"Left out, as they were graded but are no longer in {course.source('.')}: {', '.join(removed)}.")
    return export_term(course, with_points, options.out) + lines


def _ready_for_the_term(course: Course, name: str, options: ExportOptions) -> tuple[GradedAssignment, list[str]]:
    """One assignment's grades, and what there is to say about them."""
    with records_of(course, name) as records:
        grades = _current_grades(records)
        _refuse_disputed(records, options)
    if grades[0].max_score:
        refuse_unready(name, grades, records.late_policy, options)
    origins = origins_of_all(course, name)
    students = [(grade, origins[grade.result.student]) for grade in grades]
    assignment = GradedAssignment(name, grades, origins, remembered_roster(course, name, origins))
    return assignment, cautions(students, records.late_policy)


def _refuse_disputed(records: Records, options: ExportOptions) -> None:
    """Where two markers disagree, the mark in force is merely the one that arrived first."""
    disputes = records.gradebook.disputes()
    if disputes and not options.allow_unmarked:
        raise LensesError(
            f"Markers disagree, and nobody has decided (changes waiting: {disputes}). Do so under Attention in "
            f"`lenses mark {records.name}`. With --allow-unmarked, whatever was saved first counts."
        )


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
