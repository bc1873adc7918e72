"""Scoring the questions that pytest checks grade."""

from collections.abc import Sequence

from ..checks.calls import TIMEOUT, Call, Reply
from ..checks.findings import Findings, Outcome
from ..model.assignment import Cell
from ..model.code import defined_names
from ..model.result import QuestionResult
from ..sandbox.host.session import Session
from .cells import RanCell, describe_trouble, name_cell
from .reference import LiveExaminer


def score_checks(
    notebook: str, asked: list[Cell], ran: Sequence[RanCell], session: Session, examiner: LiveExaminer
) -> list[QuestionResult]:
    questions: list[QuestionResult] = []
    for cell in asked:
        points = cell.points or 0.0
        if not examiner.checks(cell.id):
            questions.append(
                QuestionResult(cell.id, notebook, None, points, "grader_error", "This question has no checks.")
            )
            continue
        wrong = [question.id for question in questions if question.outcome != "passed"]
        findings, helpers = _assess(cell.id, wrong, session, examiner)
        outcome, message = _explain(cell.id, findings, ran)
        if helpers:
            message += f" It was graded with a correct `{'` and `'.join(helpers)}` in place of yours."
        score = None if outcome == "grader_error" else round(points * findings.share, 2 if findings.share < 1 else 6)
        questions.append(
            QuestionResult(cell.id, notebook, score, points, outcome, message, findings.mistake, findings.checks)
        )
    return questions


def _assess(question: str, wrong: list[str], session: Session, examiner: LiveExaminer) -> tuple[Findings, list[str]]:
    """A mistake costs once, so the reference answers in place of earlier wrong functions. Also returns those it did.

    Only earlier ones: two functions that merely called each other would otherwise both be right.
    """
    helped: set[str] = set()

    def stand_in(call: Call) -> Reply:
        helped.add(call.function)
        return examiner.session.call(call)

    findings = examiner.assess(question, lambda call: session.call(call, wrong, stand_in))
    if helped and findings.outcome != "passed":
        alone = examiner.assess(question, session.call)  # it may be written to suit the student's own version
        if alone.share > findings.share:
            return alone, []
    return findings, sorted(helped)


def _explain(question: str, findings: Findings, ran: Sequence[RanCell]) -> tuple[Outcome, str]:
    deciding = findings.deciding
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
    return deciding.outcome, f"Check “{deciding.title.rstrip('.')}”: {deciding.reason}"
