"""How much work a piece of Markdown is to render, judged by its size, so that no student's text stalls a page.

Markdown parsers take quadratic time on some texts. A cap on each text bounds that, and a cap on the sum bounds a
whole submission. Whatever is over a cap is still shown, as it was typed.
"""

import re

from ..model.attachments import PASTED_PICTURE

MOST_FOR_A_TEXT = 20_000  # in characters: about 3,000 words
MOST_FOR_A_SUBMISSION = 100_000
LEAST_FOR_A_TEXT = 100  # so that thousands of tiny cells are not free

LINE_END = re.compile(r"\r\n?|\n")


class Allowance:
    """What is left of the work that one submission's Markdown may cause."""

    def __init__(self) -> None:
        self._left = MOST_FOR_A_SUBMISSION

    def covers(self, markdown: str) -> bool:
        """Whether this text may be rendered. If so, it is counted."""
        effort = _effort(markdown)
        if effort > min(self._left, MOST_FOR_A_TEXT):
            return False
        self._left -= effort
        return True


def _effort(markdown: str) -> int:
    text = PASTED_PICTURE.sub("", markdown)  # pictures are copied, not parsed
    if len(text) > MOST_FOR_A_TEXT:
        return len(text)
    # A table fills each short row out to the width of its header, so a short text can make very many cells.
    table_cells = width = 0
    for line in LINE_END.split(text):
        width = max(width, line.count("|")) if line.strip(" \t") else 0
        table_cells += width
    return max(LEAST_FOR_A_TEXT, len(text) + table_cells)
