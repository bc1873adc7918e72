"""Where a result is wrong, and for which inputs. These help where no formula relates it to the right one."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from ..comparing.compare import as_array
from ..comparing.mismatch import Rules
from .arguments import Named
from .relations import Case, Numbers

NEARLY = 1e-3  # a relative error below this looks like rounding or an early stop
# Parts of a result, by how many axes it has.
REGIONS: dict[int, dict[str, Callable[[Numbers], Any]]] = {
    1: {
        "its first entry": lambda want: 0,
        "its last entry": lambda want: -1,
        "its first and last entries": lambda want: [0, -1],
        "its second entry": lambda want: 1,
    },
    2: {
        "its first column": lambda want: np.s_[:, 0],
        "its last column": lambda want: np.s_[:, -1],
        "its first row": lambda want: 0,
        "its last row": lambda want: -1,
        "its diagonal": lambda want: np.eye(len(want), want.shape[1]) == 1,
    },
}
REGIONS_BY_VALUE: dict[str, Callable[[Numbers], Any]] = {
    "the entries that should be 0": lambda want: want == 0,
    "the entries that should be negative": lambda want: want < 0,
}
# What may be special about one argument, and cannot be tried by varying it.
# Each test gets it as an array of floats, and as it is.
SPECIAL: dict[str, Callable[[Numbers, Any], Any]] = {
    "is True": lambda array, value: value is True,
    "is False": lambda array, value: value is False,
    "is empty": lambda array, value: array.size == 0,
    "has a column of ones": lambda array, value: array.ndim == 2 and (array == 1).all(axis=0).any(),
    "has columns that depend on each other": lambda array, value: _lacks_rank(array),
}


def wrong_region(cases: Sequence[Case], rules: Rules) -> tuple[str, list[Case]] | None:
    """A sentence on which entries are wrong in every case, with the cases cut down to those entries."""
    axes = {case.want.ndim for case in cases}
    if len(axes) > 1 or any(case.want.size < 2 or case.got.shape != case.want.shape for case in cases):
        return None
    wrong = [~rules.close(case.got, case.want) for case in cases]
    regions = REGIONS.get(axes.pop(), {}) | REGIONS_BY_VALUE
    masks = {words: [_mask(case.want, region) for case in cases] for words, region in regions.items()}
    options = [(f"Yours is wrong only in {words}.", inside) for words, inside in masks.items()]
    options += [(f"Yours is right in {words}.", [~mask for mask in inside]) for words, inside in masks.items()]
    for sentence, suspects in options:
        says_something = all(not mask.all() for mask in suspects)
        if says_something and not any((errors & ~mask).any() for errors, mask in zip(wrong, suspects, strict=True)):
            parts = zip(cases, suspects, strict=True)
            return sentence, [Case(case.got[mask], case.want[mask], case.sizes) for case, mask in parts]
    return None


def near_miss(cases: Sequence[Case], rules: Rules) -> str:
    """It is said before any experiment, since a slightly simpler input could tip so small an error within tolerance."""
    got, want = _wrong_entries(cases, rules)
    size = max(float(np.abs(case.want).max(initial=0)) for case in cases)
    if got.size and (np.abs(got - want) < NEARLY * np.where(want == 0, NEARLY * size, np.abs(want))).all():
        return "It is off by less than 0.1%, so look for rounding, an approximation or a loop that stops early."
    return ""


def _wrong_entries(cases: Sequence[Case], rules: Rules) -> tuple[Numbers, Numbers]:
    """Of all cases together. There are none if a shape is wrong."""
    if any(case.got.shape != case.want.shape for case in cases):
        return np.empty(0), np.empty(0)
    wrong = [~rules.close(case.got, case.want) for case in cases]
    got = np.concatenate([case.got[mask] for case, mask in zip(cases, wrong, strict=True)])
    return got, np.concatenate([case.want[mask] for case, mask in zip(cases, wrong, strict=True)])


def direction(cases: Sequence[Case], rules: Rules) -> str | None:
    """Which way the wrong entries are off, if that is always the same way."""
    got, want = _wrong_entries(cases, rules)
    same_sign = np.sign(got) == np.sign(want)
    ways = {
        "too large": got > want,
        "too small": got < want,
        "too far from zero": same_sign & (np.abs(got) > np.abs(want)),
        "too close to zero": same_sign & (np.abs(got) < np.abs(want)),
    }
    for words, is_so in ways.items():
        if is_so.size and is_so.all():
            return f"It is {words}." if cases[0].want.size == 1 else f"Each wrong number is {words}."
    return None


def dividing_line(right: Sequence[Named], wrong: Sequence[Named]) -> Iterator[str]:
    """What tells all the inputs with a right result from all those with a wrong one."""
    if not right or not wrong:
        return
    for name in wrong[0]:
        for words, test in SPECIAL.items():
            when_right = {_is_so(test, arguments.get(name)) for arguments in right}
            when_wrong = {_is_so(test, arguments.get(name)) for arguments in wrong}
            if (when_right, when_wrong) == ({True}, {False}):
                yield f"Of the inputs that were tried, it was right only where {name} {words}."
            if (when_right, when_wrong) == ({False}, {True}):
                yield f"Of the inputs that were tried, it was wrong only where {name} {words}."


def _is_so(test: Callable[[Numbers, Any], Any], value: Any) -> bool:
    array = as_array(value)
    return array is not None and bool(test(array, value))


def _mask(want: Numbers, region: Callable[[Numbers], Any]) -> Any:
    mask = np.zeros(want.shape, dtype=bool)
    mask[region(want)] = True
    return mask


def _lacks_rank(array: Numbers) -> bool:
    is_matrix = array.ndim == 2 and array.size > 0 and np.isfinite(array).all()
    return bool(is_matrix and np.linalg.matrix_rank(array) < array.shape[1])
