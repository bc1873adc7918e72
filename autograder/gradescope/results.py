"""A result in the form of Gradescope's results.json. All of it is text, which Gradescope does not render."""

from typing import Any

from ..model.assignment import Assignment
from ..model.result import QuestionResult, Result

AS_TEXT = {"output_format": "text", "test_output_format": "text", "test_name_format": "text"}


def not_graded(cause: str) -> dict[str, Any]:
    """Gradescope insists on a number, so everything else says that this one was not earned."""
    text = f"NOT GRADED. {cause}\nThe 0 shown is not a grade. Submit again, or contact your instructor."
    return _report(0.0, text, "not_graded", [_test("NOT GRADED", False, text, "visible")])


def results(result: Result, assignment: Assignment, book: str, visibility: str) -> dict[str, Any]:
    notes = [note.text for note in result.notes]
    if result.score is None:
        return not_graded(" ".join(notes))
    lines = ["Your notebook was read and run.", *notes]
    if result.needs_attention:
        lines.insert(0, "NEEDS ATTENTION. The score may not be final: read the notes below.")
    if by_hand := round(assignment.all_points - assignment.max_score, 6):
        lines.append(f"The score leaves out the written answers, which a person marks. Their points: {by_hand:g}.")
    prefix = len(assignment.notebooks) > 1
    tests = [_question(question, f"{question.notebook}: " * prefix, book, visibility) for question in result.questions]
    return _report(result.score, "\n".join(lines), result.record()["status"], tests)


def _question(question: QuestionResult, prefix: str, book: str, visibility: str) -> dict[str, Any]:
    lines = [question.message]
    if mistake := question.mistake:
        lines.append(f"Likely mistake: {mistake.hint}")
        if book and mistake.see:
            lines.append(f"Read: {book}{mistake.see}")
    if question.outcome != "unanswered":
        lines += [f"{'✓' if check.outcome == 'passed' else '✗'} {check.title}" for check in question.checks]
    name = prefix + question.id + " (NOT GRADED)" * (question.score is None)
    points = {} if question.score is None else {"score": question.score, "max_score": question.max_score}
    return _test(name, question.outcome == "passed", "\n".join(lines), visibility) | points


def _test(name: str, passed: bool, output: str, visibility: str) -> dict[str, Any]:
    status = "passed" if passed else "failed"
    return {"name": name, "status": status, "output": output, "output_format": "text", "visibility": visibility}


def _report(score: float, output: str, status: str, tests: list[dict[str, Any]]) -> dict[str, Any]:
    about = {"stdout_visibility": "hidden", "extra_data": {"status": status}}
    return {"score": score, "output": output, **AS_TEXT, **about, "tests": tests}
