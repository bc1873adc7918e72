"""Stand-ins for the values that are not plain data themselves."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Opaque:
    """An object of which only the name of its type is kept. It equals nothing."""

    type_name: str


@dataclass(frozen=True, eq=False)
class Plot:
    """What matplotlib axes show. Each line, and each set of points, is an array of (x, y) rows."""

    lines: list[NDArray[np.float64]]
    points: list[NDArray[np.float64]]
    xlabel: str
    ylabel: str
    title: str

    @classmethod
    def of(cls, axes: Any) -> "Plot":
        axes.get_xlim(), axes.get_ylim()  # settles the limits, on which `axline` and `axhline` depend
        lines: list[NDArray[np.float64]] = []
        points: list[NDArray[np.float64]] = []
        for line in axes.get_lines():
            xy, transform = line.get_xydata(), line.get_transform()
            if transform is not axes.transData:
                xy = axes.transData.inverted().transform(transform.transform(xy))
            joined = line.get_linestyle() != "None" and line.get_linewidth() > 0
            (lines if joined else points).append(np.array(xy, dtype=float))
        for collection in axes.collections:
            if type(collection).__name__ == "PathCollection":
                points.append(np.array(collection.get_offsets(), dtype=float))
        return cls(lines, points, axes.get_xlabel(), axes.get_ylabel(), axes.get_title())
