"""A drill in which the reader names the fault in a residual plot. The plots are simulated and drawn here."""

from dataclasses import dataclass
from html import escape

import numpy as np
from numpy.typing import NDArray

from .figures import display_figure, freeze, panels, picture, script, take_moving
from .style import BLUE, GREY

Vector = NDArray[np.float64]
POINTS = 80
# The plots show residuals divided by their standard deviation, up to this size.
REACH = 6.5


@dataclass(frozen=True)
class Fault:
    name: str  # on its button
    look: str  # what a plot with this fault shows
    meaning: str


FAULTS = {
    "none": Fault(
        "Nothing is wrong",
        "a level band of even width, with no pattern",
        "Pure noise has small clumps and gaps too, so do not read meaning into them.",
    ),
    "curve": Fault(
        "A missed curve",
        "one bend, with both ends on one side of zero and the middle on the other",
        "The mean is not a straight line. Add a curved column, or transform a variable.",
    ),
    "fan": Fault(
        "Unequal variance",
        "a band that is narrow at one end and wide at the other",
        "The line is still unbiased, but the usual standard errors are not to be trusted.",
    ),
    "outlier": Fault(
        "An outlier",
        "a level band, and one point far from it",
        "Look up that row before you do anything else. It may be a mistake in the data.",
    ),
    "runs": Fault(
        "Correlated errors",
        "a wandering path, on which each point stays near the one before",
        "The usual standard errors are then too small. A mean with many bends can look the same.",
    ),
}


def residual_drill(rounds: int = 4, seed: int = 0) -> None:
    """Display the drill. It holds `rounds` plots of each fault, in a shuffled order."""
    rng = np.random.default_rng(seed)
    order = [str(fault) for fault in rng.permutation(list(FAULTS) * rounds)]

    ax = panels()
    ax.axhline(0, color=GREY, linewidth=1)
    ax.set(xlabel="fitted value", ylabel="residual / its standard deviation", xlim=(-0.3, 10.3), ylim=(-REACH, REACH))
    still = set(ax.get_children())
    freeze(ax)
    plots = []
    for fault in order:
        ax.plot(*clear_case(fault, rng), "o", color=BLUE, markersize=3.5)
        plots.append({"fault": fault, "shapes": take_moving(ax, still)})

    buttons = "".join(
        f'<button type="button" value="{key}">{escape(fault.name)}</button>' for key, fault in FAULTS.items()
    )
    data = {"plots": plots, "faults": {key: vars(fault) for key, fault in FAULTS.items()}}
    display_figure(
        picture([ax], [plots[0]["shapes"]], f"A residual plot that shows {FAULTS[order[0]].look}.")
        + '<div class="drill"><p class="standing" aria-live="polite"></p>'
        + f'<div class="actions" role="group" aria-label="What is wrong?">{buttons}</div>'
        + '<p class="readout" role="status"></p>'
        + '<p class="actions"><button type="button" class="next">Next plot</button></p></div>'
        + script("drill.js", data),
        "Each plot comes from a straight line fitted to simulated data, which were collected in order from left "
        "to right. At most one thing is wrong.",
    )


def clear_case(fault: str, rng: np.random.Generator) -> tuple[Vector, Vector]:
    """Positions and scaled residuals that show this fault plainly, and that chance has given no other."""
    while True:
        x = np.sort(rng.uniform(0, 10, POINTS))
        residuals = _scaled_residuals(x, _errors(fault, x, rng), degree=1)
        strengths = _strengths(x, residuals)
        is_plain = fault == "none" or strengths.pop(fault) > 1
        if is_plain and max(strengths.values()) < 0.5 and np.abs(residuals).max() < REACH - 0.3:
            return x, residuals


def _errors(fault: str, x: Vector, rng: np.random.Generator) -> Vector:
    errors = rng.normal(size=len(x))
    sign = rng.choice([-1, 1])
    if fault == "curve":
        errors += sign * rng.uniform(0.12, 0.25) * (x - 5) ** 2
    elif fault == "fan":
        errors *= 1 + sign * 0.18 * (x - 5)
    elif fault == "outlier":
        errors[rng.integers(len(x))] = sign * rng.uniform(6, 8)
    elif fault == "runs":
        for i in range(1, len(x)):
            errors[i] += 0.88 * errors[i - 1]
    return errors


def _scaled_residuals(x: Vector, y: Vector, degree: int) -> Vector:
    residuals: Vector = y - np.polyval(np.polyfit(x, y, degree), x)
    residuals /= residuals.std()
    return residuals


def _strengths(x: Vector, residuals: Vector) -> dict[str, float]:
    """A measure of each fault, scaled so that 1 is plain to the eye and 0.5 is hard to see."""
    unbent = _scaled_residuals(x, residuals, degree=2)
    second_largest, largest = np.sort(np.abs(residuals))[-2:]
    return {
        "curve": abs(np.corrcoef(residuals, (x - x.mean()) ** 2)[0, 1]) / 0.6,
        "fan": abs(np.corrcoef(np.abs(unbent), x)[0, 1]) / 0.5,
        "outlier": (largest - second_largest) / 2,
        "runs": abs(np.corrcoef(unbent[1:], unbent[:-1])[0, 1]) / 0.75,
    }
