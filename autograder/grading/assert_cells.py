"""Scoring ordinary nbgrader test cells."""

from collections.abc import Iterator

from ..checks.calls import TIMEOUT, Error
from ..checks.findings import Outcome
from ..model.result import QuestionResult, Suspicion
from .cells import RanCell
from .privacy.disclosure import Disclosure


def score_asserts(notebook: str, ran: list[RanCell], disclosure: Disclosure) -> Iterator[QuestionResult]:
    answer_is_blank = False
    for item in ran:
        if item.cell.role == "answer":
            answer_is_blank = _is_stub(item.run.error)
        if item.cell.role != "asserts":
            continue
        points = item.cell.points or 0.0
        if item.run.error:
            score, (outcome, message) = 0.0, _failure(item, answer_is_blank, disclosure)
            yield QuestionResult(item.cell.id, notebook, score, points, outcome, message)
        else:
            credit, outcome, message = _credit(item.run.value, points)
            suspicion = _suspicion(item) if credit else ""
            yield QuestionResult(item.cell.id, notebook, credit, points, outcome, message, suspicion=suspicion)


def _suspicion(item: RanCell) -> Suspicion:
    if item.run.replaced:
        return "replaced"
    return "agreeable" if item.run.agreeable else ""


def _is_stub(error: Error | None) -> bool:
    return error is not None and error.kind == "NotImplementedError"


def _failure(item: RanCell, answer_is_blank: bool, disclosure: Disclosure) -> tuple[Outcome, str]:
    error = disclosure.error_of(item)
    assert error
    if error.stopped:
        return "timeout" if error.kind == TIMEOUT else "failed", item.describe(error)
    if answer_is_blank or _is_stub(error):
        return "unanswered", "The code that it tests still raises NotImplementedError."
    visible = {line.strip() for line in item.cell.handout.splitlines()}
    if item.cell.hides_code and not (error.first_line and error.first_line in visible and error.line):
        return "failed", f"A hidden test failed with {error.builtin}."  # more would give the test away
    return "failed", f"A test failed with {error}."


def _credit(value: float | None, points: float) -> tuple[float | None, Outcome, str]:
    """A cell that ends without an error earns its points, or its last value as partial credit."""
    if value is None or value is True or value == points:
        return points, "passed", "The tests passed."
    if value > points:
        return None, "grader_error", "The test cell ends in a number above its points, which cannot be a score."
    if value > 0:
        return float(value), "failed", "The tests gave partial credit."
    return 0.0, "failed", "The tests gave no credit."
