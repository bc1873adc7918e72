"""Keeping students' names from their markers."""

import hmac
import re
from dataclasses import replace

from ..lms.collecting.names import letters_and_digits, spellings_of
from ..lms.collecting.origin import Origin
from ..model.result import PICTURES, ShownCell

ALIAS_LENGTH = 12
HIDDEN = "[name]"
BETWEEN_WORDS = r"[\s_,.'’-]{0,3}"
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

    def __init__(self, student: str, origin: Origin) -> None:
        self._spellings = spellings_of(student, origin)

    def text(self, text: str) -> str:
        """The text without the name. It may have underscores beside it, as in a file's name, but no letter or digit."""
        # Most texts hold no name, and looking first spares compiling a pattern for each student.
        squeezed = letters_and_digits(text).lower()
        found = "|".join(BETWEEN_WORDS.join(spelling) for spelling in self._spellings if spelling in squeezed)
        if not found:
            return text
        return re.sub(rf"(?<![^\W_])(?:{found})(?![^\W_])", HIDDEN, text, flags=re.IGNORECASE)

    def signed_text(self, text: str) -> str:
        """Also without whatever stands on a line such as "Name: ...", since the course may not know that spelling."""
        return SIGNATURE.sub(rf"\1{HIDDEN}", self.text(text))

    def cell(self, cell: ShownCell) -> ShownCell:
        """A cell without the name, in its text or its output."""
        # In the answer to a question, "Name: ..." may well be that answer, and the marker has to read it.
        without_name = self.text if cell.role == "written" else self.signed_text
        text = without_name(cell.text) if cell.by_student else cell.text
        outputs = tuple(one if one.kind in PICTURES else one._replace(text=self.text(one.text)) for one in cell.outputs)
        return replace(cell, text=text, outputs=outputs, error=self.text(cell.error))
