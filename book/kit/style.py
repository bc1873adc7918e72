"""The book's one look. The hues are Okabe and Ito's, which stay distinct under colour blindness."""

import matplotlib as mpl
from matplotlib.rcsetup import cycler

BLUE = "#0072b2"
ORANGE = "#d55e00"
GREEN = "#009e73"
PURPLE = "#cc79a7"
GOLD = "#e69f00"
GREY = "#808890"
INK = "#222832"
PAPER = "#ffffff"

# What each colour becomes in a page, so that one drawing suits the light and the dark theme.
THEMED = {
    BLUE: f"var(--figure-blue,{BLUE})",
    ORANGE: f"var(--figure-orange,{ORANGE})",
    GREEN: f"var(--figure-green,{GREEN})",
    PAPER: f"var(--pst-color-background,var(--jp-layout-color0,{PAPER}))",
    INK: "currentColor",
}

# Small enough that a panel's text is still legible when it fills the width of a phone.
PANEL_INCHES = (4.2, 3.1)

mpl.rcParams.update(
    {
        "font.size": 10,
        "text.color": INK,
        "figure.facecolor": "none",
        "axes.facecolor": "none",
        "axes.edgecolor": GREY,
        "axes.labelcolor": INK,
        "axes.titlesize": 10.5,
        "axes.titleweight": "bold",
        "axes.titlelocation": "left",
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.prop_cycle": cycler(color=[BLUE, ORANGE, GREEN, PURPLE, GOLD, GREY]),
        "xtick.color": GREY,
        "ytick.color": GREY,
        "xtick.labelcolor": INK,
        "ytick.labelcolor": INK,
        "xtick.labelsize": 9,
        "ytick.labelsize": 9,
        "grid.color": GREY,
        "grid.alpha": 0.25,
        "lines.linewidth": 1.8,
        "lines.markersize": 4,
        "patch.edgecolor": INK,
        "scatter.edgecolors": "none",
        "legend.frameon": False,
        "legend.fontsize": 9.5,
        "legend.columnspacing": 1.2,
        "svg.hashsalt": "three-lenses",
    }
)
