"""Answers to multiple-choice questions, however a student spells them."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from .mismatch import Mismatch, counted, wrong_kind

ANSWER = "The answer"
DECORATION = " \t\n()[].'\""
BETWEEN_CHOICES = re.compile(r",|;|&|\band\b")
LETTER_AND_WORDING = re.compile(r"(?P<letter>\w)[).:] [^()]+$")


def choices(got: Any, options: Iterable[Any], what: str = ANSWER) -> set[str]:
    """The options that were chosen, in lower case. Fails if anything else was, or nothing."""
    offered = list(dict.fromkeys(map(plainly, options)))
    chosen = _chosen(got, offered, what)
    if not chosen or not chosen <= set(offered):
        raise Mismatch(f"{what} should be chosen from: {', '.join(offered)}.")
    return chosen


def expect_choice(got: Any, want: Any, what: str = ANSWER) -> None:
    """Fail unless exactly the wanted option, or options, were chosen."""
    wanted = {plainly(option) for option in _as_list(want)}
    chosen = _chosen(got, wanted, what)
    if chosen == wanted:
        return
    if len(chosen) > 1 and not _is_several(want):
        raise Mismatch(f"{what} should be one option, but names {counted(len(chosen), 'option')}.")
    kind = "selection" if _is_several(want) else "option"
    raise Mismatch(f"{what} is not the right {kind}.", f"Got {sorted(chosen)}, expected {sorted(wanted)}.")


def plainly(option: Any) -> str:
    """An option without its case, spacing and brackets, so that "B", "b)" and " (b) " are one."""
    text = f"{option:g}" if isinstance(option, float) else str(option)
    return " ".join(text.casefold().split()).lstrip(DECORATION.replace(".", "")).rstrip(DECORATION)


def _chosen(got: Any, known: Iterable[str], what: str) -> set[str]:
    """Several options may come in a list, or in one text such as "a, c" or "ac"."""
    known = set(known)
    items = _as_list(got)
    if not all(isinstance(item, str | int | float) for item in items):
        raise wrong_kind(got, f"{what} should be one of the options")
    chosen = set()
    for text in map(plainly, items):
        if text in known:
            chosen.add(text)
        elif all(len(option) == 1 and option.isalpha() for option in known) and set(text) - {" "} <= known:
            chosen.update(text.replace(" ", ""))
        else:
            chosen.update(_without_wording(plainly(piece)) for piece in BETWEEN_CHOICES.split(text))
    return chosen - {""}


def _without_wording(choice: str) -> str:
    """A student may copy the whole option, as in "c) the median"."""
    found = LETTER_AND_WORDING.match(choice)
    return found["letter"] if found else choice


def _is_several(value: Any) -> bool:
    return isinstance(value, list | tuple | set | np.ndarray)


def _as_list(value: Any) -> list[Any]:
    if isinstance(value, np.ndarray):
        return list(value.ravel().tolist())
    return list(value) if _is_several(value) else [value]
