"""What varying one failing input shows: the student's function and the reference are both called on each variation.

Every sentence is about that one input and what was seen on it.
"""

import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from ..calls import CALL, Call, Caller, Reply
from ..comparing.compare import as_array, difference
from ..comparing.mismatch import Rules
from ..values import Callback, Opaque, holds, is_table
from .arguments import Parameters, named_arguments, sizes_in
from .relations import Case, Numbers, Relations
from .variations import Kind, Variation, variations

MOST_SECONDS = 5  # of the student's code, for one diagnosis
# Between these two, a difference may be rounding or may be real, so nothing is said of it.
SAME, DIFFERENT = Rules(rtol=1e-7), Rules(rtol=1e-4)
FACTORS = {
    **{2: "double {}", 0.5: "halve {}", -1: "change the sign of {}"},
    **{4: "multiply {} by 4", 0.25: "divide {} by 4", 16: "multiply {} by 16", 0.0625: "divide {} by 16"},
    **{2**0.5: "multiply {} by √2", 0.5**0.5: "divide {} by √2"},
}
STILL = "leave {} as it is"

Reference = Callable[[Variation], Reply | None]  # None where a handout has not recorded the reply


class Outcomes(NamedTuple):
    """Both results on one variation, as they came and as flat arrays of the same length."""

    variation: Variation
    got: Any
    want: Any
    got_numbers: Numbers
    want_numbers: Numbers


def can_be_varied(call: Call, question: str) -> bool:
    inputs = (call.args, call.kwargs)
    is_plain = not holds(inputs, Opaque) and not holds(inputs, Callback)
    return (call.action, call.function) == (CALL, question) and is_plain and any(inputs)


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

    def __init__(self, call: Call, parameters: Parameters, student: Caller, reference: Reference, rules: Rules) -> None:
        self.parameters, self.student, self.reference, self.rules = parameters, student, reference, rules
        self._variations = list(variations(call, parameters))
        self._tried: dict[str, Outcomes | None] = {}
        self._seconds_left: float = MOST_SECONDS
        self.unvaried = next(self._outcomes("same"), None)

    def ignored_arguments(self) -> str:
        ignored = [
            now.variation.words
            for now, before in self._against_unvaried("nudge")
            if _effect(before.got_numbers, now.got_numbers) == STILL and _differ(now.want_numbers, before.want_numbers)
        ]
        # A whole number, such as a count, need not notice a small change.
        if not ignored or not self.unvaried or not (self.unvaried.got_numbers % 1).any():
            return ""
        return f"Here a small change to {' or '.join(ignored)} makes no difference to your result, but should."

    def swapped_arguments(self) -> str:
        for now, before in self._against_unvaried("swap"):
            if (before.got_numbers % 1).any() and not difference(before.got, now.want, self.rules):
                return f"Your result is what the right one would be with {now.variation.words} swapped."
        return ""

    def where_it_is_right(self) -> str:
        """Two results that are both all zeros agree for no good reason, and so do two small counts."""
        for now, _ in self._against_unvaried("special"):
            is_telling = (now.want_numbers % 1).any() or np.abs(now.want_numbers).sum() > 10
            if is_telling and not difference(now.got, now.want, self.rules):
                return f"Here it becomes right if {now.variation.words}."
        return ""

    def where_it_is_related(self, reveal: bool) -> str:
        for now, _ in self._against_unvaried("special"):
            mismatch = difference(now.got, now.want, self.rules)
            if mismatch and mismatch.pair and np.size(mismatch.pair.want) == now.want_numbers.size:
                # On a simple input, one number is often off by some size only by accident.
                arguments = named_arguments(now.variation.call, self.parameters) if now.want_numbers.size > 1 else {}
                case = Case(mismatch.pair.got, mismatch.pair.want, sizes_in(arguments))
                if (now.got_numbers % 1).any() and (
                    found := Relations([case], self.rules, reveal, fixed=False).first()
                ):
                    return f"Here, if {now.variation.words}, yours {found}."
        return ""

    def wrong_response(self) -> str:
        """A change to the input to which the right result responds in a simple way, and the student's does not."""
        for now, before in self._against_unvaried("change"):
            right = _effect(before.want_numbers, now.want_numbers)
            ours = _effect(before.got_numbers, now.got_numbers)
            if right and not _could_be(right, before.got_numbers, now.got_numbers):
                return f"Here {now.variation.words} should {right.format('the result')}, but {_does(ours, right)}."
            if ours and (before.got_numbers % 1).any() and not _could_be(ours, before.want_numbers, now.want_numbers):
                return f"Here {now.variation.words} {_does(ours, right)}, which it should not."
        return ""

    def wrong_entries_move(self) -> str:
        """A change that moves entries of the student's result which it should leave alone."""
        for now, before in self._against_unvaried("change"):
            moved = ~DIFFERENT.close(now.got_numbers, before.got_numbers)
            should_move = ~DIFFERENT.close(now.want_numbers, before.want_numbers)
            should_stay = SAME.close(now.want_numbers, before.want_numbers)
            if (moved & should_stay).any() and should_move.any():
                counts = f"only {should_move.sum()} of the {moved.size} numbers in the result"
                if (should_move | should_stay).all():
                    return f"Here {now.variation.words} should change {counts}, but changes others in yours."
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
                if kind == "special" or now.want_numbers.shape == before.want_numbers.shape:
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
        reply = self.student(variation.call)
        self._seconds_left -= MOST_SECONDS if reply.error and reply.error.stopped else time.monotonic() - began
        mismatch = difference(reply.value, right.value, self.rules)
        # Only a result of the right kind and shape is looked into, so that its size is bounded.
        numbers = all_numbers(reply.value) if mismatch is None or mismatch.pair else None
        if numbers is None or numbers.shape != wanted.shape or not np.isfinite(numbers).all():
            return None
        return Outcomes(variation, reply.value, right.value, numbers, wanted)


def _effect(before: Numbers, after: Numbers) -> str:
    """What a change did to a result, if that was something simple."""
    if SAME.close(after, before).all():
        return STILL
    return next((words for factor, words in FACTORS.items() if SAME.close(after, factor * before).all()), "")


def _could_be(effect: str, before: Numbers, after: Numbers) -> bool:
    factor = next((factor for factor, words in FACTORS.items() if words == effect), 1)
    return not _differ(after, factor * before)


def _differ(one: Numbers, other: Numbers) -> bool:
    return not DIFFERENT.close(one, other).all()


def _does(effect: str, right_effect: str) -> str:
    if not effect:
        return "changes yours" if right_effect == STILL else "does not do that to yours"
    verb, _, rest = effect.format("yours").partition(" ")
    return f"{'multiplies' if verb == 'multiply' else verb + 's'} {rest}"
