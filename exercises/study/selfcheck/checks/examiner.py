"""Examining one question. The grader and the self-check differ only in where the right answers come from."""

import re
import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path

import pytest

from .calls import TIMEOUT, UNDEFINED, Caller, Error
from .compare import Mismatch
from .findings import CheckResult, Findings, Outcome
from .proxy import CallError, Proxy
from .recognise import Key, recognise
from .suite import Check, Suite

# Cuts an error down to what may be shown. One raised on graded inputs could otherwise carry them to the student.
Censor = Callable[[Error], Error]


def uncensored(error: Error) -> Error:
    return error


class Examiner(ABC):
    """With `reveal`, its reasons give the expected values, as the self-check's do."""

    def __init__(self, suite: Suite, seed: str, reveal: bool) -> None:
        self.suite = suite
        self.seed = seed
        self.reveal = reveal

    @abstractmethod
    def reference(self, check: Check) -> Caller:
        """What answers this check's calls to `reference`."""

    @abstractmethod
    def key(self, question: str) -> Key:
        """How the known mistakes of this question reply."""

    def checks(self, question: str) -> list[Check]:
        return self.suite.of(question)

    def assess(self, question: str, student: Caller, censor: Censor = uncensored) -> Findings:
        """Run a question's checks and, if it fails any, look for a known mistake."""
        results: list[CheckResult] = []
        for check in self.checks(question):
            if results and results[-1].outcome == "timeout":  # an endless loop is paid for once
                results.append(CheckResult(check.title, check.weight, "timeout", "Not run after the time-out."))
            else:
                results.append(self.run(check, Proxy(student), Proxy(self.reference(check)), censor))
        findings = Findings(tuple(results))
        if findings.outcome != "failed":
            return findings
        return Findings(findings.checks, recognise(self.key(question), student))

    def run(self, check: Check, student: Proxy, reference: Proxy, censor: Censor = uncensored) -> CheckResult:
        raised = self.suite.run(check, student, reference, self.seed)
        if isinstance(raised, KeyboardInterrupt):
            raise raised
        return CheckResult(check.title, check.weight, *self._explain(raised, check, student, censor))

    def _explain(
        self, raised: BaseException | None, check: Check, student: Proxy, censor: Censor
    ) -> tuple[Outcome, str]:
        match raised:
            case None:
                return "passed", ""
            case CallError() if raised.proxy is student:
                return self._explain_error(censor(raised.error), check.question)
            case CallError():
                return "grader_error", f"The reference gave no answer ({raised.error.kind})."
            case Mismatch():
                return "failed", f"{raised} {raised.detail if self.reveal else ''}".strip()
            case pytest.fail.Exception() if str(raised).startswith("DID NOT RAISE"):
                expected = re.findall(r"\w+", str(raised))[-1]
                return "failed", f"Your function should raise {expected} here, but returned a value."
            case AssertionError() | pytest.fail.Exception():
                # Only the author's own words are safe to show: numpy.testing prints the expected values.
                where = Path(traceback.extract_tb(raised.__traceback__)[-1].filename)
                own_words = where == self.suite.path or not isinstance(raised, AssertionError)
                return "failed", (own_words and str(raised)) or "The result is not right."
        what = f"{type(raised).__name__}: {raised}" if self.reveal else type(raised).__name__
        return "grader_error", f"The check itself broke ({what})."

    def _explain_error(self, error: Error, question: str) -> tuple[Outcome, str]:
        if error.kind == UNDEFINED:
            return "unanswered", error.message
        if error.kind == "NotImplementedError":
            if error.function not in (question, ""):
                return "unanswered", f"It calls `{error.function}`, which is not answered yet."
            return "unanswered", f"`{question}` is not answered: it still raises NotImplementedError."
        if error.stopped:
            return "timeout" if error.kind == TIMEOUT else "failed", error.message
        return "failed", f"Your code raised {error}."
