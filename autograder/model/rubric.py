"""Reading the model answer, the rubric and the note to the marker out of a source cell."""

import re
from dataclasses import dataclass
from fractions import Fraction

from .assignment import Cell
from .marking import Item

HEADING = re.compile(r"[#*_\s]*rubric[*_\s]*[.:]?[*_#\s]*", re.IGNORECASE)
BULLET = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+(?P<text>.*)")
POINTS_FIRST = re.compile(
    r"""(?P<emphasis>[*_]{0,2}) [(\[] \s* (?P<sign>[-+−–]?) \s*
    (?P<number> \d+/[1-9]\d* | \d*[.,]\d+ | \d+ | [½¼¾] )
    \s* (?:points?|pts?\.?|marks?)? \s* [)\]] :? (?P=emphasis) :? \s* (?P<text>.*)""",
    re.VERBOSE | re.IGNORECASE,
)
FRACTION_SIGNS = {"½": "1/2", "¼": "1/4", "¾": "3/4"}
DELIMITER = re.compile(r"\W*(?:BEGIN|END) (?:SOLUTION|MARK SCHEME)\W*")
COMMENT_SIGN = re.compile(r"\s*# ?")


@dataclass(frozen=True)
class Rubric:
    """What the source tells the marker of one question."""

    model_answer: str  # code, if the answer is a code cell; otherwise Markdown
    items: tuple[Item, ...] = ()
    note: str = ""  # whatever else follows the heading


def read_rubric(cell: Cell) -> Rubric:
    """A rubric is a line that reads "Rubric", and then list items that start with their points in brackets."""
    lines = _secret_lines(cell)
    start = next((number for number, line in enumerate(lines) if HEADING.fullmatch(line)), len(lines))
    rest = lines[start + 1 :]
    if cell.kind == "code":
        # There the rubric is a block of comments, and any code after it belongs to the model answer.
        code = [line for line in rest if not COMMENT_SIGN.match(line)]
        rest = [COMMENT_SIGN.sub("", line, count=1) for line in rest if COMMENT_SIGN.match(line)]
    else:
        code = []
    items, note = _items_and_note(rest)
    return Rubric("\n".join(lines[:start] + code).strip("\n"), tuple(items), "\n".join(note).strip("\n"))


def _secret_lines(cell: Cell) -> list[str]:
    lines = cell.solution.splitlines() if cell.has_secrets else []
    if cell.role == "task":  # its instructions and its mark scheme share a cell
        instructions = {line for line in cell.handout.splitlines() if line.strip()}
        lines = [line for line in lines if line not in instructions]
    return [line for line in lines if not DELIMITER.fullmatch(line)]


def _items_and_note(lines: list[str]) -> tuple[list[Item], list[str]]:
    items: list[Item] = []
    note: list[str] = []
    may_continue = False  # whether the last line was part of an item
    for line in lines:
        bullet = BULLET.fullmatch(line)
        if bullet and (found := POINTS_FIRST.fullmatch(bullet["text"])):
            items.append(Item(found["text"].strip(), _points(found)))
            may_continue = True
        elif may_continue and not bullet and _continues_a_sentence(line):
            items[-1] = Item(f"{items[-1].text} {line.strip()}".strip(), items[-1].points)
        else:
            note.append(line)
            may_continue = False
    return items, note


def _continues_a_sentence(line: str) -> bool:
    """Markdown would join any next line to the item. Students read items, so one that may be a note is not joined."""
    return bool(line.strip()) and (line[0].isspace() or line[0].islower())


def _points(found: re.Match[str]) -> float:
    number = FRACTION_SIGNS.get(found["number"], found["number"]).replace(",", ".")
    size = float(Fraction(number))
    return size if found["sign"] in ("", "+") else -size
