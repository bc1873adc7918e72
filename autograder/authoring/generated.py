"""Generated submissions, for the checks on the checks, the demo and the benchmarks."""

import ast
import json
from collections.abc import Mapping

from ..model.assignment import Assignment, Cell, Variants
from ..model.code import defined_names, needed_for
from ..model.ipynb import filled_in
from ..model.submission import Submission


def submission(assignment: Assignment, solved: bool = True, instead: Mapping[str, str] = {}) -> Submission:
    """The reference or the blank handout. `instead` gives other text for answers, by function name or by cell id."""
    files = {}
    for notebook in assignment.notebooks:
        texts = [_text(cell, solved, instead) for cell in notebook.cells]
        files[f"{notebook.name}.ipynb"] = json.dumps(filled_in(notebook, texts), indent=1).encode()
    return Submission(files)


def as_answer(file: Variants, variant: str, question: str) -> str:
    """A known mistake or another right answer, as a student would have typed it."""
    nodes = needed_for({variant}, ast.parse(file.code).body)
    for node in nodes:
        if isinstance(node, ast.FunctionDef) and node.name == variant:
            node.name = question
            if ast.get_docstring(node):  # it is the hint
                del node.body[0]
    return "\n\n".join(map(ast.unparse, nodes))


def _text(cell: Cell, solved: bool, instead: Mapping[str, str]) -> str:
    if cell.role not in ("answer", "written"):
        return cell.handout
    names = sorted(defined_names(cell.handout) | {cell.id})
    if others := [instead[name] for name in names if name in instead]:
        return "\n".join(others)
    return cell.solution if solved and cell.kind == "code" else cell.handout
