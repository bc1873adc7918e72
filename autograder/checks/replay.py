"""The replies that a handout replays in place of the reference and the known mistakes."""

from collections.abc import Iterator
from dataclasses import astuple
from typing import Any, NamedTuple

from .calls import Call, Caller, Error, Log, Reply
from .comparing.compare import is_close
from .examiner import Attempt, Examination, Examiner
from .explaining.arguments import Parameters
from .explaining.probing import Probe
from .explaining.recognise import Key, Likeness, Signature
from .explaining.variations import Variation
from .explaining.verdicts import Censor, on_form, uncensored
from .findings import CheckResult, Mistake
from .reaching.kinds import Guide
from .reaching.proxy import Link
from .suite import PUBLIC_SEED, Check, Suite
from .values import Callback, Opaque, replacing
from .wire import encode, pack, unpack

ONLY_THE_FORM = "Is filled in. Only grading checks whether it is right."


class Recording(NamedTuple):
    """All that the self-check knows of the reference."""

    references: dict[str, Log]  # each visible check's calls to `reference`
    guides: dict[str, Guide]  # by check
    keys: dict[str, Key]  # by question
    varied: dict[tuple[str, int], dict[str, Any]]  # by check and step, the value for each variation of that call
    parameters: Parameters
    variable_kinds: dict[str, str]  # of each question that asks for a variable

    def packed(self) -> dict[str, Any]:
        """As JSON data."""
        return {
            "references": {name: _packed_log(log) for name, log in self.references.items()},
            "guides": {name: list(guide) for name, guide in self.guides.items()},
            "keys": {question: _packed_key(key) for question, key in self.keys.items()},
            "varied": {f"{check} {step}": pack(values) for (check, step), values in self.varied.items()},
            "parameters": self.parameters,
            "variable_kinds": self.variable_kinds,
        }


class RecordedExaminer(Examiner):
    """Judges with the visible checks and a packed `Recording`."""

    visible_only = True

    def __init__(self, suite: Suite, recording: dict[str, Any]) -> None:
        super().__init__(suite, PUBLIC_SEED, reveal=True)
        self.recording = recording

    def examine(self, question: str, student: Caller, censor: Censor = uncensored) -> Examination:
        """A variable needs no visible check, since one could hardly test it without giving it away."""
        if self.checks(question):
            return super().examine(question, student, censor)
        outcome, reason = on_form(question, student, self.recording["variable_kinds"][question])
        result = CheckResult(ONLY_THE_FORM, 0, outcome, reason)
        return Examination(question, student, censor, {ONLY_THE_FORM: Attempt(result, Link(student))})

    def reference(self, check: Check) -> Caller:
        log = self._log(check.name)

        def replay(call: Call) -> Reply:
            recorded, reply = next(log, (None, None))
            if recorded and reply and _asks_the_same(call, recorded):
                return reply
            raise LookupError("it asks the reference for something that was not recorded, so tell your instructor")

        return replay

    def guide(self, check: Check) -> Guide:
        return Guide(*self.recording["guides"][check.name])

    def key(self, question: str) -> Key:
        probes, signatures = unpack(self.recording["keys"][question])
        return Key(
            [Probe(check, Call(*call), right and Reply.read(right)) for check, call, right in probes],
            [_read_signature(*signature) for signature in signatures],
        )

    def varied(self, check: str, step: int, variation: Variation) -> Reply | None:
        values = unpack(self.recording["varied"].get(f"{check} {step}", ["dict"]))
        return Reply(values[variation.name]) if variation.name in values else None

    def parameters(self) -> Parameters:
        return dict(self.recording["parameters"])

    def right_replies(self, question: str) -> Iterator[tuple[Call, Reply]]:
        """Every reply of the reference that the recording holds for a question."""
        for check in [*self.checks(question), *self.hints(question)]:
            yield from self._log(check.name)
        yield from ((probe.call, probe.right) for probe in self.key(question).probes if probe.right)

    def _log(self, check_name: str) -> Iterator[tuple[Call, Reply]]:
        for call, reply in unpack(self.recording["references"][check_name]):
            yield Call(*call), Reply.read(reply)


def _asks_the_same(call: Call, recorded: Call) -> bool:
    """Inputs that a check computes differ in their last digits between machines."""

    def comparable(one: Call) -> Any:
        asked = unpack(pack((one.action, one.function, one.args, one.kwargs)))
        return replacing(asked, lambda value: encode(value) if isinstance(value, Opaque | Callback) else value)

    return call.inputs() == recorded.inputs() or is_close(comparable(call), comparable(recorded))


def _packed_log(log: Log) -> Any:
    return pack([(call.plain(), _without_code(reply)) for call, reply in log])


def _packed_key(key: Key) -> Any:
    probes = [(check, call.plain(), right and _without_code(right)) for check, call, right in key.probes]
    signatures = [
        (astuple(mistake), tuple(likeness), {index: _without_code(reply) for index, reply in replies.items()})
        for mistake, likeness, replies in key.signatures
    ]
    return pack((probes, signatures))


def _read_signature(mistake: Any, likeness: Any, replies: dict[int, Any]) -> Signature:
    read = {index: Reply.read(reply) for index, reply in replies.items()}
    return Signature(Mistake(*mistake), Likeness(*likeness), read)


def _without_code(reply: Reply) -> Reply:
    """An error keeps its classes, and loses its message and its line, which come from the solution."""
    if reply.error is None:
        return reply
    return reply._replace(error=Error(reply.error.kind, "", reply.error.builtin, ancestry=reply.error.ancestry))
