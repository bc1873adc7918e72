"""Reading a notebook in any of its formats, and finding each of its lines in the file again."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import nbformat
from nbformat import NotebookNode

from ...model.errors import LensesError

MYST_CELL = "```{code-cell}"


class Line(NamedTuple):
    """A line of a cell."""

    text: str
    place: str  # where the author finds it, such as "line 12"


def read_utf8(path: Path) -> str:
    """The text of a file that an author has written, with or without the byte order mark that Windows adds."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise LensesError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except OSError as error:
        raise LensesError(f"{path} could not be read: {error.strerror}.") from error


def read_as_written(path: Path) -> NotebookNode:
    """A notebook from .ipynb, from Markdown, from MyST, or from a script in the percent format."""
    text = read_utf8(path)
    try:
        notebook: NotebookNode = nbformat.reads(text, 4) if path.suffix == ".ipynb" else _from_text(text, path.suffix)
    except Exception as error:  # nbformat and jupytext raise many kinds
        raise LensesError(f"{path} is not a valid source notebook: {error}") from error
    return notebook


def _from_text(text: str, suffix: str) -> NotebookNode:
    import jupytext  # slow to import, and only text sources need it

    markdown = "md:myst" if MYST_CELL in text else "md"
    notebook: NotebookNode = jupytext.reads(text, fmt="py:percent" if suffix == ".py" else markdown)
    notebook.cells = [cell for cell in notebook.cells if cell.source.strip() or cell.cell_type == "code"]
    for cell in notebook.cells:
        del cell["id"]  # it is random, and would make each handout differ from the last
        cell.metadata = {key: cell.metadata[key] for key in ("tags", "nbgrader") if key in cell.metadata}
    return notebook


def lines_of_cells(path: Path, cells: list[NotebookNode]) -> Iterator[list[Line]]:
    """Each cell's lines, with their places."""
    if path.suffix == ".ipynb":
        for number, cell in enumerate(cells, start=1):
            texts = enumerate(cell.source.split("\n"), start=1)
            yield [Line(text, f"cell {number}, line {row}") for row, text in texts]
        return
    # jupytext does not say where a cell came from, so each line is looked for below the one before it.
    in_file = [_uncommented(text) for text in read_utf8(path).split("\n")]
    row = 0
    for cell in cells:
        lines = []
        for text in cell.source.split("\n"):
            if wanted := _uncommented(text):
                row = next((at + 1 for at in range(row, len(in_file)) if in_file[at] == wanted), row)
            lines.append(Line(text, f"line {row}"))
        yield lines


def _uncommented(text: str) -> str:
    return text.strip("# \t")
