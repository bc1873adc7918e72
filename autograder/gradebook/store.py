"""One assignment's results in nbgrader's gradebook. Only automatic columns are written; people's marks are read."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from datetime import UTC, datetime
from typing import Any

import msgspec
import sqlalchemy as sql
from filelock import FileLock
from nbgrader import api
from sqlalchemy.orm import Session

from ..course.settings import Course
from ..model.assignment import Assignment, Cell
from ..model.errors import LensesError
from ..model.grade import DueDates, Grade, Mark
from ..model.result import Note, Result
from .schema import REMARKS, RESULTS, connect, sync_assignment

# nbgrader's own methods commit row by row, which takes longer than grading does.
STUDENTS, SUBMISSIONS, NOTEBOOKS, GRADES, COMMENTS = (
    model.__table__ for model in (api.Student, api.SubmittedAssignment, api.SubmittedNotebook, api.Grade, api.Comment)
)


@contextmanager
def open_gradebook(course: Course, assignment: Assignment) -> Iterator["Gradebook"]:
    """A second run in the same course waits here for the first."""
    with FileLock(course.state / "lock"):
        try:
            engine = connect(course)
            yield Gradebook(engine, course, assignment)
            engine.dispose()
        except sql.exc.DatabaseError as error:
            raise LensesError(f"The gradebook {course.directory.db_url} cannot be used: {error.orig}.") from error


class Gradebook:
    def __init__(self, engine: sql.Engine, course: Course, assignment: Assignment) -> None:
        self.engine, self.assignment = engine, assignment
        with Session(engine) as db, db.begin():
            row = sync_assignment(db, course, assignment)
            db.expire_all()
            self._id = row.id
            self._notebook_ids = {notebook.name: notebook.id for notebook in row.notebooks}
            self._grade_ids, self._comment_ids = {}, {}
            for notebook in row.notebooks:
                for cell in notebook.grade_cells + notebook.task_cells:
                    self._grade_ids[f"{notebook.name}/{cell.name}"] = cell.id
                for cell in notebook.solution_cells + notebook.task_cells:
                    self._comment_ids[f"{notebook.name}/{cell.name}"] = cell.id
        # Naming the notebooks and cells lets the database use nbgrader's indexes instead of reading every row.
        own = (
            NOTEBOOKS.c.notebook_id.in_(self._notebook_ids.values()),
            NOTEBOOKS.c.assignment_id == sql.bindparam("own"),
        )
        self._cell_queries = [
            sql.select(table).join(NOTEBOOKS).where(*own, table.c.cell_id.in_(ids.values()))
            for table, ids in ((GRADES, self._grade_ids), (COMMENTS, self._comment_ids))
        ]
        self._results = RESULTS.c.assignment == assignment.name

    def fingerprints(self) -> dict[str, str]:
        """For each student with a result, what it was made from."""
        with self.engine.begin() as db:
            rows = db.execute(sql.select(RESULTS.c.student, RESULTS.c.fingerprint).where(self._results))
            return dict(rows.all())

    def keep_remarks(self, topic: str, lines: list[str]) -> None:
        """Replace what is stored about the whole batch under this topic."""
        place = {"assignment": self.assignment.name, "topic": topic}
        with self.engine.begin() as db:
            db.execute(sql.delete(REMARKS).filter_by(**place))
            if lines:
                db.execute(sql.insert(REMARKS), {**place, "lines": lines})

    def remarks(self) -> dict[str, list[str]]:
        """What is stored about the whole batch, by topic."""
        query = sql.select(REMARKS).filter_by(assignment=self.assignment.name).order_by(REMARKS.c.topic)
        with self.engine.begin() as db:
            return {row.topic: row.lines for row in db.execute(query)}

    def due_dates(self) -> DueDates:
        """The deadline and the extensions that were set in formgrader."""
        extended = sql.select(SUBMISSIONS.c.student_id, SUBMISSIONS.c.extension).filter_by(assignment_id=self._id)
        with self.engine.begin() as db:
            due = db.scalar(sql.select(api.Assignment.duedate).filter_by(id=self._id))
            extra_time = {student: extension for student, extension in db.execute(extended) if extension}
        return DueDates(due and due.replace(tzinfo=UTC), extra_time)

    def save(self, result: Result, fingerprint: str, submitted: datetime | None) -> Result | None:
        """Returns the result that this one replaces. What could not be graded stays out of nbgrader's tables."""
        with self.engine.begin() as db:
            row = self._stored(db, result.student)
            before = row and read_result(row.result)
            old, changed = before or result, set(row.changed_since_marked if row else ())
            if result.graded:
                edited = {key for key, digest in result.answers.items() if old.answers.get(key, digest) != digest}
                changed = self._save_grades(
                    db, result, submitted, edited if old.work != result.work else set(), changed
                )
            else:
                result = replace(result, answers=old.answers, work=old.work)
            values = {
                "fingerprint": fingerprint,
                "result": asdict(replace(result, notebooks={}, documents={})),
                "changed_since_marked": sorted(changed),
            }
            db.execute(sql.delete(RESULTS).where(self._results, RESULTS.c.student == result.student))
            db.execute(sql.insert(RESULTS), {"assignment": self.assignment.name, "student": result.student, **values})
            return before

    def _save_grades(
        self, db: sql.Connection, result: Result, submitted: datetime | None, edited: set[str], unconfirmed: set[str]
    ) -> set[str]:
        """Returns the cells whose mark was given by hand for an answer that has changed since."""
        _ensure(db, STUDENTS, id=result.student)
        submission = _ensure(db, SUBMISSIONS, assignment_id=self._id, student_id=result.student)
        db.execute(sql.update(SUBMISSIONS).filter_by(id=submission), {"timestamp": submitted})
        notebooks = {
            name: _ensure(db, NOTEBOOKS, assignment_id=submission, notebook_id=notebook_id)
            for name, notebook_id in self._notebook_ids.items()
        }
        scores = {f"{question.notebook}/{question.id}": question.score for question in result.questions}
        old_grades, old_comments = self._cells_of(db, submission)
        grades, comments, stale = [], [], set()
        for key, cell_id in self._grade_ids.items():
            old, score = old_grades.get(cell_id), scores.get(key, None if result.answers[key] else 0.0)
            by_hand = old is not None and old.manual_score is not None
            if old and by_hand and (key in edited or (key in unconfirmed and old.needs_manual_grade)):
                stale.add(key)
            place = {"cell_id": cell_id, "notebook_id": notebooks[key.partition("/")[0]]}
            waiting = key in stale or (score is None and not by_hand)
            grades.append(place | {"auto_score": score, "needs_manual_grade": waiting})
        for key, cell_id in self._comment_ids.items():
            place = {"cell_id": cell_id, "notebook_id": notebooks[key.partition("/")[0]]}
            comments.append(place | {"auto_comment": "No response." if result.answers.get(key) == "" else None})
        _write(db, GRADES, old_grades, grades)
        _write(db, COMMENTS, old_comments, comments)
        return stale

    def grade(self, student: str) -> Grade | None:
        with self.engine.begin() as db:
            row = self._stored(db, student)
            if row is None:
                return None
            result = read_result(row.result)
            found = sql.select(SUBMISSIONS).filter_by(assignment_id=self._id, student_id=student)
            submission = db.execute(found).first()
            if not result.graded:
                return Grade(result, (), self.assignment.all_points)
            if submission is None:  # removed with `nbgrader db`
                return None
            grades, comments = self._cells_of(db, submission.id)
        if not grades.keys() >= set(self._grade_ids.values()):  # a question has been added since
            return None
        marks = [
            _mark(notebook.name, cell, grades[self._grade_ids[key]], key in row.changed_since_marked)
            for notebook in self.assignment.notebooks
            for cell in notebook.cells
            if (key := f"{notebook.name}/{cell.id}") in self._grade_ids
        ]
        remarks = {
            key: comments[cell_id].manual_comment
            for key, cell_id in self._comment_ids.items()
            if cell_id in comments and comments[cell_id].manual_comment
        }
        if stale_ids := ", ".join(mark.id for mark in marks if mark.stale):
            note = Note(f"These answers have changed since they were marked by hand: {stale_ids}.", attention=True)
            result = replace(result, notes=(*result.notes, note))
        return Grade(result, tuple(marks), self.assignment.all_points, submission.timestamp, remarks)

    def _cells_of(self, db: sql.Connection, submission: str) -> list[dict[Any, Any]]:
        """A submission's grades and its comments, each by the id of the cell."""
        return [{row.cell_id: row for row in db.execute(query, {"own": submission})} for query in self._cell_queries]

    def _stored(self, db: sql.Connection, student: str) -> Any:
        return db.execute(sql.select(RESULTS).where(self._results, RESULTS.c.student == student)).first()


def read_result(stored: dict[str, Any]) -> Result:
    contents = "work" if stored.get("graded", True) else "unreadable"
    return msgspec.convert({"contents": contents} | stored, Result)


def _mark(notebook: str, cell: Cell, grade: Any, answer_changed: bool) -> Mark:
    by_hand = grade.manual_score is not None
    score = grade.manual_score if by_hand else grade.auto_score
    score = None if score is None else score + (grade.extra_credit or 0.0)
    stale = by_hand and answer_changed and grade.needs_manual_grade  # formgrader clears that on any new mark
    return Mark(cell.id, notebook, cell.marked_by_hand, score, cell.points or 0.0, by_hand, stale)


def _ensure(db: sql.Connection, table: sql.Table, **values: str) -> Any:
    """The id of the row with these values, which is added if it is missing."""
    found = db.scalar(sql.select(table.c.id).filter_by(**values))
    return found or db.execute(sql.insert(table), values).inserted_primary_key[0]  # type: ignore[index]


def _write(db: sql.Connection, table: sql.Table, old: dict[Any, Any], rows: list[dict[str, Any]]) -> None:
    if added := [row for row in rows if row["cell_id"] not in old]:
        db.execute(sql.insert(table), added)
    if changed := [row | {"row_id": old[row["cell_id"]].id} for row in rows if row["cell_id"] in old]:
        db.execute(sql.update(table).where(table.c.id == sql.bindparam("row_id")), changed)
