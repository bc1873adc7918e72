"""A call's arguments: what to call them, and the numbers in them that a formula might use."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ..calls import Call
from ..comparing.compare import as_array

Parameters = dict[str, Sequence[str]]  # the names of each function's parameters
Named = dict[str, Any]  # arguments by the words for each, such as "`penalty`"
Sizes = Iterator[tuple[str, Any]]


def argument_name(call: Call, position: int, parameters: Parameters) -> str:
    """`position` does not count the object that a method belongs to."""
    names = parameters.get(call.function, ()) if call.by_name else ()
    return f"`{names[position]}`" if position < len(names) else f"argument {position + 1} of `{call.function}`"


def named_arguments(call: Call | None, parameters: Parameters) -> Named:
    if call is None:
        return {}
    by_position = {argument_name(call, position, parameters): value for position, value in enumerate(call.given)}
    return by_position | {f"`{name}`": value for name, value in call.kwargs.items()}


def sizes_in(arguments: Named) -> dict[str, Any]:
    """What a formula is most often wrong by, under the words for each. Lengths come first."""
    numbers = {name: np.float64(value) for name, value in arguments.items() if _is_a_size(value)}
    converted = {name: as_array(value) for name, value in arguments.items()}
    arrays = {name: array for name, array in converted.items() if array is not None and array.ndim}
    sizes: dict[str, Any] = {}
    for name, value in (arguments | arrays).items():
        if shape := getattr(value, "shape", ()):  # a table has one too
            sizes.update(_from_shape(name, shape, numbers))
    for name, number in numbers.items():
        sizes |= {name: number, f"the square of {name}": number**2, f"the square root of {name}": np.sqrt(number)}
    for name, array in arrays.items():
        sizes.update(_from_values(name, array))
    return sizes


def _is_a_size(value: Any) -> bool:
    array = None if isinstance(value, bool) else as_array(value)
    return array is not None and not array.ndim


def _from_shape(name: str, shape: tuple[int, ...], numbers: dict[str, Any]) -> Sizes:
    n, p = np.float64(shape[0]), np.float64(shape[-1])
    meaning = f"n is the {'length' if len(shape) == 1 else 'number of rows'} of {name}"
    formulas = {"n": n, "n - 1": n - 1, "n / (n - 1)": n / (n - 1), "n / (n - 2)": n / (n - 2)}
    formulas |= {f"n / (n - {other})": n / (n - number) for other, number in numbers.items()}
    yield from _with_roots(formulas, meaning)
    if len(shape) == 2:
        formulas = {"p": p, "n - p": n - p, "n / (n - p)": n / (n - p), "(n - 1) / (n - p)": (n - 1) / (n - p)}
        formulas["(n - p) / (n - p - 1)"] = (n - p) / (n - p - 1)
        yield from _with_roots(formulas, f"{meaning} and p its number of columns")


def _with_roots(formulas: dict[str, Any], meaning: str) -> Sizes:
    for formula, size in formulas.items():
        bracketed = formula if len(formula) == 1 else f"({formula})"
        yield f"{bracketed}, where {meaning}", size
        yield f"√{bracketed}, where {meaning}", np.sqrt(size)


def _from_values(name: str, array: Any) -> Sizes:
    yield name, array
    if array.ndim == 1 and len(array) > 1:
        yield f"the first entry of {name}", array[0]
        yield f"the last entry of {name}", array[-1]
        yield f"the sum of {name}", array.sum()
        yield f"the number of different values in {name}", len(np.unique(array))
        yield f"the norm of {name}", np.linalg.norm(array)
    if len(array) > 1:
        each = "each column of " if array.ndim == 2 else ""
        yield f"the mean of {each}{name}", array.mean(axis=0)
        yield f"the standard deviation of {each}{name}", array.std(axis=0)
