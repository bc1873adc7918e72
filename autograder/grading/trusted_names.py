"""The functions that assert cells rely on, and that are not the student's to define."""

import ast
import builtins
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache

from ..model.assignment import Cell
from ..model.code import CELLS_REMEMBERED, COMPARING, as_code, bound_names, imported_names, statements, walk

# The statements that bind each name, in standard spelling.
Bindings = dict[str, set[str]]


def trusted_names(cells: Sequence[Cell]) -> tuple[str, ...]:
    """Names such as "np.allclose" or "check_answer". The sandbox says which of them have been replaced."""
    code = [cell for cell in cells if cell.kind == "code"]
    provided = tuple(cell.text for cell in code if cell.role in ("locked", "asserts"))
    editable = tuple(cell.handout for cell in code if cell.role == "given")
    solutions = tuple(cell.solution for cell in code if cell.role in ("answer", "written"))
    names = _called_by_instructor(provided, editable, solutions)
    # A copy of the instructor's own definition, as in a pasted or extended cell, replaces nothing.
    originals = _bindings([*provided, *editable])
    typed = _bindings(cell.text for cell in code if cell.by_student)
    return tuple(name for name in names if not (name in typed and typed[name] <= originals[name]))


@lru_cache(CELLS_REMEMBERED)
def _called_by_instructor(
    provided: tuple[str, ...], editable: tuple[str, ...], solutions: tuple[str, ...]
) -> list[str]:
    fixed = [node for text in provided for node in statements(text)]
    given = [node for text in editable for node in statements(text)]
    helpers = {node.name for node in fixed if isinstance(node, ast.FunctionDef)}
    helpers |= {node.name for node in given if isinstance(node, ast.FunctionDef) and COMPARING.search(node.name)}
    imports = {name for node in fixed + given for name in imported_names(node)}
    answers = [node for text in solutions for node in statements(text)]
    asked_for = {name for node in answers for name in bound_names(node) - imported_names(node)}
    calls = {as_code(node.func) for node in walk(fixed + given) if isinstance(node, ast.Call)}

    def is_trusted(dotted_name: str) -> bool:
        parts = dotted_name.split(".")
        if parts[0] in asked_for or not all(part.isidentifier() for part in parts):
            return False
        compares = bool(COMPARING.search(parts[-1]))
        if len(parts) > 1:
            return compares and parts[0] in imports
        return dotted_name in helpers | imports or (compares and hasattr(builtins, dotted_name))

    return sorted(filter(is_trusted, calls))


def _bindings(texts: Iterable[str]) -> Bindings:
    found: Bindings = defaultdict(set)
    for text in texts:
        for name, code in _bindings_in(text):
            found[name].add(code)
    return found


@lru_cache(CELLS_REMEMBERED)
def _bindings_in(text: str) -> list[tuple[str, str]]:
    return [(name, as_code(node)) for node in statements(text) for name in bound_names(node)]
