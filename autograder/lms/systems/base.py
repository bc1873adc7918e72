"""What a learning management system (LMS) has to describe: the names in its download, and its sheet of grades."""

import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

Paths = dict[str, Callable[[], str]]  # a download's files, each with a way to read the start of its text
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
    serial: int = 0  # rises with each upload, where the LMS gives no time
    late: bool = False


@dataclass(frozen=True)
class Column:
    """A column that takes grades."""

    index: int
    title: str
    maximum: str


@dataclass(frozen=True)
class Row:
    """One student's line in a sheet."""

    cells: Cells
    name: str
    keys: tuple[str, ...]  # compared with an Upload's
    logins: tuple[str, ...]  # compared with the ids of students whose work came another way
    time: datetime | None = None
    locked: bool = False


@dataclass(frozen=True)
class Table:
    header: Cells
    body: list[Cells]  # without empty lines

    def get(self, cells: Cells, *headings: str) -> tuple[str, ...]:
        """The cells under those of these headings that the sheet has, in the order asked for."""
        found = (self.header.index(heading) for heading in headings if heading in self.header)
        return tuple(cells[index].strip() for index in found)

    def text(self, cells: Cells, *headings: str) -> str:
        return " ".join(self.get(cells, *headings)).strip()


@dataclass(frozen=True)
class Lms:
    name: str
    uploads: Callable[[Paths], dict[str, Upload]]  # for the paths that it recognises
    is_header: Callable[[Cells], bool]  # headings arrive folded, here and in a Table
    columns: Callable[[Table], list[Column]]
    rows: Callable[[Table], list[Row]]
    maximum_from: str  # where the sheet states a column's maximum, for the message when it does not
    own_files: tuple[str, ...] = ()  # what the LMS adds to a download
    lasting_ids: bool = False  # a student's LMS id is the same in every assignment
    one_column: bool = False  # a sheet covers one assignment, and so does not name it
    capped: bool = False  # grades above the maximum are not imported


def fold(text: str) -> str:
    """The form in which names and headings are compared."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def read_time(text: str, *formats: str) -> datetime | None:
    for form in formats:
        with suppress(ValueError):
            return datetime.strptime(text, form)
    return None


def is_number(text: str) -> bool:
    return bool(re.fullmatch(r"-?[0-9.,]*[0-9]", text.strip()))
