import functools
import os
import shutil
from pathlib import Path

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient

from autograder.site.build import build

ROOT = Path(__file__).parents[2]
SOURCES = sorted((ROOT / "book").glob("*.md"))
CASES = {
    "chapter": [path.stem for path in SOURCES if "{code-cell}" in path.read_text("utf-8") and path.stem != "index"],
    "assignment": sorted(path.parent.name for path in ROOT.glob("solutions/*/*.ipynb")),
}
CASES["url"] = [
    *(f"book/{path.stem}.html" for path in SOURCES),
    *(f"book/assignments/{name}.html" for name in CASES["assignment"]),
    "search.html",
]
SAVE_NUMBERS = """
import numpy
numbers = {k: v for k, v in globals().items() if isinstance(v, (float, numpy.ndarray)) and not k.startswith("_")}
numpy.savez("numbers.npz", **numbers)
"""


def pytest_generate_tests(metafunc):
    for name in CASES.keys() & set(metafunc.fixturenames):
        metafunc.parametrize(name, CASES[name])


@pytest.fixture(scope="session")
def address():
    """Where the test build believes it is published. Nothing is ever fetched from there."""
    return "https://example.org/course/"


@pytest.fixture(scope="session")
def site(tmp_path_factory, address):
    """A clean build of a copy of the whole course, solutions included."""
    course = tmp_path_factory.mktemp("course")
    for name in ("book", "exercises", "solutions"):
        shutil.copytree(ROOT / name, course / name)
    for name in ("_config.yml", "_toc.yml", "nbgrader_config.py"):
        shutil.copy(ROOT / name, course)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LENSES_BOOK_URL", address.rstrip("/"))
        return build(course)


@pytest.fixture(scope="session")
def run_download(site, tmp_path_factory):
    """Run a chapter's download in an empty folder. Gives the executed notebook and the numbers it left behind."""

    @functools.cache
    def run(chapter):
        folder = tmp_path_factory.mktemp(chapter)
        notebook = nbformat.read(site / "book" / f"{chapter}.ipynb", as_version=4)
        notebook.cells.append(nbformat.v4.new_code_cell(SAVE_NUMBERS))
        NotebookClient(notebook, timeout=300).execute(cwd=folder, env={**os.environ, "OPENBLAS_NUM_THREADS": "1"})
        return notebook, np.load(folder / "numbers.npz")

    return run
