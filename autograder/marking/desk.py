"""Everything that the marking page asks about one assignment, answered from the course as it is at that moment.

A desk never takes the course's lock, so marking goes on during a regrade. Each of its transactions is short.
"""

import secrets
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from threading import RLock
from typing import Any

import sqlalchemy as sql

from ..course.config import CONFIG_FILE
from ..course.course import Course
from ..course.database import database_file, holds_results, unusable
from ..gradebook.connection import connect, for_reading
from ..gradebook.earlier_answers import earlier_answer
from ..gradebook.ledger import Ledger
from ..gradebook.store import follow_rubrics, read_fingerprints, read_results
from ..grading.setup import Setup
from ..model.digests import digest_of
from ..model.errors import LensesError
from ..model.marking import Action, ItemChange, MarkChange
from .questions import describe_questions
from .roster import Roster
from .standing import Json, conflict_entries, mark_entries, shared_entries, with_students_renamed
from .watching import Watch
from .work import Work


class Desk:
    """Safe to use from several threads."""

    def __init__(self, course: Course, name: str) -> None:
        course.require(name)
        self.course = course
        self.name = name
        self._require_graded()
        self.engine = connect(course)
        self.reader = for_reading(self.engine)
        gradebook = database_file(course.gradebook_address)
        self._source = Watch(lambda: [course.root / CONFIG_FILE, *course.source(name).rglob("*")])
        self._report = Watch(lambda: [course.report(name)])  # every command that changes a result ends by writing it
        self._gradebook = Watch(lambda: [gradebook]) if gradebook else None
        self._lock = RLock()
        self._run = secrets.token_hex(4)  # tells this run's versions from those of an earlier one
        self._version = 0
        self._marks: dict[str, tuple[int, Json]] = {}  # each with the version in which it last changed
        self._fingerprints: object = None
        self._outline: Json | None = None
        self._source_problem = ""
        self.source_changes: list[str] = []
        self._source.has_changed()
        self._read_source()

    def _require_graded(self) -> None:
        if not holds_results(self.course.gradebook_address) or not self.course.students(self.name):
            raise LensesError(f"There is nothing to mark yet. Run `lenses grade {self.name} DOWNLOAD` first.")

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def ledger(self, only_reads: bool = False) -> Iterator[Ledger]:
        """One transaction. What was done in it is on the disk when the block ends."""
        try:
            with (self.reader if only_reads else self.engine).begin() as db:
                yield Ledger(db, self.roster.setup.assignment)
        except sql.exc.DatabaseError as error:
            raise unusable(self.course.gradebook_address, error.orig) from error

    def outline(self) -> Json:
        """The questions, with their answers in order, the students, and the flags. Marking changes none of it."""
        with self._lock:
            if self._outline is None:
                questions = list(describe_questions(self.roster.setup.assignment))
                for question in questions:
                    question["groups"] = self.roster.groups(question["key"]) if question["written"] else []
                students = self.roster.students
                outline = {
                    "questions": questions,
                    "students": {alias: {"id": one.id, "name": one.name} for alias, one in students.items()},
                    "flagged": self.roster.flagged(),
                    "remarks": self.roster.remarks(),
                }
                answers = [student.saved.notebooks for student in students.values()]
                self._outline = outline | {"version": digest_of(outline, answers)}
            return self._outline

    def exchange(self, actions: Sequence[Action], cursor: str) -> Json:
        """Carry out a page's actions, and tell it what has changed since it was given `cursor`."""
        actions = [self.with_student_ids(action) for action in actions]
        with self.ledger(only_reads=not actions) as ledger:
            for action in actions:
                ledger.carry_out(action)
        with self._lock:
            run, _, version = cursor.partition("-")
            since = int(version) if run == self._run and version.isdecimal() else 0
            if actions and since:
                self._read_marks(_touched_by(actions))  # this is quick, and the page's next poll brings the rest
            else:
                self._catch_up()
            with self.ledger(only_reads=True) as ledger:
                shared, conflicts = shared_entries(ledger), conflict_entries(ledger, self.roster.alias)
            return {
                "cursor": f"{self._run}-{self._version}",
                "marks": {key: entry for key, (changed, entry) in self._marks.items() if changed > since},
                "shared": shared,
                "conflicts": conflicts,
                "outlineVersion": self.outline()["version"],
                "notices": self._notices(),
            }

    def history(self, most: int) -> list[Action]:
        """The latest actions of all markers."""
        with self.ledger(only_reads=True) as ledger:
            return [with_students_renamed(action, self.roster.alias) for action in ledger.history(most)]

    def work(self, alias: str, with_names: bool = False) -> Work:
        """A student's work. An unknown alias is a KeyError."""
        student = self.roster.students[alias]
        [saved] = read_results(self.reader, self.name, student.id) or [student.saved]
        return Work(self.roster, student, saved, with_names)

    def answer(self, work: Work, question: str, since: str | None = None) -> Json:
        """An answer, with what has changed since the version whose digest is `since`, or else since it was marked."""
        with self.reader.begin() as db:
            earlier = earlier_answer(db, self.name, work.result.student, question, since)
        return work.answer(question, earlier)

    def with_student_ids(self, action: Action) -> Action:
        """An action from a page, in the gradebook's terms. An unknown alias stays, and its change is then refused."""
        students = self.roster.students
        return with_students_renamed(action, lambda alias: students[alias].id if alias in students else alias)

    def _read_source(self) -> None:
        course = Course.open(self.course.root)
        roster = Roster(course, Setup.of(course, self.name))
        with self.engine.begin() as db:
            self.source_changes = follow_rubrics(db, roster.setup.assignment) or self.source_changes
        roster.update(self.reader)
        self.roster, self._outline, self._source_problem = roster, None, ""

    def _catch_up(self) -> None:
        """Take in what others have done: an edit of the source, a regrade, a merge, or marks from another page."""
        is_new_source = self._source.has_changed()
        if is_new_source:
            try:
                self._read_source()
            except (LensesError, OSError) as error:
                self._source_problem = f"The source cannot be read, so its last version is shown. {error}"
        is_new_report = self._report.has_changed()
        if is_new_source or is_new_report or self._gradebook is None or self._gradebook.has_changed():
            with self.reader.begin() as db:
                fingerprints = read_fingerprints(db, self.name)
            if is_new_report or fingerprints != self._fingerprints:
                self.roster.update(self.reader)
                self._fingerprints, self._outline = fingerprints, None
            self._read_marks(self._worth_showing())

    def _worth_showing(self) -> dict[str, list[str] | None]:
        """Whose marks the page needs: all on a written question, and otherwise those of the attention queue."""
        students = self.roster.students.values()
        looked_at = [student.id for student in students if student.flags or student.saved.changed_since_marked]
        cells = self.roster.setup.assignment.scored_cells
        return {question: None if cell.marked_by_hand else looked_at for question, cell in cells.items()}

    def _read_marks(self, wanted: dict[str, list[str] | None]) -> None:
        aliases = {student.id: alias for alias, student in self.roster.students.items()}
        self._version += 1
        for question, students in wanted.items():
            with self.ledger(only_reads=True) as ledger:
                marks = ledger.marks(question, students)
            known = {student: mark for student, mark in marks.items() if student in aliases}
            for key, entry in mark_entries(question, known, aliases.__getitem__).items():
                if key not in self._marks or self._marks[key][1] != entry:
                    self._marks[key] = self._version, entry

    def _notices(self) -> list[str]:
        notices = [self._source_problem, *self.source_changes]
        if self.roster.is_outdated:
            notices.append(
                "Some work has not been graded since it came or the assignment changed. "
                f"Run `lenses grade {self.name}` before you export. You can go on marking while it runs."
            )
        return [notice for notice in notices if notice]


def _touched_by(actions: Sequence[Action]) -> dict[str, Any]:
    """By question, the students whose marks these actions are about, or None for all of them."""
    changes = [change for action in actions for change in action.changes]
    students = defaultdict(list)
    for change in changes:
        if isinstance(change, MarkChange):
            students[change.question].append(change.target)
    return students | {change.question: None for change in changes if isinstance(change, ItemChange)}
