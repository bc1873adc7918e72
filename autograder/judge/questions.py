"""Scoring the questions of a notebook that has been run."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ..assignment import Cell
from ..checks.verdict import Outcome, Verdict
from ..plain.calls import STOPPED, TIMEOUT, Call, Error, Reply
from ..repair.code import defined_names
from ..result import Question
from ..run.session import CellRun, Session
from .reference import LiveExaminer


@dataclass(frozen=True)
class RanCell:
    cell: Cell
    run: CellRun = CellRun()
    number: int = 0  # counts the code cells, as the feedback shows them


def score_checks(
    notebook: str, asked: list[Cell], ran: Sequence[RanCell], session: Session, examiner: LiveExaminer
) -> list[Question]:
    questions: list[Question] = []
    for cell in asked:
        points = cell.points or 0.0
        if not examiner.checks(cell.id):
            questions.append(Question(cell.id, notebook, None, points, "grader_error", "This question has no checks."))
            continue
        wrong = [question.id for question in questions if question.outcome != "passed"]
        verdict, helpers = _assess(cell.id, wrong, session, examiner)
        outcome, message = _explain(cell.id, verdict, ran)
        if helpers:
            message += (
                f" It was graded with a correct {' and '.join(f'`{name}`' for name in helpers)} in place of yours."
            )
        score = None if outcome == "grader_error" else round(points * verdict.share, 2 if verdict.share < 1 else 6)
        questions.append(Question(cell.id, notebook, score, points, outcome, message, verdict.mistake, verdict.checks))
    return questions


def _assess(question: str, wrong: list[str], session: Session, examiner: LiveExaminer) -> tuple[Verdict, list[str]]:
    """A mistake costs once, so the reference answers in place of earlier wrong functions. Also returns those it did.

    Only earlier ones: two functions that merely called each other would otherwise both be right.
    """
    helped: set[str] = set()

    def stand_in(call: Call) -> Reply:
        helped.add(call.function)
        return examiner.session.call(call)

    verdict = examiner.assess(question, lambda call: session.call(call, wrong, stand_in))
    if helped and verdict.outcome in ("failed", "unanswered"):
        alone = examiner.assess(question, session.call)  # it may be written to suit the student's own version
        if alone.share > verdict.share:
            return alone, []
    return verdict, sorted(helped)


def _explain(question: str, verdict: Verdict, ran: Sequence[RanCell]) -> tuple[Outcome, str]:
    deciding = verdict.deciding
    if deciding.outcome == "passed":
        return "passed", "All checks passed."
    home = next((item for item in reversed(ran) if item.number and question in defined_names(item.cell.text)), None)
    if home and deciding.outcome == "unanswered" and (error := home.run.error) and error.kind != "NotImplementedError":
        outcome: Outcome = "timeout" if error.kind == TIMEOUT else "failed"
        return outcome, f"`{question}` was never defined. {describe_trouble(home)}"
    if home and deciding.outcome == "timeout":
        return "timeout", f"{deciding.reason} It is defined in {name_cell(home)}."
    if deciding.outcome == "unanswered":
        return "unanswered", deciding.reason
    return deciding.outcome, f"{deciding.reason} (Check: {deciding.title.rstrip('.')}.)"


def name_cell(item: RanCell) -> str:
    return f"cell [{item.number}]" + (f" ({item.cell.id})" if item.cell.id else "")


def describe_trouble(item: RanCell) -> str:
    error, name = item.run.error, name_cell(item)
    assert error
    sentence = (
        error.message.replace("This cell", name) if error.kind in (TIMEOUT, STOPPED) else f"{name} raised {error}."
    )
    return sentence[0].upper() + sentence[1:]


def score_asserts(notebook: str, item: RanCell) -> Question:
    """An ordinary nbgrader test cell: full marks if it ends without an error, or its last value as partial credit."""
    points, error, value = item.cell.points or 0.0, item.run.error, item.run.value

    def scored(score: float | None, outcome: Outcome, message: str) -> Question:
        return Question(item.cell.id, notebook, score, points, outcome, message)

    if error and error.kind in (TIMEOUT, STOPPED):
        return scored(0.0, "timeout" if error.kind == TIMEOUT else "failed", describe_trouble(item))
    if error and error.kind == "NotImplementedError":
        return scored(0.0, "unanswered", "The code that it tests still raises NotImplementedError.")
    if error:
        return scored(0.0, "failed", _failed_test(item.cell, error))
    if value is None or value is True or value == points:
        return scored(points, "passed", "The tests passed.")
    if value > points:
        return scored(None, "grader_error", "The test cell ends in a number above its points, which cannot be a score.")
    if math.isnan(value) or value <= 0:
        return scored(0.0, "failed", "The tests gave no credit.")
    return scored(float(value), "failed", "The tests gave partial credit.")


def _failed_test(cell: Cell, error: Error) -> str:
    visible = {line.strip() for line in cell.handout.splitlines()}
    hidden = {line.strip() for line in cell.text.splitlines()} - visible
    if hidden and (error.first_line not in visible or error.line in hidden):
        return f"A hidden test failed with {error.kind}."  # its message and line would give the test away
    return f"A test failed with {error}."
