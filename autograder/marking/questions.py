"""What the page shows of a question: its title, its prompt, the model answer and the note to the marker."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from ..model.assignment import Assignment, Cell
from ..model.result import ShownCell
from ..model.rubric import read_rubric
from ..reports.feedback import code_cell
from ..reports.markup import PageMarkup

MOST_PROMPT_CELLS = 3
HEADING = re.compile(r"^#+ +(.+)\n?", re.MULTILINE)
AROUND_A_TITLE = re.compile(r"^Written: *| *\([\d.]+ (?:points?|marks?)\)$|[*`$]")
MODEL_ANSWER_LABEL = re.compile(r"\A\*\*Model answer[.:]?\*\*[.:]?\s*", re.IGNORECASE)  # the page has its own


def describe_questions(assignment: Assignment) -> Iterator[dict[str, Any]]:
    """Every question that carries points, in order. One that checks grade has only its name and its points."""
    markup = PageMarkup(assignment.files)
    for notebook in assignment.notebooks:
        for position, cell in enumerate(notebook.cells):
            if cell.points is None:
                continue
            basics = {"key": f"{notebook.name}/{cell.id}", "title": cell.id, "points": cell.points, "written": False}
            if cell.marked_by_hand:
                basics |= _for_the_marker(notebook.cells, position, markup)
            yield basics


def _for_the_marker(cells: Sequence[Cell], position: int, markup: PageMarkup) -> dict[str, Any]:
    cell = cells[position]
    title, prompt = _title_and_text(cell.handout if cell.role == "task" else _prompt(cells[:position]))
    rubric = read_rubric(cell)
    if cell.kind == "code" and rubric.model_answer:
        model_answer = code_cell(ShownCell("given", "code", rubric.model_answer), is_answer=False)
    else:
        model_answer = markup.cell(MODEL_ANSWER_LABEL.sub("", rubric.model_answer), by_student=False)
    return {
        "written": True,
        "title": title or cell.id,
        "prompt": markup.cell(prompt, by_student=False),
        "modelAnswer": model_answer,
        "note": markup.cell(rubric.note, by_student=False),
    }


def _prompt(above: Sequence[Cell]) -> str:
    """The text cells above an answer, back to the nearest heading or to the question before."""
    texts: list[str] = []
    for cell in reversed(above):
        if cell.points is not None and texts:
            break
        if cell.kind == "markdown" and cell.points is None:
            texts.insert(0, cell.handout)
            if HEADING.search(cell.handout) or len(texts) == MOST_PROMPT_CELLS:
                break
    return "\n\n".join(texts)


def _title_and_text(prompt: str) -> tuple[str, str]:
    heading = HEADING.match(prompt)
    if not heading:
        return "", prompt
    title = AROUND_A_TITLE.sub("", heading[1].strip())
    return title[:1].upper() + title[1:], prompt[heading.end() :]
