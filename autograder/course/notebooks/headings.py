"""Keeping the points in a heading, as in "## Area (3 points)", in step with the questions under it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from markdown_it import MarkdownIt
from nbformat import NotebookNode
from nbgrader import utils

POINTS = re.compile(r"(?<=[(\[])(?P<number>\d+(\.\d+)?) (?P<unit>point|mark|pt)s?(?=[)\]])", re.IGNORECASE)
FIRST_MARKER = re.compile(r"^.*BEGIN (SOLUTION|MARK SCHEME)", re.MULTILINE)
MARKDOWN = MarkdownIt().disable("inline")


@dataclass
class _Heading:
    cell: NotebookNode
    row: int
    level: int
    text: str
    points: float = 0  # of the questions before the next heading
    prose_gives_points: bool = False  # such as "**Part b** (2 points)", which is a heading in all but form


def headings_in(markdown: str) -> dict[int, int]:
    """The level of each heading, by the position of its line."""
    tokens = MARKDOWN.parse(markdown) if "#" in markdown else []
    found = [token for token in tokens if token.type == "heading_open" and token.markup.startswith("#")]
    return {token.map[0]: len(token.markup) for token in found if token.map and token.level == 0}


def update_headings(cells: list[NotebookNode], add_missing: bool) -> None:
    """Correct the points that headings state. With `add_missing`, each heading above a question states them."""
    headings = _headings(cells)
    top_level = [heading for heading in headings if heading.level == 1]
    title = top_level[0] if len(top_level) == 1 else None
    for heading in headings:
        if add_missing and heading.points and heading is not title and not POINTS.search(heading.text):
            heading.text = f"{heading.text.rstrip()} (0 points)"  # the number is put in below
    for position, heading in enumerate(headings):
        stated = POINTS.search(heading.text)
        if not stated:
            continue
        below = list(_subheadings(heading, headings[position + 1 :]))
        unnumbered = list(takewhile(lambda each: not POINTS.search(each.text), below))
        own, whole = _total([heading, *unnumbered]), _total([heading, *below])
        is_unclear = not add_missing and any(each.prose_gives_points for each in [heading, *unnumbered])
        is_right = 0 < float(stated["number"]) in (own, whole)
        if whole and not is_unclear and not is_right:
            _rewrite(heading, stated, own if own and heading is not title else whole)


def _headings(cells: list[NotebookNode]) -> list[_Heading]:
    headings: list[_Heading] = []
    for cell in cells:
        prose = _public_prose(cell)
        levels = headings_in(prose)
        for row, text in enumerate(prose.split("\n")):
            if row in levels:
                headings.append(_Heading(cell, row, levels[row], text))
            elif headings and POINTS.search(text):
                headings[-1].prose_gives_points = True
        points = cell.metadata.get("nbgrader", {}).get("points")
        if headings and isinstance(points, int | float) and (utils.is_grade(cell) or utils.is_task(cell)):
            headings[-1].points += points
    return headings


def _public_prose(cell: NotebookNode) -> str:
    """A text cell up to where its model answer starts."""
    if cell.cell_type != "markdown":
        return ""
    if marker := FIRST_MARKER.search(cell.source):
        return str(cell.source[: marker.start()])
    return "" if utils.is_solution(cell) else str(cell.source)


def _subheadings(heading: _Heading, following: list[_Heading]) -> Iterator[_Heading]:
    return takewhile(lambda each: each.level > heading.level, following)


def _total(headings: list[_Heading]) -> float:
    return round(sum(heading.points for heading in headings), 6)


def _rewrite(heading: _Heading, stated: re.Match[str], points: float) -> None:
    rows = heading.cell.source.split("\n")
    rows[heading.row] = POINTS.sub(f"{points:g} {stated['unit']}{'' if points == 1 else 's'}", heading.text, count=1)
    heading.cell.source = "\n".join(rows)
