"""Random numbers that are the same under every version of numpy, for the self-check's inputs.

A handout holds the reference's replies to inputs that were drawn when it was released. numpy may change what a
`Generator` draws from a seed, but has promised never to change `RandomState`. So this one draws through that.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np


class SteadyGenerator(np.random.Generator):
    """A `Generator` in all but its stream."""

    def __init__(self, seed: Sequence[int]) -> None:
        super().__init__(np.random.MT19937(seed))
        self.frozen = np.random.RandomState(self.bit_generator)

    def __getattribute__(self, name: str) -> Any:
        """Most distributions have the same name and arguments in both classes. The others are written out below."""
        if name in vars(SteadyGenerator) or name.startswith("_") or not hasattr(np.random.RandomState, name):
            return super().__getattribute__(name)
        return getattr(self.frozen, name)

    def integers(
        self, low: Any, high: Any = None, size: Any = None, dtype: Any = np.int64, endpoint: bool = False
    ) -> Any:
        low, high = (0, low) if high is None else (low, high)
        drawn = self.frozen.randint(low, np.add(high, endpoint, dtype=np.int64, casting="unsafe"), size, np.int64)
        return np.asarray(drawn, dtype)[()]

    def random(self, size: Any = None, dtype: Any = float) -> Any:  # type: ignore[override]
        return _as_type(self.frozen.random_sample(size), dtype)

    def standard_normal(self, size: Any = None, dtype: Any = float) -> Any:  # type: ignore[override]
        return _as_type(self.frozen.standard_normal(size), dtype)

    def multivariate_normal(self, mean: Any, cov: Any, size: Any = None, *checking: Any, **method: Any) -> Any:
        """Through the symmetric square root. numpy's own way depends on signs that differ between machines."""
        variances, directions = np.linalg.eigh(cov)
        root = directions * np.sqrt(np.maximum(variances, 0)) @ directions.T
        shape = (*np.atleast_1d(() if size is None else size).astype(int), len(root))
        return mean + self.standard_normal(shape) @ root

    def choice(
        self, a: Any, size: Any = None, replace: bool = True, p: Any = None, axis: int = 0, shuffle: bool = True
    ) -> Any:
        return _taking(a, axis, lambda count: self.frozen.choice(count, size, replace, p))

    def permutation(self, x: Any, axis: int = 0) -> Any:
        return _taking(x, axis, self.frozen.permutation)

    def shuffle(self, x: Any, axis: int = 0) -> None:
        self.frozen.shuffle(np.swapaxes(x, 0, axis) if axis else x)

    def permuted(self, x: Any, *, axis: int | None = None) -> Any:  # type: ignore[override]
        if axis is None:
            return self.permutation(np.ravel(x)).reshape(np.shape(x))
        return np.apply_along_axis(self.permutation, axis, x)


def _as_type(drawn: Any, dtype: Any) -> Any:
    return drawn.astype(dtype) if isinstance(drawn, np.ndarray) else drawn


def _taking(population: Any, axis: int, draw_places: Callable[[int], Any]) -> Any:
    """A number stands for the integers below it."""
    items = np.arange(population, dtype=np.int64) if np.ndim(population) == 0 else np.asarray(population)
    return np.take(items, draw_places(items.shape[axis]), axis)
