"""What every chapter imports: the data sets, one figure style, and figures that move."""

from .figures import Slider, interactive, panels, show
from .style import BLUE, GOLD, GREEN, GREY, INK, ORANGE, PAPER, PURPLE
from .tables import load, sci, table

__all__ = [
    "BLUE",
    "GOLD",
    "GREEN",
    "GREY",
    "INK",
    "ORANGE",
    "PAPER",
    "PURPLE",
    "Slider",
    "interactive",
    "load",
    "panels",
    "sci",
    "show",
    "table",
]
