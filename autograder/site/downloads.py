"""Each chapter as an .ipynb file that runs on its own: plain Markdown, with the kit and its data inside."""

import ast
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from ..model.folded_cell import FOLDED, pack_files
from .execution import kit_files
from .markdown import PlainMarkdown

HIDING_TAGS = {"hide-input", "remove-input", "remove-cell"}
SETUP = """\
# @title Run this first. It unpacks the book's plotting kit and this chapter's data.
import base64, io, sys, tempfile, zipfile, zlib

_packed = "{packed}"
_folder = tempfile.TemporaryDirectory()
zipfile.ZipFile(io.BytesIO(zlib.decompress(base64.b64decode(_packed)))).extractall(_folder.name)
sys.path.insert(0, _folder.name)"""
CHANGED = "The text was written for other numbers, and may not describe yours. It expects: "


def standalone(chapter: NotebookNode, markdown: PlainMarkdown, root: Path) -> NotebookNode:
    cells = []
    for cell in chapter.cells:
        if cell.cell_type != "code":
            cells.append(new_markdown_cell(markdown.convert(cell.source)))
        elif HIDING_TAGS & set(cell.metadata.get("tags", [])):
            cells.append(new_code_cell(_asserts_as_notes(cell.source), metadata=FOLDED))
        else:
            cells.append(new_code_cell(cell.source))
    code = "".join(cell.source for cell in cells if cell.cell_type == "code")
    cells.insert(1, new_code_cell(SETUP.format(packed=_packed_kit(code, root)), metadata=FOLDED))
    notebook: NotebookNode = new_notebook(cells=cells, metadata={"kernelspec": {**chapter.metadata.kernelspec}})
    return notebook


def _asserts_as_notes(code: str) -> str:
    """A hidden `assert` holds the text to its numbers. A reader who changes those gets a note, and can carry on."""
    try:
        tree = ast.parse(code)
    except SyntaxError:  # The cell uses IPython's own syntax.
        return code
    lines = code.split("\n")
    claims = [node for node in ast.walk(tree) if isinstance(node, ast.Assert)]
    # From the last to the first, so that the line numbers of those still to do stay true.
    for claim in sorted(claims, key=lambda claim: claim.lineno, reverse=True):
        indent = lines[claim.lineno - 1][: claim.col_offset]
        if indent.strip():  # It shares its line with another statement.
            continue
        condition = ast.unparse(claim.test)
        note = [f"{indent}if not ({condition}):", f"{indent}    print({CHANGED + condition!r})"]
        lines[claim.lineno - 1 : claim.end_lineno] = note
    return "\n".join(lines)


def _packed_kit(code: str, root: Path) -> str:
    """The kit, the data sets that `code` names, and their credits."""
    book = root / "book"
    paths = [*kit_files(root), *book.glob("data/README.md")]
    needed = [path for path in paths if path.suffix != ".csv" or path.stem in code]
    return pack_files({path.relative_to(book).as_posix(): path.read_bytes() for path in needed})
