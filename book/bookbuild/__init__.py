"""The Sphinx extension behind the site: it runs chapters, adds assignment pages and writes the downloads."""

from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from . import execution


def run_chapters(app: Sphinx, env: BuildEnvironment, docnames: list[str]) -> None:
    execution.run_all([Path(env.doc2path(name)) for name in docnames])


def depend_on_kit(app: Sphinx, docname: str, source: list[str]) -> None:
    if "{code-cell}" in source[0]:
        for path in execution.kit_files():
            app.env.note_dependency(str(path))


def setup(app: Sphinx) -> dict[str, Any]:
    from sphinx.util.docutils import SphinxDirective

    class Assignment(SphinxDirective):
        required_arguments = 1
        has_content = True

        def run(self):
            return []

    app.add_directive("assignment", Assignment)
    app.connect("env-before-read-docs", run_chapters)
    app.connect("source-read", depend_on_kit)
    return {"parallel_read_safe": False}
