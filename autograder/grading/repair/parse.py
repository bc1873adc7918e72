"""Reading a handed-in notebook. Only each cell's type, text and names are taken, so no other damage matters."""

import json
import re
from typing import Any, NamedTuple

from ...model.attachments import inline_attachments, joined_text
from ...model.errors import UngradableError

MAX_CELLS = 5000
# How the files that students hand in by mistake begin.
OTHER_FORMATS = {
    b"%pdf": "a PDF",
    b"pk\x03\x04": "a zip or Office file",
    b"<!doctype": "a web page",
    b"<html": "a web page",
    b"\x89png": "a picture",
    b"\xff\xd8": "a picture",
}


class HandedCell(NamedTuple):
    kind: str
    text: str
    id: str
    uid: str


def parse_notebook(data: bytes) -> list[HandedCell]:
    """Raises UngradableError with words that follow the file's name."""
    start = data.lstrip()[:16].lower()
    if not start:
        raise UngradableError("is empty")
    for signature, what in OTHER_FORMATS.items():
        if start.startswith(signature):
            raise UngradableError(f"is {what}, not a notebook")
    try:
        notebook = json.loads(data, strict=False)
    except RecursionError as error:
        raise UngradableError("is nested too deeply to be a notebook") from error
    except ValueError as error:
        cut_off = b'"cells"' in data or b'"nbformat"' in data
        raise UngradableError("is cut off or damaged" if cut_off else "is not a notebook") from error
    match notebook:
        case {"cells": list(cells)} | {"worksheets": [{"cells": list(cells)}, *_]}:
            if len(cells) > MAX_CELLS:
                raise UngradableError(f"has more than {MAX_CELLS} cells")
            return [_cell(cell) for cell in cells if isinstance(cell, dict)]
    raise UngradableError("is not a notebook")


def _cell(cell: dict[str, Any]) -> HandedCell:
    text = re.sub(r"\r\n?", "\n", joined_text(cell.get("source", cell.get("input")))).removeprefix("\ufeff")
    match cell.get("metadata"):
        case {"nbgrader": {"grade_id": str(grade_id)}}:
            pass
        case _:
            grade_id = ""
    kind = "code" if cell.get("cell_type", "code") == "code" else "markdown"
    return HandedCell(kind, inline_attachments(text, cell.get("attachments")), grade_id, joined_text(cell.get("id")))
