"""Run chapters, side by side and only when their code has changed, and write their numbers into the prose."""

import hashlib
import json
import os
import re
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib import metadata
from pathlib import Path

import nbformat
from jupyter_client.manager import AsyncKernelManager
from myst_nb.core.read import read_myst_markdown_notebook
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook
from sphinx.errors import SphinxError

BOOK = Path(__file__).resolve().parent.parent
CACHE = BOOK.parent / "_build" / "executed"
VALUE = re.compile(r"\{\{ (.+?) \}\}")


class ChapterError(SphinxError):
    category = "A chapter failed"


def kit_files() -> list[Path]:
    """Everything that a chapter's code may read."""
    return sorted([*BOOK.glob("kit/*.*"), *BOOK.glob("data/*.csv")])


def run_all(pages: list[Path]) -> None:
    """Fill the cache, so that Sphinx, which reads one page at a time, never waits for a kernel."""

    def run(page: Path) -> None:
        try:
            read(page.read_text("utf-8"))
        except (CellExecutionError, CellTimeoutError, ChapterError) as error:
            raise ChapterError(f"{page}\n{error}") from None

    with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
        list(pool.map(run, pages))


def read(text: str) -> NotebookNode:
    """A page as a notebook with its outputs, and each `{{ expression:format }}` replaced by its value."""
    notebook: NotebookNode = read_myst_markdown_notebook(text, add_source_map=True)
    notebook.metadata.language_info = {"name": "python", "pygments_lexer": "ipython3"}
    if not any(cell.cell_type == "code" for cell in notebook.cells):
        return notebook
    sources = [cell.source if cell.cell_type == "code" else _probe(cell.source) for cell in notebook.cells]
    for cell, ran in zip(notebook.cells, _executed(sources).cells, strict=True):
        if cell.cell_type == "code":
            cell.outputs = ran.outputs
        elif ran.outputs:
            cell.source = _fill(cell.source, json.loads("".join(output.text for output in ran.outputs)))
    return notebook


def _probe(prose: str) -> str:
    """Code that prints the values a stretch of prose asks for."""
    fields = [f"f'''{{{field}}}'''" for field in VALUE.findall(prose)]
    return "print(__import__('json').dumps([\n" + ",\n".join(fields) + "\n]))" if fields else ""


def _fill(prose: str, values: list[str]) -> str:
    remaining = iter(values)
    return VALUE.sub(lambda _: re.sub(r"^-", "−", next(remaining)), prose)


def _executed(sources: list[str]) -> NotebookNode:
    inputs = json.dumps([sources, _installed_versions()]).encode()
    inputs += b"".join(path.read_bytes() for path in kit_files())
    cached = CACHE / f"{hashlib.sha256(inputs).hexdigest()}.ipynb"
    if not cached.exists():
        notebook = new_notebook(cells=[new_code_cell(source) for source in sources])
        _run(notebook)
        CACHE.mkdir(parents=True, exist_ok=True)
        nbformat.write(notebook, cached)
    executed: NotebookNode = nbformat.read(cached, as_version=4)
    return executed


@cache
def _installed_versions() -> list[str]:
    """Any library may change what a chapter prints, so an upgrade runs every chapter again."""
    return sorted({f"{package.name} {package.version}" for package in metadata.distributions()})


def _run(notebook: NotebookNode) -> None:
    with tempfile.TemporaryDirectory() as folder:
        # Kernels that start together can race for a TCP port, but not for a socket file of their own.
        kernel = AsyncKernelManager(transport="ipc", connection_file=f"{folder}/kernel.json")
        one_thread = {**os.environ, "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
        NotebookClient(notebook, km=kernel, timeout=300).execute(cwd=BOOK, env=one_thread, cleanup_kc=True)
    for cell in notebook.cells:
        for output in cell.outputs:
            if output.get("name") == "stderr":
                raise ChapterError(f"This cell printed a warning:\n{cell.source}\n\n{output.text}")
            # scikit-learn's diagram of a model brings a script and a style sheet that ignore the site's theme.
            if "sk-top-container" in output.get("data", {}).get("text/html", ""):
                del output.data["text/html"]
