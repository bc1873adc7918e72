"""Proving that a handout gives no answer away, whether in its recording, its visible checks or its cells."""

import ast
import copy
from collections.abc import Iterator

from ..checks.calls import Call, Caller, Reply
from ..checks.examiner import Examiner
from ..checks.replay import RecordedExaminer
from ..checks.values import Opaque, holds
from ..checks.wire import encode
from ..course.notebooks.secret_text import SHORTEST_TELLING_LINE
from ..model.assignment import Assignment
from ..model.code import statements, walk

# A solution with fewer names, constants and operations than this, such as `a * b`, turns up anywhere by chance.
SMALLEST_TELLING_SOLUTION = 8


def always(reply: Reply) -> Caller:
    """A student whose function ignores its arguments."""
    return lambda call: reply


def copying_earns_points(question: str, self_check: RecordedExaminer, grading: Examiner) -> Iterator[str]:
    """Try each way of answering from recorded.json. None may pass a check in grading, and none may break one."""
    right = list(self_check.right_replies(question))
    by_call = {call.inputs(): reply for call, reply in right}
    own = [reply for call, reply in right if call.function == question or not call.by_name]
    mistaken = [reply for signature in self_check.key(question).signatures for reply in signature.replies.values()]
    # An object cannot be copied out of the recording, which holds only the name of its type.
    different = {encode(reply): reply for reply in [*own, *mistaken] if not holds(reply.value, Opaque)}

    def look_up(call: Call) -> Reply:
        return by_call.get(call.inputs(), Reply(None))

    for copier in [look_up, *map(always, different.values())]:
        for check in filter(lambda check: check.weight, grading.checks(question)):
            result = grading.run(check, copier).result
            if result.outcome == "passed":
                yield (
                    f"Hard-coding a visible example from recorded.json passes {check.name}. Draw that check's "
                    "inputs from `rng`, in more than one case. Compare a fixed answer only in a hidden check."
                )
            elif result.outcome == "grader_error":
                yield f"{check.name} breaks on a reply from recorded.json: {result.reason}"


def solutions_on_show(assignment: Assignment, visible_checks: str) -> Iterator[str]:
    """The solutions that a student could read in the visible checks or in a cell of the handout."""
    cells = [cell for notebook in assignment.notebooks for cell in notebook.cells]
    answers = [cell for cell in cells if cell.role == "answer"]

    secret = {line.strip() for cell in answers for line in cell.solution.splitlines() if line not in cell.handout}
    for line in sorted(secret & {line.strip() for line in visible_checks.splitlines()}):
        if len(line) >= SHORTEST_TELLING_LINE:
            yield f"A visible check holds a line of a solution: {line}"

    shown = {
        f"The cell {cell.id or number}": _every_expression(cell.handout)
        for number, cell in enumerate(cells, start=1)
        if cell.kind == "code"
    }
    for cell in answers:
        given = _every_expression(cell.handout)
        for function in statements(cell.solution):
            if not isinstance(function, ast.FunctionDef):
                continue
            steps = [step for step in _steps(function) if _form(step) not in given]
            for place, expressions in shown.items():
                if _size(steps) >= SMALLEST_TELLING_SOLUTION and all(_form(step) in expressions for step in steps):
                    yield f"{place} holds the solution of {function.name}. Call the student's function there."


def _steps(function: ast.FunctionDef) -> list[ast.expr]:
    """What a function assigns and returns."""
    statements_with_values = (node for node in ast.walk(function) if isinstance(node, ast.Assign | ast.Return))
    return [node.value for node in statements_with_values if node.value]


def _size(expressions: list[ast.expr]) -> int:
    return sum(isinstance(node, ast.expr) for node in walk(expressions))


def _every_expression(code: str) -> set[str]:
    return {_form(node) for node in walk(statements(code)) if isinstance(node, ast.expr)}


def _form(expression: ast.expr) -> str:
    """An expression with its variables blanked out, so that renaming them hides nothing."""
    blanked = copy.deepcopy(expression)
    called = {id(node.func) for node in ast.walk(blanked) if isinstance(node, ast.Call)}
    for node in ast.walk(blanked):
        if isinstance(node, ast.Name) and id(node) not in called:
            node.id = "_"
    return ast.dump(blanked)
