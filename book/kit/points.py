"""A figure whose points the reader drags. The browser fits the line, with points.js."""

from html import escape

import numpy as np
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from .figures import display_figure, script

FEWEST_POINTS = 3


def draggable_points(
    x: ArrayLike,
    y: ArrayLike,
    *,
    xlim: tuple[float, float],
    ylim: tuple[float, float],
    xlabel: str = "x",
    ylabel: str = "y",
    alt: str,
    caption: str,
) -> None:
    """Display points that move within the limits, with their least-squares line, residuals and leverages."""
    xs, ys = np.asarray(x, dtype=float), np.asarray(y, dtype=float)
    if xs.ndim != 1 or xs.shape != ys.shape or len(xs) < FEWEST_POINTS:
        raise ValueError(f"x and y must be two lists of one length, at least {FEWEST_POINTS}.")
    data = {
        "points": [{"x": float(a), "y": float(b)} for a, b in zip(xs, ys, strict=True)],
        "x": _axis(xs, xlim, xlabel),
        "y": _axis(ys, ylim, ylabel),
    }
    display_figure(
        f'<div class="panels points" role="group" aria-label="{escape(alt)}"></div>'
        '<div class="controls"><p class="readout" aria-live="polite"></p>'
        '<p class="actions">Drag a point, or select it and use the arrow keys. '
        '<button type="button">Reset</button></p></div>' + script("points.js", data),
        caption,
    )


def _axis(values: np.ndarray, limits: tuple[float, float], label: str) -> dict[str, object]:
    low, high = map(float, limits)
    if not (low < high and np.all((low <= values) & (values <= high))):
        raise ValueError(f"Every {label} must lie between the limits, {low:g} and {high:g}.")
    candidates = MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(low, high)
    return {"low": low, "high": high, "label": label, "ticks": [float(t) for t in candidates if low <= t <= high]}
