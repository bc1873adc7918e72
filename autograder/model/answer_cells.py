"""Which cells of a graded notebook make up one answer. A marker reads these, and a mark is tied to them."""

import re
from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import TypeVar

from .assignment import Cell
from .attachments import PASTED_PICTURE
from .code import defined_names, is_untouched
from .digests import digest_of
from .result import Result, ShownCell

AnyCell = TypeVar("AnyCell", bound=Cell | ShownCell)

COMMENTS_AND_PROSE = re.compile(r"#.*|^(?:\"{3}|'{3})[\s\S]*", re.MULTILINE)
WORDS_IN_A_SENTENCE = 6


def places_of_written_answer(cells: Sequence[AnyCell], position: int, is_blank: Callable[[AnyCell], bool]) -> list[int]:
    """The answer's cell and new cells beside it. While that is blank, any cell of the student's may be the answer."""

    def is_new(place: int) -> bool:
        return cells[place].role == "own"

    above = takewhile(is_new, reversed(range(position)))
    below = takewhile(is_new, range(position + 1, len(cells)))
    beside = [*above, *below]
    if not is_blank(cells[position]):
        return [position, *beside]
    if cells[position].kind == "code":
        new_code = [place for place, cell in enumerate(cells) if is_new(place) and cell.kind == "code"]
        return beside + [place for place in new_code if place > position or defined_names(cells[place].text)]
    edited = [place for place, cell in enumerate(cells) if cell.role in ("own", "given") and not is_blank(cell)]
    return beside + [place for place in edited if _is_prose(cells[place])]


def _is_prose(cell: Cell | ShownCell) -> bool:
    return cell.kind != "code" or len(" ".join(COMMENTS_AND_PROSE.findall(cell.text)).split()) > WORDS_IN_A_SENTENCE


def cells_behind(result: Result, question: str, source: Cell) -> list[ShownCell]:
    """The student's work on "notebook/id", whose cell in the assignment is `source`. `result` needs its notebooks."""
    notebook, _, cell_id = question.partition("/")
    cells = result.notebooks.get(notebook, ())
    position = next((number for number, cell in enumerate(cells) if cell.id == cell_id), None)
    if position is None or not result.answers.get(question):
        return []
    if source.role != "written":
        work = [cell for cell in cells if cell.by_student]
        return work if source.role == "task" else [cell for cell in work if cell.kind == "code"]

    def is_blank(cell: ShownCell) -> bool:
        """An answer that still raises the stub's error may also have been given elsewhere."""
        is_stub = cell.id == cell_id and "NotImplementedError" in cell.error
        return is_stub or not cell.by_student or is_untouched(cell.text, source.handout, "markdown")

    places = {position, *places_of_written_answer(cells, position, is_blank)}
    return [cells[place] for place in sorted(places)]


def text_behind(result: Result, question: str, source: Cell) -> str:
    """The same work as one text, for comparing versions of it. A pasted picture is cut down to a short digest."""
    text = "\n\n".join(cell.text for cell in cells_behind(result, question, source))
    return PASTED_PICTURE.sub(lambda picture: f"picture-{digest_of(picture[0])[:6]}", text)
