"""The notebooks under autograded/, which formgrader shows to the marker."""

import contextlib
import json
import re
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath

from ..course.course import Course
from ..course.writing import write_atomically
from ..lms.timestamps import TIMESTAMP_FILE
from ..model.assignment import Assignment, Cell, Notebook
from ..model.ipynb import Json, cell_json, notebook_json
from ..model.result import Output, QuestionResult, Result, ShownCell
from .effort import Allowance

# nbgrader's exchange puts these beside a submission, and its feedback commands look for them beside the results.
RECEIPTS = (TIMESTAMP_FILE, "submission_secret.txt")
# Formgrader passes a Markdown cell's HTML and links to the marker's browser. A space after each of these makes it
# plain text, and changes nothing in maths.
LIVE_MARKUP = re.compile(
    r"""<(?=[A-Za-z/!?])  # a tag
    | \](?=:|\((?!https?://|data:image/(?:png|jpeg|gif|webp);base64,|[\w-][\w./-]*\)))  # a link that could be a script
    | \\(?=href|require|style|class|cssId|unicode|mmlToken)  # a command by which MathJax writes HTML""",
    re.VERBOSE,
)
FOR_MARKER_ONLY = {"lenses": {"marker": True}}  # the metadata of a cell that feedback leaves out
PYTHON = {"language_info": {"name": "python", "pygments_lexer": "ipython3"}}
ABOUT_THE_TOTAL = "Formgrader's totals are before any late penalty. The class report has the final scores."
DEEPEST_DOCUMENT = 10  # folders


def write_autograded(
    course: Course, assignment: Assignment, result: Result, receipts: Mapping[str, bytes] | None
) -> None:
    """Write the notebooks, with the files that they show. Without `receipts`, those that are there stay."""
    folder = course.autograded(result.student, assignment.name)
    files = dict(assignment.files)
    if receipts is not None:
        files |= receipts
        for name in set(RECEIPTS) - set(receipts):
            _clear(folder / name)
    writer = _NotebookWriter(result, course.hides_marking_notes)
    for notebook in assignment.notebooks:
        content = json.dumps(writer.notebook(notebook), ensure_ascii=False)
        files[f"{notebook.name}.ipynb"] = content.encode(errors="replace")
    for name, data in files.items():
        if (folder / name).is_dir():  # a folder of the student's, from when this name was free
            _clear(folder / name)
        write_atomically(folder / name, data, durable=False)
    _write_documents(folder, result.documents, taken={*files, *RECEIPTS})


def has_autograded(course: Course, assignment: Assignment, student: str) -> bool:
    """Whether all of a student's notebooks are there. A power cut can leave one empty."""
    folder = course.autograded(student, assignment.name)
    paths = [folder / f"{notebook.name}.ipynb" for notebook in assignment.notebooks]
    return all(path.is_file() and path.stat().st_size > 0 for path in paths)


def for_students(cells: list[Json]) -> list[Json]:
    """An autograded notebook's cells, without the marker's notes."""
    return [cell for cell in cells if "marker" not in cell["metadata"].get("lenses", {})]


def _clear(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _write_documents(folder: Path, documents: Mapping[str, bytes], taken: set[str]) -> None:
    """Copy the student's pictures and PDFs. One whose name is unfit is left out; submitted/ still has it."""
    taken = {name.casefold() for name in taken}
    for name, data in documents.items():
        parts = PurePosixPath(name.casefold()).parts
        in_the_way = name.casefold() in taken or parts[0] in taken
        # Hidden names are ours, and nbgrader would take a folder called *.ipynb for a notebook.
        misleading = any(part.startswith((".", "/")) or part.endswith(".ipynb") for part in parts)
        if not in_the_way and not misleading and len(parts) <= DEEPEST_DOCUMENT:
            with contextlib.suppress(OSError, ValueError):  # a name that this file system cannot hold
                write_atomically(folder / name, data, durable=False)


class _NotebookWriter:
    """Turns one result into notebooks. Where `notes_stay_private`, stock feedback leaves the marker's notes out."""

    def __init__(self, result: Result, notes_stay_private: bool) -> None:
        self.result = result
        self.notes_stay_private = notes_stay_private
        self.questions = {(question.notebook, question.id): question for question in result.questions}
        self.allowance = Allowance()

    def notebook(self, notebook: Notebook) -> Json:
        sources = {cell.id: cell for cell in notebook.cells if cell.id}
        cells = []
        for shown in self.result.notebooks.get(notebook.name, ()):
            source = sources.get(shown.id)
            metadata = {"nbgrader": source.nbgrader} if source else {}
            if shown.kind == "code":
                cells.append(_code_cell(shown, metadata, self.questions.get((notebook.name, shown.id))))
            else:
                cells.append(cell_json("markdown", self._markdown(shown), metadata))
            if note := self._marking_note(shown, source):
                cells.append(_for_marker(note))
        if self.notes_stay_private:
            cells.append(_for_marker(ABOUT_THE_TOTAL))
        kernel = {"kernelspec": notebook.kernelspec} if notebook.kernelspec else {}
        return notebook_json(cells, kernel | PYTHON)

    def _markdown(self, shown: ShownCell) -> str:
        if not shown.by_student:
            return shown.text
        text = _inert(shown.text)
        return text if self.allowance.covers(shown.text) else _as_typed(text)

    def _marking_note(self, shown: ShownCell, source: Cell | None) -> str:
        """A cell's model answer, mark scheme or hidden tests, and how those failed."""
        # Stock feedback always shows hidden tests and mark schemes, so only the rest needs to be kept from it.
        if not self.notes_stay_private and shown.role not in ("asserts", "task"):
            return ""
        parts = []
        if source and source.points is not None and source.has_secrets:
            parts.append(f"````python\n{source.solution}\n````" if source.kind == "code" else source.solution)
        if shown.for_marker:
            parts.append(_as_typed(_inert(shown.for_marker)))
        return "\n\n".join(parts)


def _code_cell(shown: ShownCell, metadata: Json, question: QuestionResult | None) -> Json:
    outputs = list(map(_output, shown.outputs))
    outputs += _conclusion(shown, question)
    return cell_json("code", shown.text, metadata, outputs=outputs, execution_count=shown.number or None)


def _output(output: Output) -> Json:
    if output.kind == "cut":
        return _stream("stderr", "[further output was cut]")
    if output.kind in ("stdout", "stderr"):
        return _stream(output.kind, output.text)
    media_type = "text/plain" if output.kind == "value" else output.kind
    return {"output_type": "display_data", "data": {media_type: output.text}, "metadata": {}}


def _conclusion(shown: ShownCell, question: QuestionResult | None) -> Iterator[Json]:
    """What the checks said about a cell with points, or what any other cell raised."""
    if question:
        hint = f"\nLikely mistake: {question.mistake.hint}" if question.mistake else ""
        yield _stream("stdout", question.message + hint)
    elif shown.error:
        yield {"output_type": "error", "ename": "Error", "evalue": shown.error, "traceback": [shown.error]}


def _stream(name: str, text: str) -> Json:
    return {"output_type": "stream", "name": name, "text": text}


def _for_marker(markdown: str) -> Json:
    quoted = "\n".join(f"> {line}" for line in markdown.splitlines())
    return cell_json("markdown", f"> **For the marker only**\n>\n{quoted}", FOR_MARKER_ONLY)


def _inert(markdown: str) -> str:
    return LIVE_MARKUP.sub(r"\g<0> ", markdown)


def _as_typed(markdown: str) -> str:
    """Markdown that shows this text as it is: an indented block."""
    return "\n".join(f"    {line}" for line in markdown.splitlines())
