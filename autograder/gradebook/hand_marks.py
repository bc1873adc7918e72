"""The marks that people have given, read from and written to nbgrader's tables and ours together."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import msgspec
import sqlalchemy as sql
from msgspec.structs import replace

from ..model.marking import Item, Marking
from .marking_tables import MARKINGS, replace_row
from .tables import ASSIGNMENTS, CELLS, COMMENTS, NOTEBOOKS, RESULTS, SCORES, SUBMISSIONS, SUBMITTED_NOTEBOOKS

FORMGRADER = "formgrader"  # stands for the marker of a score that was entered there, which keeps no names


@dataclass(frozen=True)
class HandMark:
    """How one answer stands. Its marking is empty if nobody has touched it."""

    marking: Marking
    score: float | None  # a person's, without extra credit
    automatic: float | None
    extra_credit: float
    marker: str
    time: datetime | None
    score_row: str  # the ids of its rows in nbgrader's tables
    comment_row: str | None  # nbgrader has none for an automatic question


def marking_in_force(ours: Any, manual_score: float | None, rubric: Mapping[str, Item]) -> Marking:
    """The marking in our row, if any, as far as it still explains the score in nbgrader's.

    A score that was changed in formgrader stands as it was typed. Of our row, only the comments then remain.
    """
    marking = msgspec.convert(ours.marking, Marking) if ours else Marking()
    if ours and ours.score == manual_score:
        return marking
    comments = tuple(item for item in marking.items if item in rubric and rubric[item].points is None)
    return Marking(manual_score, comments, comment=marking.comment)


class HandMarks:
    """The marks of one question, inside the caller's transaction."""

    def __init__(self, db: sql.Connection, assignment: str, question: str) -> None:
        self.db = db
        self.assignment = assignment
        self.question = question

    def read(self, rubric: Mapping[str, Item], students: Collection[str] | None = None) -> dict[str, HandMark]:
        """By student: everyone who has a row for the question, or only these."""
        comments = self._nbgrader_rows(COMMENTS, students)
        query = MARKINGS.select().filter_by(assignment=self.assignment, question=self.question)
        ours = self._by_student(query, MARKINGS.c.student, students)
        changed = self._changed_since_marked(students)
        marks = {}
        for student, row in self._nbgrader_rows(SCORES, students).items():
            our_row, comment = ours.get(student), comments.get(student)
            marking = marking_in_force(our_row, row.manual_score, rubric)
            has_score = row.manual_score is not None
            marking = replace(
                marking,
                comment=(comment.manual_comment or "") if comment else marking.comment,
                stale=has_score and row.needs_manual_grade and self.question in changed.get(student, ()),
            )
            if our_row and our_row.score == row.manual_score:
                marker, time = our_row.marker, our_row.time.replace(tzinfo=UTC)
            else:
                marker, time = FORMGRADER if has_score else "", None
            extra_credit = row.extra_credit or 0.0
            comment_row = comment.id if comment else None
            marks[student] = HandMark(
                marking, row.manual_score, row.auto_score, extra_credit, marker, time, row.id, comment_row
            )
        return marks

    def write(self, student: str, old: HandMark, marking: Marking, score: float | None, signed: dict[str, Any]) -> None:
        """Enter a new marking and its score, where formgrader will find them too."""
        waiting = marking.stale or (score is None and old.automatic is None)
        values = {"manual_score": score, "needs_manual_grade": waiting}
        self.db.execute(SCORES.update().filter_by(id=old.score_row), values)
        if old.comment_row:
            comment = {"manual_comment": marking.comment or None}
            self.db.execute(COMMENTS.update().filter_by(id=old.comment_row), comment)
            marking = replace(marking, comment="")  # so that it has one home
        if marking.stale:
            self._note_as_changed(student)
        ours = {"marking": msgspec.to_builtins(replace(marking, stale=False)), "score": score}
        replace_row(self.db, MARKINGS, self._place(student) | ours | signed)

    def rescore(self, rubric: Mapping[str, Item], max_score: float) -> int:
        """Work out every marking's score from the rubric as it is now. Returns how many scores that changed."""
        changed = 0
        for student, mark in self.read(rubric).items():
            score = mark.marking.score(rubric, max_score)
            if score != mark.score:
                self.db.execute(SCORES.update().filter_by(id=mark.score_row), {"manual_score": score})
                self.db.execute(MARKINGS.update().filter_by(**self._place(student)), {"score": score})
                changed += 1
        return changed

    def reopen(self, marks: Mapping[str, HandMark]) -> None:
        """Make these students' marks stale, so that a person has to confirm them."""
        for student in self._changed_since_marked(list(marks)):  # which leaves out anyone who has no result
            self.db.execute(SCORES.update().filter_by(id=marks[student].score_row), {"needs_manual_grade": True})
            self._note_as_changed(student)

    def _place(self, student: str) -> dict[str, Any]:
        return {"assignment": self.assignment, "student": student, "question": self.question}

    def _nbgrader_rows(self, table: sql.Table, students: Collection[str] | None) -> dict[str, Any]:
        notebook, _, cell = self.question.partition("/")
        query = (
            sql.select(table, SUBMISSIONS.c.student_id.label("student"))
            .join_from(table, CELLS)
            .join_from(CELLS, NOTEBOOKS)
            .join_from(NOTEBOOKS, ASSIGNMENTS)
            .join_from(table, SUBMITTED_NOTEBOOKS)
            .join_from(SUBMITTED_NOTEBOOKS, SUBMISSIONS)
            .where(ASSIGNMENTS.c.name == self.assignment, NOTEBOOKS.c.name == notebook, CELLS.c.name == cell)
        )
        return self._by_student(query, SUBMISSIONS.c.student_id, students)

    def _changed_since_marked(self, students: Collection[str] | None) -> dict[str, list[str]]:
        query = sql.select(RESULTS.c.student, RESULTS.c.changed_since_marked).filter_by(assignment=self.assignment)
        rows = self._by_student(query, RESULTS.c.student, students)
        return {student: row.changed_since_marked for student, row in rows.items()}

    def _note_as_changed(self, student: str) -> None:
        """A mark is stale only while the student's result lists its question too."""
        changed = sorted({*self._changed_since_marked([student])[student], self.question})
        update = RESULTS.update().filter_by(assignment=self.assignment, student=student)
        self.db.execute(update, {"changed_since_marked": changed})

    def _by_student(self, query: Any, column: sql.Column[str], students: Collection[str] | None) -> dict[str, Any]:
        if students is not None:
            query = query.where(column.in_(students))
        return {row.student: row for row in self.db.execute(query).all()}
