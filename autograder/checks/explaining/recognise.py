"""Naming a known mistake from what a student's code replies."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..calls import Reply
from ..comparing.compare import is_close, numbers
from ..comparing.mismatch import FAMILIAR_TYPES, Mismatch
from ..comparing.multiple_choice import plainly
from ..findings import Mistake
from ..values import Opaque, StandIn, replacing, type_name_of
from ..wire import encode
from .probing import Probe, Probing

# A reply that is further than this from the reference's differs by more than rounding.
ROUNDING = 1e-9


class Likeness(NamedTuple):
    """How near a value has to be to count as the same."""

    rtol: float = 1e-6
    any_column_order: bool = False
    any_signs: bool = False


class Signature(NamedTuple):
    """How one mistake replies, by the index of the probe."""

    mistake: Mistake
    likeness: Likeness
    replies: dict[int, Reply]


class Key(NamedTuple):
    """All the calls that one question's checks make, with the replies of the reference and of each known mistake."""

    probes: Sequence[Probe]
    signatures: Sequence[Signature]


def recognise(key: Key, student: Probing) -> Mistake | None:
    """The one mistake that the student's code matches, where it does not also match the reference."""
    candidates = list(key.signatures)
    wrong_at = set()
    for index, probe in enumerate(key.probes):
        if not any(index in candidate.replies for candidate in candidates):
            continue
        reply = student.reply(index)
        if student.stopped:
            return None
        if reply is None or probe.right is None:
            continue
        if not same_reply(reply, probe.right, Likeness(ROUNDING)):
            wrong_at.add(index)
        loosely = probe.call.is_an_answer
        candidates = [candidate for candidate in candidates if _agrees(candidate, index, reply, loosely)]
    matches = [candidate.mistake for candidate in candidates if wrong_at & candidate.replies.keys()]
    return matches[0] if len(matches) == 1 else None


def _agrees(signature: Signature, index: int, reply: Reply, loosely: bool) -> bool:
    """A probe on which a mistake is not judged says nothing against it. A typed answer is read `loosely`."""
    if index not in signature.replies:
        return True
    known = signature.replies[index]
    if loosely and isinstance(reply.value, str) and isinstance(known.value, str):
        return plainly(reply.value) == plainly(known.value)
    return same_reply(reply, known, signature.likeness)


def same_reply(reply: Reply, known: Reply, likeness: Likeness) -> bool:
    if reply.error or known.error:
        return bool(reply.error and known.error and reply.error.kind == known.error.kind)
    if reply.changed_input != known.changed_input:
        return False
    got, want = _comparable(reply.value, likeness), _comparable(known.value, likeness)
    return is_close(got, want, likeness.rtol) or encode(got) == encode(want)


def _comparable(value: Any, likeness: Likeness) -> Any:
    if isinstance(value, StandIn):
        return value.outline()
    if likeness.any_signs:
        value = _without_signs(value)
    return _sort_columns(value) if likeness.any_column_order else replacing(value, _without_identity)


def _without_identity(value: Any) -> Any:
    """A mistake's class has another name than the student's, so objects are told apart only by familiar types."""
    if not isinstance(value, Opaque):
        return value
    return f"<{type_name_of(value) if type_name_of(value) in FAMILIAR_TYPES else 'object'}>"


def _without_signs(value: object) -> object:
    try:
        return np.abs(numbers(value))
    except Mismatch:
        return value


def _sort_columns(value: object) -> object:
    """A table's columns, ordered by a weighted sum. With irregular weights, different columns hardly ever tie."""
    try:
        table = numbers(value, (None, None))
    except Mismatch:
        return value
    weights = np.sin(np.arange(1, len(table) + 1))
    return table[:, np.argsort(weights @ table)]
