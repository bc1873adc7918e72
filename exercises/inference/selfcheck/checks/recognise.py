"""Naming a known mistake from what a function replies."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .calls import Call, Caller, Reply
from .compare import Mismatch, is_close, numbers
from .findings import Mistake
from .values import StandIn
from .wire import encode

# A reply that is further than this from the reference's differs by more than rounding.
ROUNDING = 1e-9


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
    candidates = list(key.signatures)
    wrong_at = set()
    for index, probe in enumerate(key.probes):
        if not any(index in candidate.replies for candidate in candidates):
            continue
        reply = student(probe)
        if reply.error and reply.error.stopped:
            return None
        if not _same(reply, key.right[index], Likeness(ROUNDING)):
            wrong_at.add(index)
        candidates = [candidate for candidate in candidates if _agrees(candidate, index, reply)]
    matches = [candidate.mistake for candidate in candidates if wrong_at & candidate.replies.keys()]
    return matches[0] if len(matches) == 1 else None


def _agrees(signature: Signature, index: int, reply: Reply) -> bool:
    """A probe on which a mistake is not judged says nothing against it."""
    return index not in signature.replies or _same(reply, signature.replies[index], signature.likeness)


def _same(reply: Reply, known: Reply, likeness: Likeness) -> bool:
    if reply.error or known.error:
        return bool(reply.error and known.error and reply.error.kind == known.error.kind)
    if reply.changed_input != known.changed_input:
        return False
    got, want = _comparable(reply.value, likeness), _comparable(known.value, likeness)
    # Results that hold NaN or infinity are never close, but may be identical.
    return is_close(got, want, likeness.rtol) or encode(got) == encode(want)


def _comparable(value: object, likeness: Likeness) -> object:
    if isinstance(value, StandIn):
        return value.outline()
    return _sort_columns(value) if likeness.any_column_order else value


def _sort_columns(value: object) -> object:
    """A table's columns, ordered by a weighted sum. With irregular weights, different columns hardly ever tie."""
    try:
        table = numbers(value, (None, None))
    except Mismatch:
        return value
    weights = np.sin(np.arange(1, len(table) + 1))
    return table[:, np.argsort(weights @ table)]
