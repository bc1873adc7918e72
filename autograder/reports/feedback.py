"""One self-contained feedback page per student, made from their grade."""

import os
import re
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec
from markupsafe import Markup

from ..course.course import LOCAL_BOOK, Course
from ..course.writing import write_atomically
from ..model.assignment import Assignment
from ..model.digests import digest_of
from ..model.grade import Grade
from ..model.result import PICTURES, Result, ShownCell
from .autograded import RECEIPTS
from .highlighting import highlighted
from .markup import PageMarkup
from .pages import TEMPLATES, render_page

# Raise this when the page's wording or look changes. Pages that are already written are then written again.
PAGE_VERSION = 4
# Students cannot open the course's private folder, so a note ends before the clause that names a path in it.
PRIVATE_FOLDER = ".lenses/"
END_OF_CLAUSE = re.compile(r"[.;] ")

# What the macros of cells.html and marks.html use. An imported macro sees only globals.
TEMPLATES.globals.update(picture_kinds=PICTURES, highlighted=highlighted, item_text=PageMarkup({}).comment)


def feedback_path(course: Course, assignment: Assignment, student: str) -> Path:
    """Named after a notebook, as `nbgrader release_feedback` expects."""
    return course.feedback(student, assignment.name) / f"{assignment.notebooks[0].name}.html"


class FeedbackPage:
    """One student's page. Its last line is a digest of all that it shows, so that it is written only on a change."""

    def __init__(self, course: Course, assignment: Assignment, grade: Grade, work_digest: str) -> None:
        self.course = course
        self.assignment = assignment
        self.grade = grade
        self.path = feedback_path(course, assignment, grade.result.student)
        self.book = course.book_link("", self.path)
        digest = digest_of(PAGE_VERSION, msgspec.to_builtins(grade), work_digest, self.book)
        self._last_line = f"\n<!-- {digest} -->\n".encode()

    def is_current(self) -> bool:
        """Whether the page is there, whole, and made from this same grade and work."""
        try:
            with self.path.open("rb") as file:
                file.seek(-len(self._last_line), os.SEEK_END)
                return file.read() == self._last_line
        except OSError:  # missing, or shorter than the line
            return False

    def write(self, result: Result) -> None:
        """Write the page. `result` is the grade's own, with its notebooks."""
        markup = PageMarkup(result.documents | self.assignment.files)

        def text_cell(cell: ShownCell) -> Markup:
            return markup.cell(cell.text.replace(LOCAL_BOOK, self.book), cell.by_student)

        content = render_page(
            "feedback",
            assignment=self.assignment.name,
            grade=self.grade,
            notes=[text for note in result.notes if (text := _without_private_paths(note.text))],
            notebooks=result.notebooks,
            questions={(question.notebook, question.id): question for question in result.questions},
            marks={(mark.notebook, mark.id): mark for mark in self.grade.marks},
            comments={key: markup.comment(text) for key, text in self.grade.comments.items()},
            book=self.book,
            show_mark=_show_mark,
            text_cell=text_cell,
        )
        self._copy_receipts()
        write_atomically(self.path, content + self._last_line, durable=False)

    def _copy_receipts(self) -> None:
        submitted = self.course.submitted(self.grade.result.student, self.assignment.name)
        for name in RECEIPTS:
            receipt = submitted / name
            if receipt.is_file() and not receipt.is_symlink():
                write_atomically(self.path.with_name(name), receipt.read_bytes(), durable=False)


def code_cell(cell: ShownCell, is_answer: bool) -> Markup:
    """A code cell with its output, as feedback shows it."""
    macros: Any = TEMPLATES.get_template("cells.html").module
    return Markup(macros.code_cell(cell, is_answer))


@lru_cache(maxsize=256)  # most marks are shared by much of the class
def _show_mark(macro: str, *values: object) -> Markup:
    """What one of the macros in marks.html makes of these values."""
    return Markup(getattr(TEMPLATES.get_template("marks.html").module, macro)(*values))


def _without_private_paths(note: str) -> str:
    before, found, _ = note.partition(PRIVATE_FOLDER)
    if not found:
        return note
    ends = [clause.start() for clause in END_OF_CLAUSE.finditer(before)]
    return before[: ends[-1]] + "." if ends else ""
