"""Recognise students' data that has been saved among the teaching material."""

import tarfile
import zipfile
from contextlib import suppress
from pathlib import Path

from ..course.private import DAMAGED_ARCHIVE
from ..lms.exporting.sheet import read_sheet
from ..lms.systems.known import SYSTEMS
from ..model.errors import LensesError

SHEET_SUFFIXES = (".csv", ".tsv", ".xls", ".txt")
LARGEST_SHEET = 32 * 2**20  # bytes; a larger table is data, and is not read
# How the files of `lenses export` and `nbgrader export` begin, and a class list for `nbgrader db student import`.
TABLE_HEADINGS = [{"student", "name", "lms_id"}, {"assignment", "student_id", "raw_score"}, {"id", "lms_user_id"}]
LONGEST_HEADER = 4096  # bytes
GRADEBOOK = "gradebook.db*"


def why_students_data(path: Path) -> str | None:
    """What a file is, if it is about students."""
    # Data can be called "run_1_2_a.csv" too, so only a notebook is judged by its name.
    if path.suffix == ".ipynb" and any(_is_named_by_an_lms(name) for name in (path.name, "/".join(path.parts[-2:]))):
        return "is named like a part of an LMS's download"
    if path.match(GRADEBOOK):
        return "is a gradebook"
    if path.suffix.lower() in SHEET_SUFFIXES and path.stat().st_size <= LARGEST_SHEET:
        return "is a sheet of students or grades" if _is_our_table(path) or _is_an_lms_sheet(path) else None
    if any(member.endswith(".ipynb") for member in _members(path)):
        return "is an archive of notebooks"
    return None


def _is_named_by_an_lms(name: str) -> bool:
    return any(lms.uploads({name: lambda: ""}) for lms in SYSTEMS)


def _is_our_table(path: Path) -> bool:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        headings = set(file.readline(LONGEST_HEADER).strip().split(","))
    return any(known <= headings for known in TABLE_HEADINGS)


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
