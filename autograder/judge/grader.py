"""One submission, from its files to its result: choose, rebuild, run, check."""

import hashlib
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from ..assignment import Assignment, Cell, Notebook
from ..checks.suite import BrokenChecksError, Suite
from ..collect.files import Submission
from ..errors import UngradableError
from ..plain.calls import STOPPED, TIMEOUT
from ..repair.choose import Candidate, choose_notebooks
from ..repair.rebuild import rebuild
from ..result import Note, Question, Result
from ..run.session import Session
from ..run.template import Conditions, Template
from .answers import digest_answers
from .questions import RanCell, describe_trouble, score_asserts, score_checks
from .reference import LiveExaminer, start_reference

PICTURES = (".png", ".jpg", ".jpeg", ".gif")
# The graded checks replace the self-check, so in grading it does nothing.
SILENT_SELFCHECK = b"check = summary = lambda *args: None\nanswered = lambda *args: True\n"


@dataclass(frozen=True)
class Task:
    """Everything but the student's files on which a result depends."""

    assignment: Assignment
    seed: str
    conditions: Conditions

    @cached_property
    def digest(self) -> str:
        settings = self.conditions.limits, self.conditions.policy.readable
        return hashlib.sha256(repr((self.assignment.digest, self.seed, settings)).encode()).hexdigest()


@dataclass(frozen=True)
class Graded:
    result: Result
    notebooks: dict[str, list[RanCell]] = field(default_factory=dict)
    pictures: dict[str, bytes] = field(default_factory=dict)  # the student's own, which their text may show
    retry: bool = False  # the grader failed, so the next run should not take this result as settled


class Grader:
    """Keeps what one student after another can share: the collected checks and the running reference."""

    def __init__(self, task: Task, template: Template) -> None:
        self.task, self.assignment, self.template = task, task.assignment, template
        self._examiners: dict[str, LiveExaminer] = {}
        self._open = ExitStack()

    def grade(self, student: str, submission: Submission) -> Graded:
        try:
            choice = choose_notebooks(self.assignment, submission.files, submission.refused)
        except UngradableError as error:
            return ungraded(student, self.assignment, str(error))
        questions, notes, answers, notebooks = [], list(choice.notes), {}, {}
        for notebook in self.assignment.notebooks:
            if found := choice.found.get(notebook.name):
                ran, scored, remarks = self._grade_notebook(notebook, found, submission.files)
            else:
                ran, scored, remarks = (
                    [RanCell(cell) for cell in notebook.cells],
                    _absent(notebook, choice.unreadable),
                    [],
                )
            prefix = f"{notebook.name}.ipynb: " * (len(self.assignment.notebooks) > 1)
            notes += [replace(note, text=prefix + note.text) for note in remarks]
            questions += scored
            answers |= digest_answers(notebook.name, [item.cell for item in ran])
            notebooks[notebook.name] = ran
        result = Result(student, self.assignment.max_score, tuple(questions), tuple(notes), True, answers)
        beside = files_beside(next(iter(choice.found.values())).path, submission.files)
        return Graded(
            result, notebooks, {name: data for name, data in beside.items() if name.lower().endswith(PICTURES)}
        )

    def _grade_notebook(
        self, notebook: Notebook, found: Candidate, files: Mapping[str, bytes]
    ) -> tuple[list[RanCell], list[Question], list[Note]]:
        rebuilt = rebuild(notebook, found.cells)
        with self.session(files_beside(found.path, files)) as session:
            ran = run_cells(session, rebuilt.cells)
            scored = [score_asserts(notebook.name, item) for item in ran if item.cell.role == "asserts"]
            if asked := notebook.with_role("check"):
                scored += self._score_checks(notebook, asked, ran, session)
            out_of_time = session.seconds_left <= 0
        order = [cell.id for cell in notebook.cells]
        scored.sort(key=lambda question: order.index(question.id))
        stopped = [item for item in ran if item.run.error and item.run.error.kind in (TIMEOUT, STOPPED)]
        notes = [*rebuilt.notes, *(Note(describe_trouble(item)) for item in stopped[:5])]
        if any(output.kind == "cut" for item in ran for output in item.run.outputs):
            notes.append(Note("Very long output was cut short."))
        if rebuilt.reordered:
            lost_points = any(question.outcome != "passed" for question in scored)
            notes.append(Note("The cells were not in the handout's order.", attention=lost_points))
        if out_of_time:
            notes.append(Note("The notebook used up all its time, so not everything was run.", attention=True))
        notes += [
            Note(f"{question.id} has no score. {question.message}", attention=True)
            for question in scored
            if question.outcome == "grader_error"
        ]
        return ran, scored, notes

    def _score_checks(
        self, notebook: Notebook, asked: list[Cell], ran: list[RanCell], session: Session
    ) -> list[Question]:
        try:
            return score_checks(notebook.name, asked, ran, session, self.examiner(notebook))
        except BrokenChecksError:
            message = "The checks could not be loaded; `lenses release` says why."
            return [
                Question(cell.id, notebook.name, None, cell.points or 0.0, "grader_error", message) for cell in asked
            ]

    def session(self, students_files: Mapping[str, bytes]) -> Session:
        editable = {name: students_files[name] for name in self.assignment.editable_files if name in students_files}
        files = {**students_files, **self.assignment.files, **editable}
        if self.assignment.checks:
            files = {name: content for name, content in files.items() if not name.startswith("selfcheck/")}
            files["selfcheck.py"] = SILENT_SELFCHECK
        return Session(self.template, self.task.conditions, files)

    @cached_property
    def suite(self) -> Suite:
        # Python imports a name once, so each version of the checks needs a name of its own.
        folder = Path(tempfile.mkdtemp(dir=self.template.home))
        path = folder / f"checks_{folder.name}.py"
        path.write_text(self.assignment.checks, encoding="utf-8")
        return Suite(path)

    def examiner(self, notebook: Notebook) -> LiveExaminer:
        if notebook.name not in self._examiners:
            suite, session = self.suite, self._open.enter_context(self.session({}))
            start_reference(session, self.assignment, notebook)
            self._examiners[notebook.name] = LiveExaminer(suite, self.task.seed, session, self.assignment)
        return self._examiners[notebook.name]

    def close(self) -> None:
        self._open.close()


def run_cells(session: Session, cells: tuple[Cell, ...], keep_output: bool = True) -> list[RanCell]:
    # Each assert cell is a question, so where there are any, nothing is cut short for an earlier cell's time-out.
    patient = any(cell.role == "asserts" for cell in cells)
    ran, number = [], 0
    for cell in cells:
        if cell.kind != "code" or cell.role == "check":
            ran.append(RanCell(cell))
        else:
            number += 1
            run = session.run_cell(cell.text, cell.role != "asserts", keep_output, patient)
            ran.append(RanCell(cell, run, number))
    return ran


def files_beside(notebook: str, files: Mapping[str, bytes]) -> dict[str, bytes]:
    """The student's files as the notebook sees them, from its own folder."""
    folder = notebook.rpartition("/")[0] + "/"
    return {name.removeprefix(folder): data for name, data in files.items() if folder == "/" or name.startswith(folder)}


def ungraded(student: str, assignment: Assignment, cause: str) -> Graded:
    note = Note(f"Nothing could be graded. {cause}", attention=True)
    return Graded(Result(student, assignment.max_score, notes=(note,), graded=False))


def _absent(notebook: Notebook, unreadable: bool) -> list[Question]:
    """A notebook that is missing scores 0. One that may merely be unreadable has no score."""
    message = f"{notebook.name}.ipynb was not handed in" + (", or could not be read." if unreadable else ".")
    return [
        Question(cell.id, notebook.name, None if unreadable else 0.0, cell.points or 0.0, "unanswered", message)
        for cell in notebook.with_role("asserts", "check")
    ]
