"""Cutting an author's cells into pieces that each have one role. Each piece becomes a cell of the handout."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from nbformat import NotebookNode

from ...model.assignment import Cell, Role
from ...model.rubric import HEADING as RUBRIC_HEADING
from ...model.rubric import read_rubric
from .headings import headings_in
from .marker_lines import (
    CHECK_WITH_POINTS,
    MARKER,
    SOLUTION,
    Label,
    Region,
    SlipError,
    check_label,
    regions_in,
    visible_tests_label,
)
from .text_format import Line

EDITABLE_TAG = "editable"
FOR_THE_MARKER = re.compile(r"[#\s]*\*\*(rubric|model answer)\W*\*\*", re.IGNORECASE)
HOW_CODE_IS_FENCED = "If this is meant to be code, open its cell with ```python."


@dataclass(frozen=True)
class Piece:
    """Some or all of one of the author's cells."""

    cell: NotebookNode
    lines: list[Line]
    role: Role | None  # None leaves the cell just as it is
    label: Label | None = None  # on a piece that carries points

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines).rstrip().lstrip("\n")

    @property
    def is_code(self) -> bool:
        return bool(self.cell.cell_type == "code")


def cut(cells: list[Piece], has_checks: bool, at_headings: bool) -> Iterator[Piece]:
    """`cells` are whole ones. With `at_headings`, each heading starts a new piece, as in a notebook made by hand."""
    remaining = iter(cells)
    for whole in remaining:
        if whole.role is None:
            yield whole
        elif not whole.text:
            yield replace(whole, role="given")
        elif whole.is_code:
            yield from _cut_code(whole, has_checks)
        else:
            yield from _cut_prose(_with_rest_of_answer(whole, remaining), at_headings)


def _given_role(cell: NotebookNode) -> Role:
    return "given" if EDITABLE_TAG in cell.metadata.get("tags", []) else "locked"


def _cut_code(whole: Piece, has_checks: bool) -> Iterator[Piece]:
    """Each check becomes a cell of its own, with the comments above it."""
    hidden = {at for region in regions_in(whole.lines) for at in range(region.begin, region.end)}
    above: list[Line] = []
    for position, line in enumerate(whole.lines):
        label = None if position in hidden else check_label(line, has_checks)
        if position not in hidden:
            _require_public(line)
        if label is None:
            above.append(line)
            continue
        if not all(map(_is_remark, above)):
            yield _code_piece(whole.cell, above)
            above = []
        yield Piece(whole.cell, [*above, line._replace(text=f'check("{label.name}")')], "check", label)
        above = []
    if any(line.text.strip() for line in above):
        yield _code_piece(whole.cell, above)


def _is_remark(line: Line) -> bool:
    return line.text.strip()[:1] in ("", "#") and not MARKER.fullmatch(line.text)


def _code_piece(cell: NotebookNode, lines: list[Line]) -> Piece:
    tests = [label for line in lines if (label := visible_tests_label(line))]
    lines = [line for line in lines if not visible_tests_label(line)]
    regions = list(regions_in(lines))
    solutions = [region for region in regions if region.kind == SOLUTION]
    tests += [region.label for region in regions if region.kind != SOLUTION]
    if solutions and tests:
        raise SlipError(tests[0].line, "Tests need a cell of their own, apart from the answer.")
    labels = tests or [region.label for region in solutions]
    stated = [label for label in labels if not label.is_empty]
    if len(stated) > 1:
        raise SlipError(stated[1].line, f"This cell's name and points are already given at {stated[0].line.place}.")
    lines = _with_plain_markers(lines, regions)
    if tests:
        return Piece(cell, lines, "asserts", _complete((stated or tests)[0]))
    if stated:
        return _written(cell, lines, stated[0])
    return Piece(cell, lines, "answer" if solutions else _given_role(cell))


def _with_plain_markers(lines: list[Line], regions: list[Region]) -> list[Line]:
    """Markers without labels, indented as the code between them is, since nbgrader indents a stub as its marker."""
    lines = list(lines)
    for region in regions:
        code = [line for line in lines[region.begin + 1 : region.end] if not _is_remark(line)]
        first = (code[0] if code else lines[region.begin]).text
        indent = first.removesuffix(first.lstrip())
        lines[region.begin] = lines[region.begin]._replace(text=f"{indent}### BEGIN {region.kind}")
        lines[region.end] = lines[region.end]._replace(text=f"{indent}### END {region.kind}")
    return lines


def _with_rest_of_answer(whole: Piece, remaining: Iterator[Piece]) -> Piece:
    """In a text file, a block of code or two blank lines end a cell, even in the middle of a model answer."""
    lines = list(whole.lines)
    is_open = _ends_open(lines, False)
    while is_open and (following := next(remaining, None)) and "nbgrader" not in following.cell.metadata:
        place = following.lines[0].place
        fenced = [Line("```python", place), *following.lines, Line("```", place)]
        lines += [Line("", place), *(fenced if following.is_code else following.lines)]
        is_open = _ends_open(following.lines, True)
    return replace(whole, lines=lines)


def _ends_open(lines: list[Line], starts_open: bool) -> bool:
    edges = [marker["edge"] for line in lines if (marker := MARKER.fullmatch(line.text))]
    return edges[-1] == "BEGIN" if edges else starts_open


def _cut_prose(whole: Piece, at_headings: bool) -> Iterator[Piece]:
    """A model answer becomes a cell of its own, so that the prompt above it is locked."""
    start = 0
    for region in list(regions_in(whole.lines)):
        yield from _given_prose(whole.cell, whole.lines[start : region.begin], at_headings)
        if region.kind != SOLUTION or region.label.is_empty:
            example = "`### BEGIN SOLUTION why, points=2`"
            raise SlipError(region.label.line, f"A written question needs a name: {example}. {HOW_CODE_IS_FENCED}")
        yield _written(whole.cell, whole.lines[region.begin + 1 : region.end], region.label)
        start = region.end + 1
    yield from _given_prose(whole.cell, whole.lines[start:], at_headings)


def _given_prose(cell: NotebookNode, lines: list[Line], at_headings: bool) -> Iterator[Piece]:
    for line in lines:
        _require_public(line)
        if CHECK_WITH_POINTS.match(line.text):
            raise SlipError(line, f"This check is in a text cell. {HOW_CODE_IS_FENCED}")
    headings = headings_in("\n".join(line.text for line in lines)) if at_headings else {}
    for start, end in pairwise([0, *headings, len(lines)]):
        piece = Piece(cell, lines[start:end], _given_role(cell))
        if piece.text:
            yield piece


def _require_public(line: Line) -> None:
    if FOR_THE_MARKER.match(line.text) or RUBRIC_HEADING.fullmatch(line.text):
        raise SlipError(line, "Students would read this. Put it between the solution markers, or reword it.")


def _written(cell: NotebookNode, lines: list[Line], label: Label) -> Piece:
    """A question that a person marks. Its rubric may offer more than it is worth, as in "any two", but never less."""
    answer = Piece(cell, lines, "written")
    rubric = read_rubric(Cell("written", cell.cell_type, "", solution=answer.text))
    offered = round(sum(max(item.points or 0, 0) for item in rubric.items), 6)
    if offered and label.points is not None and offered < label.points:
        raise SlipError(
            label.line,
            f"Points are given twice: {label.points:g} here, and {offered:g} by the rubric. Leave out `points=`.",
        )
    if offered and label.points is None:
        label = label._replace(points=offered)
    return replace(answer, label=_complete(label))


def _complete(label: Label) -> Label:
    """Marks are stored under a question's name, so none is ever made up from its place or its wording."""
    if not label.name:
        raise SlipError(label.line, "This question needs a name after its marker, as in `why, points=2`.")
    if label.points is None:
        raise SlipError(
            label.line,
            f"{label.name} has no points. Write `{label.name}, points=2` after the marker or, for a written "
            "question, a line **Rubric** in the model answer with items such as `- (1) Names the cause.`",
        )
    return label
