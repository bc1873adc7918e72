"""Plain data as JSON. Decoding builds only the types listed here, so it is safe on bytes from a student's process."""

import base64
import json
import numbers
import sys
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

import numpy as np

from .values import Opaque, Plot

MAX_DEPTH = 40
ARRAY_TYPES = {"b": "|b1", "i": "<i8", "u": "<i8", "f": "<f8", "c": "<c16"}


class WireError(Exception):
    """The bytes are not a message of the expected form."""


def encode(value: object) -> bytes:
    return json.dumps(pack(value), separators=(",", ":")).encode()


def decode(data: bytes) -> Any:
    try:
        return unpack(json.loads(data))
    except (ValueError, TypeError, OverflowError, RecursionError) as error:
        raise WireError(str(error)) from error


def pack(value: Any, depth: int = 0) -> Any:
    """A scalar stays as it is. Anything else becomes a list that starts with a tag."""

    def each(items: Any) -> list[Any]:
        return [pack(item, depth + 1) for item in items]

    if depth > MAX_DEPTH:
        return ["opaque", "endlessly nested value"]
    match value:
        case None | bool() | str():
            return value
        case np.bool_():
            return bool(value)
        case numbers.Integral():
            return int(value) if int(value).bit_length() < 4096 else ["integer", hex(int(value))]
        case numbers.Real() | Decimal():
            return float(value)
        case numbers.Complex():
            return ["complex", float(value.real), float(value.imag)]
        case bytes():
            return ["bytes", base64.b64encode(value).decode()]
        case list() | range():
            return ["list", *each(value)]
        case tuple():
            return ["tuple", *each(value)]
        case set() | frozenset():
            return ["set", *each(value)]
        case Mapping():
            return ["dict", *each(value.items())]
        case Plot():
            return ["plot", *each(vars(value).values())]
        case Opaque():
            return ["opaque", value.type_name]
    if (axes := _axes(value)) is not None:
        return pack(Plot.of(axes), depth)
    if not hasattr(type(value), "__array__"):
        return ["opaque", type(value).__name__]
    array = np.asarray(value)
    if array.ndim == 0 and array.dtype.kind in "biufcU":
        return pack(array.item(), depth + 1)
    if dtype := ARRAY_TYPES.get(array.dtype.kind):
        return ["array", dtype, list(array.shape), base64.b64encode(array.astype(dtype).tobytes()).decode()]
    if array.dtype.kind == "U":
        return ["strings", list(array.shape), *array.ravel().tolist()]
    return pack(array.tolist(), depth + 1)


def _axes(value: Any) -> Any:
    """The matplotlib axes that the value stands for, if any. Without matplotlib loaded it cannot be one."""
    figures = sys.modules.get("matplotlib.figure")
    if figures and isinstance(value, figures.Figure) and value.axes:
        return value.axes[0]
    return value if figures and isinstance(value, figures.Axes) else None


def unpack(packed: Any, depth: int = 0) -> Any:
    def each(items: list[Any]) -> list[Any]:
        return [unpack(item, depth + 1) for item in items]

    if depth > 2 * MAX_DEPTH:
        raise ValueError("nested too deeply")
    match packed:
        case None | bool() | int() | float():
            return packed
        case str():
            return packed.encode(errors="replace").decode()  # a lone surrogate could not be saved later
        case ["integer", str(digits)]:
            return int(digits, 16)
        case ["complex", float(real), float(imaginary)]:
            return complex(real, imaginary)
        case ["bytes", str(data)]:
            return base64.b64decode(data)
        case ["list", *items]:
            return each(items)
        case ["tuple", *items]:
            return tuple(each(items))
        case ["set", *items]:
            return set(each(items))
        case ["dict", *pairs]:
            return dict(each(pairs))
        case ["opaque", str(name)]:
            return Opaque(unpack(name[:80]))
        case ["array", str(dtype), list(shape), str(data)] if dtype in ARRAY_TYPES.values():
            return np.frombuffer(base64.b64decode(data), dtype).reshape(_shape(shape)).copy()
        case ["strings", list(shape), *items] if all(isinstance(item, str) for item in items):
            # numpy pads every string to the longest, so a short message could ask for a vast array.
            if len(items) * max(map(len, items), default=0) <= 10**7:
                return np.array(each(items), dtype=str).reshape(_shape(shape))
        case ["plot", ["list", *lines], ["list", *points], str(xlabel), str(ylabel), str(title)]:
            drawn = [[np.array(xy, dtype=float).reshape(-1, 2) for xy in each(part)] for part in (lines, points)]
            return Plot(drawn[0], drawn[1], *each([xlabel, ylabel, title]))
    raise ValueError("not plain data")


def _shape(shape: list[Any]) -> list[int]:
    # An empty array may claim any other length, and turning it into a list would then never end.
    if not all(isinstance(length, int) and 0 <= length <= 10**8 for length in shape):
        raise ValueError("not a shape")
    if 0 in shape and np.prod([length or 1 for length in shape], dtype=float) > 10**6:
        raise ValueError("not a shape")
    return shape
