"""One self-contained page that tells the instructor whom to look at and what to teach again."""

import os
from datetime import datetime
from urllib.parse import quote

from ..course.course import Course
from ..course.writing import write_atomically
from ..model.assignment import Assignment
from ..model.result import SCORE_DECIMALS
from .columns import COLUMNS
from .feedback import feedback_path
from .pages import render_page
from .tally import Tally

BANDS = 10  # in the histogram of scores


def write_class_report(course: Course, assignment: Assignment, tally: Tally) -> None:
    """Write reports/<name>.html."""
    page = course.report(assignment.name)

    def feedback_link(student: str) -> str:
        relative = os.path.relpath(feedback_path(course, assignment, student), page.parent)
        return quote(os.fsencode(relative))

    content = render_page(
        "class_report",
        assignment=assignment,
        tally=tally,
        columns=COLUMNS,
        bands=_students_per_band(tally.scores, assignment.max_score),
        written=datetime.now().astimezone(),
        book=course.book_link("", page),
        feedback_link=feedback_link,
    )
    write_atomically(page, content)


def _students_per_band(scores: list[float], max_score: float) -> list[int]:
    """The last band includes full marks."""
    counts = [0] * BANDS
    for score in scores:
        share = score / max_score if max_score else 0
        band = int(round(share * BANDS, SCORE_DECIMALS))  # rounded, so that 0.7 is not taken for 0.6999...
        counts[min(band, BANDS - 1)] += 1
    return counts
