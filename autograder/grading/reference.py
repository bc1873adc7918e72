"""The live reference: the source notebook and the known mistakes, running in a sandbox of their own."""

from functools import cache

from ..checks.calls import Call, Caller, Reply
from ..checks.examiner import Examiner
from ..checks.findings import CheckResult
from ..checks.proxy import Proxy, log_of
from ..checks.recognise import Key, Signature
from ..checks.suite import Check, Suite
from ..model.assignment import Assignment, Notebook
from ..sandbox.host.session import Session
from .cells import run_cells


def start_reference(session: Session, assignment: Assignment, notebook: Notebook) -> None:
    run_cells(session, notebook.solved(), keep_output=False)
    session.run_cell(assignment.mistakes.cell, keep_output=False)
    session.seconds_left = float("inf")  # it serves a whole class


class LiveExaminer(Examiner):
    def __init__(
        self, suite: Suite, seed: str, session: Session, assignment: Assignment, visible: bool = False
    ) -> None:
        super().__init__(suite, seed, reveal=visible)
        self.session, self.mistakes, self.visible_only = session, assignment.mistakes.items, visible
        self.rehearsal = cache(self._rehearse)
        self._keys: dict[str, Key] = {}

    def checks(self, question: str) -> list[Check]:
        return [check for check in self.suite.of(question) if check.visible or not self.visible_only]

    def reference(self, check: Check) -> Caller:
        return self.session.call

    def _rehearse(self, check: Check) -> tuple[CheckResult, Proxy, Proxy]:
        """The check with the reference in the student's place."""
        student, reference = Proxy(self.session.call), Proxy(self.session.call)
        return super().run(check, student, reference), student, reference

    def run(self, check: Check, student: Proxy, reference: Proxy) -> CheckResult:
        if self.rehearsal(check)[0].outcome != "passed":
            return CheckResult(
                check.title, check.weight, "grader_error", "The check is broken: the reference fails it."
            )
        return super().run(check, student, reference)

    def key(self, question: str) -> Key:
        if question not in self._keys:
            self._keys[question] = self._make_key(question)
        return self._keys[question]

    def _make_key(self, question: str) -> Key:
        calls: list[tuple[str, Call, Reply]] = [
            (check.name.partition("[")[0], call, reply)
            for check in self.checks(question)
            for call, reply in log_of(self.rehearsal(check)[1])
            if call.function == question
        ]
        signatures = []
        for variant in self.mistakes:
            if variant.question == question:
                replies = {
                    index: self.session.call(call._replace(function=variant.function))
                    for index, (name, call, _) in enumerate(calls)
                    if name in variant.judged_on or not variant.judged_on
                }
                signatures.append(Signature(variant.as_mistake(), variant.likeness, replies))
        return Key([call for _, call, _ in calls], [reply for _, _, reply in calls], signatures)
