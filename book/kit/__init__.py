"""What every chapter imports: the data sets, one figure style, and figures that move."""

from .drill import residual_drill
from .figures import Slider, interactive, panels, show
from .points import draggable_points
from .style import BLUE, GOLD, GREEN, GREY, INK, ORANGE, PAPER, PURPLE
from .tables import DATA, frame, load, sci, table

__all__ = [
    "BLUE",
    "DATA",
    "GOLD",
    "GREEN",
    "GREY",
    "INK",
    "ORANGE",
    "PAPER",
    "PURPLE",
    "Slider",
    "draggable_points",
    "frame",
    "interactive",
    "load",
    "panels",
    "residual_drill",
    "sci",
    "show",
    "table",
]
