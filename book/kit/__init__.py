"""What every chapter imports: the data sets, one figure style, and figures that move."""

from .figures import Slider, interactive, panels, show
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
    "frame",
    "interactive",
    "load",
    "panels",
    "sci",
    "show",
    "table",
]
