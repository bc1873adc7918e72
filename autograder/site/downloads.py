"""Each chapter as an .ipynb file that runs on its own: plain Markdown, with the kit and its data inside."""

import ast
import base64
import io
import textwrap
import zipfile
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from .execution import kit_files
from .markdown import PlainMarkdown

HIDING_TAGS = {"hide-input", "remove-input", "remove-cell"}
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
    """A zip, as lines of text, of the kit, the data sets that `code` names, and their credits."""
    book = root / "book"
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in [*kit_files(root), *book.glob("data/README.md")]:
            if path.suffix != ".csv" or path.stem in code:
                entry = zipfile.ZipInfo(path.relative_to(book).as_posix())  # Its date is fixed, so builds agree.
                archive.writestr(entry, path.read_bytes(), zipfile.ZIP_DEFLATED)
    return textwrap.fill(base64.b64encode(packed.getvalue()).decode(), 120)
