"""Plain data as JSON. Decoding builds only the types listed here, so it is safe on bytes from a student's process."""

import base64
import datetime
import json
import numbers
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any

import numpy as np

from .plots import Plot
from .values import LONGEST_TYPE_NAME, Callback, Opaque, Record, StandIn, handle_of, type_name_of
from .wire_limits import Budget, checked_shape, hashed_safely
from .wire_pandas import BUILDERS, taken_apart

STAND_INS: list[type[StandIn]] = [Plot]
MAX_DEPTH = 40
# Python refuses to turn a much longer integer into decimal digits, so it travels in hexadecimal.
LONGEST_PLAIN_INTEGER_BITS = 4096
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
    except Exception as error:  # numpy and pandas refuse nonsense with errors of many kinds
        raise WireError(str(error)) from error


def pack(value: Any, kept: list[Any] | None = None) -> Any:
    """A scalar stays as it is. Anything else becomes a list that starts with a tag.

    An object that is not plain data is added to `kept`, and travels as its place there.
    """
    return _Packer(kept).pack(value, depth=0)


def unpack(packed: Any) -> Any:
    """The reverse of `pack`."""
    return _unpack(packed, Budget(), depth=0)


class _Packer:
    def __init__(self, kept: list[Any] | None) -> None:
        self.kept = kept

    def pack(self, value: Any, depth: int) -> Any:
        def each(items: Iterable[Any]) -> list[Any]:
            return [self.pack(item, depth + 1) for item in items]

        if depth > MAX_DEPTH:
            return ["opaque", "endlessly nested value", None]
        match value:
            case None | bool() | str():
                return value
            case np.bool_():
                return bool(value)
            case np.datetime64() | np.timedelta64():  # numpy counts the second as an integer
                return self._array(np.asarray(value), depth)
            case numbers.Integral():
                return _packed_integer(int(value))
            case numbers.Real() | Decimal():
                return float(value)
            case numbers.Complex():
                return ["complex", float(value.real), float(value.imag)]
            case bytes():
                return ["bytes", base64.b64encode(value).decode()]
            case list() | range():
                return ["list", *each(value)]
            case tuple() if fields := getattr(value, "_fields", None):
                return ["record", list(fields), *each(value)]
            case tuple():
                return ["tuple", *each(value)]
            case set() | frozenset():
                return ["set", *each(value)]
            case Opaque():
                return ["opaque", type_name_of(value), handle_of(value)]
            case Callback():
                return ["callback", value.number]
            case Mapping():
                return ["dict", *each(value.items())]
            case StandIn():
                return [value.tag, *each(vars(value).values())]
        if parts := taken_apart(value):
            return [parts[0], *each(parts[1:])]
        return self._other(value, depth)

    def _other(self, value: Any, depth: int) -> Any:
        match value:
            case datetime.datetime():
                return ["datetime", value.isoformat()]
            case datetime.date():
                return ["date", value.isoformat()]
            case datetime.timedelta():
                return ["duration", value.days, value.seconds, value.microseconds]
        for kind in STAND_INS:
            if (stand_in := kind.of(value)) is not None:
                return self.pack(stand_in, depth)
        if hasattr(type(value), "__array__"):
            return self._array(np.asarray(value), depth)
        return ["opaque", type(value).__name__, self._keep(value)]

    def _array(self, array: Any, depth: int) -> Any:
        if array.ndim == 0 and array.dtype.kind in "biufcU":
            return self.pack(array.item(), depth + 1)
        if dtype := ARRAY_TYPES.get(array.dtype.kind):
            return ["array", dtype, list(array.shape), base64.b64encode(array.astype(dtype).tobytes()).decode()]
        if array.dtype.kind == "U":
            return ["strings", list(array.shape), *array.ravel().tolist()]
        if array.dtype.kind in "Mm":  # in microseconds, numpy gives Python's own dates and durations
            array = array.astype(f"{array.dtype.kind}8[us]")
        return self.pack(array.tolist(), depth + 1)

    def _keep(self, value: Any) -> int | None:
        """An object keeps its handle, so that a check can tell that `fit` returned the model itself."""
        if self.kept is None:
            return None
        for handle, earlier in enumerate(self.kept):
            if earlier is value:
                return handle
        self.kept.append(value)
        return len(self.kept) - 1


def _packed_integer(value: int) -> Any:
    return value if value.bit_length() < LONGEST_PLAIN_INTEGER_BITS else ["integer", hex(value)]


def _unpack(packed: Any, budget: Budget, depth: int) -> Any:
    def each(items: list[Any]) -> list[Any]:
        return [_unpack(item, budget, depth + 1) for item in items]

    if depth > 2 * MAX_DEPTH:  # with room for what `pack` wraps around a value
        raise ValueError("nested too deeply")
    match packed:
        case None | bool() | int() | float():
            return packed
        case str():
            return packed.encode(errors="replace").decode()  # a lone surrogate could not be saved later
        case ["list", *items]:
            return each(items)
        case ["tuple", *items]:
            return tuple(each(items))
        case ["record", list(fields), *items] if len(fields) == len(items) and _all_text(fields):
            return Record(each(items), each(fields))
        case ["set", *items]:
            return set(hashed_safely(each(items)))
        case ["dict", *items]:
            pairs = each(items)
            hashed_safely([key for key, _ in pairs])
            return dict(pairs)
        case ["array", str(dtype), list(shape), str(data)] if dtype in ARRAY_TYPES.values():
            return np.frombuffer(base64.b64decode(data), dtype).reshape(checked_shape(shape)).copy()
        case ["strings", list(shape), *items] if _all_text(items):
            budget.pay_for_padding(items)
            return np.array(each(items), dtype=str).reshape(checked_shape(shape))
        case ["opaque", str(name), int() | None as handle]:
            return Opaque(unpack(name[:LONGEST_TYPE_NAME]), handle)
        case [str(tag), *fields] if tag in BUILDERS:
            budget.pay(BUILDERS[tag].cost)
            return BUILDERS[tag].build(*each(fields))
        case [str(tag), *fields]:
            for kind in STAND_INS:
                if kind.tag == tag:
                    return kind.read(each(fields))
    return _unpack_scalar(packed)


def _unpack_scalar(packed: Any) -> Any:
    match packed:
        case ["integer", str(digits)]:
            return int(digits, 16)
        case ["complex", float(real), float(imaginary)]:
            return complex(real, imaginary)
        case ["bytes", str(data)]:
            return base64.b64decode(data)
        case ["datetime", str(text)]:
            return datetime.datetime.fromisoformat(text)
        case ["date", str(text)]:
            return datetime.date.fromisoformat(text)
        case ["duration", int(days), int(seconds), int(microseconds)]:
            return datetime.timedelta(days, seconds, microseconds)
        case ["callback", int(number)]:
            return Callback(number)
    raise ValueError("not plain data")


def _all_text(items: list[Any]) -> bool:
    return all(isinstance(item, str) for item in items)
