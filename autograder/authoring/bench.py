"""Where an author tries answers against the checks. The rest of this package reaches the grader only through here."""

from collections.abc import Iterator
from contextlib import contextmanager

from ..checks.calls import Call, Caller, Reply
from ..checks.findings import CheckResult
from ..checks.suite import Check, Suite
from ..grading.cells import RanCell
from ..grading.grader import Grader
from ..grading.live_reference import LiveExaminer, redirected, start_reference
from ..grading.privacy.disclosure import Disclosure
from ..grading.pytest_checks import CheckScorer
from ..model.assignment import Notebook, Variant
from ..model.result import QuestionResult, Result
from ..sandbox.host.session import Session
from .generated import submission


class Bench:
    """One assignment, with its checks and its running reference."""

    def __init__(self, grader: Grader) -> None:
        self._grader = grader
        self.assignment = grader.assignment
        self.secret_seed = grader.setup.seed
        self._judges: dict[tuple[str, str, bool], Judge] = {}

    @property
    def suite(self) -> Suite:
        return self._grader.suite

    def suite_of(self, checks: str) -> Suite:
        return self._grader.suite_of(checks)

    def grade_handout(self, solved: bool) -> Result:
        """Grade the handout as a student's, with the reference answers typed in or left blank."""
        return self._grader.grade("author", submission(self.assignment, solved))

    def judge(self, notebook: Notebook, seed: str, visible_only: bool = False) -> "Judge":
        key = (notebook.name, seed, visible_only)
        if key not in self._judges:
            reference = self._grader.examiner(notebook).session
            self._judges[key] = Judge(self.suite, seed, reference, self.assignment, visible_only)
            self._judges[key].reveal = True
        return self._judges[key]

    @contextmanager
    def trial_student(self, notebook: Notebook) -> Iterator["TrialStudent"]:
        with self._grader.session() as session:
            ran = start_reference(session, self.assignment, notebook)
            session.run_cell(self.assignment.right_answers.cell, keep_output=False)
            yield TrialStudent(notebook, session, ran)


class Judge(LiveExaminer):
    """Examines as grading does, under any seed, and keeps nothing from the author."""

    diagnoses = False  # a diagnosis is for students, and would slow the trial of hundreds of mutants

    def on_reference(self, check: Check) -> CheckResult:
        """How the check ends with the reference in the student's place."""
        return self.rehearsal(check).attempt.result


class TrialStudent:
    """A sandbox with the reference answers, any of which can be swapped for a variant or a mutant."""

    def __init__(self, notebook: Notebook, session: Session, ran: list[RanCell]) -> None:
        self._notebook, self._session, self._ran = notebook, session, ran

    def call(self, call: Call) -> Reply:
        return self._session.call(call)

    def as_variant(self, variant: Variant) -> Caller:
        return redirected(self.call, variant.question, variant.function)

    @contextmanager
    def answering(self, question: str, code: str) -> Iterator[None]:
        """Run code that redefines a question's answer, and put the reference back afterwards."""
        self._session.run_cell(f"_kept = {question}\n{code}", keep_output=False)
        yield
        self._session.run_cell(f"{question} = _kept", keep_output=False)

    def scores_with(self, variant: Variant, judge: Judge, others: list[str]) -> list[QuestionResult]:
        """The results of its own question and of these others, when their functions call this variant."""
        notebook = self._notebook
        with self.answering(variant.question, f"{variant.question} = globals()[{variant.function!r}]"):
            scorer = CheckScorer(self._session, judge, Disclosure(self._ran))
            asked = [cell for cell in notebook.with_role("check") if cell.id in (variant.question, *others)]
            return scorer.score(notebook.name, asked)


def questions_of(notebook: Notebook) -> list[str]:
    """The functions, classes and variables that checks grade."""
    return [cell.id for cell in notebook.with_role("check")]


def reason_given(result: CheckResult) -> str:
    return f"[{result.title}] {result.reason}" if result.reason else ""
