"""What the HTML pages have in common. They hold no script and fetch nothing."""

import re

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from ..checks.comparing.mismatch import counted
from ..model.result import SCORE_DECIMALS

BACKTICKS = re.compile(r"`([^`\n]+)`")


def points(value: float | None) -> str:
    """A score with the digits that an exported sheet gives it, or a dash."""
    return "–" if value is None else f"{round(value, SCORE_DECIMALS):.10g}"


def sentence(text: str) -> Markup:
    """Text in which `backticks` mark code."""
    html = escape(text)
    return Markup(BACKTICKS.sub(r"<code>\1</code>", str(html))) if "`" in text else html


TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.filters.update(points=points, counted=counted, sentence=sentence)


def render_page(name: str, **values: object) -> bytes:
    """The page that templates/<name>.html makes of these values."""
    return TEMPLATES.get_template(f"{name}.html").render(**values).encode(errors="replace")
