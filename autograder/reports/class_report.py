"""One self-contained page that tells the instructor whom to look at and what to teach again."""

import os
from collections import Counter
from pathlib import Path
from urllib.parse import quote

from ..course.settings import Course
from ..course.writing import write_atomically
from ..model.assignment import Assignment
from .feedback import feedback_page
from .pages import TEMPLATES
from .tally import Tally

BANDS = 10


def write_class_report(course: Course, assignment: Assignment, tally: Tally) -> Path:
    page = course.report(assignment.name)
    bands = Counter(min(int(BANDS * score / (assignment.max_score or 1) + 1e-9), BANDS - 1) for score in tally.scores)
    html = TEMPLATES.get_template("class_report.html").render(
        assignment=assignment,
        tally=tally,
        bands=[bands[band] for band in range(BANDS)],
        book=course.book_link("", page),
        feedback=lambda student: quote(os.path.relpath(feedback_page(course, assignment, student), page.parent)),
    )
    write_atomically(page, f"<!DOCTYPE html>\n{html}".encode(errors="replace"))
    return page
