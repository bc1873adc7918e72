"""Inputs that differ from a check's own in one way that can be put in words."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from typing import Any, Literal, NamedTuple

import numpy as np

from ..calls import Call, Caller, Log, Reply
from ..comparing.mismatch import quoted
from ..values import Callback, Opaque, holds, is_table
from ..wire import pack, unpack
from .arguments import Parameters, argument_name

NUDGE = 0.05  # small, so that the input stays as sensible as it was
EXTREME_SIZE = 1000
LONGEST_CHAIN, MOST_COLUMNS = 12, 12
COLUMN_CHANGES: dict[str, Callable[[Any], Any]] = {
    "doubling": lambda column: 2 * column,
    "adding a constant to": lambda column: column + np.nanstd(column),
    "squaring": np.square,
}
Arguments = dict[int | str, Any]  # by position or keyword
Changes = Iterator[tuple[str, Arguments]]  # each with its words and the arguments that it replaces
Kind = Literal[
    "same",  # the check's own input
    "nudge",  # the words are an argument's name
    "swap",  # the words name two arguments
    "rescaled",  # in other units, which shows a fixed threshold
    "special",  # a simpler input, of which the words are true
    "change",  # the words say what was done
    "raised",  # as do these, of a single number
]


class Variation(NamedTuple):
    """Other arguments for the call at one place of a chain."""

    kind: Kind
    words: str
    place: int
    args: tuple[Any, ...]
    kwargs: dict[str, Any]

    @property
    def name(self) -> str:
        return f"{self.kind} {self.place} {self.words}"

    def tried_on(self, chain: Sequence[Call], caller: Caller) -> Reply:
        """The reply to the chain's last call, or the first error on the way there."""
        for place, call in enumerate(chain):
            reply = caller((self.applied_to(call) if place == self.place else call)._replace(brief=True))
            if reply.error:
                break
        return reply

    def applied_to(self, call: Call) -> Call:
        target = call.args[: len(call.args) - len(call.given)]
        return call._replace(args=(*target, *self.args), kwargs=self.kwargs)


def chain_to(step: int, log: Log, question: str) -> list[Call]:
    """The calls that give one step's result: itself or, with objects, all so far. Empty if they cannot be varied."""
    # An error that the check expected, as from a model that is not yet fitted, leads to nothing.
    calls = [call for call, reply in log[: step + 1] if not reply.error]
    needs_objects = any(holds((call.args, call.kwargs), Opaque) for call in calls[-1:])
    chain = calls if needs_objects else calls[-1:]
    inputs = [(call.given, call.kwargs) for call in chain]
    is_about_it = any(call.by_name and call.function == question for call in chain)
    is_plain = not holds(inputs, Opaque) and not holds(inputs, Callback)
    if not is_about_it or not is_plain or len(chain) > LONGEST_CHAIN or not any(map(any, inputs)):
        return []
    return [Call(*unpack(pack(call.plain()))) for call in chain]  # with numpy's numbers as the notebook gets them


def variations(chain: Sequence[Call], parameters: Parameters) -> Iterator[Variation]:
    """Within each kind, those that point most clearly to a cause come first."""
    yield Variation("same", "", 0, chain[0].given, chain[0].kwargs)
    for place, call in enumerate(chain):
        varied = _Varied(call, parameters)
        kinds: dict[Kind, Changes] = {
            "nudge": varied.nudges(),
            "swap": varied.swaps(),
            "rescaled": varied.rescalings(),
            "special": varied.special_cases(),
            "change": varied.changes(),
            "raised": varied.raised_numbers(),
        }
        for kind, changes in kinds.items():
            for words, replaced in changes:
                arguments = varied.given | replaced
                args = tuple(arguments[position] for position in range(len(call.given)))
                yield Variation(kind, words, place, args, {keyword: arguments[keyword] for keyword in call.kwargs})


class _Varied:
    """One call's arguments, sorted by what can be done to them."""

    def __init__(self, call: Call, parameters: Parameters) -> None:
        self.given: Arguments = dict([*enumerate(call.given), *call.kwargs.items()])
        self.names = {
            key: argument_name(call, key, parameters) if isinstance(key, int) else f"`{key}`" for key in self.given
        }
        self.numbers = {key: value for key, value in self.given.items() if _is_number(value)}
        self.tables = {key: value for key, value in self.given.items() if is_table(value) and len(value) > 1}
        self.arrays = {key: np.asarray(value) for key, value in self.given.items() if _is_array_of_numbers(value)}
        self.floats = {key: array for key, array in self.arrays.items() if array.dtype.kind == "f"}
        self.vectors = {key: array for key, array in self.arrays.items() if array.ndim == 1 and len(array) > 1}
        self.matrices = {key: array for key, array in self.arrays.items() if array.ndim == 2}
        # Arguments of one length are taken to have a row for each observation.
        self.by_length: dict[int, Arguments] = {}
        for key, value in self.given.items():
            if key in self.arrays or key in self.tables or (isinstance(value, np.ndarray) and value.ndim):
                self.by_length.setdefault(len(value), {})[key] = self.arrays.get(key, value)

    def nudges(self) -> Changes:
        for key, value in self.given.items():
            if key in self.tables:
                for words, table in _with_each_column(value, _nudged_array):
                    yield words + self.names[key], {key: table}
            elif isinstance(value, bool):
                yield self.names[key], {key: not value}
            elif key in self.numbers:
                yield self.names[key], {key: _larger(value)}
            elif key in self.arrays:
                yield self.names[key], {key: _nudged_array(self.arrays[key])}

    def swaps(self) -> Changes:
        """Only arguments that look alike get mixed up."""
        for alike in (self.numbers, self.arrays):
            for one, other in combinations(alike, 2):
                if np.shape(alike[one]) == np.shape(alike[other]):
                    yield f"{self.names[one]} and {self.names[other]}", {one: alike[other], other: alike[one]}

    def rescalings(self) -> Changes:
        for key, matrix in self.matrices.items():
            size = np.abs(matrix).max()
            if key in self.floats and not 1 / EXTREME_SIZE < size < EXTREME_SIZE:
                yield f"{self.names[key]} is in units that make its largest entry 1", {key: matrix / size}

    def special_cases(self) -> Changes:
        for key, value in self.given.items():
            yield from ((f"{self.names[key]} {words}", {key: other}) for words, other in _tidied(value))
        for key, vector in self.vectors.items():
            group = self.by_length[len(vector)]
            others = " (with the other arguments in the same order)" if len(group) > 1 else ""
            yield f"{self.names[key]} is sorted{others}", _rows(group, np.argsort(vector, kind="stable"))
        for key, number in self.numbers.items():
            if number % 1 and abs(number) > 1:
                yield f"{self.names[key]} is a whole number", {key: float(round(number))}
            yield f"{self.names[key]} is 1", {key: type(number)(1)}
        for key, array in self.floats.items():
            yield from ((f"{self.names[key]} {words}", {key: other}) for words, other in _simplified(array))
        for key, matrix in self.matrices.items():
            rows, columns = matrix.shape
            if rows > columns > 1:
                alongside = _rows(self.by_length.get(columns, {}), [-1])  # such as a coefficient for each column
                yield f"{self.names[key]} has only its last column", alongside | {key: matrix[:, -1:]}

    def changes(self) -> Changes:
        groups = {length: group for length, group in self.by_length.items() if length > 2}
        for length, group in groups.items():
            order = np.argsort(np.sin(np.arange(length) ** 2 + 1.0))  # shuffled, and the same on every machine
            yield f"putting the rows of {self._listed(group)} in another order", _rows(group, order)
        for key, array in self.arrays.items():
            amount = 1 if key not in self.floats else float(np.nanstd(array)) or 1.0
            columns = _varying_columns(array)
            which = "" if np.all(columns) else "the columns that vary in "
            yield f"adding a constant to {which}{self.names[key]}", {key: array + amount * columns}
        for key, value in (self.floats | self.numbers).items():
            yield f"doubling {self.names[key]}", {key: 2 * value}
        for key, table in self.tables.items():
            for doing, change in COLUMN_CHANGES.items():
                for words, changed in _with_each_column(table, change, kinds="f"):
                    yield f"{doing} {words}{self.names[key]}", {key: changed}
        for key, array in self.floats.items():
            yield f"changing the sign of {self.names[key]}", {key: -array}
        for key, vector in self.vectors.items():
            for words, place in {"last": -1, "first": 0}.items() if key in self.floats else ():
                changed = vector.copy()
                changed[place] += np.nanstd(vector)
                yield f"raising the {words} entry of {self.names[key]}", {key: changed}
        for length, group in groups.items():
            yield f"repeating every row of {self._listed(group)}", _rows(group, np.arange(2 * length) % length)

    def raised_numbers(self) -> Changes:
        for key, number in self.numbers.items():
            yield f"raising {self.names[key]} a little", {key: _larger(number)}

    def _listed(self, group: Arguments) -> str:
        *others, last = (self.names[key] for key in group)
        return f"{', '.join(others)} and {last}" if others else last


def _tidied(value: Any) -> Iterator[tuple[str, Any]]:
    """The same data without something that often trips up code."""
    if is_table(value):
        if value.isna().to_numpy().any():
            yield "has no missing values", value.dropna()
        if value.index.nlevels == 1 and list(value.index) != list(range(len(value))):
            yield "has the row labels 0, 1, 2 and so on", value.reset_index(drop=True)
    elif _is_array_of_numbers(value):
        array = np.asarray(value)
        if isinstance(value, list):
            yield "is an array and not a list", array
        if array.dtype.kind == "i":
            yield "holds floats and not integers", array.astype(float)
        if np.isnan(array).any():
            yield "has no missing values", np.where(np.isnan(array), np.nanmean(array), array)


def _simplified(array: Any) -> Iterator[tuple[str, Any]]:
    """A constant column, as for an intercept, is left as it is."""
    varying = _varying_columns(array)
    each = " in each column that varies" if array.ndim == 2 else ""
    if len(array) > 1:
        yield f"has a mean of 0{each}", array - varying * array.mean(axis=0)
        yield f"has a standard deviation of 1{each}", array / np.where(varying, array.std(axis=0), 1)
    if (array % 1).any() and (np.abs(array) > 1).all():  # rounding smaller ones would leave mostly zeros
        yield "holds only whole numbers", array.round()
    if (array < 0).any():
        yield "has no negative numbers", np.abs(array)
    if array.ndim == 2 and len(array) >= array.shape[1] and np.isfinite(array).all():
        basis, triangle = np.linalg.qr(array)
        yield "has columns at right angles to each other", basis * np.diag(triangle)


def _nudged_array(array: Any) -> Any:
    """Labels and whole numbers cannot move a little, so they move to the next row."""
    if array.dtype.kind != "f":
        return array[np.arange(len(array)) - 1]
    # The sine makes it irregular, since a result may rightly ignore a common factor.
    return array * (1 + NUDGE * np.sin(np.arange(1, array.size + 1)).reshape(array.shape))


def _with_each_column(table: Any, change: Callable[[Any], Any], kinds: str = "") -> Iterator[tuple[str, Any]]:
    """The table with one column changed at a time, or only those of these kinds of numpy's. The words end in "of"."""
    frame = table.to_frame() if table.ndim == 1 else table
    for place, name in enumerate(frame.columns[:MOST_COLUMNS]):
        column = frame.iloc[:, place]
        if not kinds or column.dtype.kind in kinds:
            changed = frame.copy()
            changed.isetitem(place, change(column.to_numpy() if column.dtype.kind == "f" else column.array))
            yield ("", changed.iloc[:, 0].rename(table.name)) if table.ndim == 1 else (_of_column(name), changed)


def _of_column(name: Any) -> str:
    return f"the column {quoted(name)} of "


def _rows(group: Arguments, rows: Any) -> Arguments:
    return {key: value.iloc[rows] if is_table(value) else value[rows] for key, value in group.items()}


def _varying_columns(array: Any) -> Any:
    return np.ptp(array, axis=0) != 0 if array.ndim == 2 and len(array) > 1 else True


def _larger(number: float) -> float:
    return number + 1 if isinstance(number, int) else number + (NUDGE * abs(number) or NUDGE)


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _is_array_of_numbers(value: Any) -> bool:
    if isinstance(value, list):
        return bool(value) and all(map(_is_number, value))
    return isinstance(value, np.ndarray) and value.dtype.kind in "if" and value.size > 0 and value.ndim in (1, 2)
