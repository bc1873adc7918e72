"""Comparisons that say what is wrong, in order: type, shape, non-finite values, values.

A student's function sees the graded inputs, and could send them out in whatever it returns. So a
message gives only the kind and the shape of a result. Its values and names go in the detail.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .proxy import Proxy, log_of
from .values import Opaque, Plot, StandIn

RESULT = "The result"
# Unless a check sets `atol`, an error this small beside the largest wanted value is forgiven.
NEGLIGIBLE_SHARE = 1e-9
# Things that students return by accident. Any other type's name is the student's own text.
FAMILIAR_TYPES = {
    *("function", "builtin_function_or_method", "method", "type", "generator", "map", "filter", "zip"),
    *("dict_keys", "dict_values", "dict_items", "Figure", "Line2D", "PathCollection"),
    *("LinearRegression", "RegressionResultsWrapper", "OLS"),
}


class Mismatch(AssertionError):
    """The message is always shown. The detail gives expected values away, so only the self-check shows it."""

    def __init__(self, message: str, detail: str = "") -> None:
        super().__init__(message)
        self.detail = detail


def expect(condition: object, message: str, detail: str = "") -> None:
    """Like `assert condition, message`, with a `detail` that only the self-check shows."""
    if not condition:
        raise Mismatch(message, detail)


def numbers(got: object, shape: Sequence[int | None] | None = None, what: str = RESULT) -> NDArray[np.float64]:
    """`got` as an array of finite floats. None in `shape` allows any length there, and `()` asks for one number."""
    array = _as_array(got)
    if array is None:
        raise _wrong_kind(got, f"{what} should be {_shape_in_words(shape)}")
    if shape is not None and not _has_shape(array, shape):
        raise Mismatch(f"{what} should be {_shape_in_words(shape)}, but is {_shape_in_words(array.shape)}.")
    if not np.isfinite(array).all():
        raise Mismatch(f"{what} holds NaN or infinity.")
    return array


def parts(got: object, count: int, what: str = RESULT) -> list[Any]:
    """The parts of a result that should be several things, such as a pair of arrays."""
    if not isinstance(got, list | tuple | np.ndarray) or getattr(got, "ndim", 1) == 0 or len(got) != count:
        raise _wrong_kind(got, f"{what} should have {count} parts")
    return list(got)


def expect_plot(got: object, what: str = RESULT) -> Plot:
    """The plot that was returned, as axes, as a figure or as the usual pair of both."""
    candidates = reversed(got) if isinstance(got, tuple) else [got]
    for candidate in candidates:
        if isinstance(candidate, Plot):
            return candidate
    raise _wrong_kind(got, f"{what} should be the matplotlib axes that you drew on")


def expect_inputs_unchanged(student: Proxy) -> None:
    """Fail if any call so far changed one of its arguments."""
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
            raise _wrong_kind(got, f"{what} should be a dict")
        if got.keys() != want.keys():
            raise Mismatch(f"{what} has the wrong keys.", f"Got {list(got)}, expected {list(want)}.")
        for key, value in want.items():
            expect_close(got[key], value, rtol, atol, f"An entry of {_mid_sentence(what)}")
    elif isinstance(want, list | tuple | np.ndarray):
        for number, (part, value) in enumerate(zip(parts(got, len(want), what), want, strict=True), 1):
            expect_close(part, value, rtol, atol, f"Part {number} of {_mid_sentence(what)}")
    elif isinstance(want, StandIn):
        got = expect_plot(got, what) if isinstance(want, Plot) else got
        if not isinstance(got, type(want)):
            raise _wrong_kind(got, f"{what} should be {want.in_words}")
        expect_close(got.content(), want.content(), rtol, atol, what)
    elif not isinstance(got, str if isinstance(want, str) else type(want)):
        raise _wrong_kind(got, f"{what} should be {_in_words(want)}")
    elif got != want:
        raise Mismatch(f"{what} is not the right one.", f"Got {got!r}, expected {want!r}.")


def is_close(got: Any, want: Any, rtol: float = 1e-6, atol: float | None = None) -> bool:
    """Whether `expect_close` would pass."""
    try:
        expect_close(got, want, rtol, atol)
    except Mismatch:
        return False
    return True


def _expect_numbers(got: Any, want: Any, wanted: NDArray[Any], rtol: float, atol: float | None, what: str) -> None:
    if isinstance(want, bool) and getattr(_as_array(got), "shape", None) != ():
        raise _wrong_kind(got, f"{what} should be True or False")
    array = numbers(got, wanted.shape, what)
    if atol is None:
        atol = NEGLIGIBLE_SHARE * float(np.abs(wanted[np.isfinite(wanted)]).max(initial=0))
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


def _wrong_kind(got: object, wanted: str) -> Mismatch:
    detail = ""
    if isinstance(got, Opaque) and got.type_name not in FAMILIAR_TYPES:
        detail = f"Its type is {got.type_name}."
    return Mismatch(f"{wanted}, but is {_in_words(got)}.", detail)


def _mid_sentence(what: str) -> str:
    return what[:1].lower() + what[1:]


def _has_shape(array: NDArray[Any], shape: Sequence[int | None]) -> bool:
    if len(shape) != array.ndim:
        return False
    return all(want in (None, have) for want, have in zip(shape, array.shape, strict=True))


def _as_array(value: object) -> NDArray[np.float64] | None:
    """The value as floats, or None if it is not made of real numbers."""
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
        case Opaque() if value.type_name in FAMILIAR_TYPES:
            return f"an object of type {value.type_name}"
        case Opaque():
            return "another kind of object"
        case StandIn():
            return value.in_words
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
