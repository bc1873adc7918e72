"""The text of answers that students have since replaced, so that a marker can be shown what changed."""

import sqlalchemy as sql

from ..model.answer_cells import text_behind
from ..model.result import Result
from .ledger import Ledger
from .marking_tables import EARLIER_ANSWERS, replace_row


def keep_earlier_answers(ledger: Ledger, earlier: Result, later: Result) -> None:
    """Keep each answer that `later` replaces, if a person has marked it or may be marking it."""
    student = earlier.student
    for question, cell in ledger.cells.items():
        digest = earlier.answers.get(question)
        if digest is None or digest == later.answers.get(question) or not earlier.notebooks:
            continue
        mark = ledger.marks(question, [student]).get(student)
        was_marked = bool(mark and mark.score is not None and not mark.marking.stale)
        place = {"assignment": ledger.name, "student": student, "question": question}
        if was_marked:
            ledger.db.execute(EARLIER_ANSWERS.update().filter_by(**place), {"was_marked": False})
        elif not cell.marked_by_hand or ledger.db.scalar(_find(**place, digest=digest)) is not None:
            continue
        version = {"digest": digest, "text": text_behind(earlier, question, cell), "was_marked": was_marked}
        replace_row(ledger.db, EARLIER_ANSWERS, place | version)


def earlier_answer(db: sql.Connection, assignment: str, student: str, question: str, digest: str | None) -> str | None:
    """The version with this digest or, without one, the version that was marked. None if it was not kept."""
    version = {"was_marked": True} if digest is None else {"digest": digest}
    return db.scalar(_find(assignment=assignment, student=student, question=question, **version))


def _find(**columns: object) -> sql.Select[str]:
    return sql.select(EARLIER_ANSWERS.c.text).filter_by(**columns)
