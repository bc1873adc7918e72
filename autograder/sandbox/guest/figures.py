"""A matplotlib figure as the picture that Jupyter would show. Drawing is often most of a notebook's time."""

import sys
from typing import Any

from IPython.core.pylabtools import print_figure

# zlib's usual level of 6 takes twice as long, for a file that is a fifth smaller.
PNG_OPTIONS = {"compress_level": 3}


def is_figure(value: object) -> bool:
    figures = sys.modules.get("matplotlib.figure")
    return figures is not None and isinstance(value, figures.Figure)


def as_png(figure: Any) -> Any:
    """Whatever format the notebook asked for, since SVG and PDF are not kept. None for an empty figure."""
    return print_figure(figure, "png", bbox_inches=_margins(figure), pil_kwargs=dict(PNG_OPTIONS))


def _margins(figure: Any) -> Any:
    """To trim a figure, matplotlib draws it twice. Plain axes that no layout engine moves can be measured at once."""
    is_plain = figure.get_layout_engine() is None and all(axes.name == "rectilinear" for axes in figure.axes)
    if not figure.axes or not is_plain:
        return "tight"
    return figure.get_tightbbox().padded(sys.modules["matplotlib"].rcParams["savefig.pad_inches"])
