"""A student's grade: the automatic result, with what people have decided since."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

from .marking import Item
from .result import SCORE_DECIMALS, Result


@dataclass(frozen=True)
class Mark:
    """What the gradebook holds for one cell that carries points. A marker's score outranks the automatic one."""

    id: str
    notebook: str
    written: bool  # marked by a person, not by a check
    score: float | None  # extra credit included; None until someone has marked it
    max_score: float
    by_hand: bool = False
    stale: bool = False  # marked by hand, but the answer or the question has changed since
    extra_credit: float = 0
    items: tuple[Item, ...] = ()  # the rubric's items and the reusable comments that the marker applied
    adjustment: float = 0  # what the marker added to the items' points


@dataclass(frozen=True)
class DueDates:
    """The deadline and the extensions that were set in formgrader."""

    due: datetime | None = None  # in UTC
    extra_time: dict[str, timedelta] = field(default_factory=dict)  # by student


@dataclass(frozen=True)
class Lateness:
    """How the deadline applies to one submission."""

    submitted: datetime | None = None  # in UTC
    days: int | None = None  # None when it cannot be known
    penalty: float = 0  # in points
    remark: str = ""  # for the instructor
    undecided: bool = False  # the deadline settings leave the penalty in doubt, and the remark says why


@dataclass(frozen=True)
class Grade:
    """Everything behind the one number that a student gets."""

    result: Result
    marks: tuple[Mark, ...]  # in notebook order; empty when nothing could be graded
    max_score: float  # automatic and written points
    timestamp: datetime | None = None  # of the submission: in UTC, without a zone, as nbgrader stores it
    comments: dict[str, str] = field(default_factory=dict)  # the marker's, by "notebook/id"
    name: str = ""  # as the LMS shows it
    lateness: Lateness = Lateness()

    @property
    def waiting(self) -> tuple[Mark, ...]:
        """The marks that a person still has to give or confirm."""
        return tuple(mark for mark in self.marks if mark.score is None or mark.stale)

    @property
    def broken(self) -> tuple[Mark, ...]:
        """The automatic questions that have no score, since their checks broke."""
        return tuple(mark for mark in self.marks if mark.score is None and not mark.written)

    @property
    def total(self) -> float | None:
        """The points so far, before any late penalty, or None when nothing could be graded."""
        if not self.result.graded:
            return None
        return round(sum(mark.score or 0.0 for mark in self.marks), SCORE_DECIMALS)

    @property
    def final(self) -> float | None:
        """The points after the late penalty, or None when no number may be given out."""
        if self.total is None or self.broken or self.lateness.undecided:
            return None
        return round(self.total - self.lateness.penalty, SCORE_DECIMALS)
