"""Which files of an assignment's folder are its source notebooks, and which are spare copies of them."""

import re
from pathlib import Path

from nbformat import NotebookNode
from nbgrader import utils

from ...model.errors import LensesError
from ..private import is_backup, why_private
from .marker_lines import asks_something, states_points
from .secret_text import SHORTEST_TELLING_LINE, secret_lines
from .text_format import read_as_written

PERCENT_CELL = re.compile(r"^# ?%%", re.MULTILINE)
Cells = list[NotebookNode]


def holds_a_source(folder: Path) -> bool:
    return any(folder.glob("*.ipynb")) or bool(_text_notebooks(folder))


def find_originals(folder: Path) -> tuple[list[Path], dict[str, str]]:
    """The source notebooks, and the names of the spare ones, each with the reason. One always stays."""
    cells = {path: _cells(path) for path in [*folder.glob("[!.]*.ipynb"), *_text_notebooks(folder)]}

    def likely_original_first(path: Path) -> tuple[int | str, ...]:
        return (
            path.suffix == ".ipynb" and not _questions(cells[path]),
            is_backup(path.name) and path.stem != folder.name,
            not _has_metadata(cells[path]),
            not _is_named_after(folder, path),
            path.suffix != ".ipynb",
            len(path.name),
            path.name,
        )

    spare, kept = {}, dict[Path, Cells]()
    for path in sorted(cells, key=likely_original_first):
        if kept and (reason := _why_spare(path, cells[path], kept)):
            spare[path.name] = reason
        else:
            kept[path] = cells[path]
    return sorted(kept, key=lambda path: path.name), spare  # paths themselves sort differently on Windows


def _text_notebooks(folder: Path) -> list[Path]:
    """NAME.md or NAME.py, if it asks a question. No other name counts, so that a README is never taken for one."""
    named = [path for path in folder.glob("*") if _is_named_after(folder, path) and path.suffix in (".md", ".py")]
    return [path for path in named if path.is_file() and _is_text_notebook(path)]


def _is_text_notebook(path: Path) -> bool:
    # A source in the wrong encoding has to be found too, and refused, or it could go out as a supporting file.
    text = path.read_text(encoding="ascii", errors="ignore").replace("\0", "")
    return asks_something(text) and (path.suffix == ".md" or PERCENT_CELL.search(text) is not None)


def _is_named_after(folder: Path, path: Path) -> bool:
    return path.stem.lower() == folder.name.lower()


def _cells(path: Path) -> Cells:
    try:
        return list(read_as_written(path).cells)
    except LensesError:  # if this is the source, reading it in earnest names the fault
        return []


def _why_spare(path: Path, cells: Cells, kept: dict[Path, Cells]) -> str | None:
    questions = _questions(cells)
    for other, other_cells in kept.items():
        if other.stem.lower() == path.stem.lower() and other.suffix != path.suffix:
            _require_agreement(other, other_cells, path, cells)
            return f"is another form of the source, {other.name}"
    if is_backup(path.name):
        return "looks like a backup or a scratch file"
    for other, other_cells in kept.items():
        if questions and questions == _questions(other_cells):
            return f"is a copy of {other.name}"
    if not _has_metadata(cells) and _is_solved_copy(path, cells, [cell for each in kept.values() for cell in each]):
        return "holds a solution or a hidden test"
    return None


def _require_agreement(source: Path, source_cells: Cells, twin: Path, twin_cells: Cells) -> None:
    """An edit to the twin must not be passed over in silence. A mere export of an nbgrader notebook may be old."""
    is_paired = "formats" in read_as_written(source).metadata.get("jupytext", {})
    is_handout = not any(asks_something(cell.source) for cell in source_cells)
    is_export = _has_metadata(source_cells) and not is_paired and not is_handout
    if _questions(twin_cells) and not is_export and _words(source_cells) != _words(twin_cells):
        raise LensesError(
            f"{source} and {twin.name} differ, and either could be the source. Delete one of them or, if they are "
            "paired, run `jupytext --sync` on the one that you edited."
        )


def _words(cells: Cells) -> list[str]:
    return [word for cell in cells for word in cell.source.split()]


def _has_metadata(cells: Cells) -> bool:
    return any(utils.is_solution(cell) or utils.is_grade(cell) for cell in cells)


def _questions(cells: Cells) -> list[str]:
    """The text of the cells that hold an answer or carry points."""
    if _has_metadata(cells):
        return [cell.source for cell in cells if utils.is_solution(cell) or utils.is_grade(cell)]
    return [cell.source for cell in cells if asks_something(cell.source)]


def _is_solved_copy(path: Path, cells: Cells, originals: Cells) -> bool:
    """Whether a notebook without nbgrader's metadata is a copy with the answers in it, and not a further part."""
    gives_points = any(states_points(cell.source) for cell in cells)
    if not _questions(cells) or (_has_metadata(originals) and not gives_points):
        return why_private(path.parent, path.name, secret_lines(originals)) is not None
    own = _telling_lines(cells)
    return len(own & _telling_lines(originals)) > len(own) / 2


def _telling_lines(cells: Cells) -> set[str]:
    lines = (line.strip() for cell in cells for line in cell.source.splitlines())
    return {line for line in lines if len(line) >= SHORTEST_TELLING_LINE}
