"""Scoring ordinary nbgrader test cells."""

from collections.abc import Callable, Iterator, Mapping

from ..checks.calls import TIMEOUT, Error
from ..checks.findings import Outcome
from ..model.result import QuestionResult
from .cells import RanCell, describe_trouble

ReferenceErrors = Callable[[], Mapping[str, Error | None]]


def score_asserts(notebook: str, ran: list[RanCell], reference_errors: ReferenceErrors) -> Iterator[QuestionResult]:
    blank = False
    for item in ran:
        if item.cell.role == "answer":
            blank = bool(item.run.error and item.run.error.kind == "NotImplementedError")
        elif item.cell.role == "asserts":
            points = item.cell.points or 0.0
            score, outcome, message = _failure(item, blank, reference_errors) or _credit(item.run.value, points)
            yield QuestionResult(item.cell.id, notebook, score, points, outcome, message)


def _failure(item: RanCell, blank: bool, reference_errors: ReferenceErrors) -> tuple[float | None, Outcome, str] | None:
    error = item.run.error
    if error is None:
        return None
    # The test may be wrong, or need the network or a library that is not installed here.
    if error.kind != "NotImplementedError":
        errors = reference_errors()
        ours = errors.get(item.cell.id)
        unsolved = error.kind == "AssertionError" and len(errors) > 1 and all(errors.values())  # a source of stubs
        if ours and (ours.kind, ours.first_line) == (error.kind, error.first_line) and not unsolved:
            return None, "grader_error", f"The reference solution fails this test too ({error.kind})."
    if error.stopped:
        return 0.0, "timeout" if error.kind == TIMEOUT else "failed", describe_trouble(item)
    if blank or error.kind == "NotImplementedError":
        return 0.0, "unanswered", "The code that it tests still raises NotImplementedError."
    visible = {line.strip() for line in item.cell.handout.splitlines()}
    hidden = {line.strip() for line in item.cell.text.splitlines()} - visible
    if hidden and (error.first_line not in visible or error.line in hidden):
        return 0.0, "failed", f"A hidden test failed with {error.builtin}."  # more would give the test away
    return 0.0, "failed", f"A test failed with {error}."


def _credit(value: float | None, points: float) -> tuple[float | None, Outcome, str]:
    """A cell that ends without an error earns its points, or its last value as partial credit."""
    if value is None or value is True or value == points:
        return points, "passed", "The tests passed."
    if value > points:
        return None, "grader_error", "The test cell ends in a number above its points, which cannot be a score."
    if value > 0:
        return float(value), "failed", "The tests gave partial credit."
    return 0.0, "failed", "The tests gave no credit."
