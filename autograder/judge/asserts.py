"""Scoring an ordinary nbgrader test cell."""

import math
from collections.abc import Callable, Mapping

from ..assignment import Cell
from ..checks.verdict import Outcome
from ..plain.calls import TIMEOUT, Error
from ..result import Question
from .cells import RanCell, describe_trouble


def score_asserts(notebook: str, item: RanCell, reference_errors: Callable[[], Mapping[str, Error | None]]) -> Question:
    """Full marks if it ends without an error, or its last value as partial credit."""
    points, error, value = item.cell.points or 0.0, item.run.error, item.run.value

    def scored(score: float | None, outcome: Outcome, message: str) -> Question:
        return Question(item.cell.id, notebook, score, points, outcome, message)

    # Such as a test that needs the network, or a library that is not installed here: no student could pass it.
    if error and error.kind not in ("AssertionError", "NotImplementedError"):
        ours = reference_errors().get(item.cell.id)
        if ours and ours.kind == error.kind:
            return scored(None, "grader_error", f"The reference solution fails this test too ({error.kind}).")
    if error and error.stopped:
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
