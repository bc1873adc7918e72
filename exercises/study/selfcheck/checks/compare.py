"""Comparisons that say what is wrong, in order: type, shape, non-finite values, values."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .proxy import Proxy, log_of
from .values import Opaque, Plot

RESULT = "The result"


class Mismatch(AssertionError):
    """The message is always shown. The detail gives expected values away, so only the self-check shows it."""

    def __init__(self, message: str, detail: str = "") -> None:
        super().__init__(message)
        self.detail = detail


def numbers(got: object, shape: Sequence[int | None] | None = None, what: str = RESULT) -> NDArray[np.float64]:
    """`got` as an array of finite floats. None in `shape` allows any length there, and `()` asks for one number."""
    array = _as_array(got)
    if array is None:
        raise Mismatch(f"{what} should be {_shape_in_words(shape)}, but is {_in_words(got)}.")
    if shape is not None and not (
        len(shape) == array.ndim and all(want in (None, have) for want, have in zip(shape, array.shape, strict=True))
    ):
        raise Mismatch(f"{what} should be {_shape_in_words(shape)}, but is {_shape_in_words(array.shape)}.")
    if not np.isfinite(array).all():
        raise Mismatch(f"{what} holds NaN or infinity.")
    return array


def parts(got: object, count: int, what: str = RESULT) -> list[Any]:
    """The parts of a result that should be several things, such as a pair of arrays."""
    if not isinstance(got, list | tuple | np.ndarray) or len(got) != count:
        raise Mismatch(f"{what} should have {count} parts, but is {_in_words(got)}.")
    return list(got)


def expect_plot(got: object, what: str = RESULT) -> Plot:
    """The plot that was returned, as axes, as a figure or as the usual pair of both."""
    for candidate in reversed(got) if isinstance(got, tuple) else [got]:
        if isinstance(candidate, Plot):
            return candidate
    raise Mismatch(f"{what} should be the matplotlib axes that you drew on, but is {_in_words(got)}.")


def expect_inputs_unchanged(student: Proxy) -> None:
    if any(reply.changed_input for _, reply in log_of(student)):
        raise Mismatch("Your function changed an argument in place, so its caller's data is no longer the same.")


def expect_close(
    got: Any,
    want: Any,
    rtol: float = 1e-6,
    atol: float | None = None,
    what: str = RESULT,
    or_else: Sequence[Any] = (),
) -> None:
    """Fail unless `got` is `want`, or one of `or_else`. By default `atol` is tiny beside the largest wanted value."""
    if any(is_close(got, other, rtol, atol) for other in or_else):
        return
    if (wanted := _as_array(want)) is not None:
        _expect_numbers(got, want, wanted, rtol, atol, what)
    elif isinstance(want, dict):
        if not isinstance(got, dict):
            raise Mismatch(f"{what} should be a dict, but is {_in_words(got)}.")
        if got.keys() != want.keys():
            raise Mismatch(f"{what} has the wrong keys.", f"Got {list(got)}, expected {list(want)}.")
        for key, value in want.items():
            expect_close(got[key], value, rtol, atol, f"An entry of {what[0].lower()}{what[1:]}")
    elif isinstance(want, list | tuple | np.ndarray):
        for number, (part, value) in enumerate(zip(parts(got, len(want), what), want, strict=True), 1):
            expect_close(part, value, rtol, atol, f"Part {number} of {what[0].lower()}{what[1:]}")
    elif isinstance(want, Plot):
        plot = expect_plot(got, what)
        expect_close([plot.lines, plot.points], [want.lines, want.points], rtol, atol, what)
    elif not isinstance(got, str if isinstance(want, str) else type(want)):
        raise Mismatch(f"{what} should be {_in_words(want)}, but is {_in_words(got)}.")
    elif got != want:
        raise Mismatch(f"{what} is not the right one.", f"Got {got!r}, expected {want!r}.")


def is_close(got: Any, want: Any, rtol: float = 1e-6, atol: float | None = None) -> bool:
    try:
        expect_close(got, want, rtol, atol)
    except Mismatch:
        return False
    return True


def _expect_numbers(got: Any, want: Any, wanted: NDArray[Any], rtol: float, atol: float | None, what: str) -> None:
    if isinstance(want, bool) and getattr(_as_array(got), "shape", None) != ():
        raise Mismatch(f"{what} should be True or False, but is {_in_words(got)}.")
    array = numbers(got, wanted.shape, what)
    if atol is None:
        atol = 1e-9 * float(np.abs(wanted[np.isfinite(wanted)]).max(initial=0))
    wrong = ~np.isclose(array, wanted, rtol=rtol, atol=atol)
    if not wrong.any():
        return
    if wanted.ndim == 0:
        shown = [value if isinstance(value, bool) else f"{float(np.real(value)):.8g}" for value in (got, want)]
        raise Mismatch(f"{what} has the wrong value.", f"Got {shown[0]}, expected {shown[1]}.")
    first = tuple(int(index) for index in np.argwhere(wrong)[0])
    raise Mismatch(
        f"{what} has the right shape, but is wrong in {wrong.sum()} of its {wrong.size} places.",
        f"At {list(first)}: got {array[first]:.8g}, expected {wanted[first]:.8g}.",
    )


def _as_array(value: object) -> NDArray[np.float64] | None:
    try:
        array = np.asarray(value)
        if array.dtype.kind == "c" and np.allclose(array.imag, 0):  # as `eigvals` may give for a symmetric matrix
            array = array.real
        return array.astype(float) if array.dtype.kind in "biuf" else None
    except (ValueError, OverflowError):
        return None


def _shape_in_words(shape: Sequence[int | None] | None) -> str:
    if shape is None:
        return "an array of numbers"
    return f"an array of shape {tuple(shape)}".replace("None", "any") if len(shape) else "a single number"


def _in_words(value: object) -> str:
    match value:
        case None:
            return "None (is a `return` missing?)"
        case str():
            return "text"
        case Opaque():
            return f"an object of type {value.type_name}"
        case Plot():
            return "a plot"
        case tuple() | list():
            return f"a {type(value).__name__} of {len(value)} things"
        case np.ndarray():
            kind = {"c": " of complex numbers", "U": " of text"}.get(value.dtype.kind, "")
            return _shape_in_words(value.shape) + kind
        case bool():
            return str(value)
        case int() | float():
            return "a single number"
    return f"a {type(value).__name__}"
