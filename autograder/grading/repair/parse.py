"""Reading a handed-in notebook. Only each cell's type, text and names are taken, so no other damage matters."""

import hashlib
import json
import re
from typing import Any, NamedTuple

from ...model.attachments import inline_attachments, joined_text
from ...model.errors import UngradableError
from ...model.folded_cell import is_folded_cell, without_folded_cell
from ...model.reminders import without_reminders

MAX_CELLS = 5000
UNREADABLE_CHARACTER = "\N{REPLACEMENT CHARACTER}"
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
    """A cell as the student handed it in."""

    kind: str  # "code" or "markdown"
    text: str
    id: str = ""  # nbgrader's grade_id
    uid: str = ""  # the notebook's own cell id
    checksum: str = ""  # nbgrader's, of the cell as it was handed out
    tags: tuple[str, ...] = ()

    @property
    def is_instructors_prose(self) -> bool:
        """Whether it is locked text just as some handout had it, however the source has been reworded since."""
        # nbgrader's checksum of a text cell that is not graded, not an answer, and locked.
        summed = f"{self.text}markdown{False}{False}{True}{self.id}".encode()
        return self.kind == "markdown" and self.checksum == hashlib.md5(summed, usedforsecurity=False).hexdigest()


def parse_notebook(data: bytes) -> list[HandedCell]:
    """Raises UngradableError with words that follow the file's name."""
    start = data.lstrip()[:16].lower()
    if not start:
        raise UngradableError("is empty")
    for signature, what in OTHER_FORMATS.items():
        if start.startswith(signature):
            raise UngradableError(f"is {what}, not a notebook")
    text = data.decode(json.detect_encoding(data), errors="replace")
    try:
        notebook = json.loads(text, strict=False)
    except RecursionError as error:
        raise UngradableError("is nested too deeply to be a notebook") from error
    except ValueError as error:
        was_a_notebook = '"cells"' in text or '"nbformat"' in text
        raise UngradableError("is cut off or damaged" if was_a_notebook else "is not a notebook") from error
    match notebook:
        case {"cells": list(cells)} | {"worksheets": [{"cells": list(cells)}, *_]}:
            if len(cells) > MAX_CELLS:
                raise UngradableError(f"has more than {MAX_CELLS} cells")
            return [_cell(cell) for cell in _without_what_a_release_adds(cells)]
    raise UngradableError("is not a notebook")


def as_seen_in_grading(data: bytes) -> bytes:
    """A notebook's file for code that reads or runs it in a sandbox, which must not meet the folded cell either."""
    try:
        notebook = json.loads(data)
        if not any(is_folded_cell(_text(cell)) for cell in notebook["cells"]):
            return data
    except (ValueError, RecursionError, TypeError, KeyError, AttributeError):
        return data
    cells = _without_what_a_release_adds(notebook["cells"])
    with_lines = [cell | {"source": cell["source"].splitlines(keepends=True)} for cell in cells]
    return json.dumps(notebook | {"cells": with_lines}, indent=1).encode()


def _without_what_a_release_adds(cells: list[Any]) -> list[dict[str, Any]]:
    """The folded cell and the reminders are in no source, so nothing after this point knows of them."""
    kept = []
    for cell in cells:
        if isinstance(cell, dict):
            text = _text(cell)
            rest = without_reminders(without_folded_cell(text))
            if rest.strip() or not is_folded_cell(text):
                kept.append(cell | {"source": rest})
    return kept


def _text(cell: dict[str, Any]) -> str:
    text = joined_text(cell.get("source", cell.get("input")))
    return re.sub(r"\r\n?", "\n", text).removeprefix("\N{BYTE ORDER MARK}")


def _cell(cell: dict[str, Any]) -> HandedCell:
    metadata = _section(cell, "metadata")
    nbgrader = _section(metadata, "nbgrader")
    tags = metadata.get("tags")
    return HandedCell(
        kind="code" if cell.get("cell_type", "code") == "code" else "markdown",
        text=inline_attachments(cell["source"], cell.get("attachments")),
        id=joined_text(nbgrader.get("grade_id")),
        uid=joined_text(cell.get("id")),
        checksum=joined_text(nbgrader.get("checksum")),
        tags=tuple(map(joined_text, tags)) if isinstance(tags, list) else (),
    )


def _section(holder: dict[str, Any], name: str) -> dict[str, Any]:
    section = holder.get(name)
    return section if isinstance(section, dict) else {}
