"""The one result type, from which the JSON, gradebook, feedback, report and Gradescope output are all made."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from .checks.verdict import CheckResult, Mistake, Outcome


@dataclass(frozen=True)
class Note:
    """Something that was repaired or, with `attention`, that a person should look at. The student reads it too."""

    text: str
    attention: bool = False


@dataclass(frozen=True)
class Question:
    """The automatic points for one question. The score is None when a check itself broke."""

    id: str
    notebook: str
    score: float | None
    max_score: float
    outcome: Outcome
    message: str
    mistake: Mistake | None = None
    checks: tuple[CheckResult, ...] = ()


@dataclass(frozen=True)
class Result:
    student: str
    max_score: float
    questions: tuple[Question, ...] = ()
    notes: tuple[Note, ...] = ()
    graded: bool = True
    # A digest of the work behind each cell that carries points, by "notebook/id". Empty for a blank written answer.
    answers: dict[str, str] = field(default_factory=dict)
    work: str = ""  # a digest of all that the student wrote, which a change to the assignment leaves alone

    @property
    def score(self) -> float | None:
        scores = [question.score for question in self.questions if question.score is not None]
        if not self.graded or (self.questions and not scores):
            return None
        return round(sum(scores, 0.0), 6)

    @property
    def needs_attention(self) -> bool:
        return any(note.attention for note in self.notes)

    def record(self) -> dict[str, Any]:
        """The line that `lenses grade --json` prints."""
        return {
            "student": self.student,
            "status": "needs_attention" if self.needs_attention else "graded",
            "score": self.score,
            "max_score": self.max_score,
            "notes": [note.text for note in self.notes],
            "questions": [
                {
                    "id": question.id,
                    "score": question.score,
                    "max_score": question.max_score,
                    "outcome": question.outcome,
                    "mistake": question.mistake and question.mistake.name,
                    "message": question.message + (f" {question.mistake.hint}" if question.mistake else ""),
                }
                for question in self.questions
            ],
        }

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "Result":
        """The inverse of `dataclasses.asdict`."""

        def question(fields: dict[str, Any]) -> Question:
            mistake = fields["mistake"] and Mistake(**fields["mistake"])
            checks = tuple(CheckResult(**check) for check in fields["checks"])
            return replace(Question(**fields), mistake=mistake, checks=checks)

        questions = tuple(map(question, data["questions"]))
        return replace(cls(**data), questions=questions, notes=tuple(Note(**note) for note in data["notes"]))


@dataclass(frozen=True)
class Mark:
    """What the gradebook holds for one cell that carries points. A marker's score outranks the automatic one."""

    id: str
    notebook: str
    written: bool  # marked by a person, not by a check
    score: float | None  # extra credit included; None until someone has marked it
    max_score: float
    by_hand: bool = False
    stale: bool = False  # marked by hand, but the answer has changed since


@dataclass(frozen=True)
class Standing:
    """A student's result together with the marks that people have added since."""

    result: Result
    marks: tuple[Mark, ...]  # in notebook order; empty when nothing could be graded
    max_score: float  # automatic and written points
    submitted: datetime | None = None  # in UTC, without a zone, as nbgrader stores it
    comments: dict[str, str] = field(default_factory=dict)  # the marker's, by "notebook/id"
    name: str = ""  # as the LMS shows it

    @property
    def waiting(self) -> tuple[Mark, ...]:
        """The marks that a person still has to give or confirm."""
        return tuple(mark for mark in self.marks if mark.score is None or mark.stale)

    @property
    def total(self) -> float | None:
        """The points so far, before any late penalty, or None when nothing could be graded."""
        return round(sum(mark.score or 0.0 for mark in self.marks), 6) if self.result.graded else None
