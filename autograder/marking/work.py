"""One student's work as HTML: an answer, the whole notebook, or the evidence behind a flag. None of it can run."""

import base64
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import PurePosixPath
from typing import Any

from markupsafe import Markup

from ..gradebook.saved import SavedResult
from ..grading.repair.choose import is_own_document
from ..lms.collecting.reading import read_submission
from ..model.answer_cells import cells_behind, text_behind
from ..model.result import ShownCell
from ..reports.feedback import code_cell
from ..reports.markup import PICTURE_TYPES, PageMarkup
from ..reports.pages import sentence
from .differences import differences
from .roster import Roster, Student

MOST_LISTED = 10  # files, or cells that failed
TEXT_CELL = Markup('<div class="text {}">{}</div>')
PICTURE = Markup('<p><img alt="A picture that was handed in" src="data:{};base64,{}"></p>')
DOWNLOAD = Markup('<p><a download="{0}" href="data:application/octet-stream;base64,{1}">Save {0}</a></p>')
MARKER_ONLY = Markup('<pre class="output error">{}</pre>')


class Work:
    """`saved` is the student's result as it is now, which may be later than the roster's."""

    def __init__(self, roster: Roster, student: Student, saved: SavedResult, with_names: bool = False) -> None:
        self.roster = roster
        self.result = roster.notebooks.restore(saved.result, saved.notebooks)
        self.redactor = None if with_names else student.redactor
        self.markup = PageMarkup(self.result.documents | roster.setup.assignment.files)

    def answer(self, question: str, earlier: str | None) -> dict[str, Any]:
        """The answer, with the digest that a mark for it has to carry, and what has changed since `earlier`."""
        source = self.roster.setup.assignment.scored_cells.get(question)
        if source is None or not self.result.notebooks or question not in self.result.answers:
            return {"digest": None}
        cells = cells_behind(self.result, question, source)
        now = text_behind(self.result, question, source)
        return {
            "digest": self.result.answers[question],
            "html": self._cells(cells),
            "changes": None if earlier is None else differences(self._text(earlier), self._text(now)),
            "hasDocuments": self.roster.has_documents(self.result),
        }

    def notebook(self) -> list[dict[str, str]]:
        """Every cell as it was graded, and then the other files that were handed in."""
        cells = [
            {"key": f"{name}/{cell.id}", "html": self._cell(cell, stands_out=cell.role in ("answer", "written"))}
            for name, notebook in self.result.notebooks.items()
            for cell in notebook
            if cell.role != "check"
        ]
        return cells + [{"key": "", "html": html} for html in self._documents()]

    def evidence(self) -> dict[str, Any]:
        """What the checks said, the cells that failed, the student's code, and the files that came."""
        cells = [cell for notebook in self.result.notebooks.values() for cell in notebook]
        failed = [replace(cell, outputs=()) for cell in cells if cell.error or cell.for_marker]
        own_code = [replace(cell, outputs=()) for cell in cells if cell.by_student and cell.kind == "code"]
        questions = [
            {
                "key": (key := f"{question.notebook}/{question.id}"),
                "digest": self.result.answers.get(key, ""),
                "said": sentence(self._text(question.message)),
                "hint": sentence(question.mistake.hint) if question.mistake else "",
            }
            for question in self.result.questions
        ]
        return {
            "questions": questions,
            "failedCells": self._cells(failed[:MOST_LISTED]),
            "code": self._cells(own_code),
            "files": list(islice(self._files(), MOST_LISTED)),
        }

    def _cells(self, cells: list[ShownCell]) -> Markup:
        return Markup().join(self._cell(cell, stands_out=False) for cell in cells)

    def _cell(self, cell: ShownCell, stands_out: bool) -> Markup:
        if self.redactor:
            cell = self.redactor.cell(cell)
        if cell.kind != "code":
            return TEXT_CELL.format("answer" if stands_out else "", self.markup.cell(cell.text, cell.by_student))
        hidden_failure = MARKER_ONLY.format(self._text(cell.for_marker)) if cell.for_marker else Markup()
        return code_cell(cell, stands_out) + hidden_failure

    def _text(self, text: str) -> str:
        return self.redactor.signed_text(text) if self.redactor else text

    def _files(self) -> Iterator[dict[str, Any]]:
        folder = self.roster.course.submitted(self.result.student, self.roster.name)
        for path in sorted(folder.iterdir()) if folder.is_dir() else []:
            yield {"name": self._text(path.name), "bytes": path.lstat().st_size}

    def _documents(self) -> Iterator[Markup]:
        """They are numbered, since a file is often named after its author."""
        if not self.roster.has_documents(self.result):
            return
        course, assignment = self.roster.course, self.roster.setup.assignment
        files = read_submission(course.submitted(self.result.student, assignment.name), course.limits).files
        documents = [name for name, content in files.items() if is_own_document(assignment, name, content)]
        for number, name in enumerate(documents, start=1):
            suffix = PurePosixPath(name).suffix.lower()
            data = base64.b64encode(files[name]).decode()
            if suffix in PICTURE_TYPES:
                yield PICTURE.format(PICTURE_TYPES[suffix], data)
            else:
                yield DOWNLOAD.format(f"document-{number}{suffix}", data)
