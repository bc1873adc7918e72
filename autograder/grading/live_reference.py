"""The live reference: the source notebook and the known mistakes, running in a sandbox of their own."""

import math
from functools import cache, cached_property
from typing import Any, NamedTuple

from ..checks.calls import DESCRIBE, READ, Call, Caller, Log, Reply
from ..checks.examiner import Attempt, Examiner
from ..checks.explaining.arguments import Parameters
from ..checks.explaining.probing import Probe, Probing
from ..checks.explaining.recognise import Key, Signature
from ..checks.explaining.variations import Variation, chain_to
from ..checks.explaining.verdicts import Censor, uncensored
from ..checks.findings import CheckResult
from ..checks.reaching.actions import EXCEPTION, VARIABLE
from ..checks.reaching.kinds import Guide, kinds_in
from ..checks.reaching.proxy import REFERENCE, Link
from ..checks.suite import Check, Suite
from ..checks.values import Callback, Opaque, holds
from ..checks.wire import decode, encode
from ..model.assignment import Assignment, Notebook, Variant
from ..sandbox.host.session import Session
from .cells import RanCell, run_cells


def start_reference(session: Session, assignment: Assignment, notebook: Notebook) -> list[RanCell]:
    ran = run_cells(session, notebook.solved(), keep_output=False)
    session.run_cell(assignment.mistakes.cell, keep_output=False)
    session.seconds_left = math.inf  # it serves a whole class
    return ran


def redirected(caller: Caller, name: str, other_name: str) -> Caller:
    """Sends what is meant for one of a notebook's names to another."""

    def send(call: Call) -> Reply:
        return caller(call._replace(function=other_name) if call.by_name and call.function == name else call)

    return send


class Transcript:
    """Calls and their replies, kept as messages, since a check may change the objects that it was given."""

    def __init__(self, caller: Caller) -> None:
        self._caller = caller
        self.messages: list[tuple[bytes, bytes]] = []

    def call(self, call: Call) -> Reply:
        reply = self._caller(call)
        self.messages.append((encode(call.plain()), encode(tuple(reply))))
        return reply

    def log(self) -> Log:
        return [(Call(*decode(call)), Reply.read(decode(reply))) for call, reply in self.messages]


class Rehearsal(NamedTuple):
    """A check's run with the reference in the student's place."""

    attempt: Attempt
    guide: Guide
    as_student: Transcript
    as_reference: Transcript


class LiveExaminer(Examiner):
    """Every check finds the reference as its notebook left it, whatever any student has had it do before."""

    def __init__(
        self, suite: Suite, seed: str, session: Session, assignment: Assignment, visible: bool = False
    ) -> None:
        super().__init__(suite, seed, reveal=visible)
        self.session = session
        self.assignment = assignment
        self.visible_only = visible
        self.rehearsal = cache(self._rehearse)
        self.is_plain_data = cache(self._is_plain_data)
        self._key = cache(self._make_key)
        self._varied: dict[bytes, Reply | None] = {}

    def reference(self, check: Check) -> Caller:
        """A check mostly asks the reference the same things for every student, so the rehearsal's replies serve."""
        rehearsed = iter(self.rehearsal(check).as_reference.messages)
        made_objects: list[Call] = []  # calls that were answered from the rehearsal, and that later ones may rest on
        is_live = False

        def answer(call: Call) -> Reply:
            nonlocal is_live
            asked, encoded = next(rehearsed, (b"", b""))
            # A function that is passed in may hold a student's result, which the message does not show.
            if not is_live and call.call_back is None and asked == encode(call.plain()):
                reply = Reply.read(decode(encoded))
                if made_objects or holds(reply.value, Opaque):
                    made_objects.append(call)
                return reply
            is_live = True
            while made_objects:
                self.session.call(made_objects.pop(0))
            return self.session.call(call)

        return answer

    def guide(self, check: Check) -> Guide:
        return self.rehearsal(check).guide

    def run(self, check: Check, student: Caller, censor: Censor = uncensored) -> Attempt:
        if self.rehearsal(check).attempt.result.outcome != "passed":
            reason = "The check is broken: the reference fails it."
            return Attempt(CheckResult(check.title, check.weight, "grader_error", reason), Link(student))
        self.session.rewind()
        return super().run(check, student, censor)

    def key(self, question: str) -> Key:
        key = self._key(question)
        self.session.rewind()
        return key

    def varied(self, check: str, step: int, variation: Variation) -> Reply | None:
        """Each is worked out once, and on the reference as its notebook left it."""
        name = encode((check, step, variation.place, variation.args, variation.kwargs))
        if name not in self._varied:
            [asked] = [one for one in self.suite.checks if one.name == check]
            chain = chain_to(step, self.rehearsal(asked).as_student.log(), asked.question)
            self.session.rewind()
            self._varied[name] = variation.tried_on(chain, self.session.call) if chain else None
        self.session.rewind()
        return self._varied[name]

    def parameters(self) -> Parameters:
        return {name: described for name, described in self._names.items() if isinstance(described, tuple)}

    def is_public(self, label: str) -> bool:
        """A label that is written out in the checks is no secret, as it does not depend on the seed."""
        assignment = self.assignment
        handout = [cell.handout for notebook in assignment.notebooks for cell in notebook.cells]
        if any(label in text for text in [assignment.checks, *handout]):
            return True
        return any(label.encode() in content for content in assignment.files.values())

    def is_variable(self, name: str) -> bool:
        return self._names.get(name) == VARIABLE

    def value_of(self, variable: str) -> Any:
        self.session.rewind()
        return self.session.call(Call(variable, (), {}, READ)).value

    def _is_plain_data(self, question: str) -> bool:
        """Whether all that goes to and from the reference's answer can also pass through a student's sandbox."""
        traffic = [(call.args, call.kwargs, right and right.value) for _, call, right in self.probes(question)]
        return not holds(traffic, Opaque) and not holds(traffic, Callback)

    @cached_property
    def _names(self) -> dict[str, Any]:
        """What each of the reference's names is."""
        self.session.rewind()
        return dict(self.session.call(Call("", (), {}, DESCRIBE)).value or {})

    def _rehearse(self, check: Check) -> Rehearsal:
        exceptions = {name for name, described in self._names.items() if described == EXCEPTION}
        guide = Guide(set(filter(self.is_variable, self._names)), exceptions)
        as_student, as_reference = Transcript(self.session.call), Transcript(self.session.call)
        self.session.rewind()
        attempt = self.run_between(check, Link(as_student.call, guide), Link(as_reference.call, guide, REFERENCE))
        return Rehearsal(attempt, guide._replace(kinds=kinds_in(as_student.log())), as_student, as_reference)

    def probes(self, question: str) -> list[Probe]:
        """The calls to the question's own name or, where a check handles objects, all that it makes."""
        probes = []
        for check in self.checks(question):
            log = self.rehearsal(check).as_student.log()
            has_objects = any(holds(reply.value, Opaque) for _, reply in log)
            probes += [Probe(check.name, *step) for step in log if has_objects or step[0].function == question]
        return probes

    def _make_key(self, question: str) -> Key:
        probes = self.probes(question)
        links = {check.name: self.rehearsal(check).attempt.student for check in self.checks(question)}
        self.session.rewind()
        signatures = []
        for variant in self.assignment.mistakes.items:
            if variant.question == question:
                probing = Probing(probes, redirected(self.session.call, question, variant.function), links)
                judged = [index for index, probe in enumerate(probes) if _is_judged_on(variant, probe)]
                replies = {index: reply for index in judged if (reply := probing.reply(index))}
                signatures.append(Signature(variant.as_mistake(), variant.likeness, replies))
        return Key(probes, signatures)


def _is_judged_on(variant: Variant, probe: Probe) -> bool:
    return probe.check.partition("[")[0] in variant.judged_on or not variant.judged_on
