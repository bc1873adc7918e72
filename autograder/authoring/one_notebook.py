"""Turning nbgrader's release of a notebook into one that works alone."""

import re
from urllib.parse import unquote

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell
from nbgrader.utils import compute_checksum, is_solution

from ..course.course import LOCAL_BOOK
from ..model.assignment import Assignment
from ..model.folded_cell import FOLDED, FoldedCell
from ..model.ipynb import FIRST_MINOR_WITH_IDS
from ..model.limits import MB
from ..model.reminders import with_reminders

# More would slow the editor, which holds the cell's text, and would be handed in again by every student.
MOST_CARRIED_BYTES = 1 * MB
CELL_ID = "run-this-cell-first"
# What follows `](` or `]:` in Markdown, or `src="` or `href="` in HTML.
LINK_TARGET = re.compile(r"""(?:\][(:] *<?|(?:src|href)=["'])(?:\./)?([^"')>#\n]+)""")


def why_files_stay_beside(assignment: Assignment) -> str | None:
    """Why the supporting files cannot travel in the folded cell, or None if they can."""
    if len(assignment.notebooks) > 1:
        return "it has several notebooks"
    if edited := [name for name in assignment.editable_files if name in assignment.files]:
        return f"students edit {edited[0]}"
    if sum(map(len, assignment.files.values())) > MOST_CARRIED_BYTES:
        return f"its files come to more than {MOST_CARRIED_BYTES // MB} MB"
    prose = "\n".join(cell.handout for cell in assignment.notebooks[0].cells if cell.kind == "markdown")
    targets = {unquote(target).strip() for target in LINK_TARGET.findall(prose)}
    if shown := sorted(targets & assignment.files.keys()):
        return f"its text shows or links to {shown[0]}"
    return None


def link_to_book(notebook: NotebookNode, address: str) -> None:
    for cell in notebook.cells:
        _reword(cell, cell.source.replace(LOCAL_BOOK, address))


def add_folded_cell(notebook: NotebookNode, folded: FoldedCell) -> None:
    """It goes above the first code, and the cells that need it get a sentence for when it has not been run."""
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    if not code:
        return
    for cell in code:
        if not is_solution(cell):
            _reword(cell, with_reminders(cell.source))
    cell = new_code_cell(folded.text, id=CELL_ID, metadata={**FOLDED, "editable": False, "deletable": False})
    if notebook.nbformat_minor < FIRST_MINOR_WITH_IDS:
        del cell["id"]
    notebook.cells.insert(notebook.cells.index(code[0]), cell)


def _reword(cell: NotebookNode, text: str) -> None:
    """`nbgrader validate` would take a locked cell whose checksum is out of date for one that a student changed."""
    if text == cell.source:
        return
    cell.source = text
    if "checksum" in cell.metadata.get("nbgrader", {}) and not is_solution(cell):
        cell.metadata.nbgrader.checksum = compute_checksum(cell)
