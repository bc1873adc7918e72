"""What the HTML pages have in common. They hold no script and fetch nothing."""

import re

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape


def points(value: float | None) -> str:
    return "–" if value is None else f"{round(value, 2):g}"


def sentence(text: str) -> Markup:
    """Text in which `backticks` mark code."""
    return Markup(re.sub(r"`(.+?)`", r"<code>\1</code>", str(escape(text))))


TEMPLATES = Environment(
    loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, trim_blocks=True, auto_reload=False
)
TEMPLATES.filters.update(points=points, sentence=sentence)
