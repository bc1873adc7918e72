"""What the checks concluded about one question."""

from dataclasses import dataclass
from typing import Literal

Outcome = Literal["passed", "failed", "timeout", "unanswered", "grader_error"]


@dataclass(frozen=True)
class Mistake:
    name: str
    hint: str
    see: str  # a section of the book, as "book/page.html#label"; may be empty


@dataclass(frozen=True)
class CheckResult:
    title: str
    weight: float
    outcome: Outcome
    reason: str = ""


@dataclass(frozen=True)
class Findings:
    checks: tuple[CheckResult, ...]
    mistake: Mistake | None = None

    @property
    def share(self) -> float:
        """The part of the question's points that was earned."""
        earned = sum(check.weight for check in self.checks if check.outcome == "passed")
        return earned / sum(check.weight for check in self.checks)

    @property
    def deciding(self) -> CheckResult:
        """The check that best explains the score: the first with the gravest outcome."""
        gravity = ["grader_error", "timeout", "failed", "unanswered", "passed"]
        return min(self.checks, key=lambda check: gravity.index(check.outcome))

    @property
    def outcome(self) -> Outcome:
        return self.deciding.outcome
