"""The checks on an assignment's checks: right answers pass, wrong ones fail, and each mistake gets its own name."""

import ast
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..checks.calls import Caller, Reply
from ..checks.findings import Findings
from ..checks.suite import BrokenChecksError
from ..checks.values import Opaque
from ..course.source import EQUIVALENT_MUTANTS
from ..grading.grader import Grader
from ..grading.questions import score_checks
from ..grading.reference import LiveExaminer, start_reference
from ..model.assignment import Notebook
from ..model.code import statements
from ..sandbox.host.session import Session
from .generated import submission
from .mutants import mutants
from .selfcheck_folder import VISIBLE_CHECKS, visible_examiners

JUNK = {"None": None, "NaN": float("nan"), "text": "text", "an object that equals everything": Opaque("Anything")}


class Audit:
    def __init__(self, grader: Grader, source: Path, seeds: int) -> None:
        self.grader, self.assignment = grader, grader.assignment
        self.seeds = [grader.setup.seed, *(f"{grader.setup.seed} {number}" for number in range(1, seeds))]
        listed = source / EQUIVALENT_MUTANTS
        lines = listed.read_text(encoding="utf-8").splitlines() if listed.exists() else []
        self.equivalent = {line.partition("  #")[0].strip() for line in lines if line.strip() and line[0] != "#"}
        self.killed: set[str] = set()
        self.spared: set[str] = set()
        try:
            self.problems = list(self._whole_notebooks()) or list(dict.fromkeys(self._questions()))
        except BrokenChecksError as error:
            self.problems = [f"The checks could not be loaded. {error}"]

    @property
    def summary(self) -> str:
        text = f"The reference gets all {self.assignment.max_score:g} automatic points and the blank handout none."
        if not self.assignment.checks:
            return text
        return (
            f"{text} {len(self.grader.suite.checks)} checks, {len(self.assignment.mistakes.items)} known mistakes and "
            f"{len(self.assignment.right_answers.items)} other right answers hold under {len(self.seeds)} seeds. "
            f"{len(self.killed)} mutants lose points and {len(self.spared)} are equivalent."
        )

    def _whole_notebooks(self) -> Iterator[str]:
        if self.assignment.checks:
            yield from self._structure()
        reference = self.grader.grade("reference", submission(self.assignment))
        if not reference.graded:
            yield reference.notes[0].text
        for item in (item for ran in reference.notebooks.values() for item in ran):
            if item.error:
                yield f"With the reference, the cell {item.id or item.number} fails: {item.error}"
        for question in reference.questions:
            if question.outcome != "passed":
                yield f"The reference does not pass {question.id}: {self._why(question.id) or question.message}"
        for question in self.grader.grade("blank", submission(self.assignment, solved=False)).questions:
            if question.score:
                yield f"The blank handout gets points for {question.id}."

    def _why(self, question: str) -> str:
        """What the author may see, and a student may not."""
        for notebook in self.assignment.notebooks:
            if question in [cell.id for cell in notebook.with_role("check")]:
                examiner = self._examiner(notebook, self.seeds[0])
                results = [examiner.rehearsal(check)[0] for check in examiner.checks(question)]
                return " ".join(f"[{result.title}] {result.reason}" for result in results if result.reason)
        return ""

    def _structure(self) -> Iterator[str]:
        asked = {cell.id for notebook in self.assignment.notebooks for cell in notebook.with_role("check")}
        named = [*self.grader.suite.checks, *self.assignment.mistakes.items, *self.assignment.right_answers.items]
        for question in sorted({item.question for item in named} - asked):  # type: ignore[attr-defined]
            yield f'No test cell with the grade_id {question} calls check("{question}").'
        for question in sorted(asked):
            if not any(check.visible for check in self.grader.suite.of(question)):
                yield f"{question} has no visible check."
        for variant in self.assignment.mistakes.items:
            if not variant.docstring:
                yield f"The mistake {variant.name} has no docstring to use as its hint."

    def _examiner(self, notebook: Notebook, seed: str) -> LiveExaminer:
        examiner = LiveExaminer(self.grader.suite, seed, self.grader.examiner(notebook).session, self.assignment)
        examiner.reveal = True
        return examiner

    def _questions(self) -> Iterator[str]:
        for notebook in self.assignment.notebooks:
            if notebook.with_role("check"):
                with self.grader.session({}) as session:
                    start_reference(session, self.assignment, notebook)
                    session.run_cell(self.assignment.right_answers.cell, keep_output=False)
                    yield from self._notebook(notebook, session)
        for label in sorted(self.equivalent - self.spared):
            yield f"{EQUIVALENT_MUTANTS} lists a mutant that does not exist or that loses points: {label}"

    def _notebook(self, notebook: Notebook, session: Session) -> Iterator[str]:
        questions = [cell.id for cell in notebook.with_role("check")]
        visible = visible_examiners(self.grader)[questions[0]]
        for number, seed in enumerate(self.seeds):
            live = self._examiner(notebook, seed)
            yield from self._variants(questions, session, live, f"under seed {number}")
            for question in questions:
                yield from self._worthless_answers(question, live, visible)
        yield from self._variants(questions, session, visible, "in the self-check")
        live = self._examiner(notebook, self.seeds[0])
        for variant in self.assignment.mistakes.items:
            if variant.question in questions:
                with _answering(session, variant.question, f"{variant.question} = globals()[{variant.function!r}]"):
                    scored = score_checks(notebook.name, notebook.with_role("check"), [], session, live)
                for other in (other for other in scored if other.id != variant.question and other.outcome != "passed"):
                    yield f"The mistake {variant.name} also costs points on {other.id}."
        # A fixed seed, so that one list of equivalent mutants holds in every course.
        yield from self._mutants(notebook, questions, session, self._examiner(notebook, "mutants"))

    def _variants(self, questions: list[str], session: Session, examiner: LiveExaminer, where: str) -> Iterator[str]:
        for question in questions:
            for check in examiner.checks(question):
                if (result := examiner.rehearsal(check)[0]).outcome != "passed":
                    yield f"The reference fails {check.name} {where}: {result.reason}"
        for variant in [*self.assignment.right_answers.items, *self.assignment.mistakes.items]:
            if variant.question in questions:
                findings = examiner.assess(variant.question, _calling(session, variant.function))
                name = variant.name
                if variant not in self.assignment.mistakes.items:
                    if findings.outcome != "passed":
                        yield f"The right answer {name} loses points {where}: {_reason(findings)}"
                elif findings.outcome != "failed":
                    yield f"The mistake {name} has the outcome {findings.outcome} {where}. {_reason(findings)}"
                elif findings.mistake != variant.as_mistake():
                    yield f"The mistake {name} is not told apart from the reference or another mistake {where}."
        for signature in (item for question in questions for item in examiner.key(question).signatures):
            if all(reply.error for reply in signature.replies.values()):
                yield f"The mistake {signature.mistake.name} returns no value {where}, so any error would match it."

    def _worthless_answers(self, question: str, live: LiveExaminer, visible: LiveExaminer) -> Iterator[str]:
        key = visible.key(question)
        answers = [(f"Returning {name}", Reply(value)) for name, value in JUNK.items()]
        if any(call.args or call.kwargs for call in key.probes):
            answers += [("Hard-coding a visible example", reply) for reply in key.right]
        for name, reply in answers:
            findings = live.assess(question, _always(reply))
            for check in findings.checks:
                if check.outcome != "failed":
                    yield f"{name} for {question} has the outcome {check.outcome} on [{check.title}] {check.reason}"

    def _mutants(self, notebook: Notebook, questions: list[str], session: Session, live: LiveExaminer) -> Iterator[str]:
        for node in (node for cell in notebook.with_role("answer") for node in statements(cell.solution) or []):
            if isinstance(node, ast.FunctionDef) and node.name in questions:
                for label, code in mutants(node):
                    with _answering(session, node.name, code):
                        findings = live.assess(node.name, session.call)
                    (self.spared if findings.outcome == "passed" else self.killed).add(label)
                    if findings.outcome == "grader_error":
                        yield f"A check breaks on the mutant {label}: {_reason(findings)}"
                    if findings.outcome == "passed" and label not in self.equivalent:
                        yield f"This mutant gets full marks, and is not in {EQUIVALENT_MUTANTS}: {label}"

    def leaks(self, handout: dict[str, bytes]) -> list[str]:
        """The lines of the solutions that a handout's visible checks would give away."""
        shown = {line.strip() for line in handout.get(VISIBLE_CHECKS, b"").decode().splitlines()}
        cells = [cell for notebook in self.assignment.notebooks for cell in notebook.with_role("answer")]
        secret = {line.strip() for cell in cells for line in cell.solution.splitlines() if line not in cell.handout}
        return [
            f"A visible check holds a line of a solution: {line}" for line in sorted(secret & shown) if len(line) > 24
        ]


@contextmanager
def _answering(session: Session, question: str, code: str) -> Iterator[None]:
    session.run_cell(f"_kept = {question}\n{code}", keep_output=False)
    yield
    session.run_cell(f"{question} = _kept", keep_output=False)


def _calling(session: Session, function: str) -> Caller:
    return lambda call: session.call(call._replace(function=function))


def _always(reply: Reply) -> Caller:
    return lambda call: reply


def _reason(findings: Findings) -> str:
    return f"[{findings.deciding.title}] {findings.deciding.reason}" if findings.deciding.reason else ""
