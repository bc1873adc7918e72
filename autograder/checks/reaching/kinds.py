"""What kind of thing each of the reference's replies is. That tells a check how to take the student's."""

import datetime
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import numpy as np

from ..calls import Call, Log
from ..values import Opaque, StandIn, is_table, leaves

OBJECT, NOTHING, NUMBER, TEXT, SEQUENCE = "an object", "None", "a number", "text", "a list or an array"
TABLES = ("a Series", "a DataFrame")
HOLDING = "something that holds "


class Guide(NamedTuple):
    """What one check finds in the reference. It holds no values, so a handout may carry it."""

    variables: Collection[str] = ()  # the names whose value is read. Any other stands for a function or a class.
    exceptions: Collection[str] = ()  # the notebook's own exception classes
    # The kinds of the replies to each step. None for the reference itself, whose replies are taken as they are.
    kinds: Mapping[str, Collection[str]] | None = None

    def expected(self, call: Call) -> Collection[str]:
        kinds = self.kinds or {}
        return next((kinds[step] for step in _steps(call) if step in kinds), ())

    def expects(self, call: Call, *kinds: str) -> bool:
        """Whether the reference's reply to such a call is, or holds, one of these kinds."""
        return self.kinds is None or any(kind.endswith(kinds) for kind in self.expected(call))


def kinds_in(log: Log) -> dict[str, list[str]]:
    """For `Guide.kinds`."""
    found: dict[str, set[str]] = {}
    for call, reply in log:
        for step in [] if reply.error else _steps(call):
            found.setdefault(step, set()).update(kinds_of(reply.value))
    return {step: sorted(kinds) for step, kinds in found.items()}


def kinds_of(value: Any) -> list[str]:
    """Its own kind, then those of what it holds."""
    if not isinstance(value, list | tuple | dict | np.ndarray):
        return [kind_of(value)]
    held = {_kind_of_entries(leaf) if isinstance(leaf, np.ndarray) else kind_of(leaf) for leaf in leaves(value)}
    return [kind_of(value), *sorted(HOLDING + kind for kind in held)]


def kind_of(value: Any) -> str:
    match value:
        case None:
            return NOTHING
        case Opaque():
            return OBJECT
        case StandIn():
            return value.in_words
        case str():
            return TEXT
        case int() | float() | complex():
            return NUMBER
        case list() | tuple() | np.ndarray():
            return SEQUENCE
        case datetime.date():
            return "a date"
    if is_table(value):
        return TABLES[value.ndim - 1]
    return f"a {type(value).__name__}"


def _kind_of_entries(array: Any) -> str:
    return TEXT if array.dtype.kind == "U" else NUMBER


def _steps(call: Call) -> list[str]:
    """The names under which a call's kinds are kept, the most exact first.

    An object is named after what first gave it. That differs if one `fit` returns its model and another a copy.
    """
    exact = f"{call.action} {call.function}"
    return [exact] if call.by_name else [exact, call.action]
