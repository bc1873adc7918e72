"""Examining one question. The grader and the self-check differ only in where the right answers come from."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import NamedTuple

from .calls import Caller, Reply
from .comparing.mismatch import with_public_labels
from .explaining.arguments import Parameters
from .explaining.diagnosis import Diagnosis
from .explaining.example import smallest_example
from .explaining.failure import Failure
from .explaining.probing import Probing
from .explaining.recognise import Key, recognise
from .explaining.trials import Trials
from .explaining.variations import Variation
from .explaining.verdicts import Audience, Censor, uncensored, verdict
from .findings import CheckResult, Findings
from .reaching.kinds import Guide
from .reaching.proxy import REFERENCE, Link, Proxy
from .suite import Check, Suite


class Attempt(NamedTuple):
    """One run of one check."""

    result: CheckResult
    student: Link
    raised: BaseException | None = None


class Examiner(ABC):
    """With `reveal`, its reasons give the expected values, as the self-check's do."""

    explains = True  # whether a failure that is no known mistake gets a diagnosis

    def __init__(self, suite: Suite, seed: str, reveal: bool) -> None:
        self.suite = suite
        self.seed = seed
        self.reveal = reveal

    @abstractmethod
    def reference(self, check: Check) -> Caller:
        """What answers this check's calls to `reference`."""

    @abstractmethod
    def guide(self, check: Check) -> Guide:
        """What this check finds when the reference is in the student's place."""

    @abstractmethod
    def key(self, question: str) -> Key:
        """How the reference and the known mistakes of this question reply."""

    @abstractmethod
    def varied(self, check: str, step: int, variation: Variation) -> Reply | None:
        """How the reference replies to a variation of one of a check's calls, if that is known."""

    @abstractmethod
    def parameters(self) -> Parameters:
        """The names of the parameters of the reference's functions."""

    def is_public(self, label: str) -> bool:
        """Whether a student can already know this label of a row, a column or an entry."""
        return False

    def checks(self, question: str) -> list[Check]:
        return self.suite.of(question)

    def assess(self, question: str, student: Caller, censor: Censor = uncensored) -> Findings:
        """Run a question's checks and, if it fails any, look for the cause."""
        attempts: dict[str, Attempt] = {}
        for check in self.checks(question):
            # An endless loop is paid for once.
            if any(attempt.result.outcome == "timeout" for attempt in attempts.values()):
                skipped = CheckResult(check.title, check.weight, "timeout", "Not run after the time-out.")
                attempts[check.name] = Attempt(skipped, Link(student))
            else:
                attempts[check.name] = self.run(check, student, censor)
        findings = Findings(tuple(attempt.result for attempt in attempts.values()))
        return self._with_cause(findings, question, student, attempts) if findings.outcome == "failed" else findings

    def run(self, check: Check, student: Caller, censor: Censor = uncensored) -> Attempt:
        guide = self.guide(check)
        reference = Link(self.reference(check), guide._replace(kinds=None), REFERENCE)
        return self.run_between(check, Link(student, guide), reference, censor)

    def run_between(self, check: Check, student: Link, reference: Link, censor: Censor = uncensored) -> Attempt:
        raised = self.suite.run(check, Proxy(student), Proxy(reference), self.seed)
        if isinstance(raised, KeyboardInterrupt):
            raise raised
        audience = Audience(self.reveal, self.is_public, censor)
        outcome, reason = verdict(raised, check.question, self.suite.path, student, audience)
        return Attempt(CheckResult(check.title, check.weight, outcome, reason), student, raised)

    def _with_cause(self, findings: Findings, question: str, student: Caller, attempts: dict[str, Attempt]) -> Findings:
        """Name the mistake, or else add a diagnosis to the reason of the check that decided the outcome."""
        key = self.key(question)
        probing = Probing(key.probes, student, {name: attempt.student for name, attempt in attempts.items()})
        mistake = recognise(key, probing)
        if not self.explains:
            return Findings(findings.checks, mistake)
        failures = [
            Failure.of(name, attempt.student.log, attempt.raised)
            for name, attempt in attempts.items()
            if attempt.raised and attempt.result.outcome == "failed"
        ]
        deciding, diagnosis = findings.deciding, ""
        if failures[0].comparison and not mistake:
            trials = Trials(failures, probing)
            diagnosis = Diagnosis(question, trials, self.parameters(), self.varied, self.reveal).text()
            diagnosis = diagnosis if self.reveal else with_public_labels(diagnosis, self.is_public)
        explained = replace(deciding, reason=f"{deciding.reason} {diagnosis}".strip())
        results = tuple(explained if result is deciding else result for result in findings.checks)
        return Findings(results, mistake, tuple(smallest_example(failures, self.parameters())) if self.reveal else ())
