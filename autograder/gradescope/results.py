"""A result in the form of Gradescope's results.json. All of it is text, which Gradescope does not render.

Gradescope shows the top-level `output` at once, and each of the `tests` when its visibility allows.
Any note or flag may depend on how hidden checks went, so all of them go among the tests.
"""

from typing import Any

from ..model.assignment import Assignment
from ..model.result import SCORE_DECIMALS, QuestionResult, Result
from ..model.submission import Contents

AS_TEXT = {"output_format": "text", "test_output_format": "text", "test_name_format": "text"}
NOT_A_GRADE = "The 0 shown is not a grade. Submit again, or contact your instructor."

Json = dict[str, Any]


def not_graded(cause: str) -> Json:
    """Gradescope insists on a number, so everything else says that this one was not earned."""
    text = f"NOT GRADED. {cause}\n{NOT_A_GRADE}"
    return _report(0.0, text, "not_graded", [_test("NOT GRADED", False, text, "visible")])


def results(result: Result, assignment: Assignment, book: str, visibility: str) -> Json:
    """`book` is the address of the published book, if there is one."""
    if not result.graded:  # no code has run, so the notes are about the files alone
        return not_graded(" ".join(note.text for note in result.notes))
    tests = [_notes(result, visibility)] if result.notes else []
    for question in result.questions:
        prefix = f"{question.notebook}: " if len(assignment.notebooks) > 1 else ""
        tests.append(_question(question, prefix, book, visibility))
    status = "not_graded" if result.score is None else result.record()["status"]
    return _report(result.score or 0.0, _receipt(assignment, result.contents), status, tests)


def _receipt(assignment: Assignment, contents: Contents) -> str:
    """What shows at once. `contents` is known before any code runs, so this can give no result away."""
    lines = ["Your notebook was read and run. Any notes on it come with the results."]
    if contents == "blank":
        lines.insert(0, "NEEDS ATTENTION. This is the blank handout. Save your work, and submit that file.")
    if by_hand := round(assignment.all_points - assignment.max_score, SCORE_DECIMALS):
        lines.append(f"The score leaves out the written answers, which a person marks. Their points: {by_hand:g}.")
    return "\n".join(lines)


def _notes(result: Result, visibility: str) -> Json:
    lines = [note.text for note in result.notes]
    if result.score is None:
        return _test("NOT GRADED", False, "\n".join([*lines, NOT_A_GRADE]), visibility)
    if result.needs_attention:
        return _test("NEEDS ATTENTION", False, "\n".join(["The score may not be final.", *lines]), visibility)
    return _test("Notes", True, "\n".join(lines), visibility)


def _question(question: QuestionResult, prefix: str, book: str, visibility: str) -> Json:
    lines = [question.message]
    if mistake := question.mistake:
        lines.append(f"Likely mistake: {mistake.hint}")
        if book and mistake.see:
            lines.append(f"Read: {book}{mistake.see}")
    if question.outcome != "unanswered":
        lines += [f"{'✓' if check.outcome == 'passed' else '✗'} {check.title}" for check in question.checks]
    name, output = prefix + question.id, "\n".join(lines)
    if question.score is None:
        return _test(f"{name} (NOT GRADED)", False, output, visibility)
    points = {"score": question.score, "max_score": question.max_score}
    return _test(name, question.outcome == "passed", output, visibility) | points


def _test(name: str, passed: bool, output: str, visibility: str) -> Json:
    status = "passed" if passed else "failed"
    return {"name": name, "status": status, "output": output, "output_format": "text", "visibility": visibility}


def _report(score: float, output: str, status: str, tests: list[Json]) -> Json:
    for_staff = {"stdout_visibility": "hidden", "extra_data": {"status": status}}
    return {"score": score, "output": output, **AS_TEXT, **for_staff, "tests": tests}
