"""Hints: checks without points, which try a wrong answer on small inputs that a student can follow by hand.

Their inputs and expected values are no secret. What the student's code returns is, since that code has seen the graded
inputs. So grading repeats only two digits of one of its numbers, which can carry less than its shape does.
"""

from collections.abc import Sequence
from itertools import repeat
from typing import Any

import numpy as np

from ..calls import CALL, Call
from ..comparing.compare import as_array, difference
from ..comparing.mismatch import RESULT, Mismatch, Rules, in_words, mid_sentence
from ..values import is_table, leaves
from .arguments import Parameters
from .example import MOST_CHARACTERS, as_code, as_python, written

DIGITS_REPEATED = 2
ROUNDING = 1e-9  # beside the expected number or, if that is 0, beside 1


def expect_example(
    got: Any, want: Any, why: str, what: str = RESULT, or_else: Sequence[Any] = (), rtol: float = 1e-3
) -> None:
    """In a hint, fail unless `got` is `want` or one of `or_else`. `why` is a sentence from which `want` follows."""
    wanted = as_array(want)
    rules = Rules(rtol, atol=None if wanted is not None and wanted.any() else ROUNDING)
    mismatch = difference(got, want, rules, what)
    if mismatch is None or any(difference(got, other, rules) is None for other in or_else):
        return
    should = f"{why} So {mid_sentence(what)} should be {as_code(written(want))}."
    how = _how_it_differs(got, want, mismatch, rules, what)
    in_full = "" if how == f"Yours is {written(got)}." else f"In full, it is {as_code(written(got))}."
    raise Mismatch(f"{should} {how}", in_full)


def as_hint(reason: str, already_said: str, call: Call, parameters: Parameters) -> str:
    """The reason for which a hint failed, after its last call. A crash often gives the same reason as in grading."""
    is_news = reason != already_said
    typed = _typed(call, parameters)
    if call.action != CALL or call.is_an_answer or len(typed) > MOST_CHARACTERS:
        return reason if is_news else ""
    return f"Try {as_code(typed)}. {reason}" if is_news else f"To see this on a small input, try {as_code(typed)}."


def _typed(call: Call, parameters: Parameters) -> str:
    """The call as a student could type it, with the names of its arguments if those are known."""
    names = parameters.get(call.function, ())
    prefixes = [f"{name}=" for name in names] if len(names) >= len(call.args) else repeat("")
    arguments = [prefix + as_python(value) for prefix, value in zip(prefixes, call.args, strict=False)]
    arguments += [f"{name}={as_python(value)}" for name, value in call.kwargs.items()]
    return f"{call.function}({', '.join(arguments)})"


def _how_it_differs(got: Any, want: Any, mismatch: Mismatch, rules: Rules, what: str) -> str:
    pair = mismatch.pair
    if not pair or pair.what != what or not pair.are_numbers:
        has_parts = as_array(want) is None or any(map(is_table, leaves(want)))
        return str(mismatch) if has_parts else f"Yours is {in_words(got)}."
    if pair.got.shape != pair.want.shape:
        return f"Yours is {in_words(pair.got if pair.got.ndim else got)}."
    if pair.want.size == 1:
        return f"Yours is {_roughly(pair.got.item(), pair.want.item())}."
    wrong = np.argwhere(~rules.close(pair.got, pair.want)).tolist()
    where = f"only at {wrong[0]}" if len(wrong) == 1 else f"in {len(wrong)} places, first at {wrong[0]}"
    first = tuple(wrong[0])
    return f"Yours differs {where}, where it is {_roughly(pair.got[first], pair.want[first])}."


def _roughly(got: float, want: float) -> str:
    if not np.isfinite(got):
        return "NaN or infinity"
    if abs(got) < ROUNDING * abs(want):
        return "0" if got == 0 else "almost 0"
    rounded = _few_digits(got)
    if rounded == _few_digits(want):
        return "slightly larger" if got > want else "slightly smaller"
    return f"{rounded:g}" if abs(got - rounded) <= ROUNDING * abs(got) else f"about {rounded:g}"


def _few_digits(number: float) -> float:
    return float(f"{number:.{DIGITS_REPEATED}g}")
