"""Generated submissions, for the checks on the checks, the demo and the benchmarks."""

import ast
from collections.abc import Mapping

from ..model.assignment import Assignment, Cell, Variants
from ..model.code import asked_names, needed_for, placeholders
from ..model.ipynb import filled_in
from ..model.submission import Submission
from .mutants import Definition


def submission(assignment: Assignment, solved: bool = True, instead: Mapping[str, str] = {}) -> Submission:
    """The reference or the blank handout. `instead` gives other text for answers, by their names or by cell id."""
    return Submission(filled_in(assignment.notebooks, lambda cell: _text(cell, solved, instead)))


def as_answer(file: Variants, variant: str, question: str, stub: str) -> str:
    """A known mistake or another right answer, as a student would have typed it in place of this stub."""
    nodes = needed_for({variant}, ast.parse(file.code).body)
    [definition] = [node for node in nodes if isinstance(node, Definition) and node.name == variant]
    if ast.get_docstring(definition):  # it is the hint
        del definition.body[0]
    if isinstance(definition, ast.FunctionDef) and question in placeholders(stub):
        definition.name = f"work_out_{question}"
        nodes += ast.parse(f"{question} = {definition.name}({ast.unparse(definition.args)})").body
    else:
        definition.name = question
    return "\n\n".join(map(ast.unparse, nodes))


def _text(cell: Cell, solved: bool, instead: Mapping[str, str]) -> str:
    if cell.role not in ("answer", "written"):
        return cell.handout
    names = sorted(asked_names(cell.handout) | {cell.id})
    if others := [instead[name] for name in names if name in instead]:
        return "\n".join(others)
    return cell.solution if solved and cell.kind == "code" else cell.handout
