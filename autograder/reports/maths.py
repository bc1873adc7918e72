"""Finding TeX in Markdown as Jupyter does, and turning it into MathML, which needs neither a script nor a font."""

import re
from typing import Any

from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markupsafe import escape
from mdit_py_plugins.dollarmath import dollarmath_plugin

LONGEST_FORMULA = 5000
# With these, a short formula can grow without end: macros expand, and \sideset copies what it holds.
UNBOUNDED = re.compile(r"\\(?:def|newcommand|newenvironment|sideset)(?![a-zA-Z])")
# The converter lays these out only under the name align*.
LIKE_ALIGN = re.compile(r"\\(begin|end)\{(?:aligned|gathered|gather|eqnarray|multline)\*?\}")
DISPLAY_OPENING = re.compile(r"\$\$|\\begin\{(?P<environment>[a-zA-Z]+\*?)\}")
# A dollar sign before an amount, where the next one, if any, cannot close a formula: "$1,737 and $26,035".
MONEY = re.compile(r"\$(?=\d[^$]*(?:\s\$|\$\d))")


def maths_plugin(parser: MarkdownIt) -> None:
    """Teach a parser `$...$`, `$$...$$` and bare environments such as `aligned`."""
    parser.use(dollarmath_plugin, renderer=_mathml, double_inline=True)
    # The plugin's own rule for blocks takes quadratic time, and knows no environments.
    parser.block.ruler.at("math_block", _display_as_a_block)
    parser.inline.ruler.before("math_inline", "display", _display_in_a_paragraph)
    parser.inline.ruler.before("math_inline", "money", _money)


def _mathml(tex: str, options: dict[str, Any]) -> str:
    """TeX that cannot be converted is shown as it was typed."""
    as_typed = f"<code>{escape(tex)}</code>"
    if len(tex) > LONGEST_FORMULA or UNBOUNDED.search(tex):
        return as_typed
    try:
        mathml = convert(LIKE_ALIGN.sub(r"\\\1{align*}", tex), display="block" if options["display_mode"] else "inline")
    except Exception:  # the converter raises many kinds
        return as_typed
    # The TeX goes along for readers that show no MathML, as Jupyter does not in a notebook that it has not run.
    return mathml.replace("<math ", f'<math alttext="{escape(tex)}" ', 1)


def _money(state: StateInline, silent: bool) -> bool:
    """A rule for markdown-it: it takes what it knows from `state.pos` on, and says whether it took anything."""
    if not MONEY.match(state.src, state.pos):
        return False
    if not silent:
        state.pending += "$"
    state.pos += 1
    return True


def _display_in_a_paragraph(state: StateInline, silent: bool) -> bool:
    tex = _display_at(state.src, state.pos, state.posMax)
    if not tex:
        return False
    if not silent:
        state.push("math_inline_double", "math", 0).content = _without_dollars(tex)
    state.pos += len(tex)
    return True


def _display_as_a_block(state: StateBlock, first_line: int, end_line: int, silent: bool) -> bool:
    """A formula that has lines to itself is taken whole, so that a line which starts with a minus sign is no list."""
    start = state.bMarks[first_line] + state.tShift[first_line]
    tex = _display_at(state.src, start, state.eMarks[end_line - 1])
    last_line = first_line + tex.count("\n")
    if not tex or state.src[start + len(tex) : state.eMarks[last_line]].strip():
        return False
    state.line = last_line + 1
    if not silent:
        lines = state.getLines(first_line, state.line, state.blkIndent, False)  # without the marks of a quote
        state.push("math_block", "math", 0).content = _without_dollars(lines.strip())
    return True


def _display_at(text: str, start: int, end: int) -> str:
    """The whole displayed formula that begins at this position, or nothing. As in TeX, it holds no empty line."""
    opening = DISPLAY_OPENING.match(text, start, end)
    if not opening:
        return ""
    closing = rf"\end{{{opening['environment']}}}" if opening["environment"] else "$$"
    found = text.find(closing, opening.end(), end)
    if found < 0 or text.find("\n\n", start, found) >= 0:
        return ""
    return text[start : found + len(closing)]


def _without_dollars(tex: str) -> str:
    return tex.removeprefix("$$").removesuffix("$$")
