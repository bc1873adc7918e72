"""The notebooks that open in the browser, and the links to them."""

import sys
from collections import Counter
from collections.abc import Iterable
from html import escape
from pathlib import Path
from urllib.parse import quote

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from ...model.code import imported_modules
from ...model.digests import digest_of
from ...model.folded_cell import FOLDED, Files
from ...model.ipynb import FIRST_MINOR_WITH_IDS
from .. import handouts

APP_FOLDER = "lite"
KERNEL = {"name": "python", "display_name": "Python (Pyodide)", "language": "python"}
ID_LENGTH = 12
LOADING_CELL = """\
# A browser fetches only the packages that a cell names. The files that this notebook uses need these too.
if False:
    import {modules}"""


def link(page: str, notebook: str, text: str = "Open in your browser") -> str:
    """The button by which a page opens a notebook. Both are given by their paths from the top of the site."""
    to_top = "../" * page.count("/")
    address = f"{to_top}{APP_FOLDER}/notebooks/index.html?path={quote(notebook)}"
    return f'<a class="in-browser" href="{address}">{escape(text)}</a>'


class Contents:
    """The folder of files that JupyterLite offers. A reader's changes are kept in their browser, never here."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.modules: set[str] = set()  # all that the notebooks import

    def add_chapter(self, page: str, notebook: NotebookNode, kit: list[Path]) -> None:
        """`notebook` is the chapter's download, which has the kit inside it."""
        for cell in notebook.cells:
            del cell["id"]  # It was drawn at random.
        code = {path.name: path.read_bytes() for path in kit if path.suffix == ".py"}
        self._add(f"{page}.ipynb", page, notebook, code)

    def add_handout(self, page: str, handout: Path) -> None:
        notebooks = {path.name: handouts.read_notebook(path) for path in handouts.notebooks_in(handout)}
        files = handouts.files_to_publish(handout, address="")
        others = {name: content for name, content in files.items() if name not in notebooks}
        for name, content in others.items():
            self._write(f"{page}/{name}", content)
        for name, notebook in notebooks.items():
            self._add(f"{page}/{name}", page, notebook, others)

    def _add(self, path: str, page: str, notebook: NotebookNode, used: Files) -> None:
        """`used` is the other files that the notebook runs or reads."""
        needed = imported_by(used[name].decode(errors="replace") for name in used if name.endswith(".py"))
        named = imported_by(cell.source for cell in notebook.cells if cell.cell_type == "code")
        self.modules |= named | needed
        if unnamed := sorted(needed - named):
            _add_loading_cell(notebook, unnamed)
        _give_ids(notebook)
        notebook.metadata.kernelspec = KERNEL
        # static/editions.js reads this, to tell that a reader's copy is out of date and what they changed in it.
        notebook.metadata.published = {
            "path": path,
            "page": f"{page}.html",
            "edition": digest_of([cell.source for cell in notebook.cells], used),
            "cells": {_key(cell): cell.source if _is_open_to_edits(cell) else None for cell in notebook.cells},
        }
        self._write(path, nbformat.writes(notebook).encode())

    def _write(self, path: str, content: bytes) -> None:
        target = self.folder / path
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(content)


def imported_by(sources: Iterable[str]) -> set[str]:
    """The packages that some code imports, less the standard library."""
    modules = {module.partition(".")[0] for source in sources for module in imported_modules(source)}
    return modules - sys.stdlib_module_names


def _add_loading_cell(notebook: NotebookNode, modules: list[str]) -> None:
    cell = new_code_cell(LOADING_CELL.format(modules=", ".join(modules)), id="browser-packages", metadata=FOLDED)
    first_code = next((place for place, other in enumerate(notebook.cells) if other.cell_type == "code"), 0)
    notebook.cells.insert(first_code, cell)


def _give_ids(notebook: NotebookNode) -> None:
    """A cell that has no id gets one from its text, so that it has the same id in the next edition."""
    notebook.nbformat_minor = max(notebook.nbformat_minor, FIRST_MINOR_WITH_IDS)
    seen: Counter[str] = Counter()
    for cell in notebook.cells:
        seen[cell.source] += 1
        cell.setdefault("id", digest_of(cell.source, seen[cell.source])[:ID_LENGTH])


def _key(cell: NotebookNode) -> str:
    return str(cell.metadata.get("nbgrader", {}).get("grade_id") or cell.id)


def _is_open_to_edits(cell: NotebookNode) -> bool:
    is_folded = cell.metadata.get("jupyter", {}).get("source_hidden", False)
    return bool(cell.metadata.get("editable", True)) and not is_folded
