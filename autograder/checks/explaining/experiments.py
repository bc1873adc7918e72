"""Calls that no check makes: with one argument nudged, or with two swapped. They show what a function ignores."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from ..calls import CALL, Call, Caller, Reply
from ..values import Callback, Opaque, holds, is_table
from .probing import Probe
from .recognise import Likeness, same_reply

MOST_PROBES = 4
NUDGE = 0.05  # small, so that the input stays as sensible as it was
CLEARLY_DIFFERENT = Likeness(rtol=1e-4)


class Experiments(NamedTuple):
    """What the reference does in them. Probes are given by their index, and arguments by their position."""

    sensitive: list[tuple[int, int]]  # a probe, and an argument whose nudge changes the reply
    swapped: list[tuple[int, int, int, Any]]  # a probe, two arguments, and the different value that swapping gives


def experiments_on(reference: Caller, probes: Sequence[Probe], question: str) -> Experiments:
    """Tried on the first call of each of the first few checks."""
    firsts: dict[str, int] = {}
    for index, probe in enumerate(probes):
        if _is_plain_call(probe, question):
            firsts.setdefault(probe.check, index)
    found = Experiments([], [])
    for index in list(firsts.values())[:MOST_PROBES]:
        _, call, right = probes[index]
        assert right
        for position, argument in enumerate(call.args):
            if _nudged(argument) is not None and _differs(reference(with_nudge(call, position)), right):
                found.sensitive.append((index, position))
        for one, other, swapped in _swaps(call):
            if _differs(reply := reference(swapped), right):
                found.swapped.append((index, one, other, reply.value))
    return found


def with_nudge(call: Call, position: int) -> Call:
    args = list(call.args)
    args[position] = _nudged(args[position])
    return call._replace(args=tuple(args), brief=True)


def _is_plain_call(probe: Probe, question: str) -> bool:
    call, right = probe.call, probe.right
    if (call.action, call.function) != (CALL, question) or right is None or right.error:
        return False
    return not holds((call.args, call.kwargs, right.value), Opaque) and not holds((call.args, call.kwargs), Callback)


def _differs(reply: Reply, right: Reply) -> bool:
    return not reply.error and not same_reply(
        reply._replace(changed_input=right.changed_input), right, CLEARLY_DIFFERENT
    )


def _swaps(call: Call) -> Iterator[tuple[int, int, Call]]:
    """Only arguments that look alike get mixed up."""
    for one, other in combinations(range(len(call.args)), 2):
        args = list(call.args)
        if _look(args[one]) == _look(args[other]):
            args[one], args[other] = args[other], args[one]
            yield one, other, call._replace(args=tuple(args), brief=True)


def _look(value: Any) -> object:
    return "number" if isinstance(value, int | float) else (type(value), getattr(value, "shape", None))


def _nudged(value: Any) -> Any:
    """A slightly different argument of the same kind, or None if there is no telling what would be one."""
    if isinstance(value, bool):
        return not value
    if isinstance(value, int):
        return value + 1
    if isinstance(value, float):
        return value * (1 + NUDGE) or NUDGE
    if isinstance(value, list) and all(isinstance(item, int | float) for item in value):
        return _nudged(np.array(value)).tolist()
    if isinstance(value, np.ndarray) or (is_table(value) and value.ndim == 1):
        if value.dtype.kind == "f":  # irregularly, since a result may rightly ignore a common factor
            return value * (1 + NUDGE * np.sin(np.arange(1, value.size + 1)).reshape(value.shape))
        if isinstance(value, np.ndarray):
            return np.roll(value, 1, axis=0)
    return None
