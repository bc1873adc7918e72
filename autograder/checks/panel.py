"""How the self-check's messages look."""

import html
import re
import sys
from collections.abc import Sequence
from typing import NamedTuple

from .libraries import notebook_shell


class Look(NamedTuple):
    """A sign and a word carry the meaning, so the colour is never needed to read it."""

    sign: str
    words: str
    colour: str


PASSED = Look("✓", "passes the visible checks", "#009e73")
FAILED = Look("✗", "is not right yet", "#d55e00")
WAITING = Look("○", "is not answered yet", "#888888")
NOT_FOUND = WAITING._replace(words="was not found")
BROKEN = Look("!", "could not be checked", "#e69f00")
LOOKS = {"passed": PASSED, "failed": FAILED, "timeout": FAILED, "unanswered": WAITING, "grader_error": BROKEN}


class Panel:
    """Lines of text, which a notebook shows as a box and a terminal as they are."""

    def __init__(self, heading: str, lines: Sequence[str], look: Look, link: str = "") -> None:
        self.heading, self.lines, self.colour, self.link = heading, lines, look.colour, link

    def __repr__(self) -> str:
        reading = [f"Read: {self.link}"] if self.link else []
        return "\n".join([self.heading, *self.lines, *reading])

    def _repr_html_(self) -> str:
        lines = [_as_html(line) for line in self.lines]
        if self.link:
            section = html.escape(section_name(self.link))
            lines.append(f'<a href="{html.escape(self.link)}" target="_blank"><u>Read in the book: {section}</u></a>')
        body = "".join(f'<div style="margin-top:.3em;white-space:pre-wrap">{line}</div>' for line in lines)
        style = f"border-left:4px solid {self.colour};background:{self.colour}18;padding:.5em .9em"
        return f'<div class="tex2jax_ignore mathjax_ignore" style="{style}"><b>{_as_html(self.heading)}</b>{body}</div>'

    def show(self) -> None:
        if notebook_shell():
            sys.modules["IPython"].display.display(self)
        else:
            # A Windows terminal may have no ✓ or ✗, and the words beside them say the same.
            encoding = sys.stdout.encoding or "utf-8"
            print(repr(self).encode(encoding, errors="replace").decode(encoding))


def section_name(link: str) -> str:
    """What to call the place in the book that a link leads to."""
    return link.rpartition("#")[2].replace("-", " ")


def _as_html(line: str) -> str:
    return re.sub(r"`(.+?)`", r"<code>\1</code>", html.escape(line))
