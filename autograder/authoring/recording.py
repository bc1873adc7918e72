"""The replies that a handout carries in place of the reference and the known mistakes."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np

from ..checks.explaining.experiments import all_numbers
from ..checks.explaining.probing import Probe
from ..checks.explaining.recognise import Key
from ..checks.explaining.variations import chain_to, variations
from ..checks.reaching.kinds import Guide, kind_of
from ..checks.replay import Recording
from ..checks.suite import PUBLIC_SEED, Check
from ..checks.values import Opaque
from ..checks.wire import encode
from .bench import Bench, Judge, questions_of

# A call that gets the same reply under this seed as under the public one has fixed inputs.
SECOND_SEED = "another"
# The replies to variations make up much of a handout's size, so only these few are recorded for each check.
MOST_CALLS_VARIED, MOST_NUMBERS_VARIED = 2, 32


@lru_cache(maxsize=1)  # a release needs them twice: for the audit, and for the handout
def recorded_replies(bench: Bench) -> dict[str, Any]:
    """What the reference and the known mistakes reply in the visible checks, less what would be an answer."""
    recording = Recording({}, {}, {}, {}, {}, {})
    for notebook in filter(questions_of, bench.assignment.notebooks):
        public = bench.judge(notebook, PUBLIC_SEED, visible_only=True)
        second = bench.judge(notebook, SECOND_SEED, visible_only=True)
        for question in questions_of(notebook):
            _record(recording, question, public, second)
    return recording.packed()


def _record(recording: Recording, question: str, public: Judge, second: Judge) -> None:
    for check in [*public.checks(question), *public.hints(question)]:
        recording.references[check.name] = public.rehearsal(check).as_reference.log()
        recording.guides[check.name] = _guide_to(check, public)
    key = recording.keys[question] = _without_answers(public.key(question), second.probes(question))
    for check in public.checks(question):
        recording.varied.update(_varied_values(check, key, public))
    recording.parameters[question] = public.parameters().get(question, ())
    if public.is_variable(question):
        recording.variable_kinds[question] = kind_of(public.value_of(question))


def _is_small(value: Any) -> bool:
    numbers = all_numbers(value)
    return numbers is not None and numbers.size <= MOST_NUMBERS_VARIED


def _varied_values(check: Check, key: Key, judge: Judge) -> Iterator[tuple[tuple[str, int], dict[str, Any]]]:
    """For the check's first few steps whose reply is small and no secret, the value that each variation gives."""
    log = judge.rehearsal(check).as_student.log()
    recorded = {probe.call.inputs() for probe in key.probes if probe.right and _is_small(probe.right.value)}
    chains = {
        step: chain_to(step, log, check.question) for step, (call, _) in enumerate(log) if call.inputs() in recorded
    }
    for step in [step for step, chain in chains.items() if chain][:MOST_CALLS_VARIED]:
        with np.errstate(all="ignore"):
            tried = list(variations(chains[step], judge.parameters()))
        # One rewind serves them all, as they always come in this order. It takes longer than most calls do.
        judge.session.rewind()
        replies = {variation.name: variation.tried_on(chains[step], judge.session.call) for variation in tried}
        yield (check.name, step), {name: reply.value for name, reply in replies.items() if not reply.error}


def _guide_to(check: Check, judge: Judge) -> Guide:
    """With only those of the solution's names that the check uses."""
    rehearsal = judge.rehearsal(check)
    used = {call.function for call, _ in [*rehearsal.as_student.log(), *rehearsal.as_reference.log()]}
    exceptions = [name for name in rehearsal.guide.exceptions if name in judge.assignment.checks]
    return Guide(sorted(used.intersection(rehearsal.guide.variables)), sorted(exceptions), rehearsal.guide.kinds)


def _without_answers(key: Key, under_another_seed: list[Probe]) -> Key:
    """Grading repeats a call with no arguments, or with fixed ones, so the reply to it is an answer.

    A mistake that shows only in such replies is left out with its hint, which would rule out an option.
    """
    fixed = {_as_a_whole(probe) for probe in under_another_seed if _tells_something(probe)}
    probes = [probe._replace(right=None) if _as_a_whole(probe) in fixed else probe for probe in key.probes]
    signatures = []
    for signature in key.signatures:
        if replies := {index: reply for index, reply in signature.replies.items() if probes[index].right}:
            signatures.append(signature._replace(replies=replies))
    return Key(probes, signatures)


def _as_a_whole(probe: Probe) -> bytes:
    return probe.call.inputs() + encode(probe.right)


def _tells_something(probe: Probe) -> bool:
    """That a call gives an object is no secret, and later probes need to know it."""
    return not (probe.right and isinstance(probe.right.value, Opaque))
