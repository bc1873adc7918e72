"""Turn matplotlib artists into compact SVG that can sit inside a page and follow its theme."""

import io
import re
from collections.abc import Iterable

from matplotlib.artist import Artist
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.figure import Figure

from .style import THEMED

# The style sheet would leak into the page, and group ids would repeat from one figure to the next.
CLUTTER = re.compile(r'<metadata>.*?</metadata>|<style.*?</style>|<!--.*?-->|(?<=<g) id="[^"]*"', re.DOTALL)


def whole(figure: Figure) -> str:
    """The shapes of a complete figure."""
    document = io.StringIO()
    figure.savefig(document, format="svg")
    return _shapes(document.getvalue())


def only(figure: Figure, artists: Iterable[Artist]) -> str:
    """The shapes of a few artists. Leaving out the axes makes a frame some twenty times cheaper."""
    document = io.StringIO()
    renderer = RendererSVG(figure.bbox.width, figure.bbox.height, document)
    for artist in sorted(artists, key=lambda artist: artist.get_zorder()):
        artist.draw(renderer)
    renderer.finalize()
    return _shapes(document.getvalue())


def _shapes(document: str) -> str:
    shapes = document[document.index(">", document.index("<svg")) + 1 : document.rindex("</svg>")]
    shapes = re.sub(r"(\d\d\.\d)\d+", r"\1", CLUTTER.sub("", shapes))  # A tenth of a point is finer than a pixel.
    for colour, themed in THEMED.items():
        shapes = shapes.replace(colour, themed)
    return " ".join(shapes.split()).replace("> <", "><")
