"""Naming several things in one sentence, which has to stay short however many there are."""

from collections.abc import Iterable

MOST_LISTED = 5


def listed(names: Iterable[str], most: int = MOST_LISTED) -> str:
    """Such as "a, b, c, d, e and 3 more"."""
    every = list(names)
    shown = ", ".join(every[:most])
    return f"{shown} and {len(every) - most} more" if len(every) > most else shown
