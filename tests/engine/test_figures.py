"""The quicker way to a figure's picture gives the pixels that Jupyter's does."""

import io

import numpy as np
import pytest
from IPython.core.pylabtools import print_figure
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from autograder.sandbox.guest.figures import as_png

DRAWINGS = {
    "labels": lambda figure, ax: ax.set(xlabel="x", ylabel=r"$\beta^2$", title="Two\nlines"),
    "legend outside": lambda figure, ax: ax.legend(["a long label"], loc="upper left", bbox_to_anchor=(1, 1)),
    "colour bar": lambda figure, ax: figure.colorbar(ax.imshow(np.eye(3)), label="z"),
    "titles of the figure": lambda figure, ax: (figure.suptitle("Top"), figure.supylabel("Side")),
    "twin axes": lambda figure, ax: ax.twinx().semilogy([1, 1e9]),
    "offset": lambda figure, ax: (ax.plot([1e9, 2e9]), ax.set_title("Above it")),
    "annotation": lambda figure, ax: ax.annotate("far", (1, 2), (2, 3), arrowprops={"arrowstyle": "->"}),
    "turned ticks": lambda figure, ax: ax.set_xticks([0, 1], ["a long name", "another"], rotation=60),
    "table": lambda figure, ax: ax.table([[1, 2], [3, 4]], rowLabels=["a", "b"]),
    "second axis": lambda figure, ax: ax.secondary_xaxis("top").set_xlabel("Top"),
    "inset": lambda figure, ax: ax.inset_axes((0.9, 0.9, 0.4, 0.4)).plot([1, 2]),
    "equal aspect": lambda figure, ax: ax.set_aspect("equal"),
    "layout engine": lambda figure, ax: figure.set_layout_engine("constrained"),
    "three dimensions": lambda figure, ax: figure.add_subplot(122, projection="3d").plot([1, 2], [1, 2], [1, 2]),
}


@pytest.mark.parametrize("name", DRAWINGS)
def test_the_pixels_are_the_same(name):
    def pixels(render):
        figure = FigureCanvasAgg(Figure()).figure
        ax = figure.add_subplot()
        ax.plot([1, 2])
        DRAWINGS[name](figure, ax)
        return np.asarray(Image.open(io.BytesIO(render(figure))))

    assert np.array_equal(pixels(as_png), pixels(print_figure))
