"""The Sphinx extension behind the site. It runs chapters, adds assignment pages and writes the downloads."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import nbformat
from docutils import nodes
from nbformat import NotebookNode
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment
from sphinx.errors import SphinxError

from ..course.course import LOCAL_BOOK, SET_BOOK_URL, Course
from ..model.errors import LensesError
from . import assignments, downloads, execution, handouts, problems, publishable, search
from .browser.app import write_app
from .browser.notebooks import Contents, link
from .markdown import PlainMarkdown

HERE = Path(__file__).parent
# Handlers of one event run in rising order of priority.
BEFORE_MYST = 100
AFTER_CONTENTS = 950


class Stopped(SphinxError):
    """Sphinx prints its own kind of error without a traceback."""

    category = "The cause"


def setup(app: Sphinx) -> dict[str, Any]:
    # When a value marked "env" changes, Sphinx reads every page again.
    app.add_config_value("lenses_inputs", "", "env")
    app.add_config_value("lenses_handouts", [], "env")
    app.add_config_value("lenses_pyodide", "", "")  # a folder, if the site is to serve Python itself

    app.add_directive("assignment", assignments.AssignmentBox)
    for name, directive in problems.DIRECTIVES.items():
        app.add_directive(name, directive, override=True)  # docutils has a `hint` of its own.
    for name in ("site", "problems"):
        app.add_css_file(f"{name}.css")
        app.add_js_file(f"{name}.js")

    app.connect("config-inited", configure, priority=BEFORE_MYST)
    app.connect("config-inited", assignments.add_pages, priority=AFTER_CONTENTS)
    app.connect("env-before-read-docs", run_chapters)
    app.connect("doctree-read", offer_notebook)
    app.connect("doctree-read", search.keep_out_of_sphinx_index)
    app.connect("env-check-consistency", refuse_private_files)
    app.connect("build-finished", finish)
    return {"parallel_read_safe": False}


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except LensesError as error:
        raise Stopped(str(error)) from None


@plain_errors()
def configure(app: Sphinx, config: Config) -> None:
    root = Path(app.srcdir)
    config.html_static_path.append(str(HERE / "static"))
    config.templates_path.append(str(HERE / "templates"))
    config.nb_custom_formats = {".md": [f"{execution.__name__}.read", {"root": str(root)}]}
    config.lenses_inputs = execution.digest([*execution.kit_files(root), *sorted(HERE.rglob("*.py"))])

    course = Course.open(root)
    published, withdrawn = handouts.published_and_withdrawn(course)
    publishable.check_handouts(course, published)
    config.lenses_handouts = published
    for name in withdrawn:
        print(f"{name} is left out of the site, since {course.source(name)} holds no notebook.", file=sys.stderr)


def chapter_file(env: BuildEnvironment, docname: str) -> Path | None:
    """The source of a page, if it is one with code to run."""
    path = Path(env.doc2path(docname))
    is_chapter = path.suffix == ".md" and "```{code-cell}" in path.read_text("utf-8")
    return path if is_chapter else None


@plain_errors()
def run_chapters(app: Sphinx, env: BuildEnvironment, docnames: list[str]) -> None:
    chapters = [path for name in docnames if (path := chapter_file(env, name))]
    execution.run_all(chapters, Path(app.srcdir))


def offer_notebook(app: Sphinx, doctree: nodes.document) -> None:
    """Put the ways to run a chapter under its title."""
    page = app.env.docname
    chapter = chapter_file(app.env, page)
    if chapter and page != app.config.root_doc:
        download = f'<a href="{chapter.stem}.ipynb" download>Download as a notebook</a>'
        offer = f'<p class="download">{link(page, f"{page}.ipynb")} {download}</p>'
        next(doctree.findall(nodes.section)).insert(1, nodes.raw("", offer, format="html"))


@plain_errors()
def refuse_private_files(app: Sphinx, env: BuildEnvironment) -> None:
    """Sphinx publishes each file that a page links to, shows or includes, and notes it as a dependency."""
    root = Path(app.srcdir)
    used = {page: [root / name for name in names] for page, names in env.dependencies.items()}
    publishable.check_book(Course.open(root), used)


@plain_errors()
def finish(app: Sphinx, error: Exception | None) -> None:
    if error or app.statuscode or app.builder.format != "html":
        return
    search.write_index(app)
    write_downloads(app)
    write_browser_app(app)


def chapter_notebooks(app: Sphinx, address: str) -> Iterator[tuple[str, NotebookNode]]:
    """Each chapter's page, and the chapter as a notebook whose links to the book start with `address`."""
    root = Path(app.srcdir)
    page_of_label = {label: page for label, (page, _) in app.env.domaindata["std"]["anonlabels"].items()}
    for docname in app.env.found_docs - {app.config.root_doc}:
        if chapter := chapter_file(app.env, docname):
            executed = execution.read(chapter.read_text("utf-8"), root)
            yield docname, downloads.standalone(executed, PlainMarkdown(page_of_label, address), root)


def write_downloads(app: Sphinx) -> None:
    root = Path(app.srcdir)
    address = published_address(root)
    for page, notebook in chapter_notebooks(app, address):
        nbformat.write(notebook, Path(app.outdir, f"{page}.ipynb"))
    for name in app.config.lenses_handouts:
        handouts.write_downloads(root / handouts.FOLDER / name, Path(app.outdir, handouts.PAGES), address)
    if app.config.lenses_handouts and not address:
        print(f"In the handouts that students download, links to the book are dead. {SET_BOOK_URL}", file=sys.stderr)


def write_browser_app(app: Sphinx) -> None:
    root = Path(app.srcdir)
    distribution = root / app.config.lenses_pyodide if app.config.lenses_pyodide else None
    with tempfile.TemporaryDirectory() as folder:
        contents = Contents(Path(folder))
        # The bar above a notebook leads such links to the site that it is in, wherever that is.
        for page, notebook in chapter_notebooks(app, LOCAL_BOOK):
            contents.add_chapter(page, notebook, execution.kit_files(root))
        for name in app.config.lenses_handouts:
            contents.add_handout(f"{handouts.PAGES}/{name}", root / handouts.FOLDER / name)
        if any(contents.folder.iterdir()):
            write_app(Path(app.outdir), contents, distribution)


def published_address(root: Path) -> str:
    """Where the site will be, ending in a slash, or "" if the course does not say."""
    address = os.environ.get("LENSES_BOOK_URL", Course.open(root).settings.book_url)
    return address.rstrip("/") + "/" if address else ""
