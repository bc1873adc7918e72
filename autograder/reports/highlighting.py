"""Python code as coloured HTML.

One pass of one pattern does it. Pygments tells more apart, but took longer than all the rest of a feedback page.
"""

import html
import keyword
import re
from functools import lru_cache

from markupsafe import Markup, escape

LONGEST_COLOURED = 50_000
# Each group's name is its class in cells.css. A string that is never closed runs to the end of its line or cell.
TOKEN = re.compile(
    rf"""(?P<comment> \#.* )
    | (?P<string> (?P<triple>\"\"\"|''') (?s:.*?) (?:(?P=triple)|\Z)
                | (?P<quote>["']) (?:\\.|(?!(?P=quote)).)*+ (?P=quote)? )
    | \b(?: (?P<literal> \d[\w.]* ) | (?P<keyword> {"|".join(keyword.kwlist)} )\b )""",
    re.VERBOSE,
)


def highlighted(code: str) -> Markup:
    """The code, escaped, with a span around each comment, string, number and keyword."""
    return _coloured(code) if len(code) <= LONGEST_COLOURED else escape(code)


@lru_cache(maxsize=256)  # most cells are the same for the whole class
def _coloured(code: str) -> Markup:
    escaped = html.escape(code, quote=False)
    return Markup(TOKEN.sub(lambda token: f'<span class="{token.lastgroup}">{token[0]}</span>', escaped))
