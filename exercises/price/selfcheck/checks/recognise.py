"""Naming a known mistake from what a function replies."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .calls import Call, Caller, Reply
from .compare import Mismatch, is_close, numbers
from .findings import Mistake
from .values import Plot
from .wire import encode


class Likeness(NamedTuple):
    """How near a value has to be to count as the same."""

    rtol: float = 1e-6
    any_column_order: bool = False


class Signature(NamedTuple):
    """How one mistake replies, by the index of the probe."""

    mistake: Mistake
    likeness: Likeness
    replies: dict[int, Reply]


class Key(NamedTuple):
    """All the calls that one question's checks make, with the replies of the reference and of each known mistake."""

    probes: Sequence[Call]
    right: Sequence[Reply]
    signatures: Sequence[Signature]


def recognise(key: Key, student: Caller) -> Mistake | None:
    """The one mistake that the student's function matches, where it does not also match the reference."""
    candidates, wrong = list(key.signatures), set()
    for index, probe in enumerate(key.probes):
        if any(index in candidate.replies for candidate in candidates):
            reply = student(probe)
            if reply.error and reply.error.stopped:
                return None
            if not _same(reply, key.right[index], Likeness(1e-9)):
                wrong.add(index)
            candidates = [c for c in candidates if index not in c.replies or _same(reply, c.replies[index], c.likeness)]
    matches = [candidate.mistake for candidate in candidates if wrong & candidate.replies.keys()]
    return matches[0] if len(matches) == 1 else None


def _same(reply: Reply, known: Reply, likeness: Likeness) -> bool:
    if reply.error or known.error:
        return bool(reply.error and known.error and reply.error.kind == known.error.kind)
    if reply.changed_input != known.changed_input:
        return False
    if isinstance(reply.value, Plot) and isinstance(known.value, Plot):
        return _same_plot(reply.value, known.value, likeness.rtol)
    got, want = (_sort_columns(side.value) if likeness.any_column_order else side.value for side in (reply, known))
    # Results that hold NaN or infinity are never close, but may be identical.
    return is_close(got, want, likeness.rtol) or encode(got) == encode(want)


def _sort_columns(value: object) -> object:
    try:
        table = numbers(value, (None, None))
    except Mismatch:
        return value
    return table[:, np.argsort(np.sin(np.arange(1, len(table) + 1)) @ table)]


def _same_plot(plot: Plot, known: Plot, rtol: float) -> bool:
    """Everyone words a label and ends a line in their own way, so only their presence counts."""

    def outline(drawn: Plot) -> tuple[bool, bool]:
        return bool(drawn.lines), bool(drawn.xlabel and drawn.ylabel)

    return outline(plot) == outline(known) and is_close(plot.points, known.points, rtol)
