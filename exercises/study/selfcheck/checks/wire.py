"""Plain data as JSON. Decoding builds only the types listed here, so it is safe on bytes from a student's process."""

import base64
import json
import numbers
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

import numpy as np

from .values import LONGEST_TYPE_NAME, STAND_INS, Opaque, StandIn

MAX_DEPTH = 40
# Python refuses to turn a much longer integer into decimal digits, so it travels in hexadecimal.
LONGEST_PLAIN_INTEGER_BITS = 4096
# Limits on what a short message can make the judge build.
MOST_PADDED_CHARACTERS = 10**7
LONGEST_AXIS = 10**8
MOST_EMPTY_ROWS = 10**6
# What each of numpy's kinds of number is sent as.
ARRAY_TYPES = {"b": "|b1", "i": "<i8", "u": "<i8", "f": "<f8", "c": "<c16"}


class WireError(Exception):
    """The bytes are not a message of the expected form."""


def encode(value: object) -> bytes:
    """Any value as a message. What is not plain data arrives as a stand-in from values.py."""
    return json.dumps(pack(value), separators=(",", ":")).encode()


def decode(data: bytes) -> Any:
    """The value in a message, or a WireError."""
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
            return int(value) if int(value).bit_length() < LONGEST_PLAIN_INTEGER_BITS else ["integer", hex(int(value))]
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
        case StandIn():
            return [value.tag, *each(vars(value).values())]
        case Opaque():
            return ["opaque", value.type_name]
    for kind in STAND_INS:
        if (stand_in := kind.of(value)) is not None:
            return pack(stand_in, depth)
    if not hasattr(type(value), "__array__"):
        return ["opaque", type(value).__name__]
    return _pack_array(np.asarray(value), depth)


def _pack_array(array: Any, depth: int) -> Any:
    if array.ndim == 0 and array.dtype.kind in "biufcU":
        return pack(array.item(), depth + 1)
    if dtype := ARRAY_TYPES.get(array.dtype.kind):
        return ["array", dtype, list(array.shape), base64.b64encode(array.astype(dtype).tobytes()).decode()]
    if array.dtype.kind == "U":
        return ["strings", list(array.shape), *array.ravel().tolist()]
    return pack(array.tolist(), depth + 1)


def unpack(packed: Any, depth: int = 0) -> Any:
    """The reverse of `pack`."""

    def each(items: list[Any]) -> list[Any]:
        return [unpack(item, depth + 1) for item in items]

    if depth > 2 * MAX_DEPTH:  # with room for what `pack` wraps around a value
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
            return Opaque(unpack(name[:LONGEST_TYPE_NAME]))
        case ["array", str(dtype), list(shape), str(data)] if dtype in ARRAY_TYPES.values():
            return np.frombuffer(base64.b64decode(data), dtype).reshape(_shape(shape)).copy()
        case ["strings", list(shape), *items] if all(isinstance(item, str) for item in items):
            # numpy pads every string to the longest, so a short message could ask for a vast array.
            if len(items) * max(map(len, items), default=0) <= MOST_PADDED_CHARACTERS:
                return np.array(each(items), dtype=str).reshape(_shape(shape))
        case [str(tag), *fields]:
            for kind in STAND_INS:
                if kind.tag == tag:
                    return kind.read(each(fields))
    raise ValueError("not plain data")


def _shape(shape: list[Any]) -> list[int]:
    if not all(isinstance(length, int) and 0 <= length <= LONGEST_AXIS for length in shape):
        raise ValueError("not a shape")
    # An empty array may claim any other length, and turning it into a list would then never end.
    if 0 in shape and np.prod([length or 1 for length in shape], dtype=float) > MOST_EMPTY_ROWS:
        raise ValueError("not a shape")
    return shape
