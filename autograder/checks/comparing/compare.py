"""Comparisons that say what is wrong, in order: type, shape, non-finite values, values."""

import datetime
from collections.abc import Sequence
from itertools import permutations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..plots import Plot
from ..reaching.proxy import Proxy, log_of
from ..values import Opaque, StandIn, holds, is_table, leaves
from .compare_tables import expect_table, has_no_labels
from .mismatch import (
    RESULT,
    Comparison,
    Mismatch,
    Pair,
    Rules,
    in_words,
    mid_sentence,
    quoted,
    shape_in_words,
    wrong_kind,
)
from .table_cells import as_key

MOST_PARTS_REORDERED = 4


def expect(condition: object, message: str, detail: str = "") -> None:
    """Like `assert condition, message`, with a `detail` that only the self-check shows."""
    if not condition:
        raise Mismatch(message, detail)


def numbers(got: object, shape: Sequence[int | None] | None = None, what: str = RESULT) -> NDArray[np.float64]:
    """`got` as an array of finite floats. None in `shape` allows any length there, and `()` asks for one number."""
    array = _of_shape(got, shape, what)
    if not np.isfinite(array).all():
        raise Mismatch(f"{what} holds NaN or infinity.")
    return array


def parts(got: object, count: int, what: str = RESULT) -> list[Any]:
    """The parts of a result that should be several things, such as a pair of arrays."""
    if not isinstance(got, list | tuple | np.ndarray) or getattr(got, "ndim", 1) == 0 or len(got) != count:
        raise wrong_kind(got, f"{what} should have {count} parts")
    return list(got)


def expect_plot(got: object, what: str = RESULT) -> Plot:
    """The plot that was returned: as axes, as a figure, as the usual pair of both, or in the array of `table.hist`."""
    plots = [leaf for leaf in leaves(got) if isinstance(leaf, Plot)]
    if not plots:
        raise wrong_kind(got, f"{what} should be the matplotlib axes that you drew on")
    return plots[-1]


def expect_inputs_unchanged(student: Proxy) -> None:
    """Fail if any call so far changed one of its arguments."""
    if any(reply.changed_input for _, reply in log_of(student)):
        raise Mismatch(
            "Your function changed an argument in place, so its caller's data is no longer the same. Look for an "
            "operator such as `-=`, or an assignment to an entry, and work on a copy there."
        )


def expect_close(
    got: Any,
    want: Any,
    rtol: float = 1e-6,
    atol: float | None = None,
    what: str = RESULT,
    or_else: Sequence[Any] = (),
    *,
    ordered: bool = False,
    row_labels: bool | None = None,
) -> None:
    """Fail unless `got` is `want`, or one of `or_else`. By default `atol` is tiny beside the largest wanted value.

    A table's rows are matched by label, and their order counts only if `ordered` is on. Labels that are mere
    numbering are ignored, unless `row_labels` says otherwise.
    """
    rules = Rules(rtol, atol, ordered, row_labels)
    if any(difference(got, other, rules) is None for other in or_else):
        return
    if mismatch := difference(got, want, rules, what):
        mismatch.comparison = Comparison(got, want, rules, what, has_alternatives=len(or_else) > 0)
        raise mismatch


def difference(got: Any, want: Any, rules: Rules, what: str = RESULT) -> Mismatch | None:
    """The first way in which two values differ, if they do."""
    try:
        _compare(got, want, rules, what)
    except Mismatch as mismatch:
        return mismatch
    return None


def is_close(got: Any, want: Any, rtol: float = 1e-6, atol: float | None = None) -> bool:
    """Whether `expect_close` would pass."""
    return difference(got, want, Rules(rtol, atol)) is None


def as_array(value: object) -> NDArray[np.float64] | None:
    """The value as floats, or None if it is not made of real numbers."""
    if holds(value, Opaque):  # numpy would ask a live object for its length and its items
        return None
    try:
        array = np.asarray(value)
        if array.dtype.kind == "c" and np.allclose(array.imag, 0):  # as `eigvals` may give for a symmetric matrix
            array = array.real
        return array.astype(float) if array.dtype.kind in "biuf" else None
    except (ValueError, OverflowError):
        return None


def _compare(got: Any, want: Any, rules: Rules, what: str) -> None:
    if is_table(want) and (is_table(got) or not has_no_labels(want)):
        expect_table(got, want, rules, what)
    elif is_table(want):
        _compare(got, want.to_numpy(), rules, what)
    elif not any(map(is_table, leaves(want))) and (wanted := as_array(want)) is not None:
        _compare_numbers(got, want, wanted, rules, what)
    elif isinstance(want, dict):
        _compare_dicts(got, want, rules, what)
    elif isinstance(want, list | tuple) and holds(want, Plot) and isinstance(got, Plot):
        _compare(got, expect_plot(want), rules, what)
    elif isinstance(want, list | tuple | np.ndarray):
        _compare_parts(got.tolist() if is_table(got) and got.ndim == 1 else got, list(want), rules, what)
    elif isinstance(want, StandIn):
        _compare_stand_ins(expect_plot(got, what) if isinstance(want, Plot) else got, want, rules, what)
    elif isinstance(want, Opaque):
        raise Mismatch(f"{what} cannot be compared.", "It is an object. Compare its attributes, or what it does.")
    else:
        _compare_exactly(got, want, what)


def _compare_numbers(got: Any, want: Any, wanted: NDArray[Any], rules: Rules, what: str) -> None:
    array = as_array(got)
    if isinstance(want, bool) and getattr(array, "shape", None) != ():
        raise wrong_kind(got, f"{what} should be True or False")
    pair = Pair(what, got, want) if isinstance(want, bool) else Pair(what, array, wanted)
    try:
        array = _of_shape(got, wanted.shape, what)
    except Mismatch as mismatch:
        mismatch.pair = None if array is None else pair
        raise
    wrong = ~rules.close(array, wanted)
    if not wrong.any():
        return
    if not np.isfinite(array[wrong]).all():
        raise Mismatch(f"{what} holds NaN or infinity where it should not.", pair=pair)
    if wanted.size == 1:
        both = ((got, array), (want, wanted))
        shown = [value if isinstance(value, bool) else f"{number.item():.8g}" for value, number in both]
        raise Mismatch(f"{what} has the wrong value.", f"Got {shown[0]}, expected {shown[1]}.", pair)
    first = tuple(int(index) for index in np.argwhere(wrong)[0])
    raise Mismatch(
        f"{what} has the right shape, but is wrong in {wrong.sum()} of its {wrong.size} places.",
        f"At {list(first)}: got {array[first]:.8g}, expected {wanted[first]:.8g}.",
        pair,
    )


def _compare_dicts(got: Any, want: dict[Any, Any], rules: Rules, what: str) -> None:
    if not isinstance(got, dict):
        raise wrong_kind(got, f"{what} should be a dict")
    detail = f"Got {list(got)}, expected {list(want)}."
    if missing := [key for key in want if key not in got]:
        message = f"{what} has the wrong keys: it lacks {len(missing)}, such as the key {quoted(missing[0])}."
        raise Mismatch(message, detail, lacks=True)
    if len(got) != len(want):
        raise Mismatch(f"{what} has the wrong keys: it has {len(got) - len(want)} too many.", detail)
    for key, value in want.items():
        if mismatch := difference(got[key], value, rules, f"The entry {quoted(key)} of {mid_sentence(what)}"):
            if _only_reordered(list(got.values()), list(want.values()), rules):
                raise Mismatch(f"{what} has the right values, but under the wrong names.", mismatch.detail)
            raise mismatch


def _compare_parts(got: Any, want: list[Any], rules: Rules, what: str) -> None:
    found = parts(got, len(want), what)
    for number, (part, value) in enumerate(zip(found, want, strict=True), 1):
        if mismatch := difference(part, value, rules, f"Part {number} of {mid_sentence(what)}"):
            if _only_reordered(found, want, rules):
                raise Mismatch(f"{what} has the right parts, but in the wrong order.")
            raise mismatch


def _only_reordered(found: list[Any], want: list[Any], rules: Rules) -> bool:
    if all(isinstance(part, str) for part in [*found, *want]):
        return sorted(found) == sorted(want)
    ours, theirs = as_array(found), as_array(want)
    if ours is not None and theirs is not None and ours.ndim == theirs.ndim == 1:
        return bool(rules.close(np.sort(ours), np.sort(theirs)).all())
    places = range(len(want))
    if len(places) > MOST_PARTS_REORDERED:
        return False
    fits = [[difference(part, value, rules) is None for value in want] for part in found]
    return any(all(fits[part][place] for part, place in enumerate(order)) for order in permutations(places))


def _compare_stand_ins(got: Any, want: StandIn, rules: Rules, what: str) -> None:
    if not isinstance(got, type(want)):
        raise wrong_kind(got, f"{what} should be {want.in_words}")
    content = got.content(beside=want)
    for aspect, value in want.content(beside=want).items():
        _compare(content[aspect], value, rules, f"{aspect.capitalize()} in {mid_sentence(what)}")


def _compare_exactly(got: Any, want: Any, what: str) -> None:
    """A date equals the midnight at which it starts."""
    family = next((kind for kind in (str, datetime.date, datetime.timedelta) if isinstance(want, kind)), type(want))
    if not isinstance(got, family):
        raise wrong_kind(got, f"{what} should be {'None' if want is None else in_words(want)}")
    differs = as_key(got) != as_key(want) if family is datetime.date else got != want
    if differs:
        raise Mismatch(f"{what} is not the right one.", f"Got {got!r}, expected {want!r}.", Pair(what, got, want))


def _of_shape(got: object, shape: Sequence[int | None] | None, what: str) -> NDArray[np.float64]:
    array = as_array(got)
    if array is None:
        raise wrong_kind(got, f"{what} should be {shape_in_words(shape)}")
    if shape is not None and not _has_shape(array, shape):
        raise Mismatch(f"{what} should be {shape_in_words(shape)}, but is {shape_in_words(array.shape)}.")
    return array


def _has_shape(array: NDArray[Any], shape: Sequence[int | None]) -> bool:
    if len(shape) != array.ndim:
        return False
    return all(want in (None, have) for want, have in zip(shape, array.shape, strict=True))
