"""One self-contained page that tells the instructor whom to look at, how far marking is, and what to teach again."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from urllib.parse import quote

from ..course.course import Course
from ..course.writing import write_atomically
from ..gradebook.progress import MarkerProgress
from ..lms.roster import Roster
from ..model.assignment import Assignment
from ..model.result import SCORE_DECIMALS
from ..similarity.matches import REFERENCE, Match, Similarity
from .columns import COLUMNS
from .feedback import feedback_path
from .pages import render_page
from .tally import Tally

BANDS = 10  # in the histogram of scores


@dataclass(frozen=True)
class ClassFacts:
    """What the report shows."""

    tally: Tally
    roster: Roster | None  # None until a sheet from the LMS has been seen
    markers: Sequence[MarkerProgress]
    disputes: int  # changes on which markers disagree
    similarity: Similarity


def write_class_report(course: Course, assignment: Assignment, facts: ClassFacts) -> None:
    """Write reports/<name>.html."""
    page = course.report(assignment.name)

    def feedback_link(student: str) -> str:
        relative = os.path.relpath(feedback_path(course, assignment, student), page.parent)
        return quote(os.fsencode(relative.replace(os.sep, "/")))

    content = render_page(
        "class_report",
        assignment=assignment,
        tally=facts.tally,
        roster=facts.roster,
        markers=facts.markers,
        disputes=facts.disputes,
        similarity=facts.similarity,
        cases=_by_writers(facts.similarity.matches),
        reference=REFERENCE,
        columns=COLUMNS,
        bands=_students_per_band(facts.tally.scores, assignment.max_score),
        written=datetime.now().astimezone(),
        local_time=_local_time,
        book=course.book_link("", page),
        feedback_link=feedback_link,
    )
    write_atomically(page, content)


def _local_time(in_utc: datetime) -> str:
    return f"{in_utc.replace(tzinfo=UTC).astimezone():%d %b %H:%M}"


def _by_writers(matches: Sequence[Match]) -> list[list[Match]]:
    """The matches of the same students together, and first those who match in the most questions."""
    cases = defaultdict(list)
    for match in matches:
        cases[match.writers].append(match)
    return sorted(cases.values(), key=len, reverse=True)


def _students_per_band(scores: list[float], max_score: float) -> list[int]:
    """The last band includes full marks."""
    counts = [0] * BANDS
    for score in scores:
        share = score / max_score if max_score else 0
        band = int(round(share * BANDS, SCORE_DECIMALS))  # rounded, so that 0.7 is not taken for 0.6999...
        counts[min(band, BANDS - 1)] += 1
    return counts
