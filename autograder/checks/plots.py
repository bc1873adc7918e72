"""What matplotlib axes show, as plain data."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from .values import StandIn

Rows = NDArray[np.float64]
# Positions are rounded to this many decimals before they are matched, so that 1e-17 is taken for 0.
POSITION_DECIMALS = 9


class Bar(NamedTuple):
    """One bar of a bar chart, or one bin of a histogram. A horizontal bar is described as if it stood upright."""

    label: str  # its category's name or, on an axis of numbers, its centre
    centre: float
    width: float
    height: float


@dataclass(frozen=True, eq=False)
class Plot(StandIn):
    """Each line, and each set of points, is an array of (x, y) rows. The bars are in order along their axis."""

    tag = "plot"
    in_words = "a plot"

    lines: list[Rows]
    points: list[Rows]
    xlabel: str
    ylabel: str
    title: str
    bars: list[Bar] = field(default_factory=list)

    @property
    def heights(self) -> Rows:
        """Of the bars."""
        return np.array([bar.height for bar in self.bars])

    @property
    def edges(self) -> Rows:
        """Of a histogram's bins."""
        lefts = [bar.centre - bar.width / 2 for bar in self.bars]
        return np.array([*lefts, *(bar.centre + bar.width / 2 for bar in self.bars[-1:])])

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
        bars = sorted([*_rectangles(axes), *_steps(axes)], key=lambda bar: bar.centre)
        return cls(lines, points, axes.get_xlabel(), axes.get_ylabel(), axes.get_title(), bars)

    @classmethod
    def read(cls, fields: list[Any]) -> Self:
        match fields:
            case [list(lines), list(points), str(xlabel), str(ylabel), str(title), list(bars)]:
                drawn = [*map(_as_rows, lines)], [*map(_as_rows, points)]
                return cls(*drawn, xlabel, ylabel, title, [*map(_as_bar, bars)])
        raise ValueError("not a plot")

    def content(self, beside: Self) -> dict[str, Any]:
        """Bars are matched by their labels, so neither their order nor their width matters."""
        places = {bar.label: place for place, bar in reversed(list(enumerate(beside.bars)))}
        # Bars that share a label are stacked or grouped, and keep their order.
        bars = sorted(self.bars, key=lambda bar: places.get(bar.label, len(places)))
        is_bar_chart = beside.bars and not beside.lines  # there a line is an error bar or a baseline
        return {
            "the list of lines": [] if is_bar_chart else self.lines,
            "the list of sets of points": self.points,
            "the number of bars": len(bars),
            "the place of the bars": tuple(bar.label for bar in bars),
            "the height of the bars": [bar.height for bar in bars],
        }

    def outline(self) -> Any:
        """Everyone words a label and ends a line in their own way, so only their presence counts."""
        bars = sorted((bar.label, bar.height) for bar in self.bars)
        return {"lines": bool(self.lines), "labels": bool(self.xlabel and self.ylabel), "rest": (self.points, bars)}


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


def _in_data_units(line: Any, axes: Any) -> Rows:
    xy, transform = line.get_xydata(), line.get_transform()
    if transform is not axes.transData:
        xy = axes.transData.inverted().transform(transform.transform(xy))
    return np.array(xy, dtype=float)


def _rectangles(axes: Any) -> Iterator[Bar]:
    """The bars that `bar`, `barh` and `hist` draw, also through pandas or seaborn."""
    for container in axes.containers:
        if type(container).__name__ != "BarContainer":
            continue
        lying = container.orientation == "horizontal"
        names = _category_names(axes.yaxis if lying else axes.xaxis)
        for patch in container.patches:
            left, bottom, across, up = map(float, patch.get_bbox().bounds)
            start, width, height = (bottom, up, across) if lying else (left, across, up)
            yield _bar(start, width, height, names)


def _steps(axes: Any) -> Iterator[Bar]:
    """The bins of a histogram that is drawn as an outline, by `stairs` or `hist(histtype="step")`."""
    for patch in axes.patches:
        if type(patch).__name__ not in ("StepPatch", "Polygon"):
            continue
        corners = patch.get_path().vertices
        moves = np.diff(corners, axis=0)
        is_staircase = np.all((moves[:, 0] == 0) | (moves[:, 1] == 0))
        for (start, height), (width, _) in zip(corners, moves, strict=False):
            if is_staircase and width > 0:
                yield _bar(float(start), float(width), float(height), {})


def _category_names(axis: Any) -> dict[float, str]:
    """The text at each tick, unless the axis is an ordinary one of numbers."""
    if type(axis.get_major_formatter()).__name__ not in ("StrCategoryFormatter", "FixedFormatter", "FuncFormatter"):
        return {}
    places = axis.get_majorticklocs()
    return dict(zip(map(float, places), axis.get_major_formatter().format_ticks(places), strict=True))


def _bar(start: float, width: float, height: float, names: dict[float, str]) -> Bar:
    """The bars of a group stand beside their tick, so a bar takes the name of the nearest one."""
    centre = round(start + width / 2, POSITION_DECIMALS) + 0.0  # adding zero turns -0.0 into 0.0
    label = names[min(names, key=lambda place: abs(place - centre))] if names else f"{centre:g}"
    return Bar(str(label), centre, width, height)


def _as_rows(xy: Any) -> Rows:
    return np.array(xy, dtype=float).reshape(-1, 2)


def _as_bar(fields: Any) -> Bar:
    match fields:
        case (str(label), float(centre), float(width), float(height)):
            return Bar(label, centre, width, height)
    raise ValueError("not a bar")
