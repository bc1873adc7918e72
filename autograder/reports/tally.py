"""What the class report and the terminal say about a class, gathered one student at a time."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from ..checks.findings import Mistake
from ..model.grade import Grade, Mark
from ..model.result import QuestionResult
from .columns import cells_of

Scored = TypeVar("Scored", bound=QuestionResult | Mark)

# A student can cause any number of notes, of any length. Their feedback has them all.
LONGEST_NOTES = 2000


class ScoreChange(NamedTuple):
    """A student's automatic points before this run and after it."""

    student: str
    before: float | None
    after: float | None


class MistakeCount(NamedTuple):
    """How many students made one known mistake."""

    question: str
    mistake: Mistake
    students: int


@dataclass
class HandMarks:
    """How far the marking of one written question has got. Blank answers need no mark, and are not counted."""

    max_score: float
    given: list[float] = field(default_factory=list)
    waiting: int = 0

    @property
    def mean(self) -> float | None:
        """Of the marks that have been given."""
        return statistics.fmean(self.given) if self.given else None


@dataclass(frozen=True, slots=True)
class StudentSummary:
    """The little that is kept of one grade, so that a class of any size fits in memory."""

    student: str
    name: str
    score: float | None  # the automatic points
    final: float | None
    to_mark: int
    is_late: bool
    cells: tuple[str, ...]  # one for each of COLUMNS
    mistakes: tuple[str, ...]
    flags: tuple[str, ...]  # the notes that ask for a person's look
    repairs: tuple[str, ...]  # the other notes
    lateness: str  # what the columns cannot say about the deadline


class Tally:
    """Nothing that it reports depends on the order in which grades were added."""

    def __init__(self) -> None:
        self.outcomes: dict[str, Counter[str]] = defaultdict(Counter)  # by question
        self.hand_marks: dict[str, HandMarks] = {}  # by question
        self.remarks: dict[str, list[str]] = {}  # about the whole batch, by topic
        self.changes: list[ScoreChange] = []
        self._rows: dict[str, StudentSummary] = {}
        self._mistakes: Counter[tuple[str, Mistake]] = Counter()

    def __contains__(self, student: str) -> bool:
        return student in self._rows

    def __getitem__(self, student: str) -> StudentSummary:
        return self._rows[student]

    def add(self, grade: Grade) -> None:
        """Count a student's grade. A second one for the same student replaces only their row."""
        result = grade.result
        if result.student not in self:
            self._count_questions(grade)
            self._count_hand_marks(grade)
        self._rows[result.student] = StudentSummary(
            result.student,
            grade.name,
            result.score,
            grade.final,
            to_mark=len(grade.waiting),
            is_late=bool(grade.lateness.days),
            cells=cells_of(grade),
            mistakes=tuple(question.mistake.name for question in result.questions if question.mistake),
            flags=_shortened([note.text for note in result.notes if note.attention]),
            repairs=_shortened([note.text for note in result.notes if not note.attention]),
            lateness="" if grade.lateness.days else grade.lateness.remark,
        )

    def _count_questions(self, grade: Grade) -> None:
        for label, question in _by_label(grade.result.questions).items():
            partly_right = question.outcome == "failed" and question.score
            self.outcomes[label]["partly" if partly_right else question.outcome] += 1
            if question.mistake:
                self._mistakes[label, question.mistake] += 1

    def _count_hand_marks(self, grade: Grade) -> None:
        for label, mark in _by_label([mark for mark in grade.marks if mark.written]).items():
            question = self.hand_marks.setdefault(label, HandMarks(mark.max_score))
            if mark in grade.waiting:
                question.waiting += 1
            elif mark.by_hand:
                question.given.append(mark.score or 0.0)

    @property
    def rows(self) -> list[StudentSummary]:
        """Everyone, by id."""
        return [self._rows[student] for student in sorted(self._rows)]

    @property
    def needing_attention(self) -> list[StudentSummary]:
        """Those who are flagged, and first those without a score."""
        return sorted((row for row in self.rows if row.flags), key=lambda row: row.score is not None)

    @property
    def mistakes(self) -> list[MistakeCount]:
        """The known mistakes that were made, from the commonest."""
        counts = [MistakeCount(question, mistake, count) for (question, mistake), count in self._mistakes.items()]
        return sorted(counts, key=lambda found: (-found.students, found.question, found.mistake.name))

    @property
    def scores(self) -> list[float]:
        """The automatic points of those who have any."""
        return [row.score for row in self._rows.values() if row.score is not None]

    @property
    def median(self) -> float | None:
        """Of the automatic points."""
        return _median(self.scores)

    @property
    def median_final(self) -> float | None:
        """Of the points with marks and late penalties."""
        return _median([row.final for row in self._rows.values() if row.final is not None])

    @property
    def late(self) -> int:
        """How many submissions are known to be late."""
        return sum(row.is_late for row in self._rows.values())

    @property
    def to_mark(self) -> int:
        """How many marks people still have to give or confirm."""
        return sum(row.to_mark for row in self._rows.values())


def _by_label(questions: Sequence[Scored]) -> dict[str, Scored]:
    """A question's label names its notebook only where there are several."""
    several_notebooks = len({question.notebook for question in questions}) > 1
    return {f"{one.notebook}/{one.id}" if several_notebooks else one.id: one for one in questions}


def _median(values: list[float]) -> float | None:
    return statistics.median(values) if values else None


def _shortened(notes: list[str]) -> tuple[str, ...]:
    text = " ".join(notes)
    if len(text) <= LONGEST_NOTES:
        return tuple(notes)
    return (f"{text[:LONGEST_NOTES]}… The feedback has the rest.",)
