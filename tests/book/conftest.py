import functools
import shutil
from contextlib import ExitStack
from pathlib import Path

import nbformat
import numpy as np
import pytest
from filelock import FileLock
from playwright.sync_api import expect
from sites import ADDRESS, PATIENCE, add_book, watched_tab
from support import lenses, make_course

from autograder.site.build import build
from autograder.site.execution import run_notebook

ROOT = Path(__file__).parents[2]
SOURCES = sorted((ROOT / "book").glob("*.md"))
CASES = {
    "chapter": [path.stem for path in SOURCES if "{code-cell}" in path.read_text("utf-8") and path.stem != "index"],
    "assignment": sorted(folder.name for folder in (ROOT / "solutions").iterdir()),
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

expect.set_options(timeout=PATIENCE)


def pytest_generate_tests(metafunc):
    for name in CASES.keys() & set(metafunc.fixturenames):
        metafunc.parametrize(name, CASES[name])


@pytest.fixture(scope="session")
def released(tmp_path_factory):
    """A course with one short chapter, and a handout that `lenses release` made. Tests change only copies of it."""
    root = make_course(tmp_path_factory.mktemp("small") / "Course Ä", f"c.Lenses.book_url = {ADDRESS!r}")
    add_book(root)
    lenses(root, "release", "--seeds", "1")
    return root


@pytest.fixture(scope="session")
def small_site(released):
    return build(released)


@pytest.fixture
def course(released, tmp_path):
    return shutil.copytree(released, tmp_path / released.name, ignore=shutil.ignore_patterns("html", "staging"))


@pytest.fixture
def tab(browser):
    """Opens a site in a new tab. The test fails on any fault that `watched_tab` sees."""
    faults = []
    with ExitStack() as stack:
        yield lambda site, **options: stack.enter_context(watched_tab(browser, site, faults, **options))
    assert not faults, "\n".join(faults)


@pytest.fixture(scope="session")
def site(tmp_path_factory, worker_id):
    """A clean build of a copy of the whole course, solutions included. All workers share it, so no test changes it."""
    own_folder = tmp_path_factory.getbasetemp()
    shared_folder = own_folder if worker_id == "master" else own_folder.parent
    course = shared_folder / "whole-course"
    built = course / "_build" / "html"
    with FileLock(shared_folder / "whole-course.lock"), pytest.MonkeyPatch.context() as patch:
        if not built.is_dir():
            for name in ("book", "exercises", "solutions"):
                shutil.copytree(ROOT / name, course / name, dirs_exist_ok=True)
            for name in ("_config.yml", "_toc.yml", "nbgrader_config.py"):
                shutil.copy(ROOT / name, course)
            patch.setenv("LENSES_BOOK_URL", ADDRESS.rstrip("/"))
            build(course)
    return built


@pytest.fixture(scope="session")
def run_download(site, tmp_path_factory):
    """Run a chapter's download in an empty folder. Gives the executed notebook and the numbers it left behind."""

    @functools.cache
    def run(chapter):
        folder = tmp_path_factory.mktemp(chapter)
        notebook = nbformat.read(site / "book" / f"{chapter}.ipynb", as_version=4)
        notebook.cells.append(nbformat.v4.new_code_cell(SAVE_NUMBERS))
        run_notebook(notebook, folder)
        return notebook, np.load(folder / "numbers.npz")

    return run
