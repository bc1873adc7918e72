"""Filling in nbgrader's metadata from what the cells say, so that nobody needs its panel."""

import copy
from pathlib import Path

from nbformat import NotebookNode, from_dict
from nbgrader import utils

from ...model.code import names_bound_in, names_read_in
from ...model.errors import LensesError
from ...model.ipynb import FIRST_MINOR_WITH_IDS, cell_json
from .cell_ids import grade_ids, notebook_ids
from .headings import update_headings
from .marker_lines import CHECK_WITH_POINTS, MARKER_WORDS, Label, SlipError, asks_something, states_points
from .pieces import Piece, cut
from .stubs import STUB_KEY, own_stub
from .text_format import lines_of_cells, read_as_written

METADATA_VERSION = 3  # of nbgrader's cell metadata
PYTHON = {"display_name": "Python 3", "language": "python", "name": "python3"}


def read_source(path: Path, has_checks: bool) -> NotebookNode:
    """A source notebook as nbgrader wants it. A cell that has nbgrader's metadata already keeps it."""
    notebook = read_as_written(path)
    uses_panel = any("nbgrader" in cell.metadata for cell in notebook.cells)
    is_text = path.suffix != ".ipynb"
    try:
        cells = _whole_cells(path, notebook.cells, uses_panel, has_checks)
        is_inferred = any(cell.role for cell in cells)
        if is_inferred or is_text:
            notebook.cells = _completed(list(cut(cells, has_checks, at_headings=is_text)), has_checks)
            notebook.nbformat_minor = max(notebook.nbformat_minor, FIRST_MINOR_WITH_IDS)
            notebook.metadata.setdefault("kernelspec", from_dict(PYTHON))
            notebook.metadata.pop("jupytext", None)  # or a student's Jupyter would pair the handout with a text file
    except SlipError as slip:
        raise LensesError(f"{path}, {slip}") from slip
    update_headings(notebook.cells, add_missing=is_inferred and not uses_panel)
    return notebook


def _whole_cells(path: Path, cells: list[NotebookNode], uses_panel: bool, has_checks: bool) -> list[Piece]:
    """Each cell as one piece. Those whose role is to be worked out start as locked."""
    plain = [cell.source for cell in cells if "nbgrader" not in cell.metadata]
    has_questions = any(map(asks_something, plain))  # a notebook may be there only to be read
    # With nbgrader's `enforce_metadata` off, an ordinary assignment may have markers in cells that have no role.
    mixes_both_ways = has_checks or any(map(states_points, plain))

    def needs_a_role(cell: NotebookNode) -> bool:
        if not uses_panel:
            return has_questions
        # As in nbgrader, the other cells without metadata are the student's to change.
        is_marked = MARKER_WORDS.search(cell.source) is not None or states_points(cell.source)
        return mixes_both_ways and is_marked and "nbgrader" not in cell.metadata

    pieces = []
    for cell, lines in zip(cells, lines_of_cells(path, cells), strict=True):
        with_points = [line for line in lines if CHECK_WITH_POINTS.match(line.text)]
        if has_checks and with_points and utils.is_grade(cell):
            raise SlipError(with_points[0], "Points are given twice: here and in the metadata. Leave out `points=`.")
        pieces.append(Piece(cell, lines, "locked" if needs_a_role(cell) else None))
    return pieces


def _completed(pieces: list[Piece], has_checks: bool) -> list[NotebookNode]:
    from_panel = {piece.cell.metadata.get("nbgrader", {}).get("grade_id", "") for piece in pieces}
    ids = grade_ids(pieces, from_panel)
    cells = list(map(_cell, pieces, ids, notebook_ids(pieces, ids)))
    unset = {piece.label.name for piece in pieces if piece.label and piece.role == "check"}
    unset |= {name for piece in pieces if piece.role == "asserts" for name in names_read_in(piece.text)}
    for piece, cell in zip(pieces, cells, strict=True):
        if not piece.is_code:
            continue
        if piece.role in ("answer", "written") and (stub := own_stub(piece.lines, unset)):
            cell.metadata[STUB_KEY] = stub
        unset -= names_bound_in(piece.text)
    _require_sound_questions(pieces, from_panel, has_checks)
    return cells


def _require_sound_questions(pieces: list[Piece], from_panel: set[str], has_checks: bool) -> None:
    places = {name.lower(): "a cell's metadata" for name in from_panel}
    answers: list[Piece] = []
    for piece in pieces:
        if piece.is_code and (piece.role in ("answer", "written") or utils.is_solution(piece.cell)):
            answers.append(piece)
        if not (label := piece.label):
            continue
        if not label.name.isascii():
            raise SlipError(label.line, f"nbgrader allows only a to z, digits, - and _ in a name, not {label.name}.")
        if label.name.lower() in places:
            earlier = places[label.name.lower()]
            raise SlipError(label.line, f"The name {label.name} is used twice: here and at {earlier}.")
        places[label.name.lower()] = label.line.place
        if piece.role == "check":
            _require_sound_check(label, answers, has_checks)


def _require_sound_check(label: Label, answers_above: list[Piece], has_checks: bool) -> None:
    name = label.name
    if label.points is None:
        raise SlipError(label.line, f'{name} has no points. Write `check("{name}", points=2)`.')
    if not any(name in names_bound_in(answer.text) for answer in answers_above):
        raise SlipError(
            label.line,
            f"No answer above this check defines {name}. An answer is a cell with `### BEGIN SOLUTION` and "
            "`### END SOLUTION` around what the student writes.",
        )
    if not has_checks:
        raise SlipError(
            label.line, f'This needs a file test_*.py with a check marked `@pytest.mark.question("{name}")`.'
        )


def _cell(piece: Piece, grade_id: str, uid: str) -> NotebookNode:
    if piece.role is None:
        return from_dict(piece.cell | {"id": uid})  # type: ignore[no-any-return]
    metadata = copy.deepcopy(piece.cell.metadata)
    if piece.role != "given":
        is_solution = piece.role in ("answer", "written")
        metadata["nbgrader"] = {
            "grade": piece.label is not None,
            "grade_id": grade_id,
            "locked": not is_solution,
            "schema_version": METADATA_VERSION,
            "solution": is_solution,
            "task": False,
        } | ({"points": piece.label.points} if piece.label else {})
    kind = "markdown" if piece.role == "written" and not piece.is_code else piece.cell.cell_type
    cell = cell_json(kind, piece.text, metadata, uid=uid)
    if "attachments" in piece.cell:
        cell["attachments"] = copy.deepcopy(piece.cell.attachments)
    return from_dict(cell)  # type: ignore[no-any-return]
