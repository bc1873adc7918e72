"""One self-contained feedback page per student, made from the autograded notebooks and the gradebook."""

import hashlib
from pathlib import Path
from typing import Any

import nbformat

from ..course.settings import LOCAL_BOOK, Course
from ..course.writing import write_atomically
from ..gradebook.autograded import RECEIPTS, for_students
from ..model.assignment import Assignment
from ..model.grade import Grade
from . import markup
from .pages import TEMPLATES


def feedback_page(course: Course, assignment: Assignment, student: str) -> Path:
    """Named after a notebook, as `nbgrader release_feedback` expects."""
    return course.feedback(student, assignment.name) / f"{assignment.notebooks[0].name}.html"


def _cells(path: Path) -> list[Any]:
    """`nbformat.read` would also validate the notebook, which takes longer than making the page."""
    return list(nbformat.v4.reads(path.read_text(encoding="utf-8")).cells)


def refresh_feedback(course: Course, assignment: Assignment, grade: Grade, fingerprint: str) -> None:
    """Write the page, unless its first line shows that it was made from the same marks and work."""
    result = grade.result
    page, folder = feedback_page(course, assignment, result.student), course.autograded(result.student, assignment.name)
    book = course.book_link("", page)
    stamp = f"<!DOCTYPE html><!-- {hashlib.sha256(repr((grade, fingerprint, book)).encode()).hexdigest()} -->\n"
    if page.exists():
        with page.open("rb") as file:
            if file.readline() == stamp.encode():
                return
    notebooks = {
        notebook.name: for_students(_cells(folder / f"{notebook.name}.ipynb"))
        for notebook in (assignment.notebooks if result.graded else ())
    }
    html = TEMPLATES.get_template("feedback.html").render(
        assignment=assignment.name,
        grade=grade,
        notebooks=notebooks,
        questions={(question.notebook, question.id): question for question in result.questions},
        marks={(mark.notebook, mark.id): mark for mark in grade.marks},
        book=book,
        markdown=lambda text: markup.with_pictures(markup.markdown(text.replace(LOCAL_BOOK, book)), folder),
        code=markup.code,
    )
    for name in RECEIPTS:
        if (receipt := course.submitted(result.student, assignment.name) / name).is_file() and not receipt.is_symlink():
            write_atomically(page.with_name(name), receipt.read_bytes())
    write_atomically(page, (stamp + html).encode(errors="replace"))
