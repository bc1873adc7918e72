"""Stand-ins for the returned values that are not plain data themselves.

To support a new type of value, write a subclass of `StandIn` here and add it to `STAND_INS`.
Sending it, comparing it and naming it in messages all follow from that class.
"""

import sys
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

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
    def content(self) -> Any:
        """The plain data that `expect_close` compares."""

    def outline(self) -> Any:
        """The plain data by which a known mistake is recognised."""
        return self.content()


@dataclass(frozen=True, eq=False)
class Opaque:
    """An object that is neither plain data nor has a stand-in. Only its type's name is kept, and it equals nothing."""

    type_name: str


@dataclass(frozen=True, eq=False)
class Plot(StandIn):
    """What matplotlib axes show. Each line, and each set of points, is an array of (x, y) rows."""

    tag = "plot"
    in_words = "a plot"

    lines: list[NDArray[np.float64]]
    points: list[NDArray[np.float64]]
    xlabel: str
    ylabel: str
    title: str

    @classmethod
    def of(cls, value: Any) -> Self | None:
        axes = _axes(value)
        if axes is None:
            return None
        # Asking for the limits settles them, and where `axline` and `axhline` lie depends on the limits.
        axes.get_xlim()
        axes.get_ylim()
        lines = [_in_data_units(line, axes) for line in axes.get_lines() if _is_joined(line)]
        points = [_in_data_units(line, axes) for line in axes.get_lines() if not _is_joined(line)]
        scatters = [drawn for drawn in axes.collections if type(drawn).__name__ == "PathCollection"]
        points += [np.array(scatter.get_offsets(), dtype=float) for scatter in scatters]
        return cls(lines, points, axes.get_xlabel(), axes.get_ylabel(), axes.get_title())

    @classmethod
    def read(cls, fields: list[Any]) -> Self:
        match fields:
            case [list(lines), list(points), str(xlabel), str(ylabel), str(title)]:
                return cls([*map(_as_rows, lines)], [*map(_as_rows, points)], xlabel, ylabel, title)
        raise ValueError("not a plot")

    def content(self) -> Any:
        return [self.lines, self.points]

    def outline(self) -> Any:
        """Everyone words a label and ends a line in their own way, so only their presence counts."""
        return {"has lines": bool(self.lines), "has labels": bool(self.xlabel and self.ylabel), "points": self.points}


STAND_INS: list[type[StandIn]] = [Plot]


def _axes(value: Any) -> Any:
    """The matplotlib axes that the value stands for, if any. Without matplotlib loaded it cannot be one."""
    figures = sys.modules.get("matplotlib.figure")
    if figures is None:
        return None
    if isinstance(value, figures.Figure) and value.axes:
        return value.axes[0]
    return value if isinstance(value, figures.Axes) else None


def _is_joined(line: Any) -> bool:
    """`plot` draws bare markers, too, as a line."""
    return bool(line.get_linestyle() != "None" and line.get_linewidth() > 0)


def _in_data_units(line: Any, axes: Any) -> NDArray[np.float64]:
    xy, transform = line.get_xydata(), line.get_transform()
    if transform is not axes.transData:
        xy = axes.transData.inverted().transform(transform.transform(xy))
    return np.array(xy, dtype=float)


def _as_rows(xy: Any) -> NDArray[np.float64]:
    return np.array(xy, dtype=float).reshape(-1, 2)
