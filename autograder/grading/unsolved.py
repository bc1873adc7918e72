"""Recognising a source notebook that holds stubs in place of solutions, from its text alone."""

import ast
import builtins
import re
from collections.abc import Iterator

from ..model.assignment import Cell, Notebook
from ..model.code import as_code, has_magic, names_bound_in, names_read_in, parsed, statements, walk

GAP = re.compile(r"raise NotImplementedError.*|(return|[\w, ]+=) \.\.\.")
ASKS_FOR_CODE = re.compile(r"#.*(your (code|answer|solution)|todo|fill in|replace this)", re.IGNORECASE)


def tests_without_solution(notebook: Notebook) -> Iterator[Cell]:
    """The assert cells that follow a stub with no model answer, or that need something that only such a stub makes."""
    code = [cell for cell in notebook.cells if cell.runs]
    answers: list[Cell] = []  # those since the test before
    available = {*vars(builtins), "get_ipython", "display"}  # the names that solved cells have made
    after_a_test = after_a_stub = False
    for cell in code:
        if cell.role in ("answer", "written"):
            answers = [cell] if after_a_test else [*answers, cell]
            after_a_test = False
        text = cell.solution if cell.editable else cell.text
        is_stub = cell.role in ("answer", "written") and _holds_no_solution(cell)
        lacks_a_name = after_a_stub and bool(names_read_in(text) - names_bound_in(text) - available)
        after_a_stub |= is_stub
        if not is_stub and not lacks_a_name:
            available |= names_bound_in(text)
        if cell.role == "asserts":
            after_a_test = True
            if lacks_a_name or any(map(_holds_no_solution, answers)):
                yield cell


def _holds_no_solution(cell: Cell) -> bool:
    """Whether the source has only placeholders where the handout has gaps."""
    solution = parsed(cell.solution)
    if solution is None or has_magic(cell.solution):
        return False
    handed_out = {as_code(node) for node in _simple_statements(statements(cell.handout))}
    added = [node for node in _simple_statements(solution) if as_code(node) not in handed_out]
    invites = bool(ASKS_FOR_CODE.search(cell.solution))
    if any(_is_a_gap(node) for node in solution):
        return True
    work = [node for node in added if not isinstance(node, ast.Import | ast.ImportFrom)]
    if added and not work:  # the question may be to import something
        return invites
    return all(_is_placeholder(node, invites) for node in work)


def _is_a_gap(node: ast.stmt) -> bool:
    """Whether a top-level statement, or the end of a function, is one that no finished answer has."""
    if isinstance(node, ast.FunctionDef):
        has_returned = any(isinstance(part, ast.Return) for part in walk(node.body[:-1]))
        return _is_a_gap(node.body[-1]) and not has_returned
    return bool(GAP.fullmatch(as_code(node)))


def _simple_statements(nodes: list[ast.stmt]) -> list[ast.stmt]:
    parts = [part for part in walk(nodes) if isinstance(part, ast.stmt)]
    return [part for part in parts if not hasattr(part, "body")]


def _is_placeholder(node: ast.stmt, invites: bool) -> bool:
    """`invites` says that a comment asks for an answer, in which case `return 0` is a placeholder too."""
    match node:
        case ast.Pass() | ast.Expr(value=ast.Constant()) | ast.Return(value=None):
            return True
        case ast.Raise():
            return "NotImplemented" in as_code(node)
        case ast.Return(value=ast.expr() as value) | ast.Assign(value=value):
            is_empty = as_code(value) in ("None", "...", "NotImplemented", "''")
            return is_empty or (invites and as_code(value) in ("0", "0.0", "-1", "False", "[]", "{}"))
    return False
