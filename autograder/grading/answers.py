"""A digest of the work behind each mark, to tell a blank answer from a given one and a changed one from the same."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from itertools import takewhile

from ..model.assignment import Cell
from ..model.code import defined_names, is_untouched, words

COMMENTS_AND_PROSE = re.compile(r"#.*|^(?:\"{3}|'{3})[\s\S]*", re.MULTILINE)
WORDS_IN_A_SENTENCE = 6


def digest_answers(notebook: str, cells: Sequence[Cell], documents: Mapping[str, bytes]) -> dict[str, str]:
    """A written answer is blank only if nothing else that was handed in could be it."""
    return {
        f"{notebook}/{cell.id}": _digest_texts(_texts_behind(cells, position, documents))
        for position, cell in enumerate(cells)
        if cell.points is not None
    }


def _texts_behind(cells: Sequence[Cell], position: int, documents: Mapping[str, bytes]) -> list[str]:
    """What a marker would read. For a test that is all the student's code, and for a task their prose too."""
    cell = cells[position]
    if cell.role == "written":
        answer = [item.text for item in _written_answer(cells, position)]
        return answer or [_short_digest(content) for content in documents.values()]
    work = [item for item in cells if item.role in ("answer", "given", "own")]
    return [cell.id, *(item.text for item in work if item.kind == "code" or cell.role == "task")]


def _digest_texts(texts: list[str]) -> str:
    return _short_digest(repr(words(" ".join(texts))).encode()) if texts else ""


def _short_digest(content: bytes) -> str:
    """Stored results hold these, and a mark counts as stale when one differs, so the formula must not change."""
    return hashlib.sha256(content).hexdigest()[:16]


def is_blank(cell: Cell) -> bool:
    return is_untouched(cell.text, cell.handout, "markdown")


def _written_answer(cells: Sequence[Cell], position: int) -> list[Cell]:
    """The answer's cell and new cells beside it. While that is blank, any cell of the student's may be the answer."""
    cell = cells[position]
    sides = (reversed(cells[:position]), cells[position + 1 :])
    beside = [item for side in sides for item in takewhile(lambda item: item.role == "own", side)]
    if not is_blank(cell):
        return [cell, *beside]
    if cell.kind == "code":
        own = [(n, item) for n, item in enumerate(cells) if (item.role, item.kind) == ("own", "code")]
        return beside + [item for n, item in own if n > position or defined_names(item.text)]
    return beside + [item for item in cells if item.role in ("own", "given") and not is_blank(item) and _is_prose(item)]


def _is_prose(cell: Cell) -> bool:
    return cell.kind != "code" or len(" ".join(COMMENTS_AND_PROSE.findall(cell.text)).split()) > WORDS_IN_A_SENTENCE
