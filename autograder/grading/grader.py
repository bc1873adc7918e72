"""One submission, from its files to its result: choose, rebuild, run, check."""

import re
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from ..checks.calls import Error
from ..checks.suite import BrokenChecksError, Suite
from ..model.assignment import Assignment, Cell, Notebook
from ..model.errors import UngradableError
from ..model.result import Note, QuestionResult, Result
from ..model.submission import Submission
from ..sandbox.host.session import Session
from ..sandbox.host.template import Template
from .answers import digest, digest_answers, is_blank
from .asserts import score_asserts
from .cells import RanCell, as_shown, remarks_on, run_cells
from .questions import score_checks
from .reference import LiveExaminer, start_reference
from .repair.choose import Candidate, choose_notebooks
from .repair.rebuild import rebuild
from .setup import Setup

DOCUMENTS = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".heic", ".pdf", ".doc", ".docx", ".odt", ".md", ".tex")
COPY_NUMBER = re.compile(r"(-\d\d?| ?\(\d+\))(?=\.py$)")
# The graded checks replace the self-check, so in grading it does nothing.
SILENT_SELFCHECK = b"check = summary = lambda *args: None\nanswered = lambda *args: True\n"


class Grader:
    """Keeps what one student after another can share: the collected checks and the running reference."""

    def __init__(self, setup: Setup, template: Template) -> None:
        self.setup, self.assignment, self.template = setup, setup.assignment, template
        self._examiners: dict[str, LiveExaminer] = {}
        self._errors: dict[str, dict[str, Error | None]] = {}
        self._open = ExitStack()

    def grade(self, student: str, submission: Submission) -> Result:
        try:
            choice = choose_notebooks(self.assignment, submission.files, submission.refused)
        except UngradableError as error:
            return ungraded(student, self.assignment, str(error))
        beside = files_beside(next(iter(choice.found.values())).path, submission.files)
        documents = {
            name: content
            for name, content in beside.items()
            if name.lower().endswith(DOCUMENTS) and content != self.assignment.files.get(name)
        }
        questions: list[QuestionResult] = []
        notes, answers, notebooks = list(choice.notes), dict[str, str](), {}
        for notebook in self.assignment.notebooks:
            if found := choice.found.get(notebook.name):
                ran, scored, remarks = self._grade_notebook(notebook, found, submission.files)
                prefix = f"{notebook.name}.ipynb: " * (len(self.assignment.notebooks) > 1)
                notes += [replace(note, text=prefix + note.text) for note in remarks]
            else:
                ran, scored = [RanCell(cell) for cell in notebook.cells], _absent(notebook, choice.unreadable)
            questions += scored
            answers |= digest_answers(notebook.name, [item.cell for item in ran], documents)
            notebooks[notebook.name] = ran
        written = (item.cell for ran in notebooks.values() for item in ran if item.cell.role == "written")
        if documents and any(map(is_blank, written)):
            notes.append(Note(f"Written answers that are blank may be in: {', '.join(list(documents)[:5])}.", True))
        work = digest(
            repr(([found.cells for found in choice.found.values()], [*map(digest, documents.values())])).encode()
        )
        shown = {name: tuple(map(as_shown, ran)) for name, ran in notebooks.items()}
        return Result(
            student,
            self.assignment.max_score,
            tuple(questions),
            tuple(notes),
            answers=answers,
            work=work,
            notebooks=shown,
            documents=documents,
        )

    def _grade_notebook(
        self, notebook: Notebook, found: Candidate, files: Mapping[str, bytes]
    ) -> tuple[list[RanCell], list[QuestionResult], list[Note]]:
        rebuilt = rebuild(notebook, found.cells)
        with self.session(files_beside(found.path, files)) as session:
            ran = run_cells(session, rebuilt.cells)
            scored = list(score_asserts(notebook.name, ran, lambda: self._reference_errors(notebook)))
            if asked := notebook.with_role("check"):
                scored += self._score_checks(notebook, asked, ran, session)
        order = [cell.id for cell in notebook.cells]
        scored.sort(key=lambda question: order.index(question.id))
        return ran, scored, [*rebuilt.notes, *remarks_on(ran, scored, rebuilt.reordered, session.seconds_left <= 0)]

    def _reference_errors(self, notebook: Notebook) -> dict[str, Error | None]:
        if notebook.name not in self._errors:
            with self.session({}) as session:
                ran = run_cells(session, notebook.solved(), keep_output=False)
            self._errors[notebook.name] = {item.cell.id: item.run.error for item in ran if item.cell.role == "asserts"}
        return self._errors[notebook.name]

    def _score_checks(
        self, notebook: Notebook, asked: list[Cell], ran: list[RanCell], session: Session
    ) -> list[QuestionResult]:
        try:
            return score_checks(notebook.name, asked, ran, session, self.examiner(notebook))
        except BrokenChecksError:
            message = "The checks could not be loaded; `lenses release` says why."
            return [
                QuestionResult(cell.id, notebook.name, None, cell.points or 0.0, "grader_error", message)
                for cell in asked
            ]

    def session(self, students_files: Mapping[str, bytes]) -> Session:
        # An LMS or a browser renames a second helper.py to helper-1.py or helper (1).py.
        students_files = {
            **{COPY_NUMBER.sub("", name): data for name, data in students_files.items()},
            **students_files,
        }
        editable = {name: students_files[name] for name in self.assignment.editable_files if name in students_files}
        files = {**students_files, **self.assignment.files, **editable}
        if self.assignment.checks:
            files = {name: content for name, content in files.items() if not name.startswith("selfcheck/")}
            files["selfcheck.py"] = SILENT_SELFCHECK
        return Session(self.template, self.setup.conditions, files)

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
            self._examiners[notebook.name] = LiveExaminer(suite, self.setup.seed, session, self.assignment)
        return self._examiners[notebook.name]

    def close(self) -> None:
        self._open.close()


def files_beside(notebook: str, files: Mapping[str, bytes]) -> dict[str, bytes]:
    """The student's files as the notebook sees them, from its own folder."""
    folder = notebook.rpartition("/")[0] + "/"
    return {name.removeprefix(folder): data for name, data in files.items() if folder == "/" or name.startswith(folder)}


def ungraded(student: str, assignment: Assignment, cause: str) -> Result:
    note = Note(f"Nothing could be graded. {cause}", attention=True)
    return Result(student, assignment.max_score, notes=(note,), contents="unreadable")


def _absent(notebook: Notebook, unreadable: bool) -> list[QuestionResult]:
    """A notebook that is missing scores 0. One that may merely be unreadable has no score."""
    message = f"{notebook.name}.ipynb was not handed in" + (", or could not be read." if unreadable else ".")
    return [
        QuestionResult(cell.id, notebook.name, None if unreadable else 0.0, cell.points or 0.0, "unanswered", message)
        for cell in notebook.with_role("asserts", "check")
    ]
