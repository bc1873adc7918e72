"""One assignment's results and marks in the gradebook. Each method is one transaction."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from json import JSONDecodeError
from typing import Any

import msgspec
import sqlalchemy as sql
from filelock import FileLock

from ..course.course import Course
from ..course.database import unusable
from ..model.assignment import Assignment
from ..model.grade import DueDates, Grade
from ..model.result import Note, Result
from .conflicts import unsettled
from .connection import connect
from .earlier_answers import keep_earlier_answers
from .flags import flag_id
from .ledger import Ledger
from .marks import MarkRows, enrol
from .progress import MarkerProgress, marker_progress
from .removed_marks import RemovedMarks
from .saved import FORMAT, SavedResult, decode, encode, format_of
from .sync import stored_points, sync_assignment
from .tables import ASSIGNMENTS, REMARKS, RESULTS, SUBMISSIONS, SUBMITTED_NOTEBOOKS

ONE_RESULT: dict[str, Any] = {"assignment": sql.bindparam("assignment"), "student": sql.bindparam("student")}
FIND_RESULT = RESULTS.select().filter_by(**ONE_RESULT)
DELETE_RESULT = RESULTS.delete().filter_by(**ONE_RESULT)
SCORE_OF_AN_EARLIER_RUN = Note("Any score that formgrader shows is left from an earlier run, and does not count.")
RUBRIC_CHANGES = "The last change to a rubric in the source"
REMOVED_QUESTIONS = "Questions that were removed after marking began"


@contextmanager
def open_gradebook(course: Course, assignment: Assignment) -> Iterator["Gradebook"]:
    """A second run in the same course waits here for the first."""
    with FileLock(course.state / "lock"):
        try:
            engine = connect(course)
            try:
                yield Gradebook(engine, course, assignment)
            finally:
                engine.dispose()
        except sql.exc.DatabaseError as error:
            raise unusable(course.gradebook_address, error.orig) from error


class Gradebook:
    """Opening it brings the gradebook's questions in line with the assignment's."""

    def __init__(self, engine: sql.Engine, course: Course, assignment: Assignment) -> None:
        self.engine = engine
        self.assignment = assignment
        self._address = course.gradebook_address
        self._last_used: SavedResult | None = None
        with engine.begin() as db:
            with self._naming_damage("a result"):
                rows = db.execute(RESULTS.select().filter_by(assignment=assignment.name))
                # The format of each student's result. A later one than ours stops us here, before any change.
                self._formats = {row.student: format_of(row.result) for row in rows}
            removed = RemovedMarks(course, assignment)
            points_before = stored_points(db, assignment.name)
            self._ids = sync_assignment(db, course, assignment, removed)
            _replace_remarks(db, assignment.name, REMOVED_QUESTIONS, removed.remarks())
            self._rows = MarkRows(assignment, self._ids, removed)
            self._penalised = self._students_with_a_penalty(db)
            follow_rubrics(db, assignment)
            ledger = Ledger(db, assignment)
            ledger.follow_points(points_before)
            self._decided = set(ledger.decisions())

    @property
    def has_results(self) -> bool:
        """Whether anyone has been graded on this assignment."""
        return bool(self._formats)

    def saved(self, student: str) -> SavedResult | None:
        """A student's stored result, if there is one.

        The last is kept at hand, since several steps in a row ask for it, and under our lock nobody else writes it.
        """
        if _storable(student) not in self._formats:
            return None
        if self._last_used is None or self._last_used.result.student != student:
            with self.engine.begin() as db, self._naming_damage(f"the result of {student}"):
                self._last_used = decode(db.execute(FIND_RESULT, self._place(student)).mappings().one())
        return self._last_used

    def save(self, saved: SavedResult, timestamp: datetime | None, name: str) -> None:
        """Store a result. What could not be graded gets no rows in nbgrader's tables, where it would read as 0."""
        result = replace(saved.result, notebooks={}, documents={})
        earlier = self.saved(result.student) or saved
        unconfirmed = set(earlier.changed_since_marked)
        with self.engine.begin() as db:
            if result.graded:
                enrol(db, result.student, name)
                unconfirmed = self._rows.write(db, result, timestamp, _edited(earlier.result, result), unconfirmed)
            else:
                # Any marks stay, and so does the memory of which answers they were given for.
                result = replace(result, answers=earlier.result.answers, work=earlier.result.work)
            saved = replace(saved, result=result, changed_since_marked=tuple(sorted(unconfirmed)))
            place = self._place(result.student)
            row = place | encode(saved)
            db.execute(DELETE_RESULT, place)
            db.execute(RESULTS.insert(), row)
        self._formats[place["student"]] = FORMAT
        self._last_used = decode(row)  # exactly as a later run will read it, down to 1.0 in place of 1

    def grade(self, saved: SavedResult) -> Grade | None:
        """A result with its marks and comments. None if rows are missing, which grading again will add."""
        result = saved.result
        if not result.graded:
            if self.submission(result.student):
                result = replace(result, notes=(*result.notes, SCORE_OF_AN_EARLIER_RUN))
            return Grade(result, (), self.assignment.all_points)
        with self.engine.begin() as db:
            submission = self._rows.submission(db, result.student)
            if submission is None:  # removed with `nbgrader db`
                return None
            marks = self._rows.marks(db, submission, set(saved.changed_since_marked))
            comments = self._rows.comments(db, submission)
        if marks is None:
            return None
        if stale := ", ".join(mark.id for mark in marks if mark.stale):
            text = f"These answers, or their questions, have changed since they were marked by hand: {stale}."
            result = replace(result, notes=(*result.notes, Note(text, attention=True)))
        return Grade(result, marks, self.assignment.all_points, submission.timestamp, comments)

    def as_decided(self, saved: SavedResult, notes: Iterable[Note]) -> tuple[Note, ...]:
        """A student's notes. Those that a person has accepted or overruled no longer ask for attention."""
        return tuple(
            Note(note.text) if note.attention and flag_id(saved, note) in self._decided else note for note in notes
        )

    def keep_earlier_answers(self, earlier: Result, later: Result) -> None:
        """Before a resubmission is saved, keep the answers that it replaces. `earlier` has to have its notebooks."""
        with self.engine.begin() as db:
            keep_earlier_answers(Ledger(db, self.assignment), earlier, later)

    def marker_progress(self) -> list[MarkerProgress]:
        """How far each marker has got with the written answers."""
        with self.engine.begin() as db:
            return marker_progress(Ledger(db, self.assignment))

    def disputes(self) -> int:
        """How many changes conflict with another marker's, and have not been decided on."""
        with self.engine.begin() as db:
            return sum(refusal.cause == "conflict" for _, refusal in unsettled(Ledger(db, self.assignment)))

    def submission(self, student: str) -> Any:
        """A student's row in nbgrader's table of submissions, or None."""
        with self.engine.begin() as db:
            return self._rows.submission(db, _storable(student))

    def keep_penalty(self, grade: Grade) -> None:
        """Put the late penalty where stock nbgrader's feedback and export look for it."""
        student = grade.result.student
        if grade.result.graded and (grade.lateness.penalty or student in self._penalised):
            with self.engine.begin() as db:
                self._rows.write_penalty(db, grade)
            self._penalised.add(student)

    def keep_remarks(self, topic: str, lines: list[str]) -> None:
        """Replace what is stored about the whole batch under this topic."""
        with self.engine.begin() as db:
            _replace_remarks(db, self.assignment.name, topic, lines)

    def remarks(self) -> dict[str, list[str]]:
        """What is stored about the whole batch, by topic."""
        with self.engine.begin() as db, self._naming_damage("a remark"):
            return read_remarks(db, self.assignment.name)

    def due_dates(self) -> DueDates:
        """The deadline and the extensions that were set in formgrader."""
        extensions = sql.select(SUBMISSIONS.c.student_id, SUBMISSIONS.c.extension)
        with self.engine.begin() as db:
            due = db.scalar(sql.select(ASSIGNMENTS.c.duedate).filter_by(id=self._ids.assignment))
            rows = db.execute(extensions.filter_by(assignment_id=self._ids.assignment))
            extra_time = {student: extension for student, extension in rows if extension}
        return DueDates(due and due.replace(tzinfo=UTC), extra_time)

    def _place(self, student: str) -> dict[str, str]:
        return {"assignment": self.assignment.name, "student": _storable(student)}

    def _students_with_a_penalty(self, db: sql.Connection) -> set[str]:
        query = (
            sql.select(SUBMISSIONS.c.student_id)
            .filter_by(assignment_id=self._ids.assignment)
            .join(SUBMITTED_NOTEBOOKS)
            .where(SUBMITTED_NOTEBOOKS.c.late_submission_penalty != 0)
        )
        return set(db.scalars(query))

    @contextmanager
    def _naming_damage(self, what: str) -> Iterator[None]:
        try:
            yield
        except (JSONDecodeError, msgspec.ValidationError) as error:
            cause = f"{what} for {self.assignment.name} is damaged ({error}). Restore the gradebook from a backup"
            raise unusable(self._address, cause) from error


def follow_rubrics(db: sql.Connection, assignment: Assignment) -> list[str]:
    """Take over changes to the source's rubrics. What that did to marks is returned, and kept for the class report."""
    changes = Ledger(db, assignment).follow_source()
    if changes:
        _replace_remarks(db, assignment.name, RUBRIC_CHANGES, changes)
    return changes


def read_results(engine: sql.Engine, assignment: str, student: str | None = None) -> list[SavedResult]:
    """Everyone's stored result, or one student's. Unlike a `Gradebook`, this need not wait for a regrade to end."""
    query = RESULTS.select().filter_by(assignment=assignment)
    with engine.begin() as db:
        rows = db.execute(query if student is None else query.filter_by(student=_storable(student))).mappings().all()
    return [decode(row) for row in rows]


def read_fingerprints(db: sql.Connection, assignment: str) -> dict[str, str]:
    """By student, what their result was made from. It is a quick way to tell whether anyone has been graded anew."""
    query = sql.select(RESULTS.c.student, RESULTS.c.fingerprint).filter_by(assignment=assignment)
    return {row.student: row.fingerprint for row in db.execute(query)}


def read_remarks(db: sql.Connection, assignment: str) -> dict[str, list[str]]:
    """What is stored about the whole batch, by topic."""
    query = REMARKS.select().filter_by(assignment=assignment).order_by(REMARKS.c.topic)
    return {row.topic: row.lines for row in db.execute(query)}


def _replace_remarks(db: sql.Connection, assignment: str, topic: str, lines: list[str]) -> None:
    place = {"assignment": assignment, "topic": topic}
    db.execute(REMARKS.delete().filter_by(**place))
    if lines:
        db.execute(REMARKS.insert(), {**place, "lines": lines})


def _edited(earlier: Result, result: Result) -> set[str]:
    """The answers that the student has changed. A digest can also change with the assignment, but `work` cannot."""
    if earlier.work == result.work:
        return set()
    return {key for key, digest in result.answers.items() if earlier.answers.get(key, digest) != digest}


def _storable(student: str) -> str:
    """A folder's name need not be valid UTF-8, but text in a database must."""
    return student.encode(errors="backslashreplace").decode()
