"""A page and a zip for each handout in exercises/. Nothing here ever reads solutions/."""

import base64
import mimetypes
import re
import zipfile
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import nbformat
from docutils import nodes
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_notebook
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util.docutils import SphinxDirective
from sphinx_external_toc.api import Document, FileItem, TocTree

from .execution import BOOK

HANDOUTS = BOOK.parent / "exercises"
PAGES = BOOK / "assignments"
NAMES = PAGES / ".names"  # Changes whenever an assignment comes or goes.
# How a handout links to the book while it sits in the course folder.
LOCAL_BOOK = "../../_build/html/"
PICTURE = re.compile(r"!\[([^\]]*)\]\((?!data:|https?:)([^)]+)\)")


def handouts() -> dict[str, Path]:
    return {notebook.parent.name: notebook.parent for notebook in sorted(HANDOUTS.glob("[!.]*/*.ipynb"))}


class Assignment(SphinxDirective):
    """A chapter's link to an assignment. It shows nothing if the course has dropped that assignment."""

    required_arguments = 1
    has_content = True

    def run(self) -> list[nodes.Node]:
        name = self.arguments[0]
        if name not in handouts():
            return []
        box = nodes.admonition("", nodes.title(text="Assignment"), classes=["assignment"])
        box += self.parse_text_to_nodes("\n".join([f"**[](assignments/{name}.ipynb).**", *self.content]))
        return [box]


def add_pages(app: Sphinx, config: Config) -> None:
    """Write the pages, and list them before the last part of the contents, in the order the chapters set them."""
    site_map = config.external_site_map
    chapters = [Path(app.srcdir, f"{name}.md") for part in site_map.root.subtrees for name in part.files()]
    text = "".join(chapter.read_text("utf-8") for chapter in chapters if chapter.exists())
    found = handouts()
    names = [name for name in dict.fromkeys([*re.findall(r"\{assignment\} (\S+)", text), *found]) if name in found]

    PAGES.mkdir(exist_ok=True)
    _update(PAGES / ".gitignore", "*\n")
    _update(NAMES, "\n".join(names))
    for old in [*PAGES.glob("*.ipynb"), *Path(app.outdir).glob("book/assignments/*")]:
        if old.stem not in found:
            old.unlink()

    pages = [FileItem(f"book/assignments/{name}") for name in names]
    for name, page in zip(names, pages, strict=True):
        _update(PAGES / f"{name}.ipynb", nbformat.writes(_page(found[name])))
        site_map[page] = Document(page)
    if pages:
        site_map.root.subtrees.insert(-1, TocTree([*pages], caption="Assignments", titlesonly=True))


def write_zips(folder: Path, address: str) -> None:
    """One flat zip for each handout, its links pointing at the published site if that has an address."""
    for name, handout in handouts().items():
        with zipfile.ZipFile(folder / f"{name}.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for path in sorted(handout.rglob("*")):
                inside = path.relative_to(handout)
                if path.is_file() and not any(part.startswith((".", "__pycache__")) for part in inside.parts):
                    content = path.read_bytes()
                    if address and path.suffix in (".ipynb", ".json"):
                        content = content.replace(LOCAL_BOOK.encode(), address.encode())
                    archive.writestr(inside.as_posix(), content)


def _update(path: Path, text: str) -> None:
    """Leave an unchanged file alone, so that Sphinx does not read it again."""
    if not path.exists() or path.read_text("utf-8") != text:
        path.write_text(text, "utf-8")


def _page(handout: Path) -> NotebookNode:
    cells = [cell for path in sorted(handout.glob("*.ipynb")) for cell in nbformat.read(path, as_version=4).cells]
    title = f"# {handout.name}"
    if cells and cells[0].cell_type == "markdown" and cells[0].source.startswith("# "):
        title, _, cells[0].source = cells[0].source.partition("\n")
    offer = (
        f'<p class="download"><a href="{handout.name}.zip" download>Download {handout.name}.zip</a> '
        "Unzip it and open the notebook in Jupyter. This page is a copy for reading.</p>"
    )
    cells.insert(0, new_markdown_cell(f"{title}\n\n{offer}"))
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
        if cell.cell_type == "markdown":
            cell.source = _located(cell.source, handout, cell.get("attachments", {}))
    metadata = {
        "language_info": {"name": "python", "pygments_lexer": "ipython3"},
        "myst": {"all_links_external": True},  # A notebook's links are plain addresses.
    }
    page: NotebookNode = new_notebook(cells=cells, metadata=metadata)
    return page


def _located(markdown: str, handout: Path, attachments: dict[str, Any]) -> str:
    """Put a cell's pictures, pasted or saved, into the page, and make its links to the book relative to the site."""

    def embedded(picture: re.Match[str]) -> str:
        alt, source = picture[1], unquote(picture[2])
        if pasted := attachments.get(source.removeprefix("attachment:")):
            kind, data = next(iter(pasted.items()))
        elif (handout / source).is_file():
            kind, data = mimetypes.guess_type(source)[0], base64.b64encode((handout / source).read_bytes()).decode()
        else:
            return picture[0]
        return f'<img alt="{escape(alt)}" src="data:{kind};base64,{"".join(data.split())}">'

    return PICTURE.sub(embedded, markdown).replace(LOCAL_BOOK, "../../")
