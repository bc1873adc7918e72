"""Values written out for a student, and the smallest failing input, which the self-check shows."""

import datetime
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ..calls import CALL, Call
from ..comparing.mismatch import counted
from ..values import Opaque, StandIn, is_table, type_name_of
from .arguments import Parameters, named_arguments
from .failure import Failure

MOST_NUMBERS, MOST_ITEMS, MOST_STEPS, MOST_CHARACTERS = 48, 12, 5, 500
MOST_ROWS, DIGITS = 8, 6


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
    heading = "The smallest input that fails" if is_certain else "The last input before a check failed"
    # The reason that the student has just read is the first check's, and need not be true of another's input.
    lines = [f"{heading}:" if failure is failures[0] else f"{heading}, from a later check:"]
    for call in steps:
        lines += _described(call, parameters, alone=len(steps) == 1)
    reply = failure.log[failure.likely_step][1]
    lines += [f"Raised: {reply.error.kind}"] if reply.error else _shown("Returned:", reply.value)
    if failure.call and failure.comparison:
        lines += _shown("Expected:", failure.comparison.want)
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
        yield from _shown(f"{name} =", value)


def _shown(heading: str, value: Any) -> list[str]:
    """A table or a matrix gets a line for each row. Its spaces do not break, so that its columns stay in line."""
    if is_table(value):
        heading += f" a {type(value).__name__} of {counted(len(value), 'row')}"
        rows = value.to_string(max_rows=MOST_ROWS, float_format=written).splitlines()
    elif isinstance(value, np.ndarray) and value.ndim == 2 and value.size:
        heading += f" an array of shape {value.shape}"
        text = np.array2string(value, precision=DIGITS, threshold=MOST_NUMBERS, max_line_width=MOST_CHARACTERS)
        rows = text.splitlines()
    else:
        return [f"{heading} {as_code(' '.join(written(value).split()))}"]
    return [heading, *(as_code(row.replace(" ", "\N{NO-BREAK SPACE}")) for row in rows)]


def as_code(text: str) -> str:
    text = text.replace("`", "'")
    return f"`{text}`" if len(text) <= MOST_CHARACTERS else f"`{text[:MOST_CHARACTERS]}…`"


def as_python(value: Any) -> str:
    """In full, so that it can be typed into a notebook that has imported numpy and pandas under their usual names."""
    if isinstance(value, np.ndarray):
        return f"np.array({value.tolist()})"
    if is_table(value):
        cells = value.tolist() if value.ndim == 1 else value.to_dict("list")
        return f"pd.{type(value).__name__}({cells}, index={value.index.tolist()})"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {as_python(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):  # a function seldom minds which of the two it gets
        return f"[{', '.join(map(as_python, value))}]"
    return repr(value.item() if isinstance(value, np.generic) else value)


def written(value: Any) -> str:
    """On one line, with long things cut short."""
    match value:
        case float():
            return f"{value:.{DIGITS}g}"
        case np.ndarray():
            numbers: Any = {"float_kind": written}
            text = np.array2string(value, separator=", ", threshold=MOST_NUMBERS, edgeitems=2, formatter=numbers)
            text = " ".join(text.split())
            return f"{text} of shape {value.shape}" if value.size > MOST_NUMBERS else text
        case list():
            return f"[{_listed([written(item) for item in value[: MOST_ITEMS + 1]])}]"
        case tuple():
            return f"({_listed([written(item) for item in value[: MOST_ITEMS + 1]])})"
        case dict():
            return "{" + _listed([f"{key!r}: {written(item)}" for key, item in value.items()]) + "}"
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
    return f"{type(table).__name__}({written(cells)}, index={written(start.index.tolist())})"


def _listed(items: list[str]) -> str:
    return ", ".join(items if len(items) <= MOST_ITEMS else [*items[:MOST_ITEMS], "…"])
