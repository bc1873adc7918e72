"""Moodle: "Download all submissions" and the offline grading worksheet.

A worksheet's headings are in the user's language, so where the English ones are missing, columns are found by their
place: identifier, full name, the site's fields, status, group (in a group assignment), grade, maximum grade, ...
"""

import re

from .description import (
    Cells,
    Column,
    Lms,
    Match,
    Paths,
    Row,
    RowIndex,
    Submitter,
    Table,
    Upload,
    fold,
    is_number,
    match_by_keys,
)
from .times import read_written_time

# <name>_<number>_assignsubmission_file/<file>. The name and number are a participant's or a group's, and the
# default group has no number. Older versions end the folder in "_", and without folders the file follows that "_".
FILE = re.compile(r"(?P<prefix>(?P<name>[^/]*?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+(?:_?/|_))(?P<file>.+)")
IDENTIFIER = re.compile(r"\D*(?P<number>\d+)\s*")  # "Participant 123"
TIME_HEADING = "last modified (submission)"
LAST_MODIFIED = re.compile(r"(?P<words>.+)\(\D+\)")  # "Last modified (submission)" and "Last modified (grade)"
LOST_IN_FILE_NAMES = re.compile(r"""amp;|[&<>"`|':\\/]""")  # a group's "&" is first written as "&amp;"
FIRST_PLACE_OF_MAXIMUM = 3  # after the identifier, the name and the grade


def uploads(paths: Paths) -> dict[str, Upload]:
    return {path: _upload(match) for path in paths if (match := FILE.fullmatch(path))}


def _upload(match: re.Match[str]) -> Upload:
    name, number = match["name"], match["id"]
    student = (f"{name}_{number}" if number else name).replace(" ", "_")
    return Upload(student=student, name=name, lms_id=number or student, file=match["file"], prefix=match["prefix"])


def group_in(name: str) -> str:
    """Before version 4.1, each member of a group had a copy of its files, under "<group>-<full name>"."""
    return name.rpartition("-")[0]


def is_header(header: Cells) -> bool:
    """In any language it has no digits, and the two "Last modified" headings."""
    has_digits = any(re.search(r"\d", heading) for heading in header)
    return "identifier" in header or (bool(_heading_of_time(header)) and not has_digits)


def _heading_of_time(header: Cells) -> str:
    """In any language, it is the first of two headings that differ only in what they have in brackets."""
    matches = [match for match in map(LAST_MODIFIED.fullmatch, header) if match]
    before_brackets = [match["words"] for match in matches]
    return next((match[0] for match in matches if before_brackets.count(match["words"]) > 1), "")


def columns(table: Table) -> list[Column]:
    """The grade stands before the maximum, which is the last column to hold one number all the way down."""
    lines = [row.cells for row in rows(table)]
    if not lines:
        return []
    if "grade" in table.header:
        maxima = {table.text(cells, "maximum grade") for cells in lines} - {""}
        return [Column(table.header.index("grade"), "grade", " or ".join(sorted(maxima)))]
    for index in reversed(range(FIRST_PLACE_OF_MAXIMUM, len(table.header))):
        maximum = lines[0][index]
        if is_number(maximum) and all(cells[index] == maximum for cells in lines):
            return [Column(index - 1, table.header[index - 1], maximum)]
    return []


def rows(table: Table) -> list[Row]:
    place = _place_of_identifier(table)
    heading_of_time = TIME_HEADING
    if TIME_HEADING not in table.header:
        heading_of_time = _heading_of_time(table.header) or TIME_HEADING
    return [
        _row(table, cells, identifier["number"], table.text(cells, heading_of_time))
        for cells in table.body
        if (identifier := IDENTIFIER.fullmatch(cells[place]))
    ]


def _row(table: Table, cells: Cells, number: str, written_time: str) -> Row:
    time = read_written_time(written_time)
    gives_a_time = re.search(r"\d", written_time)  # without a submission, there is only a dash
    return Row(
        cells,
        name=_full_name(table, cells),
        keys=(number,),
        logins=table.get(cells, "username", "id number", "email address"),
        time=time,
        unread_time=written_time if gives_a_time and not time else "",
        locked=fold(table.text(cells, "grade can be changed")) == "no",
        group=table.text(cells, "group"),
    )


def match_rows(table: Table, rows: list[Row], submitters: list[Submitter]) -> list[Match]:
    """A download does not say whether its numbers are participants' or groups', so the names beside them decide."""
    by_number = match_by_keys(table, rows, submitters)
    named = [(_as_file_name(one.name), found.rows) for one, found in zip(submitters, by_number, strict=True)]
    group_places = _places_of_group(table)
    by_group = RowIndex(rows, lambda row: (_as_file_name(row.cells[place]) for place in group_places))
    # An assignment is for groups or for individuals, so one participant with the right name and number settles it.
    for name, numbered in named:
        if any(_as_file_name(row.name) == name for row in numbered) and not by_group.find(name):
            return by_number

    matches = []
    for name, numbered in named:
        if members := by_group.find(name):
            cells = (row.cells[place].strip() for row in members for place in group_places)
            groups = {cell for cell in cells if _as_file_name(cell) == name}
            matches.append(Match(members, is_group=len(groups) == 1))  # two groups' names can give one file name
        else:
            matches.append(Match([row for row in numbered if _may_be_called(row, name, table)]))
    return matches


def _place_of_identifier(table: Table) -> int:
    if "identifier" in table.header:
        return table.header.index("identifier")
    return next(place for place, heading in enumerate(table.header) if heading)


def _full_name(table: Table, cells: Cells) -> str:
    if "identifier" in table.header:
        return table.text(cells, "full name")
    place = _place_of_identifier(table) + 1
    return cells[place] if place < len(cells) else ""


def _places_of_group(table: Table) -> list[int]:
    """The columns that could name a participant's group."""
    if "group" in table.header:
        return [table.header.index("group")]
    after_name = _place_of_identifier(table) + 2
    return [place for grade in columns(table) for place in range(after_name, grade.index)]


def _may_be_called(row: Row, name: str, table: Table) -> bool:
    """Whether a name from a download could be this participant's, although it is not spelt as in the row."""
    if "group" in table.header:  # before version 4.1, each member had a folder, called "<group>-<full name>"
        return name.endswith(f"-{_as_file_name(row.name)}")
    cannot_be_compared = not row.name.strip() or (table.in_code_page and not name.isascii())
    ours, theirs = _words(name), _words(row.name)
    is_marked_blind = ours == _words(row.cells[_place_of_identifier(table)])  # then everyone is "Participant"
    shares_a_word = any(len(word) > 1 for word in ours & theirs)
    return cannot_be_compared or is_marked_blind or shares_a_word or ours == theirs


def _words(name: str) -> set[str]:
    return set(re.findall(r"[^\W\d]+", _as_file_name(name)))


def _as_file_name(name: str) -> str:
    """A name as a download gives it, folded."""
    return fold(LOST_IN_FILE_NAMES.sub("", fold(name).replace("_", " ")))


LMS = Lms(
    name="Moodle",
    uploads=uploads,
    group_in=group_in,
    is_header=is_header,
    columns=columns,
    rows=rows,
    match=match_rows,
    maximum_from="the Maximum Grade column",
    sheet_per_assignment=True,
    capped=True,
)
