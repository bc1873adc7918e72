"""The notebooks under autograded/, which formgrader shows to the marker and from which feedback is made."""

import contextlib
import json
import re
from collections.abc import Iterator
from typing import Any

from ..course.settings import Course
from ..course.writing import write_atomically
from ..model.assignment import Assignment, Cell, Notebook
from ..model.notebooks import cell_json, notebook_json
from ..model.result import QuestionResult, Result, ShownCell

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


def write_autograded(course: Course, assignment: Assignment, result: Result, receipts: dict[str, bytes]) -> None:
    files = {**assignment.files, **receipts}
    for notebook in assignment.notebooks:
        questions = {question.id: question for question in result.questions if question.notebook == notebook.name}
        content = _notebook(notebook, result.notebooks[notebook.name], questions, course.hides_marking_notes)
        files[f"{notebook.name}.ipynb"] = json.dumps(content, ensure_ascii=False).encode()
    folder = course.autograded(result.student, assignment.name)
    for name in RECEIPTS:
        (folder / name).unlink(missing_ok=True)
    for name, data in result.documents.items():
        with contextlib.suppress(OSError):  # a name that this file system cannot hold; submitted/ still has the file
            write_atomically(folder / name, data)
    for name, data in files.items():
        write_atomically(folder / name, data)


def for_students(cells: list[Any]) -> list[Any]:
    return [cell for cell in cells if "marker" not in cell["metadata"].get("lenses", {})]


def _notebook(
    notebook: Notebook, ran: tuple[ShownCell, ...], questions: dict[str, QuestionResult], models: bool
) -> dict[str, Any]:
    cells = []
    sources = {cell.id: cell for cell in notebook.cells if cell.id}
    for item in ran:
        source = sources.get(item.id)
        cells.append(_cell(item, source, questions.get(item.id)))
        if source and (note := _marking_note(item, source, models)):
            cells.append(cell_json("markdown", note, {"lenses": {"marker": True}}))
    metadata = {"kernelspec": notebook.kernelspec} if notebook.kernelspec else {}
    language = {"name": "python", "pygments_lexer": "ipython3"}
    return notebook_json(cells, metadata | {"language_info": language})


def _cell(item: ShownCell, source: Cell | None, question: QuestionResult | None) -> dict[str, Any]:
    text = item.text
    metadata = {"nbgrader": source.nbgrader} if source else {}
    if item.kind != "code":
        return cell_json("markdown", _inert(text) if item.by_student else text, metadata)
    outputs = list(_outputs(item))
    if question:
        hint = f"\nLikely mistake: {question.mistake.hint}" if question.mistake else ""
        outputs.append(_stream("stdout", question.message + hint))
    elif item.error:
        outputs.append({"output_type": "error", "ename": "Error", "evalue": item.error, "traceback": [item.error]})
    return cell_json("code", text, metadata, outputs=outputs, execution_count=item.number or None)


def _outputs(item: ShownCell) -> Iterator[dict[str, Any]]:
    for kind, text in item.outputs:
        if kind in ("image/png", "image/jpeg", "value"):
            data = {"text/plain" if kind == "value" else kind: text}
            yield {"output_type": "display_data", "data": data, "metadata": {}}
        else:
            yield _stream("stderr", "[further output was cut]") if kind == "cut" else _stream(kind, text)


def _stream(name: str, text: str) -> dict[str, Any]:
    return {"output_type": "stream", "name": name, "text": text}


def _marking_note(item: ShownCell, cell: Cell, models: bool) -> str:
    """The rubric, mark scheme or hidden tests. Stock feedback shows the last two anyway, but never a model answer."""
    if cell.points is None or not cell.has_secrets or (cell.role == "written" and not models):
        return ""
    text = f"````python\n{cell.solution}\n````" if cell.kind == "code" else cell.solution
    if item.for_marker:
        text += "\n\n" + _inert(item.for_marker)
    quoted = "\n".join(f"> {line}" for line in text.splitlines())
    return f"> **For the marker only**\n>\n{quoted}"


def _inert(markdown: str) -> str:
    return LIVE_MARKUP.sub(r"\g<0> ", markdown)
