"""The replies that a handout replays in place of the reference and the known mistakes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple
from typing import Any

from .calls import Call, Caller, Error, Reply
from .compare import is_close
from .examiner import Examiner
from .findings import Mistake
from .recognise import Key, Likeness, Signature
from .suite import Check, Suite
from .wire import encode, pack, unpack

PUBLIC_SEED = "visible"

Log = Sequence[tuple[Call, Reply]]


def record(references: Mapping[str, Log], keys: Mapping[str, Key]) -> dict[str, Any]:
    """As JSON data: each check's calls to the reference, and each question's key to its known mistakes."""
    return {
        "references": {name: _packed_log(log) for name, log in references.items()},
        "keys": {question: _packed_key(key) for question, key in keys.items()},
    }


class RecordedExaminer(Examiner):
    """Judges with the visible checks and a recording."""

    def __init__(self, suite: Suite, recording: dict[str, Any]) -> None:
        super().__init__(suite, PUBLIC_SEED, reveal=True)
        self.recording = recording

    def checks(self, question: str) -> list[Check]:
        return [check for check in self.suite.of(question) if check.visible]

    def reference(self, check: Check) -> Caller:
        log = self._log(check.name)

        def replay(call: Call) -> Reply:
            recorded, reply = next(log, (None, None))
            # Inputs that hold NaN are never close, but may be identical.
            if reply and (is_close(tuple(call), recorded) or encode(call) == encode(recorded)):
                return reply
            raise LookupError("its inputs are not the recorded ones; try `%pip install --upgrade numpy`")

        return replay

    def key(self, question: str) -> Key:
        probes, right, signatures = unpack(self.recording["keys"][question])
        return Key(
            [Call(*probe) for probe in probes],
            [Reply.read(reply) for reply in right],
            [_read_signature(*signature) for signature in signatures],
        )

    def right_replies(self) -> Iterator[tuple[Call, Reply]]:
        """Every reply of the reference that the recording holds."""
        for name in self.recording["references"]:
            yield from self._log(name)
        for key in map(self.key, self.recording["keys"]):
            yield from zip(key.probes, key.right, strict=True)

    def _log(self, check_name: str) -> Iterator[tuple[Call, Reply]]:
        for call, reply in unpack(self.recording["references"][check_name]):
            yield Call(*call), Reply.read(reply)


def _packed_log(log: Log) -> Any:
    return pack([(call, _without_code(reply)) for call, reply in log])


def _packed_key(key: Key) -> Any:
    signatures = [
        (astuple(mistake), likeness, {index: _without_code(reply) for index, reply in replies.items()})
        for mistake, likeness, replies in key.signatures
    ]
    return pack((key.probes, [_without_code(reply) for reply in key.right], signatures))


def _read_signature(mistake: Any, likeness: Any, replies: dict[int, Any]) -> Signature:
    read = {index: Reply.read(reply) for index, reply in replies.items()}
    return Signature(Mistake(*mistake), Likeness(*likeness), read)


def _without_code(reply: Reply) -> Reply:
    """An error keeps its class, and loses its message and its line, which come from the solution."""
    if reply.error is None:
        return reply
    return reply._replace(error=Error(reply.error.kind, "", reply.error.builtin))
