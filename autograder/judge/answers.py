"""A digest of the work behind each mark, to tell a blank answer from a given one and a changed one from the same."""

import hashlib
from collections.abc import Sequence
from itertools import takewhile

from ..assignment import Cell
from ..repair.code import is_untouched


def digest_answers(notebook: str, cells: Sequence[Cell]) -> dict[str, str]:
    work = [cell for cell in cells if cell.role in ("answer", "given", "own")]
    digests = {}
    for position, cell in enumerate(cells):
        if cell.points is not None:
            if cell.role == "written":
                behind = _written_answer(cells, position)
            else:
                behind = [cell, *(item for item in work if item.kind == "code" or cell.role == "task")]
            text = " ".join(word for item in behind for word in item.text.split())
            digests[f"{notebook}/{cell.id}"] = hashlib.sha256(text.encode()).hexdigest()[:16] if behind else ""
    return digests


def _written_answer(cells: Sequence[Cell], position: int) -> list[Cell]:
    """The answer's cell and new cells beside it. While that is blank, text in any other cell may be the answer."""
    cell = cells[position]
    sides = (reversed(cells[:position]), cells[position + 1 :])
    beside = [item for side in sides for item in takewhile(lambda item: item.role == "own", side)]
    if not is_untouched(cell.text, cell.handout, "markdown"):
        return [cell, *beside]
    if cell.kind == "code":
        return beside
    prose = [item for item in cells if item.kind == "markdown" and item.role in ("own", "given")]
    return beside + [item for item in prose if not is_untouched(item.text, item.handout, "markdown")]
