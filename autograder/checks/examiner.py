"""Examining one question. The grader and the self-check differ only in where the right answers come from."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import NamedTuple

from .calls import Call, Caller, Reply
from .comparing.mismatch import with_public_labels
from .explaining.arguments import Parameters
from .explaining.diagnosis import Diagnosis
from .explaining.example import smallest_example
from .explaining.failure import Failure
from .explaining.hints import as_hint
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


class Examination(NamedTuple):
    """The runs of all of one question's checks, by their names."""

    question: str
    student: Caller
    censor: Censor
    attempts: dict[str, Attempt]

    @property
    def findings(self) -> Findings:
        """As yet without a cause, which takes longer to find than the score."""
        return Findings(tuple(attempt.result for attempt in self.attempts.values()))

    @property
    def failures(self) -> list[Failure]:
        return [
            Failure.of(name, attempt.student.log, attempt.raised)
            for name, attempt in self.attempts.items()
            if attempt.raised and attempt.result.outcome == "failed"
        ]


class Examiner(ABC):
    """With `reveal`, its reasons give the expected values, as the self-check's do."""

    diagnoses = True  # whether a failure that is no known mistake is looked into
    visible_only = False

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
        return [check for check in self.suite.of(question) if check.visible or not self.visible_only]

    def hints(self, question: str) -> list[Check]:
        hints = [hint for hint in self.suite.hints if hint.question == question]
        return [hint for hint in hints if hint.visible or not self.visible_only]

    def assess(self, question: str, student: Caller, censor: Censor = uncensored) -> Findings:
        """Run a question's checks and, if it fails any, look for the cause."""
        return self.explain(self.examine(question, student, censor))

    def examine(self, question: str, student: Caller, censor: Censor = uncensored) -> Examination:
        attempts: dict[str, Attempt] = {}
        for check in self.checks(question):
            # An endless loop is paid for once.
            if any(attempt.result.outcome == "timeout" for attempt in attempts.values()):
                skipped = CheckResult(check.title, check.weight, "timeout", "Not run after the time-out.")
                attempts[check.name] = Attempt(skipped, Link(student))
            else:
                attempts[check.name] = self.run(check, student, censor)
        return Examination(question, student, censor, attempts)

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

    def explain(self, examination: Examination) -> Findings:
        """Name the mistake, or else add a diagnosis to the reason of the check that decided the outcome."""
        findings, failures = examination.findings, examination.failures
        if findings.outcome != "failed" or not failures:
            return findings
        key = self.key(examination.question)
        links = {name: attempt.student for name, attempt in examination.attempts.items()}
        probing = Probing(key.probes, examination.student, links)
        mistake = recognise(key, probing)
        if not self.diagnoses:
            return Findings(findings.checks, mistake)
        deciding = findings.deciding
        diagnosis = "" if mistake else self._diagnosis(examination, probing)
        explained = replace(deciding, reason=f"{deciding.reason} {diagnosis}".strip())
        results = tuple(explained if result is deciding else result for result in findings.checks)
        return Findings(results, mistake, tuple(smallest_example(failures, self.parameters())) if self.reveal else ())

    def _diagnosis(self, examination: Examination, probing: Probing) -> str:
        """The cause and the author's hint. Clues say less than either, so they are the last resort."""
        hint = "" if probing.stopped else self._hint(examination)
        if not examination.failures[0].comparison:
            return hint
        trials = Trials(examination.failures, probing)
        diagnosis = Diagnosis(examination.question, trials, self.parameters(), self.varied, self.reveal)
        found = diagnosis.cause() or ("" if hint else diagnosis.clues())
        found = found if self.reveal else with_public_labels(found, self.is_public)
        return f"{found} {hint}".strip()

    def _hint(self, examination: Examination) -> str:
        """What the first hint that fails has to say."""

        def briefly(call: Call) -> Reply:
            return examination.student(call._replace(brief=True))

        for hint in self.hints(examination.question):
            result, student, _ = self.run(hint, briefly, examination.censor)
            if any(reply.error and reply.error.stopped for _, reply in student.log):
                break  # it had little time, so being stopped shows nothing
            if result.outcome == "failed" and student.log:
                last_call, _ = student.log[-1]
                return as_hint(result.reason, examination.findings.deciding.reason, last_call, self.parameters())
        return ""
