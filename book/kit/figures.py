"""Still and interactive figures. Each panel is its own SVG, so panels stack on a narrow screen."""

import itertools
import json
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

from IPython.display import display_html
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from . import svg
from .style import PANEL_INCHES

HERE = Path(__file__).parent
LEGEND_ROW_INCHES = 0.22


@dataclass(frozen=True)
class Slider:
    """A control that steps through `values`, begins at the one nearest `start`, and prints them with `text`."""

    label: str
    values: Sequence[Any]
    start: float | None = None
    text: str = "{:g}"

    @property
    def first(self) -> int:
        if self.start is None:
            return 0
        return min(range(len(self.values)), key=lambda i: abs(self.values[i] - self.start))


def panels(count: int = 1) -> Any:
    """One matplotlib Axes, or a list of `count` of them."""
    axes = [Figure(PANEL_INCHES, dpi=72, layout="constrained").add_subplot() for _ in range(count)]
    return axes[0] if count == 1 else axes


def show(*axes: Axes, alt: str, caption: str) -> None:
    """Display panels as one figure. `alt` says what is drawn, and `caption` what to notice."""
    for ax in axes:
        _finish(ax)
    display_figure(picture(axes, [""] * len(axes), alt), caption)


def interactive(
    *axes: Axes, draw: Callable[..., str], sliders: Sequence[Slider], alt: str, caption: str, drag: bool = False
) -> None:
    """Display panels that change with sliders.

    What is on the axes already stays put, as do their limits. `draw` gets one value per slider, adds what moves,
    and returns a line of text to print under the picture. Every combination is drawn now, so the page needs no
    server. With `drag`, dragging across and up the picture moves the first and the second slider.
    """
    fixed = [set(ax.get_children()) for ax in axes]

    # The opening frame settles limits and legends.
    draw(*(slider.values[slider.first] for slider in sliders))
    for ax, still in zip(axes, fixed, strict=True):
        freeze(ax)
        take_moving(ax, still)

    frames = []
    for values in itertools.product(*(slider.values for slider in sliders)):
        readout = draw(*values)
        frames.append([readout, *map(take_moving, axes, fixed)])

    opening = 0
    for slider in sliders:
        opening = opening * len(slider.values) + slider.first
    readout, *layers = frames[opening]
    display_figure(
        picture(axes, layers, alt)
        + f'<div class="controls"><p class="readout" aria-live="polite">{escape(readout)}</p>'
        + "".join(map(_control, sliders))
        + "</div>"
        + script("sliders.js", {"frames": frames, "drag": drag}),
        caption,
    )


def freeze(ax: Axes) -> None:
    """Settle a panel's layout and limits, so that every frame drawn on it lines up."""
    _finish(ax)
    _figure(ax).draw_without_rendering()
    _figure(ax).set_layout_engine("none")
    ax.set_autoscale_on(False)


def take_moving(ax: Axes, still: set[Any]) -> str:
    """Remove from a panel whatever is not in `still`, and return its shapes as SVG."""
    moving = [artist for artist in ax.get_children() if artist not in still]
    shapes = svg.only(_figure(ax), moving)
    for artist in moving:
        artist.remove()
    ax.containers.clear()
    return shapes


def script(name: str, data: object) -> str:
    """HTML that holds a figure's data, and the script of the kit that reads them."""
    packed = json.dumps(data).replace("</", "<\\/").replace("<!--", "\\u003c!--")
    return f'<script type="application/json">{packed}</script><script>{(HERE / name).read_text("utf-8")}</script>'


def _figure(ax: Axes) -> Figure:
    assert isinstance(ax.figure, Figure)
    return ax.figure


def _finish(ax: Axes) -> None:
    """Insist on axis labels, and put the legend under the panel, where it covers no data."""
    for name, axis in (("x", ax.xaxis), ("y", ax.yaxis)):
        if ax.axison and len(axis.get_majorticklocs()) and not axis.get_label_text():
            raise ValueError(f"A panel has ticks on its {name} axis but no label.")
    handles, labels = ax.get_legend_handles_labels()
    if labels:
        columns = max(1, min(len(labels), 52 // (max(map(len, labels)) + 7)))
        figure = _figure(ax)
        figure.set_figheight(figure.get_figheight() + LEGEND_ROW_INCHES * math.ceil(len(labels) / columns) + 0.1)
        figure.legend(handles, labels, loc="outside lower center", ncols=columns)


def picture(axes: Sequence[Axes], layers: Sequence[str], alt: str) -> str:
    """The panels as HTML, each with a layer of shapes that a script may replace."""
    drawings = "".join(_drawing(_figure(ax), layer) for ax, layer in zip(axes, layers, strict=True))
    return f'<div class="panels" role="img" aria-label="{escape(alt)}">{drawings}</div>'


def _drawing(figure: Figure, layer: str) -> str:
    width, height = f"{figure.bbox.width:g}", f"{figure.bbox.height:g}"
    # The ratio keeps a drawing's place in the page while it is out of sight, and the browser has not laid it out.
    return (
        f'<svg viewBox="0 0 {width} {height}" style="aspect-ratio:{width}/{height}" aria-hidden="true">'
        f'{svg.whole(figure)}<g class="moving">{layer}</g></svg>'
    )


def _control(slider: Slider) -> str:
    texts = [slider.text.format(value).replace("-", "−") for value in slider.values]
    return (
        f'<label class="slider"><span>{escape(slider.label)}</span>'
        f'<input type="range" min="0" max="{len(texts) - 1}" value="{slider.first}" autocomplete="off" '
        f'data-texts="{escape(json.dumps(texts))}">'
        f'<span class="value" aria-hidden="true">{escape(texts[slider.first])}</span></label>'
    )


def display_figure(body: str, caption: str) -> None:
    # Style and script travel with the figure, so it also works in a downloaded notebook.
    style = (HERE / "figures.css").read_text("utf-8")
    caption = f"<figcaption>{escape(caption)}</figcaption>"
    display_html(f'<style>{style}</style><figure class="lens-figure">{body}{caption}</figure>', raw=True)
