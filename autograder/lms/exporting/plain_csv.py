"""The CSV that is written when there is no LMS sheet to fill: a row per student, and a column per question."""

import csv
import io

from ...model.grade import Grade
from ...model.result import SCORE_DECIMALS
from ..collecting.origin import Origin

FORMULA_STARTS = ("=", "+", "-", "@")


def plain_csv(students: list[tuple[Grade, Origin]]) -> bytes:
    """`students` must not be empty."""
    questions = list(dict.fromkeys((mark.notebook, mark.id) for grade, _ in students for mark in grade.marks))
    several_notebooks = len({notebook for notebook, _ in questions}) > 1
    headings = [f"{notebook}/{question}" if several_notebooks else question for notebook, question in questions]

    rows: list[list[object]] = [[*_summary(*students[0]), *headings]]
    for grade, origin in students:
        points = {(mark.notebook, mark.id): mark.score for mark in grade.marks}
        rows.append([*_summary(grade, origin).values(), *map(points.get, questions)])
    return as_csv(rows)


def as_csv(rows: list[list[object]]) -> bytes:
    """A file that a spreadsheet opens as it was meant. None is an empty cell."""
    buffer = io.StringIO()
    csv.writer(buffer).writerows(map(_cell, row) for row in rows)
    # Without the byte order mark, Excel garbles accented names.
    return buffer.getvalue().encode("utf-8-sig", errors="backslashreplace")


def why_no_score(grade: Grade) -> str:
    """Why a grade has no final score, or nothing if it has one."""
    if grade.total is None:
        return "nothing could be graded"
    if grade.broken:
        return f"a check broke on {', '.join(mark.id for mark in grade.broken)}"
    return ""


def remark_on(grade: Grade) -> str:
    return why_no_score(grade) or grade.lateness.remark


def _summary(grade: Grade, origin: Origin) -> dict[str, object]:
    """The columns before the questions, by heading."""
    submitted = grade.lateness.submitted
    return {
        "student": grade.result.student,
        "name": origin.name,
        "lms_id": origin.lms_id,
        "score": grade.final,
        "max_score": grade.max_score,
        "late_penalty": grade.lateness.penalty,
        "days_late": grade.lateness.days,
        "submitted": submitted and submitted.isoformat(timespec="seconds"),
        "remark": remark_on(grade),
    }


def never_a_formula(value: object) -> object:
    """The value, with an apostrophe before text that a spreadsheet would otherwise run."""
    if isinstance(value, str) and value.lstrip().startswith(FORMULA_STARTS):
        return f"'{value}"
    return value


def _cell(value: object) -> object:
    if isinstance(value, float):
        return f"{round(value, SCORE_DECIMALS):.10g}"
    return never_a_formula(value)
