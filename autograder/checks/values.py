"""Stand-ins for the values that are not plain data themselves.

To support a new type of value, write a subclass of `StandIn`, as plots.py does, and add it to `STAND_INS` in wire.py.
Sending it, comparing it and naming it in messages all follow from that class.
"""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, Self

LONGEST_TYPE_NAME = 80


class StandIn(ABC):
    """A dataclass whose fields are plain data."""

    tag: ClassVar[str]  # marks it in a message
    in_words: ClassVar[str]  # what a student is told that it is

    @classmethod
    @abstractmethod
    def of(cls, value: Any) -> Self | None:
        """The stand-in for a returned value, or None if the value is not of this type."""

    @classmethod
    @abstractmethod
    def read(cls, fields: list[Any]) -> Self:
        """Rebuild it from its fields. A student's process sent them, so raise ValueError unless they are sound."""

    @abstractmethod
    def content(self, beside: Self) -> dict[str, Any]:
        """The plain data that `expect_close` compares with the right one's, by the words for each part."""

    def outline(self) -> Any:
        """The plain data by which a known mistake is recognised."""
        return self.content(beside=self)


class Opaque:
    """An object that stays where it was made. It equals nothing, and does nothing.

    Its fields are private, as every public name on a `Remote` belongs to the object itself.
    """

    _type_name: str
    _handle: int | None  # its number among the objects that the notebook keeps for this check

    def __init__(self, type_name: str, handle: int | None = None) -> None:
        vars(self).update(_type_name=type_name, _handle=handle)

    def __repr__(self) -> str:
        return f"<{self._type_name} object>"


def type_name_of(opaque: Opaque) -> str:
    return opaque._type_name


def handle_of(opaque: Opaque) -> int | None:
    return opaque._handle


@dataclass(frozen=True)
class Callback:
    """A function that a check has passed in. It stays with the check, and the notebook calls it by this number."""

    number: int

    def __repr__(self) -> str:
        return "<a function>"


class Record(tuple[Any, ...]):
    """A named tuple."""

    _fields: tuple[str, ...]

    def __new__(cls, items: Iterable[Any], fields: Iterable[str] = ()) -> Self:
        record = super().__new__(cls, items)
        record._fields = tuple(fields)
        return record

    def __getattr__(self, name: str) -> Any:
        # numpy takes names such as __array_interface__ for instructions, so a student must not be able to supply them.
        if name.startswith("_") or name not in self._fields:
            raise AttributeError(name)
        return self[self._fields.index(name)]


def is_table(value: object) -> bool:
    """Whether it is a Series or a DataFrame. Without pandas loaded it cannot be one."""
    pandas = sys.modules.get("pandas")
    return isinstance(value, (getattr(pandas, "Series", ()), getattr(pandas, "DataFrame", ())))


def replacing(value: Any, replace: Callable[[Any], Any]) -> Any:
    """A copy of nested lists, tuples and dicts, with `replace` applied to everything else that they hold."""
    if type(value) in (list, tuple):
        return type(value)(replacing(item, replace) for item in value)
    if isinstance(value, Record):
        return Record(replacing(tuple(value), replace), value._fields)
    if type(value) is dict:
        return {key: replacing(item, replace) for key, item in value.items()}
    return replace(value)


def leaves(value: Any) -> Iterator[Any]:
    """Everything that nested lists, tuples and dicts hold."""
    if isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from leaves(item)
    else:
        yield value


def holds(value: Any, kind: type) -> bool:
    return any(isinstance(leaf, kind) for leaf in leaves(value))
