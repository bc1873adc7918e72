"""Markdown, maths and code as HTML that is safe whoever wrote them."""

import base64
import mimetypes
import re
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import nh3
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markupsafe import Markup, escape
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers.python import PythonLexer

MATHML = """
    math mrow mi mn mo ms mtext mspace msub msup msubsup mfrac msqrt mroot mover munder munderover mtable mtr mtd
    mstyle mpadded mphantom menclose
"""
MATHML_ATTRIBUTES = """
    display displaystyle mathvariant stretchy fence form accent width lspace rspace linethickness columnalign
    scriptlevel minsize maxsize movablelimits
"""
LONGEST_FORMULA, LONGEST_HIGHLIGHTED = 5000, 50_000
PICTURE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/svg+xml")


def _maths(tex: str, options: dict[str, Any]) -> str:
    """MathML needs neither a script nor a font. TeX that cannot be converted is shown as it was typed."""
    try:
        if len(tex) <= LONGEST_FORMULA:
            return convert(tex, display="block" if options.get("display_mode", True) else "inline")
    except Exception:  # the converter raises many kinds
        pass
    return f"<code>{escape(tex)}</code>"


MARKDOWN = (
    MarkdownIt("commonmark")
    .enable(["table", "strikethrough"])
    .use(dollarmath_plugin, renderer=_maths, double_inline=True, allow_labels=False)
    .use(amsmath_plugin, renderer=lambda tex: _maths(tex, {}))
)
CLEANER = nh3.Cleaner(
    tags=nh3.ALLOWED_TAGS | set(MATHML.split()),
    attributes={**nh3.ALLOWED_ATTRIBUTES, **{tag: set(MATHML_ATTRIBUTES.split()) for tag in MATHML.split()}},
    url_schemes={"http", "https", "mailto", "data"},
    attribute_filter=lambda tag, name, value: None if name == "href" and "data:" in value.lower() else value,
)
LEXER, FORMATTER = PythonLexer(), HtmlFormatter(nowrap=True)


# Most cells are the same for the whole class.
@lru_cache(maxsize=256)
def markdown(text: str) -> Markup:
    return Markup(CLEANER.clean(MARKDOWN.render(text)))


@lru_cache(maxsize=256)
def code(text: str) -> Markup:
    return Markup(highlight(text, LEXER, FORMATTER)) if len(text) <= LONGEST_HIGHLIGHTED else escape(text)


def with_pictures(html: Markup, folder: Path) -> Markup:
    """Put the pictures that lie beside the notebook into the page."""

    def embed(found: re.Match[str]) -> str:
        path, kind = (folder / unquote(found[2])).resolve(), mimetypes.guess_type(found[2])[0]
        if kind in PICTURE_TYPES and path.is_relative_to(folder.resolve()) and path.is_file():
            return f'{found[1]}data:{kind};base64,{base64.b64encode(path.read_bytes()).decode()}"'
        return found[0]

    return Markup(re.sub(r'(<img [^>]*?src=")((?!.*%00)[^":]{1,200})"', embed, html))
