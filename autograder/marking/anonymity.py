"""Keeping students' names from their markers."""

import hmac
import re
from dataclasses import replace

from ..model.result import PICTURES, ShownCell

ALIAS_LENGTH = 12
HIDDEN = "[name]"
SHORTEST_HIDDEN = 5  # a shorter id or name is too likely to be a word or a number of the answer itself
BETWEEN_WORDS = r"[\s_,.-]{0,3}"
# A line on which a notebook is signed, such as nbgrader's NAME = "...". Ordinary code has `name = ...` in lower case.
SIGNATURE = re.compile(
    r"""^( (?:NAME|COLLABORATORS) \ *=\ * | [\#*\ ]{0,6} (?:Name|Student(?:\ ID|\ name)?|Author) \**:\**\ + ) \S.*""",
    re.VERBOSE | re.MULTILINE,
)


def alias_of(seed: str, assignment: str, student: str) -> str:
    """What stands for a student on the page. It never changes, and only the course's secret seed leads back from it."""
    message = f"{assignment}\0{student}".encode(errors="backslashreplace")
    return hmac.new(seed.encode(), message, "sha256").hexdigest()[:ALIAS_LENGTH]


class Redactor:
    """Takes one student's id and full name out of what they wrote. A first name alone may be any word, so it stays."""

    def __init__(self, student: str, name: str) -> None:
        words = re.findall(r"\w+", name)
        # Lists write "Last, First" as well as "First Last", and people leave out their middle names.
        orders = [words, words[1:] + words[:1], words[-1:] + words[:-1], [student]]
        if len(words) > 2:
            orders += [[words[0], words[-1]], [words[1], words[0]]]
        long_enough = [order for order in orders if len(order) > 1 or len("".join(order)) >= SHORTEST_HIDDEN]
        self._spellings = "|".join(BETWEEN_WORDS.join(map(re.escape, order)) for order in long_enough)
        self._words = [word.casefold() for word in [student, *words]]

    def text(self, text: str) -> str:
        """The text without the name. It may have underscores beside it, as in a file's name, but no letter or digit."""
        folded = text.casefold()
        # Most texts hold no name, and looking first spares compiling a pattern for each student.
        if self._spellings and any(word in folded for word in self._words):
            text = re.sub(rf"(?<![^\W_])(?:{self._spellings})(?![^\W_])", HIDDEN, text, flags=re.IGNORECASE)
        return text

    def signed_text(self, text: str) -> str:
        """Also without whatever stands on a line such as "Name: ...", since the course may not know that spelling."""
        return SIGNATURE.sub(rf"\1{HIDDEN}", self.text(text))

    def cell(self, cell: ShownCell) -> ShownCell:
        """A cell without the name, in its text or its output."""
        text = self.signed_text(cell.text) if cell.by_student else cell.text
        outputs = tuple(one if one.kind in PICTURES else one._replace(text=self.text(one.text)) for one in cell.outputs)
        return replace(cell, text=text, outputs=outputs, error=self.text(cell.error))
