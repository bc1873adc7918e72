"""The replies that a handout replays in place of the reference and the known mistakes."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import astuple
from typing import Any

from .calls import Call, Caller, Error, Reply
from .compare import is_close
from .examiner import Examiner
from .findings import Mistake
from .recognise import Key, Likeness, Signature
from .suite import Check, Suite
from .wire import pack, unpack

PUBLIC_SEED = "visible"


def write_recording(
    about: dict[str, Any], references: Mapping[str, Sequence[tuple[Call, Reply]]], keys: Mapping[str, Key]
) -> str:
    """`references` holds each check's calls to the reference. An error keeps its class and loses its line of code."""

    def without_code(reply: Reply) -> Reply:
        return reply._replace(error=reply.error and Error(reply.error.kind, "", reply.error.builtin))

    def plain(key: Key) -> Any:
        signatures = [
            (astuple(mistake), likeness, {index: without_code(reply) for index, reply in replies.items()})
            for mistake, likeness, replies in key.signatures
        ]
        return pack((key.probes, [without_code(reply) for reply in key.right], signatures))

    logs = {name: pack([(call, without_code(reply)) for call, reply in log]) for name, log in references.items()}
    return json.dumps({**about, "references": logs, "keys": {name: plain(key) for name, key in keys.items()}}) + "\n"


class RecordedExaminer(Examiner):
    def __init__(self, suite: Suite, recording: dict[str, Any]) -> None:
        super().__init__(suite, PUBLIC_SEED, reveal=True)
        self.recording = recording

    def reference(self, check: Check) -> Caller:
        log = iter(unpack(self.recording["references"][check.name]))

        def replay(call: Call) -> Reply:
            recorded, reply = next(log, (None, None))
            if not is_close(tuple(call), recorded):
                raise LookupError("its inputs are not the recorded ones; try `%pip install --upgrade numpy`")
            return Reply.read(reply)

        return replay

    def key(self, question: str) -> Key:
        probes, right, signatures = unpack(self.recording["keys"][question])
        return Key(
            [Call(*probe) for probe in probes],
            [Reply.read(reply) for reply in right],
            [
                Signature(
                    Mistake(*mistake), Likeness(*likeness), {n: Reply.read(reply) for n, reply in replies.items()}
                )
                for mistake, likeness, replies in signatures
            ],
        )
