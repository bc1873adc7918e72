"""Grades out: a plain CSV or a filled copy of the LMS's own sheet, and a zip of feedback to upload."""

import csv
import io
import zipfile
from collections.abc import Iterable
from pathlib import Path

from ...course.settings import Course
from ...model.errors import LensesError
from ...model.grade import Grade
from ..collecting.origin import Origin, origins
from ..lateness import LatePolicy
from .fill import fill
from .sheet import read_sheet


def export(
    course: Course,
    name: str,
    given: Iterable[Grade],
    policy: LatePolicy,
    into: Path | None = None,
    out: Path | None = None,
    allow_unmarked: bool = False,
    column: str | None = None,
) -> list[str]:
    """Write the files, and return the lines to print."""
    known = origins(course, name)
    ordered = sorted(given, key=lambda grade: grade.result.student)
    students = [(grade, known.get(grade.result.student, Origin())) for grade in ordered]
    if not any(grade.max_score for grade in ordered):
        raise LensesError(f"There are no points to export for {name}. Run `lenses grade {name}` first.")
    if column and not into:
        raise LensesError("--column chooses a column of the LMS's sheet, so it needs --into.")
    waiting = _waiting(ordered)
    if waiting and not allow_unmarked:
        raise LensesError(
            f"These marks are still to be given or confirmed in formgrader:{waiting}\n"
            "With --allow-unmarked, an unmarked answer counts as 0, a changed one keeps its mark, and a student with "
            "a broken check gets no grade."
        )
    reports = course.report(name).parent
    if into:
        sheet = read_sheet(into)
        grades, lines = fill(sheet, name, column, students, policy)
        out, data = out or reports / f"{name}-{sheet.lms.name.lower()}{into.suffix}", sheet.encoded()
        if out.exists() and out.samefile(into):
            raise LensesError(f"{out} is the sheet being read, which is never changed. Name another file with --out.")
    else:
        grades = [policy.apply(grade, origin) for grade, origin in students]
        out, data = out or reports / f"{name}.csv", _plain_csv(students, grades)
        lines = [
            f"{one.result.student}: {g.lateness.remark}."
            for one, g in zip(ordered, grades, strict=True)
            if g.lateness.remark
        ]
    if problem := policy.problem or next((one.lateness.remark for one in grades if one.lateness.undecided), ""):
        raise LensesError(problem)
    if waiting:
        lines.append(f"Exported without waiting for:{waiting}")
    if flagged := [one.result.student for one in ordered if one.result.needs_attention and one.total is not None]:
        lines.append(f"Graded, but flagged for a look in the class report: {', '.join(flagged)}.")
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        out.write_bytes(data)
        feedback = _feedback_zip(course, name, students, reports / f"{name}-feedback.zip")
    except OSError as error:
        raise LensesError(f"{error.filename or out} could not be written: {error.strerror}.") from error
    return [
        f"Wrote {out}.",
        *lines,
        *policy.cautions(list(zip(grades, (origin for _, origin in students), strict=True))),
        *feedback,
    ]


def _waiting(grades: list[Grade]) -> str:
    lines = ""
    for grade in grades:
        marks = [
            mark.id + (" (changed since marking)" if mark.stale else "" if mark.written else " (its check broke)")
            for mark in grade.waiting
        ]
        if marks:
            lines += f"\n  {grade.result.student}: {', '.join(marks)}"
    return lines


def _plain_csv(students: list[tuple[Grade, Origin]], grades: list[Grade]) -> bytes:
    cells = list(dict.fromkeys((mark.notebook, mark.id) for grade, _ in students for mark in grade.marks))
    several = len({notebook for notebook, _ in cells}) > 1
    header = ["student", "name", "lms_id", "score", "max_score", "late_penalty", "days_late", "submitted", "remark"]
    rows: list[list[object]] = [[*header, *("/".join(cell) if several else cell[1] for cell in cells)]]
    for (_, origin), grade in zip(students, grades, strict=True):
        points = {(mark.notebook, mark.id): mark.score for mark in grade.marks}
        submitted = grade.lateness.submitted and grade.lateness.submitted.isoformat(timespec="seconds")
        who = [grade.result.student, origin.name, origin.lms_id]
        lateness = [grade.lateness.penalty, grade.lateness.days, submitted, grade.lateness.remark]
        rows.append([*who, grade.final, grade.max_score, *lateness, *map(points.get, cells)])
    buffer = io.StringIO()
    csv.writer(buffer).writerows(map(_cell, row) for row in rows)
    return buffer.getvalue().encode("utf-8-sig")  # without the mark, Excel garbles accented names


def _cell(value: object) -> object:
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{value}"  # or a spreadsheet would run it as a formula
    return f"{round(value, 6):.10g}" if isinstance(value, float) else value


def _feedback_zip(course: Course, name: str, students: list[tuple[Grade, Origin]], path: Path) -> list[str]:
    pages = {
        f"{origin.prefix}{name}-feedback.html": page
        for grade, origin in students
        for page in course.feedback(grade.result.student, name).glob("*.html")
        if origin.prefix
    }
    if not pages:
        return []
    path.parent.mkdir(exist_ok=True)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for inside, page in pages.items():
            archive.write(page, inside)
    return [f"Wrote {path}, with feedback to upload for {len(pages)} of {len(students)} students."]
