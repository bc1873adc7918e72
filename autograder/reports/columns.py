"""The columns of the class report's table of everyone. A new column is one more entry in COLUMNS."""

from collections.abc import Callable
from typing import NamedTuple

from ..model.grade import Grade
from .pages import points


class ReportColumn(NamedTuple):
    """A title, and how to get one student's number. None is shown as a dash."""

    title: str
    value: Callable[[Grade], float | None]


def _by_hand(grade: Grade) -> float | None:
    """What markers added to the automatic points, or took from them."""
    has_marks = any(mark.by_hand or mark.extra_credit for mark in grade.marks)
    if grade.total is None or not has_marks:
        return None
    return grade.total - (grade.result.score or 0.0)


COLUMNS = (
    ReportColumn("Automatic", lambda grade: grade.result.score),
    ReportColumn("By hand", _by_hand),
    ReportColumn("To mark", lambda grade: len(grade.waiting) or None),
    ReportColumn("Total", lambda grade: grade.total),
    ReportColumn("Days late", lambda grade: grade.lateness.days),
    ReportColumn("Penalty", lambda grade: grade.lateness.penalty or None),
    ReportColumn("Final", lambda grade: grade.final),
)


def cells_of(grade: Grade) -> tuple[str, ...]:
    """One student's text under each column."""
    return tuple(points(column.value(grade)) for column in COLUMNS)
