"""The notebooks under autograded/, which formgrader shows to the marker and from which feedback is made."""

import contextlib
import json
import re
from collections.abc import Iterator
from typing import Any

from ..assignment import Cell, Notebook
from ..course.settings import Course
from ..files import write_atomically
from ..judge.cells import RanCell
from ..judge.grader import Graded, Task
from ..result import Question

# Formgrader passes a Markdown cell's HTML and links to the marker's browser. A space makes each of them plain text,
# and changes nothing in maths.
LIVE_MARKUP = re.compile(
    r"""<(?=[A-Za-z/!?])
    | \](?=:|\((?!https?://|data:image/(?:png|jpeg|gif|webp);base64,|[\w-][\w./-]*\)))
    | \\(?=href|require|style|class|cssId|unicode|mmlToken)""",
    re.VERBOSE,
)
# nbgrader's formgrader and release_feedback look for these beside the results.
RECEIPTS = ("timestamp.txt", "submission_secret.txt")


def write_autograded(course: Course, task: Task, graded: Graded, receipts: dict[str, bytes]) -> None:
    assignment, result = task.assignment, graded.result
    files = {**assignment.files, **receipts}
    for notebook in assignment.notebooks:
        questions = {question.id: question for question in result.questions if question.notebook == notebook.name}
        content = _notebook(notebook, graded.notebooks[notebook.name], questions, course.hides_marking_notes)
        files[f"{notebook.name}.ipynb"] = json.dumps(content, ensure_ascii=False).encode()
    folder = course.autograded(result.student, assignment.name)
    for name in RECEIPTS:
        (folder / name).unlink(missing_ok=True)
    for name, data in graded.documents.items():
        with contextlib.suppress(OSError):  # a name that this file system cannot hold; submitted/ still has the file
            write_atomically(folder / name, data)
    for name, data in files.items():
        write_atomically(folder / name, data)


def for_students(cells: list[Any]) -> list[Any]:
    return [cell for cell in cells if "marker" not in cell["metadata"].get("lenses", {})]


def _notebook(notebook: Notebook, ran: list[RanCell], questions: dict[str, Question], models: bool) -> dict[str, Any]:
    cells = []
    for item in ran:
        cells.append(_cell(item, questions.get(item.cell.id)))
        if note := _marking_note(item, models):
            cells.append({"cell_type": "markdown", "metadata": {"lenses": {"marker": True}}, "source": note})
    metadata = {"kernelspec": notebook.kernelspec} if notebook.kernelspec else {}
    numbered = [cell | {"id": f"cell-{number}"} for number, cell in enumerate(cells)]
    language = {"name": "python", "pygments_lexer": "ipython3"}
    return {"cells": numbered, "metadata": metadata | {"language_info": language}, "nbformat": 4, "nbformat_minor": 5}


def _cell(item: RanCell, question: Question | None) -> dict[str, Any]:
    cell = item.cell
    text = cell.handout if cell.role == "asserts" else cell.text
    metadata = {"nbgrader": cell.nbgrader} if cell.nbgrader else {}
    if cell.kind != "code":
        return {"cell_type": "markdown", "metadata": metadata, "source": text if text == cell.handout else _inert(text)}
    outputs = [] if cell.role == "asserts" and _has_secrets(cell) else list(_outputs(item))
    if question:
        hint = f"\nLikely mistake: {question.mistake.hint}" if question.mistake else ""
        outputs.append(_stream("stdout", question.message + hint))
    elif error := item.run.error:
        outputs.append(
            {"output_type": "error", "ename": error.kind, "evalue": error.message, "traceback": [str(error)]}
        )
    return {
        "cell_type": "code",
        "metadata": metadata,
        "source": text,
        "execution_count": item.number or None,
        "outputs": outputs,
    }


def _outputs(item: RanCell) -> Iterator[dict[str, Any]]:
    for kind, text in item.run.outputs:
        if kind in ("image", "value"):
            data = {"image/png" if kind == "image" else "text/plain": text}
            yield {"output_type": "display_data", "data": data, "metadata": {}}
        else:
            yield _stream("stderr", "[further output was cut]") if kind == "cut" else _stream(kind, text)


def _stream(name: str, text: str) -> dict[str, Any]:
    return {"output_type": "stream", "name": name, "text": text}


def _has_secrets(cell: Cell) -> bool:
    return cell.solution.split() != cell.handout.split()


def _marking_note(item: RanCell, models: bool) -> str:
    """The rubric, mark scheme or hidden tests. Stock feedback shows the last two anyway, but never a model answer."""
    cell = item.cell
    if cell.points is None or not _has_secrets(cell) or (cell.role == "written" and not models):
        return ""
    text = f"````python\n{cell.solution}\n````" if cell.kind == "code" else cell.solution
    if cell.role == "asserts" and item.run.error:
        text += "\n\n" + _inert(str(item.run.error))
    quoted = "\n".join(f"> {line}" for line in text.splitlines())
    return f"> **For the marker only**\n>\n{quoted}"


def _inert(markdown: str) -> str:
    return LIVE_MARKUP.sub(r"\g<0> ", markdown)
