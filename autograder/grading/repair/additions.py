"""What a student typed into a locked cell. The cell itself is restored, and this is kept beside it."""

import ast

from ...model.assignment import Cell
from ...model.code import as_code, bound_names, imported_names, statements, words
from .match import similarity
from .parse import HandedCell

LINES_COMPARED = 300
# The instructor may have reworded a line since this handout went out.
REWORDED_SIMILARITY, REWORDED_EXTRA_WORDS = 0.7, 2


def added_to(cell: Cell, handed: HandedCell) -> str:
    """The student's own part of a locked cell, less any code that would overrule the original's."""
    if cell.kind == handed.kind == "code":
        return _added_code(cell, handed.text)
    return _added_prose(cell.handout, handed.text)


def only_adds_to(cell: Cell, handed: HandedCell) -> bool:
    """Whether every statement of the original is still there."""
    original = {as_code(node) for node in statements(cell.handout)}
    return original <= {as_code(node) for node in statements(handed.text)}


def _added_code(cell: Cell, text: str) -> str:
    original = statements(cell.handout)
    known = {as_code(node) for node in original}
    taken = {name for node in original for name in bound_names(node)}
    # Beside a missing statement, one such as `np.random.seed(2)` may be its altered or outdated self.
    keep_actions = cell.role != "asserts" and only_adds_to(cell, HandedCell("code", text))

    def counts(node: ast.stmt) -> bool:
        names = bound_names(node)
        if as_code(node) in known or (names - imported_names(node)) & taken:
            return False
        return bool(names) or (keep_actions and not isinstance(node, ast.Pass))

    return "\n".join(as_code(node) for node in statements(text) if counts(node))


def _added_prose(handout: str, text: str) -> str:
    lines = text.splitlines()
    new = [line for line in lines[: LINES_COMPARED + 1] if not _is_given(line, handout)]
    return "\n".join(new + lines[LINES_COMPARED + 1 :])


def _is_given(line: str, handout: str) -> bool:
    return any(
        len(words(line)) <= len(words(given)) + REWORDED_EXTRA_WORDS and similarity(line, given) > REWORDED_SIMILARITY
        for given in handout.splitlines()
    )
