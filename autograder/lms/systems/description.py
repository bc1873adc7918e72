"""What a learning management system (LMS) has to describe: the names in its download, and its sheet of grades."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

Paths = Mapping[str, Callable[[], str]]  # a download's files, each with a way to read the start of its text
Cells = list[str]


@dataclass(frozen=True)
class Upload:
    """What a download says about one file."""

    student: str  # becomes the student's id, once made safe
    name: str  # for display
    lms_id: str
    file: str  # its path as the student handed it in
    keys: tuple[str, ...] = ()  # what to look for in the sheet, if not the LMS id
    prefix: str = ""  # what a returned file's name must start with, where the LMS takes feedback back
    time: datetime | None = None  # without a zone when it is on the LMS's own clock
    unread_time: str = ""  # a time that is given, but in a form that could not be read
    serial: int = 0  # rises with each upload, where the LMS gives no time
    late: bool = False


@dataclass(frozen=True)
class Table:
    """The part of a sheet from its header down."""

    header: Cells  # folded
    body: list[Cells]  # without empty lines
    in_code_page: bool  # and not in Unicode, so that letters outside ASCII may have been lost or misread

    def get(self, cells: Cells, *headings: str) -> tuple[str, ...]:
        """The cells under those of these headings that the sheet has, in the order asked for."""
        found = (self.header.index(heading) for heading in headings if heading in self.header)
        return tuple(cells[index].strip() for index in found)

    def text(self, cells: Cells, *headings: str) -> str:
        """The same cells as one text."""
        return " ".join(self.get(cells, *headings)).strip()


@dataclass(frozen=True)
class Column:
    """A column that takes grades."""

    index: int
    title: str
    maximum: str  # as it is written


@dataclass(frozen=True, eq=False)
class Row:
    """One student's line in a sheet."""

    cells: Cells
    name: str
    keys: tuple[str, ...]  # compared with an Upload's
    logins: tuple[str, ...]  # compared with the ids of students whose work came another way
    time: datetime | None = None  # of the submission
    unread_time: str = ""  # as in an Upload
    locked: bool = False
    group: str = ""  # in an assignment that groups hand in

    @property
    def who(self) -> str:
        """Its name and first id, on one line."""
        first_id = next(filter(None, self.logins + self.keys))
        return " ".join(f"{self.name} ({first_id})".split())


def rows_keyed_by(heading: str, table: Table, names: tuple[str, ...], logins: tuple[str, ...]) -> list[Row]:
    """The lines that have a key under this heading. `names` and `logins` are the headings of those columns."""
    return [
        Row(cells, name=table.text(cells, *names), keys=(key,), logins=table.get(cells, *logins))
        for cells in table.body
        if (key := table.text(cells, heading))
    ]


class Match(NamedTuple):
    """The rows that a submission could belong to. Unless they are a group's, more than one means doubt."""

    rows: list[Row]
    is_group: bool = False


class Submitter(NamedTuple):
    """Whoever handed in a submission, as its Upload described them."""

    name: str
    keys: tuple[str, ...]


class RowIndex:
    """A sheet's rows, to be looked up by some of their texts in any letter case."""

    def __init__(self, rows: list[Row], texts_of: Callable[[Row], Iterable[str]]) -> None:
        self._rows: dict[str, list[Row]] = defaultdict(list)
        for row in rows:
            for text in filter(None, texts_of(row)):
                self._rows[fold(text)].append(row)

    def find(self, *texts: str) -> list[Row]:
        """Each row that has any of these texts, once."""
        return list(dict.fromkeys(row for text in texts for row in self._rows.get(fold(text), ())))


def match_by_keys(table: Table, rows: list[Row], submitters: list[Submitter]) -> list[Match]:
    """A match for each submitter, in the usual way: a row is theirs if they share a key."""
    index = RowIndex(rows, lambda row: row.keys)
    return [Match(index.find(*submitter.keys)) for submitter in submitters]


@dataclass(frozen=True, kw_only=True)
class Lms:
    """Everything that differs from one LMS to another."""

    name: str
    # The download.
    uploads: Callable[[Paths], dict[str, Upload]]  # for the paths that it recognises
    own_files: tuple[str, ...] = ()  # what the LMS adds to a download
    lasting_ids: bool = False  # a student's LMS id is the same in every assignment
    group_in: Callable[[str], str] = lambda name: ""  # the group that an Upload's name may give, beside a member's
    # The sheet. Headings are folded.
    is_header: Callable[[Cells], bool]
    columns: Callable[[Table], list[Column]]
    rows: Callable[[Table], list[Row]]
    match: Callable[[Table, list[Row], list[Submitter]], list[Match]] = match_by_keys
    maximum_from: str  # where the sheet states a column's maximum, for the message when it does not
    identity_headings: tuple[str, ...] = ()  # the columns that a filled sheet keeps, beside the assignment's
    sheet_per_assignment: bool = False  # then the sheet does not name the assignment, and keeps every column
    capped: bool = False  # grades above the maximum are not imported
    # Returned feedback.
    renames_feedback: bool = False  # the student gets it under the name of the file that they uploaded


def fold(text: str) -> str:
    """The form in which names and headings are compared."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def is_number(text: str) -> bool:
    """With a decimal point or a decimal comma."""
    return bool(re.fullmatch(r"-?[0-9.,]*[0-9]", text.strip()))
