"""Run chapters, side by side and only when their code has changed, and write their numbers into the prose."""

import hashlib
import json
import os
import re
import sys
import tempfile
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib import metadata
from pathlib import Path

import nbformat
from jupyter_client.manager import AsyncKernelManager
from myst_nb.core.read import read_myst_markdown_notebook
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook

from ..course.writing import write_atomically
from ..model.errors import LensesError

FIELD = re.compile(r"\{\{ (.+?) \}\}")
# A whole number and a full stop at the start of a line would turn into a numbered list.
FIELD_LIKE_A_LIST_ITEM = re.compile(r"^( *\{\{ [^{}\n]+ \}\})\.(?=\s)", re.MULTILINE)
MINUS_ZERO = re.compile(r"-0(\.0*)?%?")
KIT_PATTERNS = ["kit/[!.]*.py", "kit/[!.]*.js", "kit/[!.]*.css", "data/[!.]*.csv"]
PYTHON = {"name": "python", "pygments_lexer": "ipython3"}
MOST_KERNELS = 4
CELL_SECONDS = 300
# Kernels that start together can race for a TCP port, but not for a socket file of their own. Windows has only TCP.
TRANSPORT = "tcp" if sys.platform == "win32" else "ipc"
# The cores go to whole chapters.
ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}


def kit_files(root: Path) -> list[Path]:
    """Everything that a chapter's code may read."""
    return sorted(path for pattern in KIT_PATTERNS for path in (root / "book").glob(pattern))


def digest(files: Iterable[Path]) -> str:
    """Changes when one of the files does, or when any installed package is upgraded."""
    running = hashlib.sha256(_installed_versions().encode())
    for path in files:
        running.update(path.name.encode() + path.read_bytes())
    return running.hexdigest()


@cache
def _installed_versions() -> str:
    return "\n".join(sorted({f"{package.name} {package.version}" for package in metadata.distributions()}))


def run_all(pages: list[Path], root: Path) -> None:
    """Fill the cache, so that Sphinx, which reads one page at a time, never waits for a kernel."""

    def run(page: Path) -> None:
        try:
            read(page.read_text("utf-8"), root)
        except (CellExecutionError, CellTimeoutError, DeadKernelError, LensesError) as error:
            raise LensesError(f"{page} failed.\n{error}") from None

    with ThreadPoolExecutor(min(MOST_KERNELS, os.cpu_count() or 1)) as pool:
        list(pool.map(run, pages))


def read(text: str, root: Path | str) -> NotebookNode:
    """A page as a notebook with its outputs, and each `{{ expression:format }}` replaced by its value."""
    notebook: NotebookNode = read_myst_markdown_notebook(text, add_source_map=True)
    notebook.metadata.language_info = PYTHON
    if not any(cell.cell_type == "code" for cell in notebook.cells):
        return notebook
    sources = [cell.source if cell.cell_type == "code" else _code_for_fields(cell.source) for cell in notebook.cells]
    for cell, ran in zip(notebook.cells, _executed(sources, Path(root)).cells, strict=True):
        if cell.cell_type == "code":
            cell.outputs = ran.outputs
        elif ran.outputs:
            values = json.loads("".join(output.text for output in ran.outputs))
            cell.source = _fill(cell.source, values)
    return notebook


def _code_for_fields(prose: str) -> str:
    """Code that prints, as a JSON list, the values that a stretch of prose asks for."""
    fields = [f"f'''{{{field}}}'''" for field in FIELD.findall(prose)]
    if not fields:
        return ""
    return "print(__import__('json').dumps([\n" + ",\n".join(fields) + "\n]))"


def _fill(prose: str, values: list[str]) -> str:
    remaining = iter(values)
    prose = FIELD_LIKE_A_LIST_ITEM.sub(r"\1\\.", prose)
    return FIELD.sub(lambda _: _typeset(next(remaining)), prose)


def _typeset(value: str) -> str:
    """A negative number gets a true minus sign, or none if it has been rounded to zero."""
    sign = "" if MINUS_ZERO.fullmatch(value) else "−"
    return re.sub(r"^-", sign, value)


def _executed(sources: list[str], root: Path) -> NotebookNode:
    inputs = json.dumps([sources, digest(kit_files(root))])
    cached = root / "_build" / "executed" / f"{hashlib.sha256(inputs.encode()).hexdigest()}.ipynb"
    if not cached.exists():
        notebook = new_notebook(cells=[new_code_cell(source) for source in sources])
        run_notebook(notebook, root / "book")
        _refuse_warnings(notebook)
        _drop_model_diagrams(notebook)
        write_atomically(cached, nbformat.writes(notebook).encode())
    executed: NotebookNode = nbformat.read(cached, as_version=4)
    return executed


def run_notebook(notebook: NotebookNode, folder: Path) -> None:
    """Fill in a notebook's outputs, by running it in a new kernel that works in `folder`."""
    with tempfile.TemporaryDirectory() as scratch:
        kernel = AsyncKernelManager(transport=TRANSPORT, connection_file=f"{scratch}/kernel.json")
        client = NotebookClient(notebook, km=kernel, timeout=CELL_SECONDS)
        client.execute(cwd=folder, env=os.environ | ONE_THREAD, cleanup_kc=True)


def _refuse_warnings(notebook: NotebookNode) -> None:
    for cell in notebook.cells:
        for output in cell.outputs:
            if output.get("name") == "stderr":
                raise LensesError(f"This cell printed a warning:\n{cell.source}\n\n{output.text}")


def _drop_model_diagrams(notebook: NotebookNode) -> None:
    """scikit-learn's diagram of a model brings a script and a style sheet that ignore the site's theme."""
    for cell in notebook.cells:
        for output in cell.outputs:
            if "sk-top-container" in output.get("data", {}).get("text/html", ""):
                del output.data["text/html"]
