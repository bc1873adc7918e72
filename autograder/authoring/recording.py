"""The replies that a handout carries in place of the reference and the known mistakes."""

from typing import Any

from ..checks.recognise import Key
from ..checks.replay import PUBLIC_SEED, Log, record
from ..checks.wire import encode
from .bench import Bench, questions_of

# A call that the checks make under this seed as well as under the public one has fixed inputs.
SECOND_SEED = "another"


def recorded_replies(bench: Bench) -> dict[str, Any]:
    """What the reference and the known mistakes reply in the visible checks, less what would be an answer."""
    references: dict[str, Log] = {}
    keys: dict[str, Key] = {}
    for notebook in filter(questions_of, bench.assignment.notebooks):
        public = bench.judge(notebook, PUBLIC_SEED, visible_only=True)
        second = bench.judge(notebook, SECOND_SEED, visible_only=True)
        for question in questions_of(notebook):
            references |= {check.name: public.calls_to_reference(check) for check in public.checks(question)}
            keys[question] = _without_fixed_calls(public.key(question), second.key(question))
    return record(references, keys)


def _without_fixed_calls(key: Key, under_another_seed: Key) -> Key:
    """Grading repeats a call with no arguments, or with fixed ones, so the reply to it is an answer."""
    fixed = {encode(probe) for probe in under_another_seed.probes}
    kept = [index for index, probe in enumerate(key.probes) if encode(probe) not in fixed]
    signatures = []
    for signature in key.signatures:
        replies = {new: signature.replies[old] for new, old in enumerate(kept) if old in signature.replies}
        signatures.append(signature._replace(replies=replies))
    return Key([key.probes[index] for index in kept], [key.right[index] for index in kept], signatures)
