"""Which cells of a graded notebook a marker reads for one question."""

from collections.abc import Sequence
from itertools import takewhile

from .attachments import PASTED_PICTURE
from .digests import digest_of
from .result import Result, ShownCell


def cells_behind(result: Result, question: str) -> list[ShownCell]:
    """The student's work on "notebook/id". `result` has to have its notebooks."""
    notebook, _, cell_id = question.partition("/")
    cells = result.notebooks.get(notebook, ())
    position = next((number for number, cell in enumerate(cells) if cell.id == cell_id), None)
    if position is None or not result.answers.get(question):
        return []
    cell = cells[position]
    if cell.role == "written":
        return _written_answer(cells, position)
    work = [item for item in cells if item.by_student]
    return work if cell.role == "task" else [item for item in work if item.kind == "code"]


def text_behind(result: Result, question: str) -> str:
    """The same work as one text, for comparing versions of it. A pasted picture is cut down to a short digest."""
    text = "\n\n".join(cell.text for cell in cells_behind(result, question))
    return PASTED_PICTURE.sub(lambda picture: f"picture-{digest_of(picture[0])[:6]}", text)


def _written_answer(cells: Sequence[ShownCell], position: int) -> list[ShownCell]:
    """The answer's cell with the new cells beside it. If that cell is empty, any cell of the student's may be it."""
    cell = cells[position]
    if not cell.by_student or not cell.text.strip() or "NotImplementedError" in cell.error:
        return [item for item in cells if item is cell or (item.by_student and item.role in ("own", "given"))]
    above = list(takewhile(_is_new, reversed(cells[:position])))
    below = takewhile(_is_new, cells[position + 1 :])
    return [*reversed(above), cell, *below]


def _is_new(cell: ShownCell) -> bool:
    return cell.role == "own"
