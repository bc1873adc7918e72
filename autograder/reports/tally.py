"""What the class report and the terminal say about a class, gathered one student at a time."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from statistics import median

from ..checks.findings import Mistake
from ..model.grade import Grade


@dataclass(frozen=True, slots=True)
class Row:
    student: str
    name: str
    score: float | None
    total: float | None
    to_mark: int
    mistakes: tuple[str, ...]
    attention: tuple[str, ...]
    repairs: tuple[str, ...]


class Tally:
    def __init__(self) -> None:
        self.rows: list[Row] = []
        self.outcomes: dict[str, Counter[str]] = defaultdict(Counter)
        self.mistakes: Counter[tuple[str, Mistake]] = Counter()
        self.remarks: dict[str, list[str]] = {}
        self.changed: list[tuple[str, float | None, float | None]] = []  # a student, and their score before and now

    def add(self, grade: Grade) -> None:
        result = grade.result
        several = len({question.notebook for question in result.questions}) > 1
        for question in result.questions:
            label = f"{question.notebook}/{question.id}" if several else question.id
            partly = question.outcome == "failed" and question.score
            self.outcomes[label]["partly" if partly else question.outcome] += 1
            if question.mistake:
                self.mistakes[label, question.mistake] += 1
        self.rows.append(
            Row(
                result.student,
                grade.name,
                result.score,
                grade.total,
                to_mark=len(grade.waiting),
                mistakes=tuple(question.mistake.name for question in result.questions if question.mistake),
                attention=tuple(note.text for note in result.notes if note.attention),
                repairs=tuple(note.text for note in result.notes if not note.attention),
            )
        )

    @property
    def scores(self) -> list[float]:
        return [row.score for row in self.rows if row.score is not None]

    @property
    def median(self) -> float | None:
        return median(self.scores) if self.scores else None

    @property
    def attention(self) -> list[Row]:
        """Those without a score come first."""
        return sorted((row for row in self.rows if row.attention), key=lambda row: row.score is not None)

    @property
    def to_mark(self) -> int:
        return sum(row.to_mark for row in self.rows)
