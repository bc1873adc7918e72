import functools
import os
import shutil
from contextlib import ExitStack
from pathlib import Path

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient
from sites import ADDRESS, add_book
from support import lenses, make_course

from autograder.site.build import build
from autograder.site.local_server import serving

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
    """Opens a site in a subfolder of a server, as on GitHub Pages.

    The test fails on any script error, missing file or request to another host.
    """
    faults = []
    with ExitStack() as stack:

        def open_tab(site, **options):
            home = stack.enter_context(serving(site.parent)) + site.name + "/"
            options = {"viewport": {"width": 1400, "height": 900}, "reduced_motion": "reduce", **options}
            page = browser.new_page(base_url=home, **options)
            stack.callback(page.close)
            page.route(lambda url: not url.startswith(home), lambda route: route.abort())
            page.on("request", lambda request: request.url.startswith(home) or faults.append(f"outside: {request.url}"))
            page.on("response", lambda response: response.status < 400 or faults.append(f"missing: {response.url}"))
            page.on("pageerror", lambda error: faults.append(str(error)))
            page.on("console", lambda message: message.type != "error" or faults.append(message.text))
            return page

        yield open_tab
    assert not faults, "\n".join(faults)


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """A clean build of a copy of the whole course, solutions included."""
    course = tmp_path_factory.mktemp("course")
    for name in ("book", "exercises", "solutions"):
        shutil.copytree(ROOT / name, course / name)
    for name in ("_config.yml", "_toc.yml", "nbgrader_config.py"):
        shutil.copy(ROOT / name, course)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LENSES_BOOK_URL", ADDRESS.rstrip("/"))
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
