"""How a comparison fails, and the words for it.

A student's function sees the graded inputs, and could send them out in whatever it returns. So a
message gives only the kind and the shape of a result. Its values and names go in the detail.
"""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..reaching.kinds import kind_of
from ..values import Opaque, type_name_of

RESULT = "The result"
# Unless a check sets `atol`, an error this small beside the largest wanted value is forgiven.
NEGLIGIBLE_SHARE = 1e-9
# Things that students return by accident. Any other type's name is the student's own text.
FAMILIAR_TYPES = {
    *("function", "builtin_function_or_method", "method", "type", "generator", "map", "filter", "zip"),
    *("dict_keys", "dict_values", "dict_items", "Figure", "Line2D", "PathCollection"),
    *("LinearRegression", "RegressionResultsWrapper", "OLS", "DataFrameGroupBy", "SeriesGroupBy"),
}
NO_RETURN = " (is a `return` missing?)"
LONGEST_LABEL = 60
# The two ways in which a message names one of the reference's labels.
EXAMPLE = re.compile(r", such as the \w+ ‘(?P<label>[^’]*)’")
SUBJECT = re.compile(r"(?P<the>[Tt]he) (?P<noun>column|entry|answer) ‘(?P<label>[^’]*)’")


class Rules(NamedTuple):
    """The options of `expect_close`."""

    rtol: float = 1e-6
    atol: float | None = None
    ordered: bool = False
    row_labels: bool | None = None

    def close(self, got: NDArray[Any], want: NDArray[Any]) -> NDArray[np.bool_]:
        """Which entries agree. NaN agrees with NaN."""
        negligible = NEGLIGIBLE_SHARE * float(np.abs(want[np.isfinite(want)]).max(initial=0))
        atol = negligible if self.atol is None else self.atol
        return np.asarray(np.isclose(got, want, self.rtol, atol, equal_nan=True))


class Pair(NamedTuple):
    """Two things that differ. Numbers are arrays of floats here, and a table's column has its rows lined up."""

    what: str
    got: Any
    want: Any

    @property
    def are_numbers(self) -> bool:
        return isinstance(self.want, np.ndarray)


class Comparison(NamedTuple):
    """What `expect_close` was given."""

    got: Any
    want: Any
    rules: Rules
    what: str
    has_alternatives: bool


class Mismatch(AssertionError):
    """The message is always shown. The detail gives expected values away, so only the self-check shows it."""

    def __init__(self, message: str, detail: str = "", pair: Pair | None = None, lacks: bool = False) -> None:
        super().__init__(message)
        self.detail = detail
        self.pair = pair  # the innermost part that differs
        self.lacks = lacks  # it names a label that the student's result does not have
        self.comparison: Comparison | None = None


def quoted(label: object) -> str:
    """One of the reference's labels, marked so that `with_public_labels` finds it."""
    parts = label if isinstance(label, tuple) else [label]
    text = ", ".join(str(part).removesuffix(" 00:00:00") for part in parts)
    return "‘" + " ".join(text.replace("’", "'").split())[:LONGEST_LABEL] + "’"


def with_public_labels(message: str, is_public: Callable[[str], bool]) -> str:
    """A label may be a graded input itself. So one that the student cannot already know is left out."""

    def may_stay(found: re.Match[str]) -> bool:
        return all(map(is_public, found["label"].split(", ")))

    def unnamed(found: re.Match[str]) -> str:
        return f"{'One' if found['the'] == 'The' else 'one'} {found['noun']}"

    message = EXAMPLE.sub(lambda found: found[0] if may_stay(found) else "", message)
    return SUBJECT.sub(lambda found: found[0] if may_stay(found) else unnamed(found), message)


def wrong_kind(got: object, wanted: str) -> Mismatch:
    """`wanted` is the start of a sentence, such as "The result should be a dict"."""
    detail = ""
    if isinstance(got, Opaque) and type_name_of(got) not in FAMILIAR_TYPES:
        detail = f"Its type is {type_name_of(got)}."
    return Mismatch(f"{wanted}, but is {in_words(got)}.", detail)


def mid_sentence(what: str) -> str:
    return what[:1].lower() + what[1:]


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def shape_in_words(shape: Sequence[int | None] | None) -> str:
    if shape is None:
        return "an array of numbers"
    return f"an array of shape {tuple(shape)}".replace("None", "any") if len(shape) else "a single number"


def in_words(value: object) -> str:
    match value:
        case None:
            return f"None{NO_RETURN}"
        case Opaque() if type_name_of(value) in FAMILIAR_TYPES:
            return f"an object of type {type_name_of(value)}"
        case Opaque():
            return "another kind of object"
        case tuple() | list():
            return f"a {'tuple' if isinstance(value, tuple) else 'list'} of {counted(len(value), 'thing')}"
        case np.ndarray():
            kind = {"c": " of complex numbers", "U": " of text"}.get(value.dtype.kind, "")
            return shape_in_words(value.shape) + kind
        case bool():
            return str(value)
        case complex():
            return "a complex number"
        case int() | float():
            return "a single number"
    return kind_of(value)
