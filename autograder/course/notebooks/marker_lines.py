"""The lines that give a cell its role: solution markers, test markers and calls of `check`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from .text_format import Line

SOLUTION = "SOLUTION"
# nbgrader takes any line that holds these words for a marker.
MARKER_WORDS = re.compile(r"(BEGIN|END) (SOLUTION|HIDDEN TESTS|MARK SCHEME)")
MARKER = re.compile(r"\W*(?P<edge>BEGIN|END) (?P<kind>SOLUTION|HIDDEN TESTS)\b(?P<label>.*)")
VISIBLE_TESTS = re.compile(r"\s*### TESTS\b(?P<label>.*)")
# If both markers of a pair are misspelt, nothing else would stop the solution from going out.
MISSPELT_MARKER = re.compile(
    r"\s*(#|<!--|=)\W*(begin|start|end)[\W_]*(of )?(sol\w*n|answer|hidden[\W_]*test)s?\W*($|[\w-]+\W*($|points))",
    re.IGNORECASE,
)
LABEL = re.compile(r"(?P<name>[\w-]+)?[\s,(]*(\bpoints\s*=\s*(?P<points>[^\s)]*)\)?)?")
CHECK = re.compile(
    r"""check\(\s*["'](?P<name>\w+)["']\s*(,\s*points\s*=\s*(?P<points>[^,)]*?)\s*)?\)\s*;?\s*(#.*)?""",
)
CHECK_WITH_POINTS = re.compile(r"""^[^#`]*(?<![\w.])check\(\s*["']\w+["']\s*,\s*points\s*=""")
NUMBER = re.compile(r"\d{1,6}(\.\d*)?|\.\d+")


class SlipError(Exception):
    """Something that the author has to mend, at a line of the source."""

    def __init__(self, line: Line, message: str) -> None:
        super().__init__(f"{line.place}: {message}")


class Label(NamedTuple):
    """What a marker or a check says about its question."""

    line: Line
    name: str = ""
    points: float | None = None

    @property
    def is_empty(self) -> bool:
        return not self.name and self.points is None


@dataclass(frozen=True)
class Region:
    """What lies between two markers. `begin` and `end` are the markers' own positions among the cell's lines."""

    kind: str
    begin: int
    end: int
    label: Label


def regions_in(lines: list[Line]) -> Iterator[Region]:
    """The regions of one cell. Any marker that is not one of a proper pair is a slip."""
    opened: Region | None = None
    for position, line in enumerate(lines):
        marker = _marker(line, inside_region=opened is not None)
        if marker is None:
            continue
        kind = marker["kind"]
        if opened and (marker["edge"], kind) != ("END", opened.kind):
            raise _unclosed(opened, f"before {line.place}")
        if opened:
            yield Region(kind, opened.begin, position, opened.label)
            opened = None
        elif marker["edge"] == "END":
            raise SlipError(line, f"This END {kind} has no `### BEGIN {kind}` above it in its cell.")
        else:
            opened = Region(kind, position, position, _label(line, marker["label"]))
    if opened:
        raise _unclosed(opened, "below it")


def _marker(line: Line, inside_region: bool) -> re.Match[str] | None:
    if marker := MARKER.fullmatch(line.text):
        return marker
    if words := MARKER_WORDS.search(line.text):
        if words[2] == "MARK SCHEME":
            raise SlipError(line, "Write a mark scheme as part of the model answer, without these markers.")
        raise SlipError(line, f"The marker {words[0]} must stand on a line of its own.")
    if MISSPELT_MARKER.match(line.text) and not inside_region:
        raise SlipError(line, "This looks like a marker. Spell it as in `### BEGIN SOLUTION`, or else reword it.")
    return None


def _unclosed(region: Region, where: str) -> SlipError:
    return SlipError(region.label.line, f"This BEGIN {region.kind} has no `### END {region.kind}` {where}.")


def visible_tests_label(line: Line) -> Label | None:
    """The label of a cell of tests that hides none of them."""
    found = VISIBLE_TESTS.fullmatch(line.text)
    return _label(line, found["label"]) if found else None


def check_label(line: Line, has_checks: bool) -> Label | None:
    """What a call of the self-check says. An assignment without checks may have a `check` of its own."""
    found = CHECK.fullmatch(line.text)
    if found and (has_checks or found["points"] is not None):
        return Label(line, found["name"], _points(line, found["points"]))
    if CHECK_WITH_POINTS.match(line.text) or (has_checks and line.text.startswith("check(")):
        raise SlipError(line, 'Write a check as `check("name", points=2)`, alone on its line and not indented.')
    return None


def asks_something(text: str) -> bool:
    """Whether some text has markers or points, even misspelt ones."""
    is_misspelt = any(map(MISSPELT_MARKER.match, text.split("\n")))
    return is_misspelt or MARKER_WORDS.search(text) is not None or states_points(text)


def states_points(text: str) -> bool:
    """Whether a cell gives a question its points in the text."""
    for row in text.split("\n"):
        marker = MARKER.fullmatch(row) or VISIBLE_TESTS.fullmatch(row)
        if CHECK_WITH_POINTS.match(row) or (marker and "points=" in marker["label"].replace(" ", "")):
            return True
    return False


def _label(line: Line, text: str) -> Label:
    found = LABEL.fullmatch(text.strip(" \t#=*:->"))
    if not found:
        raise SlipError(line, "After a marker there may only be a name and points, as in `why, points=2`.")
    return Label(line, found["name"] or "", _points(line, found["points"]))


def _points(line: Line, text: str | None) -> float | None:
    if text is not None and not NUMBER.fullmatch(text):
        raise SlipError(line, "Points must be a plain number, as in `points=2` or `points=0.5`.")
    return None if text is None else float(text)
