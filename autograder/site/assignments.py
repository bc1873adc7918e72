"""A page for each handout, and the box by which a chapter links to it."""

import base64
import mimetypes
import re
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import nbformat
from docutils import nodes
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_notebook
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util.docutils import SphinxDirective
from sphinx_external_toc.api import Document, FileItem, SiteMap, TocTree

from ..course.course import LOCAL_BOOK
from . import handouts
from .browser.notebooks import link
from .execution import PYTHON
from .handouts import PAGES

ASSIGNMENT_BOX = re.compile(r"\{assignment\} (\S+)")
PICTURE = re.compile(r"!\[([^\]]*)\]\((?!data:|https?:)([^)]+)\)")


class AssignmentBox(SphinxDirective):
    """A chapter's link to an assignment. It shows nothing if the course has dropped that assignment."""

    required_arguments = 1
    has_content = True

    def run(self) -> list[nodes.Node]:
        name = self.arguments[0]
        if name not in self.config.lenses_handouts:
            return []
        box = nodes.admonition("", nodes.title(text="Assignment"), classes=["assignment"])
        box += self.parse_text_to_nodes("\n".join([f"**[](assignments/{name}.ipynb)**", "", *self.content]))
        return [box]


def add_pages(app: Sphinx, config: Config) -> None:
    """Write the pages' sources, and list them before the last part of the contents."""
    root = Path(app.srcdir)
    site_map = config.external_site_map
    names = _in_order_of_setting(config.lenses_handouts, site_map, root)

    folder = root / PAGES
    folder.mkdir(exist_ok=True)
    _update(folder / ".gitignore", "*\n")
    for old in folder.glob("*.ipynb"):
        if old.stem not in names:
            old.unlink()

    pages = []
    for name in names:
        _update(folder / f"{name}.ipynb", nbformat.writes(_page(root / handouts.FOLDER / name)))
        page = FileItem(f"{PAGES}/{name}")
        site_map[page] = Document(page)
        pages.append(page)
    if pages:
        site_map.root.subtrees.insert(-1, TocTree([*pages], caption="Assignments", titlesonly=True))


def _in_order_of_setting(names: list[str], site_map: SiteMap, root: Path) -> list[str]:
    """First those that chapters link to, in the chapters' order, and then the rest."""
    chapters = [root / f"{name}.md" for part in site_map.root.subtrees for name in part.files()]
    text = "".join(chapter.read_text("utf-8") for chapter in chapters if chapter.exists())
    linked = [name for name in ASSIGNMENT_BOX.findall(text) if name in names]
    return list(dict.fromkeys([*linked, *names]))


def _update(path: Path, text: str) -> None:
    """Leave an unchanged file alone, so that Sphinx does not read it again."""
    if not path.exists() or path.read_bytes() != text.encode():
        path.write_bytes(text.encode())


def _page(handout: Path) -> NotebookNode:
    """The handout's notebooks as one, with the ways to open them under the title."""
    cells = handouts.cells_for_reading(handout)
    title = f"# {handout.name}"
    if cells and cells[0].cell_type == "markdown" and cells[0].source.startswith("# "):
        heading, _, cells[0].source = cells[0].source.partition("\n")
        title = f"{heading} (`{handout.name}`)"  # A lecturer sets an assignment by its name.
    download = handouts.download_name(handout)
    offer = (
        f'<p class="download">{_browser_links(handout)} '
        f'<a href="{quote(download)}" download>Download {escape(download)}</a> '
        "This page is a copy for reading.</p>"
    )
    cells.insert(0, new_markdown_cell(f"{title}\n\n{offer}"))
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
        if cell.cell_type == "markdown":
            with_pictures = _embed_pictures(cell.source, handout, cell.get("attachments", {}))
            cell.source = with_pictures.replace(LOCAL_BOOK, "../../")
    metadata = {
        "language_info": PYTHON,
        "myst": {"all_links_external": True},  # A notebook's links are plain addresses.
    }
    page: NotebookNode = new_notebook(cells=cells, metadata=metadata)
    return page


def _browser_links(handout: Path) -> str:
    page = f"{PAGES}/{handout.name}"
    names = [path.name for path in handouts.notebooks_in(handout)]
    if len(names) == 1:
        return link(page, f"{page}/{names[0]}")
    return " ".join(link(page, f"{page}/{name}", f"Open {name} in your browser") for name in names)


def _embed_pictures(markdown: str, handout: Path, attachments: dict[str, Any]) -> str:
    """Put a cell's pictures into the page, whether they were pasted into it or saved in the handout."""

    def embedded(picture: re.Match[str]) -> str:
        alt, source = picture[1], unquote(picture[2])
        saved = handout / source
        if pasted := attachments.get(source.removeprefix("attachment:")):
            kind, data = next(iter(pasted.items()))
        elif saved in handouts.visible_files(handout):
            kind = mimetypes.guess_type(source)[0]
            data = base64.b64encode(saved.read_bytes()).decode()
        else:
            return picture[0]
        return f'<img alt="{escape(alt)}" src="data:{kind};base64,{"".join(data.split())}">'

    return PICTURE.sub(embedded, markdown)
