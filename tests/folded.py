"""Looking into a handout's folded cell, and using the self-check that it carries."""

import sys

import nbformat
from support import run

from autograder.model.folded_cell import folded_cells_in, is_folded_cell


def carried(notebook):
    """The files in the folded cell of the notebook at this path."""
    [cell] = folded_cells_in(notebook.read_bytes())
    return cell.files


def opened(content):
    """A file's bytes, followed by all that it carries, so that a search for a secret misses nothing."""
    return b"\n".join([content, *(file for cell in folded_cells_in(content) for file in cell.files.values())])


def folded_cell(notebook):
    [cell] = [cell for cell in nbformat.read(notebook, as_version=4).cells if is_folded_cell(cell.source)]
    return cell


def after_folded_cell(notebook, code, folder, env=None):
    """What plain Python prints when it runs the notebook's folded cell, and then this code, in a folder."""
    script = folder / "attempt.py"
    script.write_text(f"{folded_cell(notebook).source}\n{code}", "utf-8")
    return run(folder, sys.executable, script, env=env).stdout


def with_model_answers(handout, source):
    """The handout at this path, with the answers of `source`, which is one of an Assignment's notebooks."""
    notebook = nbformat.read(handout, as_version=4)
    answers = {cell.id: cell.solution for cell in source.cells if cell.role in ("answer", "written")}
    for cell in notebook.cells:
        cell.source = answers.get(cell.metadata.get("nbgrader", {}).get("grade_id"), cell.source)
    return notebook
