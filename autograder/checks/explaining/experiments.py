"""What varying one failing input shows: the student's function and the reference are both called on each variation.

Every sentence is about that one input and what was seen on it.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..calls import Call, Caller, Reply
from ..comparing.compare import as_array, difference
from ..comparing.mismatch import Rules
from ..values import is_table
from .arguments import Parameters
from .relations import Numbers
from .variations import Kind, Variation, variations

MOST_NAMED = 2
MOST_SECONDS = 5  # of the student's code, for one diagnosis
# Between these two, a difference may be rounding or may be real, so nothing is said of it.
SAME, DIFFERENT = Rules(rtol=1e-7), Rules(rtol=1e-4)
FACTORS = {"4": 4, "16": 16, "√2": 2**0.5}


class Effect(NamedTuple):
    """Something simple that a change to the input may do to a result."""

    should: str  # continues "should ..."
    does: str  # the same, said of the student's result
    predict: Callable[[Numbers, Numbers], Any]  # from the results before and after, what the one after would be


def _scaling(factor: float, should: str, does: str) -> Effect:
    return Effect(should, does, lambda before, after: factor * before)


STILL = _scaling(1, "leave the result as it is", "leaves yours as it is")
EFFECTS = [
    STILL,
    _scaling(2, "double the result", "doubles yours"),
    _scaling(0.5, "halve the result", "halves yours"),
    _scaling(-1, "change the sign of the result", "changes the sign of yours"),
    *(_scaling(n, f"multiply the result by {name}", f"multiplies yours by {name}") for name, n in FACTORS.items()),
    *(_scaling(1 / n, f"divide the result by {name}", f"divides yours by {name}") for name, n in FACTORS.items()),
    Effect(
        "move all of the result by one amount",
        "moves all of yours by one amount",
        lambda before, after: before + (np.mean(after - before) if before.size > 1 else np.nan),
    ),
]
Reference = Callable[[Variation], Reply | None]  # None where a handout has not recorded the reply


class Outcomes(NamedTuple):
    """Both results on one variation, as they came and as flat arrays of the same length."""

    variation: Variation
    got: Any
    want: Any
    got_numbers: Numbers
    want_numbers: Numbers


def all_numbers(value: Any) -> Numbers | None:
    """A result's numbers in one array, or None if it has none. True and False agree by chance too often to count."""
    if is_table(value):
        table = value.to_frame() if value.ndim == 1 else value.select_dtypes("number").sort_index(axis=1, key=_text)
        value = table.sort_index(key=_text).to_numpy()
    if isinstance(value, dict):
        value = [value[key] for key in sorted(value, key=str)]
    if isinstance(value, list | tuple):
        found = [part for item in value if (part := all_numbers(item)) is not None]
        return np.concatenate(found) if found else None
    array = None if isinstance(value, bool) else as_array(value)
    return array.ravel() if array is not None and array.size else None


def _text(labels: Any) -> Any:
    return labels.astype(str)


class Experiments:
    """Each public method gives a sentence, or "" if it has found nothing."""

    def __init__(
        self, chain: Sequence[Call], parameters: Parameters, student: Caller, reference: Reference, rules: Rules
    ) -> None:
        self.chain, self.rules = chain, rules
        self.student, self.reference = student, reference
        self._variations = list(variations(chain, parameters))
        self._tried: dict[str, Outcomes | None] = {}
        self._seconds_left: float = MOST_SECONDS
        self.unvaried = next(self._outcomes("same"), None)

    def ignored_arguments(self) -> str:
        ignored = [
            now.variation.words
            for now, before in self._against_unvaried("nudge")
            if _effect(before.got_numbers, now.got_numbers) is STILL and _differ(now.want_numbers, before.want_numbers)
        ]
        # A whole number, such as a count, need not notice a small change.
        if not ignored or not self.unvaried or not (self.unvaried.got_numbers % 1).any():
            return ""
        names = " or to ".join(ignored[:MOST_NAMED])
        return f"Here a trial change to {names} made no difference to your result, but should have."

    def swapped_arguments(self) -> str:
        for now, before in self._against_unvaried("swap"):
            if (before.got_numbers % 1).any() and not difference(before.got, now.want, self.rules):
                return f"Your result is what the right one would be with {now.variation.words} swapped."
        return ""

    def where_it_is_right(self, kind: Kind) -> str:
        """Two results that are both all zeros agree for no good reason, and so do two small counts."""
        for now, _ in self._against_unvaried(kind):
            is_telling = (now.want_numbers % 1).any() or np.abs(now.want_numbers).sum() > 10
            # The check's own `atol` means nothing on an input of another size.
            if is_telling and not difference(now.got, now.want, self.rules._replace(atol=None)):
                return f"Here it becomes right if {now.variation.words}."
        return ""

    def wrong_response(self) -> str:
        """A change to the input to which only one of the two results responds in a simple way."""
        for now, before in self._against_unvaried("change"):
            right = _effect(before.want_numbers, now.want_numbers)
            ours = _effect(before.got_numbers, now.got_numbers)
            # A whole number, such as a count, may halve or stay as it is by chance.
            is_lawful = right is STILL or (before.want_numbers % 1).any()
            if right and is_lawful and _breaks(right, before.got_numbers, now.got_numbers):
                otherwise = "changes yours" if right is STILL else "does not do that to yours"
                does = ours.does if ours else otherwise
                return f"Here {now.variation.words} should {right.should}, but {does}."
            is_telling = ours and (before.got_numbers % 1).any()
            if ours and is_telling and _breaks(ours, before.want_numbers, now.want_numbers):
                return f"Here {now.variation.words} {ours.does}, which it should not."
        return ""

    def wrong_trend(self) -> str:
        """An argument that moves a single number the wrong way."""
        for now, before in self._against_unvaried("raised"):
            both_move = _differ(now.got_numbers, before.got_numbers) and _differ(now.want_numbers, before.want_numbers)
            if both_move and now.want_numbers.size == 1:
                rises = (now.want_numbers > before.want_numbers).item()
                if rises != (now.got_numbers > before.got_numbers).item():
                    ways = ("raise", "lowers") if rises else ("lower", "raises")
                    return f"Here {now.variation.words} should {ways[0]} the result, but {ways[1]} yours."
        return ""

    def _against_unvaried(self, kind: Kind) -> Iterator[tuple[Outcomes, Outcomes]]:
        """A change of shape can be compared only in a special case, which stands by itself."""
        if before := self.unvaried:
            for now in self._outcomes(kind):
                if kind in ("rescaled", "special") or now.want_numbers.shape == before.want_numbers.shape:
                    yield now, before

    def _outcomes(self, kind: Kind) -> Iterator[Outcomes]:
        for variation in self._variations:
            if variation.kind == kind:
                if variation.name not in self._tried:
                    self._tried[variation.name] = self._try(variation)
                if outcomes := self._tried[variation.name]:
                    yield outcomes

    def _try(self, variation: Variation) -> Outcomes | None:
        """None unless both give finite numbers, and as many. A variation may well make no sense for the question."""
        right = self.reference(variation) if self._seconds_left > 0 else None
        wanted = all_numbers(right.value) if right else None
        if right is None or wanted is None or not np.isfinite(wanted).all():
            return None
        began = time.monotonic()
        reply = variation.tried_on(self.chain, self.student)
        self._seconds_left -= MOST_SECONDS if reply.error and reply.error.stopped else time.monotonic() - began
        mismatch = difference(reply.value, right.value, self.rules)
        # Only a result of the right kind and shape is looked into, so that its size is bounded.
        numbers = all_numbers(reply.value) if mismatch is None or mismatch.pair else None
        if numbers is None or numbers.shape != wanted.shape or not np.isfinite(numbers).all():
            return None
        return Outcomes(variation, reply.value, right.value, numbers, wanted)


def _effect(before: Numbers, after: Numbers) -> Effect | None:
    return next((effect for effect in EFFECTS if SAME.close(after, effect.predict(before, after)).all()), None)


def _breaks(effect: Effect, before: Numbers, after: Numbers) -> bool:
    return _differ(after, effect.predict(before, after))


def _differ(one: Numbers, other: Numbers) -> bool:
    return not DIFFERENT.close(one, other).all()
