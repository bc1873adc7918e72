"""Scoring the questions that pytest checks grade."""

import ast
from dataclasses import replace
from functools import cached_property, partial

from ..checks.calls import TIMEOUT, Call, Caller, Error, Reply
from ..checks.examiner import Examination
from ..checks.findings import Findings, Outcome
from ..checks.reaching.kinds import OBJECT, TABLES, kind_of
from ..model.assignment import Cell
from ..model.code import defined_names, names_bound_in, statements, walk
from ..model.result import SCORE_DECIMALS, QuestionResult
from ..sandbox.host.session import Session
from ..sandbox.messages import NO_STAND_INS, StandIns
from .cells import as_checked
from .live_reference import LiveExaminer, redirected
from .privacy.disclosure import Disclosure

PARTIAL_DECIMALS = 2


class CheckScorer:
    """Puts the checks to the answers of one notebook that has been run."""

    def __init__(self, session: Session, examiner: LiveExaminer, disclosure: Disclosure) -> None:
        self.session = session
        self.examiner = examiner
        self.disclosure = disclosure
        self.errors: dict[str, list[Error]] = {}  # what the student's functions raised, by question

    def score(self, notebook: str, asked: list[Cell]) -> list[QuestionResult]:
        questions: list[QuestionResult] = []
        for cell in asked:
            wrong = [question.id for question in questions if question.outcome != "passed"]
            questions.append(self._score(notebook, cell, wrong))
        return questions

    def _score(self, notebook: str, cell: Cell, wrong: list[str]) -> QuestionResult:
        points = cell.points or 0.0
        if not self.examiner.checks(cell.id):
            return QuestionResult(cell.id, notebook, None, points, "grader_error", "This question has no checks.")
        findings, helpers = self._assess(cell.id, wrong)
        earlier = self._as_checked(cell.id, findings)
        findings = earlier or findings
        outcome, message = self._explain(cell.id, findings)
        if earlier:
            message += " It was graded as it stood at its check, since a later cell changed it."
        # Giving a number or a choice two values may also be a way to have two guesses.
        is_doubtful = earlier and kind_of(self.examiner.value_of(cell.id)) not in (OBJECT, *TABLES)
        if helpers:
            message += f" It was graded with a correct `{'` and `'.join(helpers)}` in place of yours."
        decimals = PARTIAL_DECIMALS if findings.share < 1 else SCORE_DECIMALS
        score = None if outcome == "grader_error" else round(points * findings.share, decimals)
        result = QuestionResult(cell.id, notebook, score, points, outcome, message, findings.mistake, findings.checks)
        return replace(result, suspicion="changed") if is_doubtful else result

    def _as_checked(self, question: str, at_the_end: Findings) -> Findings | None:
        """What a variable earns as it stood at its check's cell, if that is more."""
        if at_the_end.outcome in ("passed", "grader_error") or not self.examiner.is_variable(question):
            return None
        student = redirected(self.session.call, question, as_checked(question))
        earlier = self.examiner.examine(question, student, self.disclosure.censor)
        is_better = earlier.findings.share > at_the_end.share and earlier.findings.outcome != "grader_error"
        return self.examiner.explain(earlier) if is_better else None

    def _assess(self, question: str, wrong: list[str]) -> tuple[Findings, list[str]]:
        """A mistake costs once, so the reference answers in place of earlier wrong functions and variables.

        Only earlier ones: two functions that merely called each other would otherwise both be right.
        Also returns the answers for which it did.
        """
        helped: set[str] = set()

        def stand_in(call: Call) -> Reply:
            helped.add(call.function)
            return self.examiner.session.call(call)

        def examine_with(stand_ins: StandIns) -> Examination:
            return self._examine(question, partial(self.session.call, stand_ins=stand_ins, reference=stand_in))

        replaceable = list(filter(self.examiner.is_plain_data, wrong))
        functions = tuple(name for name in replaceable if not self.examiner.is_variable(name))
        best, helpers = examine_with(StandIns(functions)), sorted(helped)
        if helped and best.findings.outcome != "passed":
            alone = examine_with(NO_STAND_INS)  # it may be written to suit the student's own version
            if alone.findings.share > best.findings.share:
                best, helpers = alone, []
        variables = [name for name in replaceable if name not in functions and name in self._names_in_functions]
        if variables and best.findings.outcome != "passed":
            helped.clear()
            aided = examine_with(StandIns(functions, {name: self.examiner.value_of(name) for name in variables}))
            if aided.findings.share > best.findings.share:
                best, helpers = aided, sorted([*helped, *variables])
        return self.examiner.explain(best), helpers

    @cached_property
    def _names_in_functions(self) -> set[str]:
        """The names that the notebook's functions use. No other variable can affect what a call gives."""
        nodes = [node for item in self.disclosure.ran if item.number for node in statements(item.cell.text)]
        functions = [node for node in walk(nodes) if isinstance(node, ast.FunctionDef | ast.Lambda)]
        return {node.id for node in walk(functions) if isinstance(node, ast.Name)}

    def _examine(self, question: str, student: Caller) -> Examination:
        def noting_errors(call: Call) -> Reply:
            reply = student(call)
            if reply.error and not call.brief:
                self.errors.setdefault(question, []).append(reply.error)
            return reply

        return self.examiner.examine(question, noting_errors, self.disclosure.censor)

    def _explain(self, question: str, findings: Findings) -> tuple[Outcome, str]:
        deciding = findings.deciding
        if deciding.outcome == "passed":
            return "passed", "All checks passed."
        defining = [item for item in self.disclosure.ran if item.number and _defines(item.cell.text, question)]
        home = defining[-1] if defining else None
        if deciding.outcome == "timeout" and home:
            return "timeout", f"{deciding.reason} It is defined in {home.name}."
        if deciding.outcome != "unanswered":
            return deciding.outcome, f"Check “{deciding.title.rstrip('.')}”: {deciding.reason}"
        error = self.disclosure.error_of(home) if home else None
        if home and error and error.kind != "NotImplementedError":
            outcome: Outcome = "timeout" if error.kind == TIMEOUT else "failed"
            return outcome, f"`{question}` was never defined. {home.describe(error)}"
        return "unanswered", deciding.reason


def _defines(code: str, name: str) -> bool:
    """`defined_names` also reads code that has a syntax error."""
    return name in defined_names(code) or name in names_bound_in(code)
