"""Recognise students' data that has been saved among the teaching material."""

import re
import tarfile
import zipfile
from contextlib import suppress
from pathlib import Path

from ..course.course import Course
from ..course.private import DAMAGED_ARCHIVE, SECRET_REGION
from ..lms.collecting.names import WORD, spellings_of
from ..lms.collecting.origin import origins_of_all
from ..lms.exporting.sheet import DELIMITERS, read_sheet
from ..lms.systems.known import SYSTEMS
from ..model.errors import LensesError

SHEET_SUFFIXES = (".csv", ".tsv", ".xls", ".txt")
NOTE_SUFFIXES = (".md", *SHEET_SUFFIXES)
NAME_LENGTHS = (1, 2, 3)  # in words
LARGEST_SHEET = 32 * 2**20  # bytes; a larger table is data, and is not read
# How the files of `lenses export` and `nbgrader export` begin, and a class list for `nbgrader db student import`.
TABLE_HEADINGS = [{"student", "name", "lms_id"}, {"assignment", "student_id", "raw_score"}, {"id", "lms_user_id"}]
LONGEST_HEADER = 4096  # characters, with any rows above it
GRADEBOOK = "gradebook.db*"


def why_students_data(path: Path) -> str | None:
    """What a file is, if it is about students."""
    if path.suffix == ".ipynb":
        return "looks like a notebook that was handed in" if _was_handed_in(path) else None
    if path.match(GRADEBOOK):
        return "is a gradebook"
    if path.suffix.lower() in SHEET_SUFFIXES and path.stat().st_size <= LARGEST_SHEET:
        return "is a sheet of students or grades" if _is_our_table(path) or _is_an_lms_sheet(path) else None
    if any(member.endswith(".ipynb") for member in _members(path)):
        return "is an archive of notebooks"
    return None


class StudentNames:
    """The ids and full names of all whose work a course holds."""

    def __init__(self, course: Course) -> None:
        everyone = (one for name in course.assignments() for one in origins_of_all(course, name).items())
        spellings = {spelling for student, origin in everyone for spelling in spellings_of(student, origin)}
        self._spellings = {spelling for spelling in spellings if not spelling.isdecimal()}  # data is full of numbers

    def are_in(self, path: Path) -> bool:
        """Whether a note or a table names any of them."""
        if not self._spellings or path.suffix.lower() not in NOTE_SUFFIXES or path.stat().st_size > LARGEST_SHEET:
            return False
        words = WORD.findall(path.read_text("utf-8", errors="replace").lower())
        phrases = ("".join(words[start : start + length]) for length in NAME_LENGTHS for start in range(len(words)))
        return not self._spellings.isdisjoint(phrases)


def _was_handed_in(notebook: Path) -> bool:
    """Whether it began as a handout or has a name from an LMS's download, and is not an author's source."""
    content = notebook.read_bytes()
    names = [notebook.name, f"{notebook.parent.name}/{notebook.name}"]
    is_named_by_an_lms = any(lms.uploads({name: lambda: ""}) for lms in SYSTEMS for name in names)
    is_from_a_handout = b'"nbgrader"' in content and b'"checksum"' in content
    return (is_named_by_an_lms or is_from_a_handout) and not SECRET_REGION.search(content)


def _is_our_table(path: Path) -> bool:
    """Also after a spreadsheet has saved it with another delimiter, or with a title above it."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        lines = file.read(LONGEST_HEADER).lower().splitlines()
    rows = [{cell.strip('" ') for cell in re.split(f"[{DELIMITERS}]", line)} for line in lines]
    return any(known <= row for row in rows for known in TABLE_HEADINGS)


def _is_an_lms_sheet(path: Path) -> bool:
    """A data set may have a column called "username", so it takes a column of grades too."""
    try:
        sheet = read_sheet(path)
    except LensesError:
        return False
    return bool(sheet.lms.columns(sheet.table))


def _members(path: Path) -> list[str]:
    with suppress(*DAMAGED_ARCHIVE):
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                return archive.namelist()
        if tarfile.is_tarfile(path):
            with tarfile.open(path) as tar:
                return tar.getnames()
    return []
