"""The Sphinx extension behind the site: it runs chapters, adds assignment pages and writes the downloads."""

import os
from pathlib import Path
from typing import Any

import nbformat
from docutils import nodes
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from . import assignments, execution, notebooks, problems

STATIC = Path(__file__).parent / "static"


def setup(app: Sphinx) -> dict[str, Any]:
    app.add_directive("assignment", assignments.Assignment)
    for name, directive in problems.DIRECTIVES.items():
        app.add_directive(name, directive, override=True)  # docutils has a `hint` of its own.
    app.add_css_file("problems.css")
    app.add_js_file("problems.js")
    app.connect("config-inited", lambda app, config: config.html_static_path.append(str(STATIC)))
    app.connect("config-inited", assignments.add_pages, priority=950)  # The table of contents is read at 900.
    app.connect("env-before-read-docs", run_chapters)
    app.connect("doctree-read", note_dependencies)
    app.connect("doctree-read", offer_notebook)
    app.connect("build-finished", write_downloads)
    return {"parallel_read_safe": False}


def chapter_file(env: BuildEnvironment, docname: str) -> Path | None:
    """The source of a page, if it is one with code to run."""
    path = Path(env.doc2path(docname))
    return path if path.suffix == ".md" and "```{code-cell}" in path.read_text("utf-8") else None


def run_chapters(app: Sphinx, env: BuildEnvironment, docnames: list[str]) -> None:
    execution.run_all([path for name in docnames if (path := chapter_file(env, name))])


def note_dependencies(app: Sphinx, doctree: nodes.document) -> None:
    """A page is stale when the kit changes, and so is its menu when the list of assignments does."""
    for path in [assignments.NAMES, *execution.kit_files()]:
        app.env.note_dependency(str(path))


def offer_notebook(app: Sphinx, doctree: nodes.document) -> None:
    chapter = chapter_file(app.env, app.env.docname)
    if chapter and app.env.docname != app.config.root_doc:
        offer = f'<p class="download"><a href="{chapter.stem}.ipynb" download>Download as a notebook</a></p>'
        next(doctree.findall(nodes.section)).insert(1, nodes.raw("", offer, format="html"))


def write_downloads(app: Sphinx, error: Exception | None) -> None:
    if error or app.statuscode or app.builder.format != "html":
        return
    address = os.environ.get("LENSES_BOOK_URL", "").rstrip("/")
    address += "/" if address else ""
    pages = {label: page for label, (page, _) in app.env.domaindata["std"]["anonlabels"].items()}
    for docname in app.env.found_docs - {app.config.root_doc}:
        if chapter := chapter_file(app.env, docname):
            notebook = notebooks.standalone(execution.read(chapter.read_text("utf-8")), pages, address)
            nbformat.write(notebook, Path(app.outdir, f"{docname}.ipynb"))
    assignments.write_zips(Path(app.outdir, "book", "assignments"), address)
