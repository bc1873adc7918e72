"""One run of one notebook: its cells in a new sandbox, then its tests and checks."""

import re
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ..checks.calls import Error
from ..model.assignment import Cell, Notebook
from ..model.ipynb import filled_in
from ..model.result import QuestionResult
from ..sandbox.host.session import Session
from ..sandbox.host.template import Templates
from ..sandbox.preloading import level_for
from .assert_cells import score_asserts
from .cells import RanCell, run_cells
from .privacy.disclosure import Disclosure
from .repair.parse import as_seen_in_grading
from .setup import Setup

if TYPE_CHECKING:  # these load pytest, which an assignment of assert cells should not have to wait for
    from ..checks.suite import Suite
    from .live_reference import LiveExaminer

# An LMS or a browser renames a second helper.py to helper-1.py or helper (1).py.
COPY_NUMBER = re.compile(r"(-\d\d?| ?\(\d+\))(?=\.py$)")
# The graded checks replace the self-check, so in grading it does nothing.
SILENT_SELFCHECK = b"check = summary = lambda *args: None\nanswered = lambda *args: True\n"


@dataclass(frozen=True)
class FilesBeside:
    """What lies beside a notebook when it starts, apart from the assignment's own files."""

    handed_in: Mapping[str, bytes]
    inherited: Mapping[str, bytes]  # written by the notebooks before it
    inherited_unseen: bool = False  # a hidden test may have written some of those


@dataclass(frozen=True)
class Run:
    """All that came of one run."""

    cells: list[RanCell]
    questions: list[QuestionResult]  # in the handout's order
    call_errors: dict[str, list[Error]]  # what the checks' calls raised, by question
    disclosure: Disclosure
    written: dict[str, bytes]  # the files that its cells saved
    out_of_time: bool


class Runner:
    """Keeps what one student after another can share: the collected checks and the running reference."""

    def __init__(self, setup: Setup, templates: Templates) -> None:
        self.setup = setup
        self.assignment = setup.assignment
        self.templates = templates
        self._examiners: dict[str, LiveExaminer] = {}
        self._references = ExitStack()

    def run(self, notebook: Notebook, cells: Sequence[Cell], files: FilesBeside, strict: bool = False) -> Run:
        """A `strict` run is Jupyter's own, and is made only for its scores."""
        hides_code = any(cell.hides_code for cell in cells)
        with self.session(cells, files) as session:
            ran = run_cells(session, cells, keep_output=not strict, strict=strict)
            written = session.files_written() if hides_code or len(self.assignment.notebooks) > 1 else {}
            disclosure = Disclosure(ran, through_files=files.inherited_unseen or (hides_code and bool(written)))
            checked, call_errors = self._score_checks(notebook, session, ran, disclosure)
        order = [cell.id for cell in notebook.cells]
        questions = [*score_asserts(notebook.name, ran, disclosure), *checked]
        questions.sort(key=lambda question: order.index(question.id))
        return Run(ran, questions, call_errors, disclosure, written, session.seconds_left <= 0)

    def _score_checks(
        self, notebook: Notebook, session: Session, ran: list[RanCell], disclosure: Disclosure
    ) -> tuple[list[QuestionResult], dict[str, list[Error]]]:
        asked = notebook.with_role("check")
        if not asked:
            return [], {}
        from ..checks.suite import BrokenChecksError
        from .pytest_checks import CheckScorer

        try:
            scorer = CheckScorer(session, self.examiner(notebook), disclosure)
        except BrokenChecksError:
            why = "The checks could not be loaded; `lenses release` says why."
            unscored = [
                QuestionResult(cell.id, notebook.name, None, cell.points or 0.0, "grader_error", why) for cell in asked
            ]
            return unscored, {}
        return scorer.score(notebook.name, asked), scorer.errors

    def session(self, cells: Iterable[Cell] = (), files: FilesBeside = FilesBeside({}, {})) -> Session:
        """A new sandbox with the assignment's files, and with the libraries that these cells import loaded."""
        laid_out = self._lay_out(files)
        modules = [content.decode(errors="replace") for name, content in laid_out.items() if name.endswith(".py")]
        level = level_for([*(cell.text for cell in cells if cell.runs), *modules, *self._handout_imports])
        return Session(self.templates, level, self.setup.conditions, laid_out)

    @cached_property
    def _handout_imports(self) -> list[str]:
        return [f"import {module}" for module in self.assignment.imports]

    @cached_property
    def _handout_notebooks(self) -> dict[str, bytes]:
        """One notebook may `%run` another, which the student had and need not have handed in."""
        notebooks = self.assignment.notebooks if len(self.assignment.notebooks) > 1 else ()
        return filled_in(notebooks, lambda cell: cell.handout)

    def _lay_out(self, files: FilesBeside) -> dict[str, bytes]:
        """The assignment's files replace the student's, except for those that students are meant to edit."""
        own = {COPY_NUMBER.sub("", name): content for name, content in files.handed_in.items()} | {**files.handed_in}
        own |= {name: as_seen_in_grading(content) for name, content in own.items() if name.endswith(".ipynb")}
        edited = {name: own[name] for name in self.assignment.editable_files if name in own}
        laid_out = {**self._handout_notebooks, **own, **self.assignment.files, **edited, **files.inherited}
        if self.assignment.checks:
            laid_out = {name: content for name, content in laid_out.items() if not name.startswith("selfcheck/")}
            laid_out["selfcheck.py"] = SILENT_SELFCHECK
        return laid_out

    @cached_property
    def suite(self) -> "Suite":
        return self.suite_of(self.assignment.checks)

    def suite_of(self, checks: str) -> "Suite":
        """The checks in this text."""
        from ..checks.suite import Suite

        # Python imports a name once, so each version of the checks needs a name of its own.
        folder = Path(tempfile.mkdtemp(dir=self.templates.home))
        path = folder / f"checks_{folder.name}.py"
        path.write_text(checks, encoding="utf-8")
        private = folder / "private"  # like the checks, it lies where no sandbox can read
        private.mkdir()
        for name, content in self.assignment.private.items():
            (private / name).parent.mkdir(parents=True, exist_ok=True)
            (private / name).write_bytes(content)
        return Suite(path, private)

    def examiner(self, notebook: Notebook) -> "LiveExaminer":
        from .live_reference import LiveExaminer, start_reference

        if notebook.name not in self._examiners:
            suite = self.suite
            session = self._references.enter_context(self.session(notebook.solved()))
            start_reference(session, self.assignment, notebook)
            session.freeze()
            self._examiners[notebook.name] = LiveExaminer(suite, self.setup.seed, session, self.assignment)
        return self._examiners[notebook.name]

    def close(self) -> None:
        self._references.close()
