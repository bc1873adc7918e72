"""One submission's rows in nbgrader's tables. Only automatic columns are written; people's marks are read."""

import re
from collections.abc import Set
from dataclasses import replace
from datetime import datetime
from typing import Any

import sqlalchemy as sql

from ..model.assignment import Assignment, Cell
from ..model.grade import Grade, Mark
from ..model.result import Result
from .hand_marks import marking_in_force
from .marking_tables import MARKINGS
from .removed_marks import RemovedMarks
from .rubrics import read_rubrics
from .sync import RowIds
from .tables import COMMENTS, SCORES, STUDENTS, SUBMISSIONS, SUBMITTED_NOTEBOOKS, add_row, find_or_add_row

Rows = dict[str, Any]  # by the id of the cell

NO_RESPONSE = "No response."  # nbgrader's comment on a blank answer
# Formgrader puts a name into its pages as it is, and stock `nbgrader export` puts it into a CSV without quotes.
UNSAFE_IN_A_NAME = re.compile(r'[<>",\x00-\x1f\x7f-\x9f\ud800-\udfff]')
FORMULA_STARTS = "=+-@ "
LONGEST_NAME = 128

# Building a statement costs more than running it, so those that every submission needs are built once.
FIND_STUDENT = STUDENTS.select().filter_by(id=sql.bindparam("student"))
FIND_SUBMISSION = SUBMISSIONS.select().filter_by(
    assignment_id=sql.bindparam("assignment"), student_id=sql.bindparam("student")
)
FIND_MARKINGS = MARKINGS.select().filter_by(assignment=sql.bindparam("assignment"), student=sql.bindparam("student"))


class MarkRows:
    """Reads and writes the rows of one assignment's submissions, inside the caller's transaction."""

    def __init__(self, assignment: Assignment, ids: RowIds, removed: RemovedMarks) -> None:
        self.assignment = assignment
        self.ids = ids
        self.removed = removed
        self._find_scores = self._rows_query(SCORES, ids.scored_cells)
        self._find_comments = self._rows_query(COMMENTS, ids.commented_cells)

    def _rows_query(self, table: sql.Table, cell_ids: dict[str, str]) -> sql.Select[Any]:
        # Naming the notebooks and cells lets the database use nbgrader's indexes instead of reading every row.
        return (
            sql.select(table)
            .join(SUBMITTED_NOTEBOOKS)
            .where(SUBMITTED_NOTEBOOKS.c.assignment_id == sql.bindparam("submission"))
            .where(SUBMITTED_NOTEBOOKS.c.notebook_id.in_(map(sql.literal, self.ids.notebooks.values())))
            .where(table.c.cell_id.in_(map(sql.literal, cell_ids.values())))
        )

    def submission(self, db: sql.Connection, student: str) -> Any:
        """A student's row in nbgrader's table of submissions, or None."""
        return db.execute(FIND_SUBMISSION, {"assignment": self.ids.assignment, "student": student}).first()

    def marks(self, db: sql.Connection, submission: Any, changed: Set[str]) -> tuple[Mark, ...] | None:
        """A mark for each cell with points, or None if a question has been added since the submission was saved."""
        rows = _rows(db, self._find_scores, submission.id)
        if len(rows) < len(self.ids.scored_cells):
            return None
        ours = self._markings(db, submission)
        rubrics = read_rubrics(db, self.assignment.name) if ours else {}
        marks = []
        for key, cell in self.assignment.scored_cells.items():
            row = rows[self.ids.scored_cells[key]]
            mark = _mark(key.partition("/")[0], cell, row, key in changed)
            if key in ours:
                marking = marking_in_force(ours[key], row.manual_score, rubrics[key])
                items = tuple(item for item_id, item in rubrics[key].items() if item_id in marking.items)
                mark = replace(mark, items=items, adjustment=marking.adjustment)
            marks.append(mark)
        return tuple(marks)

    def comments(self, db: sql.Connection, submission: Any) -> dict[str, str]:
        """What markers wrote, by "notebook/id". nbgrader has no place for a comment on a test, so our table has it."""
        rows = _rows(db, self._find_comments, submission.id)
        found = {key: row.marking["comment"] for key, row in self._markings(db, submission).items()}
        for key, cell_id in self.ids.commented_cells.items():
            found[key] = rows[cell_id].manual_comment if cell_id in rows else None
        return {key: comment for key, comment in found.items() if comment}

    def _markings(self, db: sql.Connection, submission: Any) -> dict[str, Any]:
        rows = db.execute(FIND_MARKINGS, {"assignment": self.assignment.name, "student": submission.student_id})
        return {row.question: row for row in rows if row.question in self.ids.scored_cells}

    def write(
        self, db: sql.Connection, result: Result, timestamp: datetime | None, edited: Set[str], unconfirmed: Set[str]
    ) -> set[str]:
        """Enter a result's automatic scores, and return the answers whose mark a person has to confirm.

        Those are the marked ones among the answers just `edited`, the `unconfirmed` ones that nobody has marked
        again, and those where a person overruled another automatic score than the new one.
        """
        notebooks, old_scores, old_comments = self._prepare(db, result.student, timestamp)

        def place(key: str, cell_id: str) -> dict[str, Any]:
            return {"cell_id": cell_id, "notebook_id": notebooks[key.partition("/")[0]]}

        automatic = {f"{question.notebook}/{question.id}": question.score for question in result.questions}
        scores, stale = [], set()
        for key, cell_id in self.ids.scored_cells.items():
            # A written answer waits for its marker, unless it is blank.
            score = automatic.get(key, None if result.answers.get(key) else 0.0)
            old = old_scores.get(cell_id)
            if old is None or old.manual_score is None:
                waiting = score is None
            else:
                is_still_unconfirmed = key in unconfirmed and old.needs_manual_grade
                # A mended check may now give more than a marker did in its place.
                has_new_score = automatic.get(key) not in (None, old.auto_score, old.manual_score)
                waiting = key in edited or is_still_unconfirmed or has_new_score
                if waiting:
                    stale.add(key)
            scores.append(place(key, cell_id) | {"auto_score": score, "needs_manual_grade": waiting})
        comments = [
            place(key, cell_id) | {"auto_comment": NO_RESPONSE if result.answers.get(key) == "" else None}
            for key, cell_id in self.ids.commented_cells.items()
        ]
        _put(db, SCORES, old_scores, scores)
        _put(db, COMMENTS, old_comments, comments)

        for key, cell_id in self.ids.scored_cells.items():
            if cell_id not in old_scores and self._bring_back_score(db, result, key, place(key, cell_id)):
                stale.add(key)
        for key, cell_id in self.ids.commented_cells.items():
            if cell_id not in old_comments:
                self._bring_back_comment(db, result.student, key, place(key, cell_id))
        return stale

    def _bring_back_score(self, db: sql.Connection, result: Result, key: str, row: dict[str, Any]) -> bool:
        """A new row gets the score that it had before its question was removed. Returns whether that is stale."""
        earlier = self.removed.of(result.student, key)
        if not earlier:
            return False
        is_marked = "manual_score" in earlier
        is_stale = is_marked and earlier.get("answer") != result.answers.get(key)
        values = {"manual_score": earlier.get("manual_score"), "extra_credit": earlier.get("extra_credit")}
        if is_marked:
            values["needs_manual_grade"] = is_stale
        db.execute(SCORES.update().filter_by(**row), values)
        return is_stale

    def _bring_back_comment(self, db: sql.Connection, student: str, key: str, row: dict[str, Any]) -> None:
        if comment := self.removed.of(student, key).get("manual_comment"):
            db.execute(COMMENTS.update().filter_by(**row), {"manual_comment": comment})

    def _prepare(
        self, db: sql.Connection, student: str, timestamp: datetime | None
    ) -> tuple[dict[str, str], Rows, Rows]:
        """Make sure of the rows that scores hang on. Returns the notebooks' ids, and the scores and comments so far."""
        submission = self.submission(db, student)
        if submission is None:
            owner = {"assignment_id": self.ids.assignment, "student_id": student}
            submission_id = add_row(db, SUBMISSIONS, **owner, timestamp=timestamp)
            notebook_row, scores, comments = add_row, {}, {}
        else:
            submission_id = submission.id
            db.execute(SUBMISSIONS.update().filter_by(id=submission_id), {"timestamp": timestamp})
            notebook_row = find_or_add_row
            scores = _rows(db, self._find_scores, submission_id)
            comments = _rows(db, self._find_comments, submission_id)
        notebooks = {
            name: notebook_row(db, SUBMITTED_NOTEBOOKS, assignment_id=submission_id, notebook_id=notebook_id)
            for name, notebook_id in self.ids.notebooks.items()
        }
        return notebooks, scores, comments

    def write_penalty(self, db: sql.Connection, grade: Grade) -> None:
        """Enter the late penalty. nbgrader keeps one per notebook, so each bears what its own points allow."""
        submission = self.submission(db, grade.result.student)
        remaining = grade.lateness.penalty
        for name, notebook_id in self.ids.notebooks.items():
            earned = sum(mark.score or 0.0 for mark in grade.marks if mark.notebook == name)
            share = max(0.0, min(remaining, earned))
            remaining -= share
            update = SUBMITTED_NOTEBOOKS.update().filter_by(assignment_id=submission.id, notebook_id=notebook_id)
            db.execute(update, {"late_submission_penalty": share or None})


def enrol(db: sql.Connection, student: str, name: str) -> None:
    """Make sure that a student has a row. It gets this name, unless a person or a class list has given it one."""
    names = _last_and_first(name) if name else {}
    row = db.execute(FIND_STUDENT, {"student": student}).first()
    if row is None:
        add_row(db, STUDENTS, id=student, **names)
    elif names and not row.first_name and row.last_name in (None, student):
        db.execute(STUDENTS.update().filter_by(id=student), names)


def _last_and_first(name: str) -> dict[str, str]:
    """Split "Last, First" or "First Last". A single word is the last name."""
    if "," in name:
        last, _, first = name.partition(",")
    else:
        first, _, last = name.rpartition(" ")

    def safe(part: str) -> str:
        return UNSAFE_IN_A_NAME.sub(" ", part).lstrip(FORMULA_STARTS).strip()[:LONGEST_NAME]

    return {"last_name": safe(last), "first_name": safe(first)}


def _mark(notebook: str, cell: Cell, row: Any, answer_changed: bool) -> Mark:
    by_hand = row.manual_score is not None
    score = row.manual_score if by_hand else row.auto_score
    extra_credit = row.extra_credit or 0.0
    return Mark(
        cell.id,
        notebook,
        written=cell.marked_by_hand,
        score=None if score is None else score + extra_credit,
        max_score=cell.points or 0.0,
        by_hand=by_hand,
        # Formgrader clears needs_manual_grade on any new mark.
        stale=by_hand and answer_changed and row.needs_manual_grade,
        extra_credit=extra_credit,
    )


def _rows(db: sql.Connection, query: sql.Select[Any], submission_id: str) -> Rows:
    return {row.cell_id: row for row in db.execute(query, {"submission": submission_id}).all()}


def _put(db: sql.Connection, table: sql.Table, old: Rows, values: list[dict[str, Any]]) -> None:
    """Insert the rows that are new, and change the given columns of the others."""
    added = [row for row in values if row["cell_id"] not in old]
    changed = [row | {"row_id": old[row["cell_id"]].id} for row in values if row["cell_id"] in old]
    if added:
        db.execute(table.insert(), added)
    if changed:
        db.execute(table.update().filter_by(id=sql.bindparam("row_id")), changed)
