"""What the grader makes of one submission. Every output is made from this, with the marks that people add."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from ..checks.findings import CheckResult, Mistake, Outcome
from .assignment import Role
from .submission import Contents

SCORE_DECIMALS = 6
# Why points may not have been earned: a replaced function, a value that equals everything, or a changed answer.
Suspicion = Literal["", "replaced", "agreeable", "changed"]
PICTURES = ("image/png", "image/jpeg")  # the kinds that are kept of a cell's output


@dataclass(frozen=True)
class Note:
    """Something that was repaired or, with `attention`, that a person should look at. The student reads it too."""

    text: str
    attention: bool = False


@dataclass(frozen=True)
class QuestionResult:
    """The automatic points for one question. The score is None when a check itself broke."""

    id: str
    notebook: str
    score: float | None
    max_score: float
    outcome: Outcome
    message: str
    mistake: Mistake | None = None
    checks: tuple[CheckResult, ...] = ()
    suspicion: Suspicion = ""


class Output(NamedTuple):
    """One piece of what a cell showed."""

    # "stdout", "stderr", "value", "image/png" or "image/jpeg" (in base 64), or "cut" where output was dropped.
    kind: str
    text: str


@dataclass(frozen=True)
class ShownCell:
    """A cell of the graded notebook. The student may see all of it except `for_marker`."""

    role: Role
    kind: str  # "code" or "markdown"
    text: str  # without hidden tests
    id: str = ""  # nbgrader's grade_id
    by_student: bool = False  # the text is not the handout's, so nothing in it can be trusted
    number: int = 0  # counts the code cells that ran; 0 for any other
    outputs: tuple[Output, ...] = ()
    error: str = ""  # what the cell raised, as one sentence
    for_marker: str = ""  # how a hidden test failed


@dataclass(frozen=True)
class Result:
    """The automatic grading of one submission."""

    student: str
    max_score: float
    questions: tuple[QuestionResult, ...] = ()
    notes: tuple[Note, ...] = ()
    contents: Contents = "work"
    # A digest of the work behind each cell that carries points, by "notebook/id". Empty for a blank written answer.
    answers: dict[str, str] = field(default_factory=dict)
    work: str = ""  # a digest of all that the student wrote, which a change to the assignment leaves alone
    retry: bool = False  # the fault may be this machine's, so each `lenses grade` tries it again
    notebooks: dict[str, tuple[ShownCell, ...]] = field(default_factory=dict)
    documents: dict[str, bytes] = field(default_factory=dict)  # the student's pictures and PDFs, for the marker

    @property
    def graded(self) -> bool:
        """Whether there was a notebook of this assignment to grade."""
        return self.contents in ("work", "blank")

    @property
    def score(self) -> float | None:
        """The automatic points, or None where no question could be given any."""
        scores = [question.score for question in self.questions if question.score is not None]
        if not self.graded or (self.questions and not scores):
            return None
        return round(sum(scores, 0.0), SCORE_DECIMALS)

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
            "questions": [_question_record(question) for question in self.questions],
        }


def _question_record(question: QuestionResult) -> dict[str, Any]:
    mistake = question.mistake
    return {
        "id": question.id,
        "score": question.score,
        "max_score": question.max_score,
        "outcome": question.outcome,
        "mistake": mistake.name if mistake else None,
        "message": f"{question.message} {mistake.hint}" if mistake else question.message,
    }
