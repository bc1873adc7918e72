"""Each chapter as an .ipynb file that runs on its own: plain Markdown, with the kit and its data inside."""

import base64
import io
import textwrap
import zipfile
from collections.abc import Mapping

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from .execution import BOOK, kit_files
from .markdown import PlainMarkdown

FOLDED = {"jupyter": {"source_hidden": True}, "cellView": "form"}  # The first is for Jupyter, the second for Colab.
SETUP = '''\
# Run this first. It unpacks the book's plotting kit and this chapter's data into a temporary folder.
import base64, io, sys, tempfile, zipfile

_packed = """
{packed}
"""
_folder = tempfile.TemporaryDirectory()
zipfile.ZipFile(io.BytesIO(base64.b64decode(_packed))).extractall(_folder.name)
sys.path.insert(0, _folder.name)'''


def standalone(chapter: NotebookNode, pages: Mapping[str, str], address: str) -> NotebookNode:
    """`pages` gives the page of each label. Without the site's `address`, links into the book become plain text."""
    markdown = PlainMarkdown(pages, address)
    cells = []
    for cell in chapter.cells:
        if cell.cell_type == "code":
            folded = {"hide-input", "remove-input", "remove-cell"} & set(cell.metadata.get("tags", []))
            cells.append(new_code_cell(cell.source, metadata=FOLDED if folded else {}))
        else:
            cells.append(new_markdown_cell(markdown.convert(cell.source)))
    code = "".join(cell.source for cell in cells if cell.cell_type == "code")
    cells.insert(1, new_code_cell(SETUP.format(packed=_packed(code)), metadata=FOLDED))
    notebook: NotebookNode = new_notebook(cells=cells, metadata={"kernelspec": {**chapter.metadata.kernelspec}})
    return notebook


def _packed(code: str) -> str:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in [*kit_files(), BOOK / "data" / "README.md"]:
            if path.suffix != ".csv" or path.stem in code:
                archive.writestr(path.relative_to(BOOK).as_posix(), path.read_bytes())
    return textwrap.fill(base64.b64encode(packed.getvalue()).decode(), 120)
