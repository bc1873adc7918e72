"""Stubs for answers that lie outside any function, where nbgrader's own stub would stop Run All."""

import ast
from collections.abc import Iterator, Set

from nbformat import NotebookNode
from nbgrader import utils

from ...model.code import DEFINITIONS, bound_names, parsed, walk
from .marker_lines import Region, SlipError, regions_in
from .text_format import Line

STUB_KEY = "lenses_stub"  # in a cell's metadata, until nbgrader has cleared the solutions
PROMPT = "# YOUR CODE HERE"
FUNCTIONS = ast.FunctionDef | ast.AsyncFunctionDef


def own_stub(lines: list[Line], unset: Set[str]) -> str | None:
    """An answer's text in the handout, or None where nbgrader's will do.

    `unset` are the names that are graded and have no value above this cell. Each gets `...`, which reads as
    unanswered. A name that has a value keeps it, so that skipping this question costs no other.
    """
    code = parsed("\n".join(line.text for line in lines))
    regions = list(regions_in(lines))
    if code is None:
        raise SlipError(regions[0].label.line, "The cell with this solution is not valid Python.")
    if all(_is_in_function(region, code) for region in regions):
        return None
    texts = [line.text for line in lines]
    for region in reversed(regions):
        indent = texts[region.begin].partition("#")[0]
        texts[region.begin : region.end + 1] = [indent + text for text in _stub_lines(region, code, unset)]
    return "\n".join(texts).strip("\n")


def _stub_lines(region: Region, code: list[ast.stmt], unset: Set[str]) -> list[str]:
    if _is_in_function(region, code):
        return [PROMPT, "raise NotImplementedError()"]
    inside = [node for node in code if _holds(region, node)]
    if not inside and any(node.lineno <= region.begin < (node.end_lineno or 0) for node in code):
        return [f"...  {PROMPT}"]  # a block or a bracket may not be empty
    set_above = {name for node in code if node.lineno <= region.begin for name in bound_names(node)}
    return list(_placeholders(inside, set(unset - set_above))) or [PROMPT]


def _placeholders(nodes: list[ast.stmt], unset: set[str]) -> Iterator[str]:
    for node in nodes:
        for name in sorted(bound_names(node) & unset):
            unset.remove(name)
            yield f"{name} = ...  {PROMPT}{', in place of this line' if isinstance(node, DEFINITIONS) else ''}"


def _holds(region: Region, node: ast.stmt) -> bool:
    """Python counts lines from 1 and a region from 0."""
    return region.begin < node.lineno <= region.end


def _is_in_function(region: Region, code: list[ast.stmt]) -> bool:
    functions = (node for node in walk(code) if isinstance(node, FUNCTIONS))
    return any(node.lineno <= region.begin < (node.end_lineno or 0) for node in functions)


def put_in_own_stubs(notebook: NotebookNode) -> None:
    """Replace nbgrader's stubs where a cell has one of its own, and keep the checksums true."""
    for cell in notebook.cells:
        if STUB_KEY in cell.metadata:
            cell.source = cell.metadata.pop(STUB_KEY)
            cell.metadata.nbgrader.checksum = utils.compute_checksum(cell)
