"""Who is in the class, according to the LMS's sheet. A copy of each sheet is kept under .lenses/sheets/.

The sheet is matched again whenever it is needed, so work that arrives later takes a student off the list of the absent.
"""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..course.course import Course
from ..course.writing import write_atomically
from ..model.errors import LensesError
from .collecting.origin import Origin
from .exporting.column import choose_column
from .exporting.fill import is_decided_in_words
from .exporting.matching import RowMatching
from .exporting.sheet import Sheet, read_sheet
from .systems.description import Row
from .systems.known import SYSTEMS


class Absence(NamedTuple):
    """Someone on the sheet to whom no submission belongs."""

    row: Row
    sheet_says: str  # any words in place of their grade, such as "EX"


class Roster:
    """One assignment's submissions, matched to the rows of a sheet."""

    def __init__(self, sheet: Sheet, name: str, students: dict[str, Origin]) -> None:
        self.lms = sheet.lms
        self.matching = RowMatching(sheet, students)
        self.without_row = [student for student in students if not self.matching.has_any_row(student)]
        self._grade_place: int | None = None
        with suppress(LensesError):  # the sheet may be older than this assignment's column
            self._grade_place = choose_column(sheet, name, None).index

    @property
    def absences(self) -> list[Absence]:
        """In the sheet's order."""
        return [Absence(row, self.words_in(row)) for row in self.matching.unclaimed()]

    def words_in(self, row: Row) -> str:
        """What a row has in place of this assignment's grade, if that is somebody's decision such as "EX"."""
        text = "" if self._grade_place is None else row.cells[self._grade_place].strip()
        return text if is_decided_in_words(text) else ""


def remember_sheet(course: Course, name: str, sheet: Sheet) -> None:
    """Keep the sheet as this assignment's. Call this before filling it."""
    write_atomically(_folder(course) / f"{name}.csv", sheet.dialect.encode(sheet.lines), durable=False)


def remembered_roster(course: Course, name: str, students: dict[str, Origin]) -> Roster | None:
    """From the assignment's own sheet or, failing that, from the newest that is about the whole course."""

    def own_then_newest(path: Path) -> tuple[bool, float]:
        return path.stem != name, -path.stat().st_mtime

    for path in sorted(_folder(course).glob("*.csv"), key=own_then_newest):
        with suppress(LensesError):  # the copy is damaged, or none of these students is on it
            sheet = read_sheet(path)
            if path.stem == name or not sheet.lms.sheet_per_assignment:
                return Roster(sheet, name, students)
    return None


def known_groups(students: dict[str, Origin], roster: Roster | None) -> dict[str, str]:
    """The group of each student whom the download or the sheet puts in one."""
    groups: dict[str, str] = {}
    for lms in SYSTEMS:
        named = {student: lms.group_in(origin.name) for student, origin in students.items() if origin.lms == lms.name}
        if all(named.values()):  # an assignment is for groups or it is not, and a person's name may look like this
            groups |= named
    if roster:
        rows = ((student, row) for student in students for row in roster.matching.rows_of(student))
        groups |= {student: row.group for student, row in rows if row.group}
    return groups


def _folder(course: Course) -> Path:
    return course.state / "sheets"
