"""What the checks concluded about one question."""

from dataclasses import dataclass
from typing import Literal

Outcome = Literal["passed", "failed", "timeout", "unanswered", "grader_error"]
GRAVEST_FIRST = ["grader_error", "timeout", "failed", "unanswered", "passed"]


@dataclass(frozen=True)
class Mistake:
    """A known mistake, as a student is told of it."""

    name: str
    hint: str
    see: str  # a section of the book, as "book/page.html#label"; may be empty


@dataclass(frozen=True)
class CheckResult:
    """How one check ended."""

    title: str
    weight: float
    outcome: Outcome
    reason: str = ""


@dataclass(frozen=True)
class Findings:
    """The results of all of one question's checks, and the known mistake that explains them, if one does."""

    checks: tuple[CheckResult, ...]
    mistake: Mistake | None = None
    example: tuple[str, ...] = ()  # lines that show the smallest failing input, in the self-check only

    @property
    def share(self) -> float:
        """The part of the question's points that was earned."""
        earned = sum(check.weight for check in self.checks if check.outcome == "passed")
        return earned / sum(check.weight for check in self.checks) if earned else 0.0

    @property
    def deciding(self) -> CheckResult:
        """The check that best explains the score: the first with the gravest outcome."""
        return min(self.checks, key=lambda check: GRAVEST_FIRST.index(check.outcome))

    @property
    def outcome(self) -> Outcome:
        return self.deciding.outcome
