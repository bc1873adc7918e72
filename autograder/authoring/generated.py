"""Generated submissions, for the checks on the checks, the demo and the benchmarks."""

import ast
import json
from collections.abc import Mapping

from ..model.assignment import Assignment, Cell, Notebook, Variants
from ..model.code import defined_names, needed_for
from ..model.submission import Submission


def notebook_json(notebook: Notebook, texts: list[str]) -> dict[str, object]:
    """The handout with these texts in its cells."""

    def cell_json(number: int, cell: Cell, text: str) -> dict[str, object]:
        metadata = {"nbgrader": cell.nbgrader} if cell.nbgrader else {}
        code: dict[str, object] = {"outputs": [], "execution_count": None} if cell.kind == "code" else {}
        return {
            "cell_type": cell.kind,
            "id": cell.uid or f"cell-{number}",
            "metadata": metadata,
            "source": text,
            **code,
        }

    cells = [cell_json(number, *pair) for number, pair in enumerate(zip(notebook.cells, texts, strict=True))]
    return {"cells": cells, "metadata": {"kernelspec": notebook.kernelspec}, "nbformat": 4, "nbformat_minor": 5}


def as_answer(file: Variants, variant: str, question: str) -> str:
    """A known mistake or another right answer, as a student would have typed it."""
    nodes = needed_for({variant}, ast.parse(file.code).body)
    for node in nodes:
        if isinstance(node, ast.FunctionDef) and node.name == variant:
            node.name, node.body = question, node.body[1:] if ast.get_docstring(node) else node.body
    return "\n\n".join(map(ast.unparse, nodes))


def submission(assignment: Assignment, solved: bool = True, instead: Mapping[str, str] = {}) -> Submission:
    """The reference or the blank handout. `instead` gives other code for the cells that define those functions."""

    def text(cell: Cell) -> str:
        if cell.role not in ("answer", "written"):
            return cell.handout
        other = [instead[name] for name in defined_names(cell.handout) | {cell.id} if name in instead]
        return "\n".join(other) if other else cell.solution if solved and cell.kind == "code" else cell.handout

    notebooks = {
        f"{notebook.name}.ipynb": notebook_json(notebook, [text(cell) for cell in notebook.cells])
        for notebook in assignment.notebooks
    }
    return Submission({name: json.dumps(content, indent=1).encode() for name, content in notebooks.items()}, ())
