"""Who has been given which answers, and how far each marker has got."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sql

from .ledger import Ledger
from .marking_tables import SHARES, replace_row


@dataclass(frozen=True)
class MarkerProgress:
    """One marker's work on the written answers. Identical answers count once for each student."""

    marker: str  # "formgrader" stands for everyone who marked there
    marked: int  # the answers whose present mark is theirs, and is not stale
    share: int | None  # how many answers `lenses mark --split` gave them
    left: int  # how many of that share still wait for anyone's mark
    last_time: datetime | None  # in UTC


def marker_progress(ledger: Ledger) -> list[MarkerProgress]:
    """Everyone who has a share or has marked, by name."""
    marked: Counter[str] = Counter()
    times: dict[str, datetime] = {}
    waiting = set()
    for question in (key for key, cell in ledger.cells.items() if cell.marked_by_hand):
        for student, mark in ledger.marks(question).items():
            if mark.marking.stale or (mark.score is None and mark.automatic is None):
                waiting.add((question, student))
            elif mark.score is not None:
                marked[mark.marker] += 1
            if mark.time:
                times[mark.marker] = max(mark.time, times.get(mark.marker, mark.time))
    given_out = ledger.db.execute(SHARES.select().filter_by(assignment=ledger.name)).all()
    shares = Counter(row.marker for row in given_out)
    left = Counter(row.marker for row in given_out if (row.question, row.student) in waiting)
    return [
        MarkerProgress(marker, marked[marker], shares.get(marker), left[marker], times.get(marker))
        for marker in sorted(marked.keys() | shares.keys())
    ]


def give_share(
    db: sql.Connection, assignment: str, share: str, marker: str, answers: Iterable[tuple[str, str]]
) -> None:
    """Note that these answers, as (question, student), have gone to a marker. Any earlier holder loses them."""
    for question, student in answers:
        place = {"assignment": assignment, "question": question, "student": student}
        replace_row(db, SHARES, place | {"share": share, "marker": marker})


def rename_holder(db: sql.Connection, assignment: str, share: str, marker: str) -> None:
    """A share that was given out as "marker-1" comes back with the name that its marker typed."""
    db.execute(SHARES.update().filter_by(assignment=assignment, share=share), {"marker": marker})
