"""A digest of the work behind each mark, to tell a blank answer from a given one and a changed one from the same."""

import hashlib
from collections.abc import Mapping, Sequence

from ..model.answer_cells import places_of_written_answer
from ..model.assignment import Cell
from ..model.code import is_untouched, words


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
        answer = [cells[place].text for place in places_of_written_answer(cells, position, is_blank)]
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
