"""Moodle: "Download all submissions" and the offline grading worksheet."""

import re

from .base import Cells, Column, Lms, Paths, Row, Table, Upload, fold, is_number, read_time

FILE = re.compile(r"(?P<prefix>(?P<name>[^/]*?)_(?P<id>\d+)_assignsubmission_[a-z]+(?:_?/|_))(?P<file>.+)")
TIMES = ("%A, %d %B %Y, %I:%M %p", "%A, %d %B %Y, %H:%M", "%A, %B %d, %Y, %I:%M %p")


def uploads(paths: Paths) -> dict[str, Upload]:
    return {
        path: Upload(
            student=f"{match['name']}_{match['id']}".replace(" ", "_"),
            name=match["name"],
            lms_id=match["id"],
            file=match["file"],
            prefix=match["prefix"],
        )
        for path in paths
        if (match := FILE.fullmatch(path))
    }


def is_header(header: Cells) -> bool:
    # Headings are in the user's language, but two of them have the form "Last modified (...)".
    stems = [match[1] for heading in header if (match := re.fullmatch(r"(.+)\(\D+\)", heading))]
    return "identifier" in header or (len(set(stems)) < len(stems) and not any(map(re.compile(r"\d").search, header)))


def columns(table: Table) -> list[Column]:
    """The grade stands before the maximum, which is the last column to hold one number all the way down."""
    lines = [row.cells for row in rows(table)]
    if not lines:
        return []
    if "grade" in table.header:
        maxima = {table.text(cells, "maximum grade") for cells in lines} - {""}
        return [Column(table.header.index("grade"), "grade", " or ".join(sorted(maxima)))]
    for index in range(len(table.header) - 1, 2, -1):
        if all(is_number(cells[index]) and cells[index] == lines[0][index] for cells in lines):
            return [Column(index - 1, table.header[index - 1], lines[0][index])]
    return []


def rows(table: Table) -> list[Row]:
    first = table.header.index("identifier" if "identifier" in table.header else next(filter(None, table.header)))
    return [
        Row(
            cells,
            name=table.text(cells, "full name") or cells[first + 1],
            keys=(match[1],),
            logins=table.get(cells, "username", "id number", "email address"),
            time=read_time(table.text(cells, "last modified (submission)"), *TIMES),
            locked=fold(table.text(cells, "grade can be changed")) == "no",
        )
        for cells in table.body
        if (match := re.fullmatch(r"\D*(\d+)\s*", cells[first]))
    ]


LMS = Lms("Moodle", uploads, is_header, columns, rows, "the Maximum Grade column", one_column=True, capped=True)
