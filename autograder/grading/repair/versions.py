"""Noticing that a student answered another version of the handout."""

import ast
from collections.abc import Iterator

from ...model.assignment import Cell
from ...model.code import is_untouched, statements, words
from .evidence import STUB_LINES
from .parse import HandedCell
from .rebuild import Rebuilder


def outdated_stubs(rebuilder: Rebuilder) -> Iterator[Cell]:
    """The answer cells whose stubs have changed since this student got the notebook."""
    for index, position in sorted(rebuilder.position_of.items()):
        stub, handed = rebuilder.handout[index], rebuilder.handed[position]
        if (stub.role, stub.kind) != ("answer", "code") or is_untouched(handed.text, stub.handout, "code"):
            continue
        if _came_from_another_stub(stub, handed):
            yield stub


def _came_from_another_stub(stub: Cell, handed: HandedCell) -> bool:
    """nbgrader's checksum says what was handed out. Where that is lost, the functions' parameters are the clue."""
    if _lines(stub.handout) - STUB_LINES <= _lines(handed.text):
        return False
    if handed.checksum:
        return handed.checksum != stub.nbgrader.get("checksum")
    ours, theirs = _parameters(stub.handout), _parameters(handed.text)
    return any(_differ(ours[function], theirs[function]) for function in ours.keys() & theirs.keys())


def _differ(ours: list[str], theirs: list[str]) -> bool:
    """Students rename parameters, but have no cause to change their order or to leave one out."""
    reordered = ours != theirs and sorted(ours) == sorted(theirs)
    return reordered or (len(ours) != len(theirs) and bool(set(ours) & set(theirs)))


def _parameters(code: str) -> dict[str, list[str]]:
    functions = [node for node in statements(code) if isinstance(node, ast.FunctionDef)]
    return {function.name: [parameter.arg for parameter in function.args.args] for function in functions}


def _lines(text: str) -> set[tuple[str, ...]]:
    return {words(line) for line in text.splitlines() if line.strip()}
