"""Find each student's rows in a sheet, and remember the times of submission that those rows give."""

from collections import Counter
from dataclasses import replace

from ...course.course import Course
from ...model.errors import LensesError
from ..collecting.origin import Origin, origins_of_all, save_origin
from ..systems.description import Match, Row, RowIndex, Submitter
from .sheet import Sheet


class RowMatching:
    """Which rows of a sheet belong to whom. Where that is in doubt, nothing is guessed."""

    def __init__(self, sheet: Sheet, students: dict[str, Origin]) -> None:
        self.rows = sheet.lms.rows(sheet.table)
        # Students from the sheet's own LMS are matched in its way, and any others by their login.
        from_lms = {student: origin for student, origin in students.items() if origin.lms == sheet.lms.name}
        submitters = [Submitter(origin.name, origin.keys) for origin in from_lms.values()]
        self._matches = dict(zip(from_lms, sheet.lms.match(sheet.table, self.rows, submitters), strict=True))
        by_login = RowIndex(self.rows, lambda row: row.logins)
        for student in students.keys() - from_lms.keys():
            self._matches[student] = Match(by_login.find(_login(student, students[student])))
        self._claims = Counter(row for match in self._matches.values() for row in match.rows)
        if students and not self._claims:
            raise _nobody_matches(sheet, self.rows, *min(students.items()))

    def rows_of(self, student: str) -> list[Row]:
        """The student's own row, or one for each member of a group. Empty if there is none, or if it is in doubt."""
        match = self._matches[student]
        is_contested = any(self._claims[row] > 1 for row in match.rows)
        is_ambiguous = len(match.rows) > 1 and not match.is_group
        return [] if is_contested or is_ambiguous else match.rows

    def has_any_row(self, student: str) -> bool:
        """Whether a row could be theirs, even if that is in doubt."""
        return bool(self._matches[student].rows)

    def why_no_row(self, student: str) -> str:
        if self.has_any_row(student):
            return "the sheet cannot tell them from another student"
        return "they have no row in the sheet"

    def unclaimed(self) -> list[Row]:
        return [row for row in self.rows if row not in self._claims]


def remember_times(course: Course, name: str, sheet: Sheet) -> list[str]:
    """Store the sheet's times of submission, so that every output has them. Returns a line for each that changed."""
    students = origins_of_all(course, name)
    matching = RowMatching(sheet, students)
    lines = []
    for student, origin in students.items():
        # The sheet dates the latest upload to its own LMS, and so says nothing about any other work.
        if origin.lms != sheet.lms.name or not origin.is_latest_upload:
            continue
        rows = matching.rows_of(student)
        time = max((row.time.isoformat() for row in rows if row.time), default="")
        unread_time = max((row.unread_time for row in rows), default="")
        if unread_time and not time:
            save_origin(course, name, student, replace(origin, unread_time=unread_time))
        elif time and time != origin.time:
            save_origin(course, name, student, replace(origin, time=time, unread_time=""))
            if origin.time:
                lines.append(
                    f"{student}: this sheet dates their work {time}, and an earlier sheet dated it {origin.time}. "
                    "If they have resubmitted, grade a new download."
                )
    return lines


def _login(student: str, origin: Origin) -> str:
    """For work from a plain folder, that is the name of its file, before it was made safe as an id."""
    return origin.name if origin.name and not origin.lms else student


def _known_as(name: str, keys: tuple[str, ...]) -> str:
    """A name with its first key, unless the key is the name."""
    return " ".join(dict.fromkeys([name, *keys[:1]])).strip()


def _nobody_matches(sheet: Sheet, rows: list[Row], student: str, origin: Origin) -> LensesError:
    """Shows how one student is known, beside what the sheet has in that place."""
    if origin.lms == sheet.lms.name:
        ours = _known_as(origin.name, origin.keys)
        theirs = [_known_as(row.name, row.keys) for row in rows if row.keys]
    else:
        ours = _login(student, origin)
        theirs = [login for row in rows for login in row.logins if login]
    held = f"values such as {theirs[0]!r}" if theirs else "no column of such ids or names, or no rows"
    return LensesError(
        f"No student matches a row of {sheet.path}. Students go by {ours!r} and the like, but this "
        f"{sheet.lms.name} sheet has {held}. Is it a whole export, from the same course and assignment?"
    )
