"""How wrong numbers relate to the right ones, such as by a sign, a factor or an order.

A relation is stated only if it holds for every entry of every case, to the tolerance of the check, and only if
there are enough numbers for that to be no accident. A free constant is given only in the self-check, since in grading
a student's code could choose it so as to spell out a graded input.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..comparing.mismatch import Rules, counted

Numbers = NDArray[np.float64]
# Takes the student's result and the right one, and gives two things that agree if the relation holds.
Relation = Callable[[Numbers, Numbers], tuple[Any, Any]]
LOOSEST_RTOL, FITTED_RTOL, EXACT_RTOL, TIGHTEST_RTOL = 1e-3, 1e-6, 1e-9, 1e-12
ROUND_FACTORS = {
    **{f"{factor:,} times the right one": factor for factor in (2, 3, 4, 10, 100, 1000)},
    **{f"the right one divided by {factor:,}": 1 / factor for factor in (2, 3, 4, 10, 100, 1000)},
    **{"the right one times -2": -2, "the right one divided by -2": -0.5},
    **{"the right one times √2": 2**0.5, "the right one divided by √2": 0.5**0.5},
}
WAYS_TO_USE_A_SIZE = {"times": np.multiply, "divided by": np.divide, "plus": np.add, "minus": np.subtract}
# Each turns the right result into what the sentence describes.
TRANSFORMS: dict[str, Callable[[Numbers], Any]] = {
    "is zero": np.zeros_like,
    "has the right size, but the opposite sign": np.negative,
    "is the absolute value of the right one, so it has lost its sign": np.abs,
    "is the square of the right one": np.square,
    "is the square root of the right one": np.sqrt,
    "is 1 divided by the right one": np.reciprocal,
    "is 1 minus the right one": lambda want: 1 - want,
    "is the logarithm of the right one": np.log,
    "is e to the power of the right one": np.exp,
    "is the right one rounded to a whole number": np.round,
    "is the right one with its decimals cut off, as happens with `//`, `int` or an array of integers": np.trunc,
    "is the right one rounded down to a whole number": np.floor,
    **{f"is the right one rounded to {counted(n, 'decimal')}": partial(np.round, decimals=n) for n in (1, 2, 3, 4)},
    "is the right one with its negative numbers set to 0": lambda want: np.maximum(want, 0),
}
REARRANGEMENTS: dict[str, Callable[[Numbers], Any]] = {
    "is the transpose of the right one": np.transpose,
    "has the right numbers, but backwards": lambda want: want[::-1],
    "has the right numbers, but with the first moved to the end": lambda want: np.roll(want, -1, axis=-1),
    "has the right numbers, but with the last moved to the front": lambda want: np.roll(want, 1, axis=-1),
    "has the right numbers, but sorted": np.sort,
    "is the running total of the right one": lambda want: np.cumsum(want, axis=0),
    "is the inverse of the right matrix": np.linalg.inv,
}
# For results of the wrong shape.
RESHAPINGS: dict[str, Relation] = {
    "has the right numbers, so only its shape is wrong": lambda got, want: (got.squeeze(), want.squeeze()),
    "is the transpose of the right one": lambda got, want: (got, want.T),
    "has the right numbers, in another shape": lambda got, want: (got.ravel(), want.ravel()),
    "is the right one without its first {entry}": lambda got, want: (got, want[..., 1:]),
    "is the right one without its last {entry}": lambda got, want: (got, want[..., :-1]),
    "is the right one with an extra {entry} at the start": lambda got, want: (got[..., 1:], want),
    "is the right one with an extra {entry} at the end": lambda got, want: (got[..., :-1], want),
    "has the right result on its diagonal": lambda got, want: (np.diagonal(got), want),
    "is only the diagonal of the right one": lambda got, want: (got, np.diagonal(want)),
    "has entries that add up to the right result": lambda got, want: (got.sum(), want),
    "has entries whose mean is the right result": lambda got, want: (got.mean(), want),
    "is the sum of the right result's entries": lambda got, want: (got, want.sum()),
    "is the mean of the right result's entries": lambda got, want: (got, want.mean()),
}


class Case(NamedTuple):
    """One wrong result. `sizes` are numbers from its inputs that a formula might use, by the words for them."""

    got: Numbers
    want: Numbers
    sizes: dict[str, Any] = {}


class Relations:
    """Each sentence continues "yours ...". `fixed` says that there is one right answer, which must stay secret."""

    def __init__(self, cases: Sequence[Case], rules: Rules, reveal: bool, fixed: bool) -> None:
        self.cases, self.reveal, self.fixed = cases, reveal, fixed
        self.rules = Rules(rtol=min(max(rules.rtol, TIGHTEST_RTOL), LOOSEST_RTOL))

    def first(self) -> str | None:
        """The simplest relation that holds."""
        if any(case.got.shape != case.want.shape for case in self.cases):
            return next(self._reshapings(), None)
        # A constant that is fitted can hide a small error of another form, so it has to fit more closely.
        closely = Relations(self.cases, Rules(min(self.rules.rtol, FITTED_RTOL)), self.reveal, self.fixed)
        kinds = (self._transforms, self._rearrangements, self._known_constants, closely._fitted)
        return next((sentence for kind in kinds for sentence in kind()), None)

    def _reshapings(self) -> Iterator[str]:
        entry = "column" if self.cases[0].want.ndim > 1 else "entry"
        for sentence, reshape in RESHAPINGS.items():
            if self._holds(reshape):
                yield sentence.format(entry=entry)

    def _transforms(self) -> Iterator[str]:
        for sentence, transform in TRANSFORMS.items():
            is_telling = transform in (np.zeros_like, np.negative) or self._enough(constants=0)
            if is_telling and self._follows(transform):
                yield sentence

    def _rearrangements(self) -> Iterator[str]:
        if not self._enough(constants=0) or self.cases[0].want.size < 2:
            return
        yield from (sentence for sentence, rearrange in REARRANGEMENTS.items() if self._follows(rearrange))
        if self._holds(lambda got, want: (np.sort(got, axis=None), np.sort(want, axis=None))):
            yield "has the right numbers, but some are in the wrong places"
        if self._holds(lambda got, want: (np.abs(got), np.abs(want))):
            yield "has the right numbers, but some have the wrong sign"

    def _known_constants(self) -> Iterator[str]:
        if not self._enough(constants=0):
            return
        for words, factor in ROUND_FACTORS.items():
            if self._follows(partial(np.multiply, factor)):
                yield "is off by a simple factor, such as a unit brings" if self.fixed else f"is {words}"
        for words, offset in {"large": 1, "small": -1}.items():
            if not self.fixed and self._follows(partial(np.add, offset)):
                yield f"is too {words} by exactly 1"
        for size in self.cases[0].sizes:
            for words, way in WAYS_TO_USE_A_SIZE.items():
                if all(_is_off_by(case, way, case.sizes.get(size)) for case in self.cases):
                    yield f"is the right one {words} {size}"

    def _fitted(self) -> Iterator[str]:
        """Relations with constants that are fitted: for all cases at once, then for each case, column and row."""
        got = np.concatenate([case.got.ravel() for case in self.cases])
        want = np.concatenate([case.want.ravel() for case in self.cases])
        factor, offset = _factor(got, want).item(), _offset(got, want).item()
        if self._enough(constants=1):
            if self._follows(partial(np.multiply, factor)):
                yield f"is {factor:.6g} times the right one" if self.reveal else "is off by a constant factor"
            # Small counts that are all off by the same say more about the check's inputs than about the answer.
            if (want % 1).any() and self._follows(partial(np.add, offset)):
                amount = f"{abs(offset):.6g}" if self.reveal else "a constant amount"
                yield f"is too {'large' if offset > 0 else 'small'} by {amount}"
        yield from self._fitted_along(None, "in every entry")
        if all(case.want.ndim == 2 for case in self.cases):
            yield from self._fitted_along(0, "down each column")
            yield from self._fitted_along(1, "along each row")
        if self._enough(constants=2 * len(self.cases)) and self._holds(_with_straight_line):
            yield "is the right one multiplied by one number, with another added"

    def _fitted_along(self, axis: int | None, where: str) -> Iterator[str]:
        constants = sum(1 if axis is None else case.want.shape[1 - axis] for case in self.cases)
        if self._enough(constants):
            has_no_zeros = all(_factor(case.got, case.want, axis).all() for case in self.cases)
            if has_no_zeros and self._holds(lambda got, want: (got, _factor(got, want, axis) * want)):
                yield f"is off by the same factor {where}"
            if self._holds(lambda got, want: (got, _offset(got, want, axis) + want)):
                yield f"is off by the same amount {where}"

    def _enough(self, constants: int) -> bool:
        """Whether there are more distinct numbers than constants to fit. Whole ones coincide easily, so need two."""
        values = np.unique(np.concatenate([case.want.ravel() for case in self.cases]))
        values = values[np.isfinite(values) & (values != 0)]
        gaps = np.count_nonzero(np.diff(values) > LOOSEST_RTOL * np.abs(values[1:]))
        distinct = gaps + 1 if len(values) else 0
        needed = 1 if (values % 1).any() else 2
        return bool(distinct - constants >= needed)

    def _follows(self, transform: Callable[[Numbers], Any]) -> bool:
        """Whether the transform turns each right result into the student's."""
        return self._holds(lambda got, want: (got, transform(want)))

    def _holds(self, relation: Relation) -> bool:
        try:
            return all(self._agree(*relation(case.got, case.want)) for case in self.cases)
        except (ValueError, IndexError):  # it makes no sense for these shapes
            return False

    def _agree(self, got: Any, predicted: Any) -> bool:
        got, predicted = np.asarray(got), np.asarray(predicted)
        if got.shape != predicted.shape or not np.isfinite(predicted).any():
            return False
        return bool(self.rules.close(got, predicted).all())


def _is_off_by(case: Case, way: Callable[[Any, Any], Any], size: Any) -> bool:
    """Hundreds of these are tried, so under a loose tolerance one would hold by chance."""
    fits = size is not None and np.shape(size) in ((), case.want.shape, case.want.shape[-1:])
    return fits and bool(Rules(rtol=EXACT_RTOL).close(case.got, way(case.want, size)).all())


def _factor(got: Numbers, want: Numbers, axis: int | None = None) -> Any:
    return np.nansum(got * want, axis, keepdims=True) / np.nansum(want * want, axis, keepdims=True)


def _offset(got: Numbers, want: Numbers, axis: int | None = None) -> Any:
    return np.nansum(got - want, axis, keepdims=True) / np.isfinite(want).sum(axis, keepdims=True)


def _with_straight_line(got: Numbers, want: Numbers) -> tuple[Any, Any]:
    """The student's result, and its best prediction as a factor times the right one, plus an offset."""
    centred = want - want.mean()
    is_flat = np.ptp(got) <= TIGHTEST_RTOL * np.abs(got).max()
    return got, np.nan if is_flat else got.mean() + _factor(got - got.mean(), centred) * centred
