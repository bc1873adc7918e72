"""The live reference: the source notebook and the known mistakes, running in a sandbox of their own."""

import math
from functools import cache

from ..checks.calls import Call, Caller, Reply
from ..checks.examiner import Censor, Examiner, uncensored
from ..checks.findings import CheckResult
from ..checks.proxy import Proxy, log_of
from ..checks.recognise import Key, Signature
from ..checks.suite import Check, Suite
from ..checks.wire import decode, encode
from ..model.assignment import Assignment, Notebook
from ..sandbox.host.session import Session
from .cells import run_cells


def start_reference(session: Session, assignment: Assignment, notebook: Notebook) -> None:
    run_cells(session, notebook.solved(), keep_output=False)
    session.run_cell(assignment.mistakes.cell, keep_output=False)
    session.seconds_left = math.inf  # it serves a whole class


class LiveExaminer(Examiner):
    """Every check finds the reference as its notebook left it, whatever any student has had it do before."""

    def __init__(
        self, suite: Suite, seed: str, session: Session, assignment: Assignment, visible: bool = False
    ) -> None:
        super().__init__(suite, seed, reveal=visible)
        self.session = session
        self.mistakes = assignment.mistakes.items
        self.visible_only = visible
        self.rehearsal = cache(self._rehearse)
        self._keys: dict[str, Key] = {}
        self._rehearsed: dict[Check, list[tuple[bytes, bytes]]] = {}  # the reference's calls and replies, encoded

    def checks(self, question: str) -> list[Check]:
        return [check for check in self.suite.of(question) if check.visible or not self.visible_only]

    def reference(self, check: Check) -> Caller:
        """A check mostly asks the reference the same things for every student, so the rehearsal's replies serve."""
        self.rehearsal(check)
        rehearsed = iter(self._rehearsed[check])

        def answer(call: Call) -> Reply:
            asked, reply = next(rehearsed, (b"", b""))
            return Reply.read(decode(reply)) if asked == encode(call) else self.session.call(call)

        return answer

    def _rehearse(self, check: Check) -> tuple[CheckResult, Proxy, Proxy]:
        """The check with the reference in the student's place."""
        log = self._rehearsed[check] = []

        def logged(call: Call) -> Reply:
            reply = self.session.call(call)
            log.append((encode(call), encode(reply)))
            return reply

        self.session.rewind()
        student, reference = Proxy(self.session.call), Proxy(logged)
        return super().run(check, student, reference), student, reference

    def run(self, check: Check, student: Proxy, reference: Proxy, censor: Censor = uncensored) -> CheckResult:
        if self.rehearsal(check)[0].outcome != "passed":
            reason = "The check is broken: the reference fails it."
            return CheckResult(check.title, check.weight, "grader_error", reason)
        self.session.rewind()
        return super().run(check, student, reference, censor)

    def key(self, question: str) -> Key:
        if question not in self._keys:
            self._keys[question] = self._make_key(question)
        self.session.rewind()
        return self._keys[question]

    def _make_key(self, question: str) -> Key:
        probes = [
            (check.name.partition("[")[0], call, reply)
            for check in self.checks(question)
            for call, reply in log_of(self.rehearsal(check)[1])
            if call.function == question
        ]
        self.session.rewind()
        signatures = []
        for variant in self.mistakes:
            if variant.question == question:
                replies = {
                    index: self.session.call(call._replace(function=variant.function))
                    for index, (check_name, call, _) in enumerate(probes)
                    if check_name in variant.judged_on or not variant.judged_on
                }
                signatures.append(Signature(variant.as_mistake(), variant.likeness, replies))
        return Key([call for _, call, _ in probes], [reply for _, _, reply in probes], signatures)
