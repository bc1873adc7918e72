"""Limits on what a short message from a student's process can make the judge build or do."""

from collections import defaultdict
from typing import Any

import numpy as np

LONGEST_AXIS = 10**8
MOST_EMPTY_ROWS = 10**6
MOST_PADDED_CHARACTERS = 10**7
# About three seconds of pandas' time, in the units of `Builder.cost`. It allows a table of some thousands of columns.
MOST_COST = 100_000
MOST_WITH_ONE_HASH = 20


class Budget:
    """What is left to spend on one message."""

    def __init__(self) -> None:
        self.cost = self.characters = 0

    def pay(self, cost: int) -> None:
        self.cost += cost
        if self.cost > MOST_COST:
            raise ValueError("too many tables, columns or dates")

    def pay_for_padding(self, texts: list[str]) -> None:
        """numpy pads every string of an array to the longest."""
        self.characters += len(texts) * max(map(len, texts), default=0)
        if self.characters > MOST_PADDED_CHARACTERS:
            raise ValueError("too much text in arrays")


def checked_shape(shape: list[Any]) -> list[int]:
    if not all(isinstance(length, int) and 0 <= length <= LONGEST_AXIS for length in shape):
        raise ValueError("not a shape")
    # An empty array may claim any other length, and turning it into a list would then never end.
    if 0 in shape and np.prod([length or 1 for length in shape], dtype=float) > MOST_EMPTY_ROWS:
        raise ValueError("not a shape")
    return shape


def hashed_safely(keys: list[Any]) -> list[Any]:
    """The keys, unless they were chosen to share a hash. Putting those in a dict takes quadratic time."""
    with_hash = defaultdict[int, list[Any]](list)
    for key in keys:
        others = with_hash[hash(key)]
        if key not in others:
            others.append(key)
        if len(others) > MOST_WITH_ONE_HASH:
            raise ValueError("too many keys with one hash")
    return keys
