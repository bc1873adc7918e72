"""Check that the grades are ready to leave, and write the sheet and the zip of feedback, each whole or not at all."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ...course.course import BUILT_BOOK, SET_BOOK_URL, Course
from ...course.writing import write_atomically
from ...model.errors import LensesError
from ...model.grade import Grade, Mark
from ..collecting.origin import Origin, origins
from ..lateness import LatePolicy
from .column import choose_column
from .feedback_zip import feedback_zip
from .fill import fill
from .people import GradedAssignment
from .plain_csv import plain_csv, remark_on
from .sheet import Sheet
from .term import term_table

Students = list[tuple[Grade, Origin]]
TERM_FILE = "term-grades"
MOST_WAITING_LISTED = 20  # so that the reason for a refusal stays on the screen


@dataclass(frozen=True)
class ExportOptions:
    """What was asked for on the command line."""

    sheet: Sheet | None = None  # to fill; without one, a plain CSV is written
    column: str | None = None
    out: Path | None = None
    allow_unmarked: bool = False


def export(
    course: Course,
    name: str,
    grades: list[Grade],
    policy: LatePolicy,
    page_of: Callable[[str], Path],
    options: ExportOptions,
) -> list[str]:
    """Write the files, and return the lines to print.

    The grades have had the policy applied already. `page_of` says where a student's feedback page is.
    """
    known = origins(course, name)
    students = [(grade, known.get(grade.result.student, Origin())) for grade in grades]
    by_student = {grade.result.student: origin for grade, origin in students}
    refuse_unready(name, grades, policy, options)

    reports = course.report(name).parent
    out, content, lines = _grade_file(name, students, options, reports)
    feedback = feedback_zip(course, name, by_student, page_of)
    _write(out, content)
    lines = [f"Wrote {out}.", *lines]
    if waiting := _waiting(grades):
        lines += ["Exported without waiting for:", *waiting]
    lines += cautions(students, policy)
    if feedback.included:
        path = reports / f"{name}-feedback.zip"
        _write(path, feedback.content)
        lines.append(f"Wrote {path}, with feedback to upload for {len(feedback.included)} of {len(grades)} students.")
    if not course.settings.book_url and any(_links_to_local_book(page_of(student)) for student in by_student):
        lines.append(f"Links to the book in the feedback are dead for students. {SET_BOOK_URL}")
    return lines + feedback.left_out


def _links_to_local_book(page: Path) -> bool:
    return page.is_file() and f"../{BUILT_BOOK}".encode() in page.read_bytes()


def export_term(course: Course, assignments: list[GradedAssignment], out: Path | None) -> list[str]:
    """Write one table of these assignments, which have passed `refuse_unready`. Returns the lines to print."""
    out = out or course.report(TERM_FILE).with_suffix(".csv")
    content, lines = term_table(assignments)
    _write(out, content)
    return [f"Wrote {out}, with {', '.join(assignment.name for assignment in assignments)}.", *lines]


def refuse_unready(name: str, grades: list[Grade], policy: LatePolicy, options: ExportOptions) -> None:
    """Stop, with the cause, unless these grades may leave."""
    if not any(grade.max_score for grade in grades):
        raise LensesError(f"There are no points to export for {name}. Run `lenses grade {name}` first.")
    if options.column and not options.sheet:
        raise LensesError("--column chooses a column of the LMS's sheet, so it needs --into.")
    if policy.problem:
        raise LensesError(policy.problem)
    for grade in grades:
        if grade.lateness.undecided:
            raise LensesError(f"The lateness of {grade.result.student} cannot be judged. {grade.lateness.remark}")
    if (waiting := _waiting(grades)) and not options.allow_unmarked:
        unlisted = waiting[MOST_WAITING_LISTED:]
        lines = [
            f"These marks are still to be given or confirmed, with `lenses mark {name}` or in formgrader:",
            *waiting[:MOST_WAITING_LISTED],
            *([f"  and those of {len(unlisted)} more"] if unlisted else []),
            "With --allow-unmarked, an unmarked answer counts as 0, a changed one keeps its mark, and a student with "
            "a broken check gets no grade.",
        ]
        raise LensesError("\n".join(lines))


def _grade_file(name: str, students: Students, options: ExportOptions, reports: Path) -> tuple[Path, bytes, list[str]]:
    """Where the grades go, what is to be written there, and the lines to print about it."""
    sheet = options.sheet
    if not sheet:
        lines = [f"{grade.result.student}: {remark_on(grade)}." for grade, _ in students if remark_on(grade)]
        return options.out or reports / f"{name}.csv", plain_csv(students), lines
    out = options.out or reports / f"{name}-{sheet.lms.name.lower()}{sheet.path.suffix}"
    if out.exists() and out.samefile(sheet.path):
        raise LensesError(f"{out} is the sheet being read, which is never changed. Name another file with --out.")
    column = choose_column(sheet, name, options.column)
    lines = fill(sheet, column, students)
    return out, sheet.for_import(column), lines


def cautions(students: Students, policy: LatePolicy) -> list[str]:
    """What the instructor should know about grades that were exported as they stand."""
    lines = []
    grades = [grade for grade, _ in students]
    flagged = [grade.result.student for grade in grades if grade.result.needs_attention and grade.total is not None]
    if flagged:
        lines.append(f"Graded, but flagged for a look in the class report: {', '.join(flagged)}.")
    return lines + policy.cautions(students)


def _waiting(grades: list[Grade]) -> list[str]:
    """An indented line for each student who has marks that a person still has to give or confirm."""
    waiting = [grade for grade in grades if grade.waiting]
    return [f"  {grade.result.student}: {', '.join(map(_why_waiting, grade.waiting))}" for grade in waiting]


def _why_waiting(mark: Mark) -> str:
    if mark.stale:
        return f"{mark.id} (changed since marking)"
    return mark.id if mark.written else f"{mark.id} (its check broke)"


def _write(path: Path, content: bytes) -> None:
    try:
        write_atomically(path, content)
    except OSError as error:
        raise LensesError(f"{path} could not be written, and is as it was: {error.strerror}.") from error
