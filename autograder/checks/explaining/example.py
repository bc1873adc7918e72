"""The smallest input on which a visible check failed, as the self-check shows it."""

import datetime
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ..calls import CALL, Call
from ..values import Opaque, StandIn, is_table, type_name_of
from .arguments import Parameters, named_arguments
from .failure import Failure

MOST_NUMBERS, MOST_ITEMS, MOST_STEPS, MOST_CHARACTERS = 30, 12, 5, 1000
DIGITS = 6


def smallest_example(failures: Sequence[Failure], parameters: Parameters) -> list[str]:
    """Lines that give the input, what came back and what should have. None if no failure has an input."""
    with_input = [failure for failure in failures if any(call.given or call.kwargs for call in _steps(failure))]
    if not with_input:
        return []
    # One that can show what was expected comes before any that cannot.
    failure = min(with_input, key=lambda one: (one.call is None, sum(len(call.inputs()) for call in _steps(one))))
    steps = _steps(failure)
    # A check that worked on several results has no one input that it failed on.
    is_certain = failure.call or len(failure.log) == 1 or failure.log[-1][1].error
    lines = ["The smallest input that fails:" if is_certain else "The last input before a check failed:"]
    for call in steps:
        lines += _described(call, parameters, alone=len(steps) == 1)
    reply = failure.log[failure.likely_step][1]
    lines.append(f"Raised: {reply.error.kind}" if reply.error else f"Returned: {_as_code(reply.value)}")
    if failure.call and failure.comparison:
        lines.append(f"Expected: {_as_code(failure.comparison.want)}")
    return lines


def _steps(failure: Failure) -> list[Call]:
    """The call that failed and, if that was to an object, the calls that led up to it."""
    calls = [call for call, _ in failure.log[: failure.likely_step + 1]]
    if not calls or calls[-1].by_name:
        return calls[-1:]
    return [*(call for call in calls[:-1] if call.action in (CALL, "invoke")), calls[-1]][-MOST_STEPS:]


def _described(call: Call, parameters: Parameters, alone: bool) -> Iterator[str]:
    if not alone:
        is_a_call = call.action in (CALL, "invoke")
        yield f"`{'' if call.by_name else '.'}{call.function}{'(…)' if is_a_call else ''}`"
    for name, value in named_arguments(call, parameters).items():
        yield f"\N{EM SPACE}{name} = {_as_code(value)}"


def _as_code(value: Any) -> str:
    text = " ".join(_written(value).replace("`", "'").split())
    return f"`{text}`" if len(text) <= MOST_CHARACTERS else f"`{text[:MOST_CHARACTERS]}…`"


def _written(value: Any) -> str:
    """On one line, with long things cut short."""
    match value:
        case float():
            return f"{value:.{DIGITS}g}"
        case np.ndarray():
            numbers: Any = {"float_kind": _written}
            text = np.array2string(value, separator=", ", threshold=MOST_NUMBERS, edgeitems=2, formatter=numbers)
            return f"{text} of shape {value.shape}" if value.size > MOST_NUMBERS else str(text)
        case list():
            return f"[{_listed([_written(item) for item in value[: MOST_ITEMS + 1]])}]"
        case tuple():
            return f"({_listed([_written(item) for item in value[: MOST_ITEMS + 1]])})"
        case dict():
            return "{" + _listed([f"{key!r}: {_written(item)}" for key, item in value.items()]) + "}"
        case datetime.datetime():
            return str(value).removesuffix(" 00:00:00")
        case Opaque():
            return f"<{type_name_of(value)} object>"
        case StandIn():
            return f"<{value.in_words}>"
    return _written_table(value) if is_table(value) else repr(value)


def _written_table(table: Any) -> str:
    start = table.iloc[: MOST_ITEMS + 1]
    cells = start.tolist() if table.ndim == 1 else {name: column.tolist() for name, column in start.items()}
    return f"{type(table).__name__}({_written(cells)}, index={_written(start.index.tolist())})"


def _listed(items: list[str]) -> str:
    return ", ".join(items if len(items) <= MOST_ITEMS else [*items[:MOST_ITEMS], "…"])
