"""The class as the marking page sees it: whose answers are the same, in which order they come, and who is flagged."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sql

from ..course.course import Course
from ..gradebook.flags import flag_id
from ..gradebook.saved import SavedResult
from ..gradebook.shown_cells import NotebookFiles
from ..gradebook.store import read_remarks, read_results
from ..grading.records import OUTDATED, notes_on
from ..grading.repair.choose import DOCUMENTS
from ..grading.setup import Setup
from ..lms.collecting.origin import Origin, origins
from ..model.answer_cells import cells_behind
from ..model.assignment import Cell
from ..model.attachments import PASTED_PICTURE
from ..model.digests import digest_of
from ..model.result import Result
from ..reports.pages import sentence
from .anonymity import Redactor, alias_of
from .ordering import similar_together

LONGEST_COMPARED = 3000  # characters of an answer, when looking for similar ones
LONGEST_EXCERPT = 140
BLANK = "blank"


@dataclass(frozen=True)
class _Answer:
    identity: str  # equal for two students only if a marker would see exactly the same
    text: str = field(compare=False)  # on one line, and without the student's name


@dataclass(frozen=True)
class Student:
    """One student who has a result."""

    id: str
    alias: str
    name: str
    saved: SavedResult
    flags: dict[str, str]  # the text of each note that asks for attention, by its id
    redactor: Redactor


class Roster:
    """A snapshot of one assignment's results. `update` reads them again."""

    def __init__(self, course: Course, setup: Setup) -> None:
        self.course = course
        self.setup = setup
        self.name = setup.assignment.name
        self.students: dict[str, Student] = {}  # by alias
        self.notebooks = NotebookFiles(course, self.name)
        self._has_ungraded = False
        self._remarks: dict[str, list[str]] = {}
        self._answers: dict[tuple[str, str], dict[str, _Answer]] = {}  # by student and version of their notebooks

    def alias(self, student: str) -> str:
        return alias_of(self.setup.seed, self.name, student)

    def update(self, engine: sql.Engine) -> None:
        """Take in everyone who has both a result and a folder in submitted/, as an export does."""
        present = set(self.course.students(self.name))
        known = origins(self.course, self.name)
        results = [saved for saved in read_results(engine, self.name) if saved.result.student in present]
        students = [self._student(saved, known.get(saved.result.student, Origin())) for saved in results]
        self.students = {student.alias: student for student in sorted(students, key=lambda one: one.alias)}
        self._has_ungraded = len(students) < len(present)
        with engine.begin() as db:
            self._remarks = read_remarks(db, self.name)

    def _student(self, saved: SavedResult, origin: Origin) -> Student:
        notes = [note for note in notes_on(saved, saved.result, origin, self.setup) if note.attention]
        if not saved.overwritten:  # grading again mends this for the whole class, and the page says so once
            notes = [note for note in notes if note != OUTDATED]
        student = saved.result.student
        flags = {flag_id(saved, note): note.text for note in notes}
        return Student(student, self.alias(student), origin.name, saved, flags, Redactor(student, origin))

    @property
    def is_outdated(self) -> bool:
        """Whether `lenses grade` has something to do again."""
        results = (student.saved for student in self.students.values())
        has_changed = any(saved.setup != self.setup.digest and not saved.overwritten for saved in results)
        return has_changed or self._has_ungraded

    def remarks(self) -> list[dict[str, Any]]:
        """What needs attention in the batch as a whole, such as files in the download that were not collected."""
        return [
            {"id": digest_of(topic, lines)[:20], "title": topic, "lines": [sentence(line) for line in lines]}
            for topic, lines in self._remarks.items()
        ]

    def flagged(self) -> list[dict[str, Any]]:
        """Those who need attention, and first those who have no score."""
        students = [student for student in self.students.values() if student.flags]
        return [
            {
                "student": student.alias,
                "graded": student.saved.result.graded,
                "causes": [
                    {"id": flag, "html": sentence(student.redactor.text(text))} for flag, text in student.flags.items()
                ],
            }
            for student in sorted(students, key=lambda student: student.saved.result.graded)
        ]

    def groups(self, question: str) -> list[dict[str, Any]]:
        """The sets of identical answers, with similar sets one after another and the blanks last."""
        members: dict[_Answer, list[Student]] = defaultdict(list)
        for student in self.students.values():
            if student.saved.result.graded and question in student.saved.result.answers:
                members[self._answers_of(student)[question]].append(student)
        written = [answer for answer in members if answer.identity != BLANK]
        ordered = [written[place] for place in similar_together(tuple(answer.text for answer in written))]
        blank = [answer for answer in members if answer.identity == BLANK]
        return [
            {"students": [student.alias for student in members[answer]], "excerpt": answer.text[:LONGEST_EXCERPT]}
            for answer in ordered + blank
        ]

    def _answers_of(self, student: Student) -> dict[str, _Answer]:
        version = student.id, student.saved.notebooks
        if version in self._answers:
            return self._answers[version]
        result = self.notebooks.restore(student.saved.result, student.saved.notebooks)
        # "See my sketch" means something else from each student, and nothing is known of a notebook that is lost.
        is_unique = not result.notebooks or self.has_documents(result)
        cells = self.setup.assignment.scored_cells
        written = [question for question in result.answers if question in cells and cells[question].marked_by_hand]
        answers = {key: _answer(result, key, cells[key], student.redactor, is_unique) for key in written}
        if result.notebooks:  # otherwise a regrade may be just replacing them
            self._answers[version] = answers
        return answers

    def has_documents(self, result: Result) -> bool:
        """Whether pictures or PDFs were handed in beside the notebook."""
        folder = self.course.autograded(result.student, self.name)
        names = (path.relative_to(folder).as_posix() for path in folder.rglob("*"))
        return any(name.lower().endswith(DOCUMENTS) and name not in self.setup.assignment.files for name in names)


def _answer(result: Result, question: str, source: Cell, redactor: Redactor, is_unique: bool) -> _Answer:
    if not result.answers[question]:
        return _Answer(BLANK, "")
    cells = cells_behind(result, question, source)
    # Spaces can change what code does, but not what prose says.
    texts = [cell.text.strip() if cell.kind == "code" else cell.text.split() for cell in cells]
    outputs = [(cell.outputs, cell.error) for cell in cells]
    identity = digest_of(result.answers[question], texts, outputs, result.student if is_unique else "")
    text = " ".join(PASTED_PICTURE.sub("", redactor.cell(cell).text) for cell in cells)
    return _Answer(identity, " ".join(text.split())[:LONGEST_COMPARED])
