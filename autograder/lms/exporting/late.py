"""Each student's grade after the late policy, worked out from the settings as they are now."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from nbgrader.api import Gradebook, MissingEntry

from ...course.settings import Course
from ...model.errors import LensesError
from ...model.grade import Grade, Lateness
from ..collecting.origin import Origin, read_stamp
from ..deadlines import Deadlines
from ..systems.base import fold


class LatePolicy:
    def __init__(self, course: Course, name: str) -> None:
        self.settings = settings = course.section(Deadlines)
        for unknown in (settings.due.keys() | settings.extensions.keys()) - {name, *course.assignments()}:
            raise LensesError(f"nbgrader_config.py: c.Deadlines names {unknown!r}, which is not an assignment.")
        self.due, self.extra_time = _from_gradebook(course, name)
        if name in settings.due:
            self.due = settings.moment("due", settings.due[name])
        given = settings.extensions.get(name, {})
        self.extensions = {fold(str(who)): settings.moment("extensions", date) for who, date in given.items()}
        self.unused = set(self.extensions)

    def apply(self, grade: Grade, origin: Origin, in_sheet: datetime | None = None) -> Grade:
        """`in_sheet` is the time of submission according to the LMS's sheet, where that has one."""
        return replace(grade, lateness=self._lateness(grade, origin, in_sheet))

    def _lateness(self, grade: Grade, origin: Origin, in_sheet: datetime | None) -> Lateness:
        due = self._due(grade.result.student, origin)
        if grade.total is None:
            return Lateness(remark="nothing could be graded")
        if grade.broken:
            return Lateness(remark=f"a check broke on {', '.join(mark.id for mark in grade.broken)}")
        submitted = grade.timestamp and grade.timestamp.replace(tzinfo=UTC)
        # The LMS's own time is read again in today's zone, unless timestamp.txt has since been changed.
        given = datetime.fromisoformat(origin.time) if origin.time else None if submitted else in_sheet
        if given and submitted in (None, read_stamp(origin.stamp)):
            if due and not given.tzinfo and not self.settings.lms_timezone:
                self.settings.zone()
            submitted = self.settings.lms_time(given)
        if not submitted:
            flagged = f"{origin.lms} flags it as late but gives no time, so no penalty was applied"
            return Lateness(remark=flagged if origin.late else "")
        if not due:
            return Lateness(submitted)
        days = self.settings.days_late(submitted, due)
        penalty = round(min(grade.total, days * self.settings.percent_per_day / 100 * grade.max_score), 6)
        remark = f"{days} day{'s' * (days > 1)} late, {penalty:g} of {grade.total:g} points taken off" if days else ""
        return Lateness(submitted, days, penalty, remark)

    def _due(self, student: str, origin: Origin) -> datetime | None:
        for who in (fold(student), fold(origin.lms_id)):
            if who in self.extensions:
                self.unused.discard(who)
                return self.extensions[who]
        return self.due and self.due + self.extra_time.get(student, timedelta())

    def cautions(self, grades: list[Grade]) -> list[str]:
        lines = [f"The extension for {who!r} matches no student who has submitted." for who in sorted(self.unused)]
        untimed = sum(grade.final is not None and not grade.lateness.submitted for grade in grades)
        if self.due and untimed:
            lines.append(f"No time of submission is known for {untimed} of {len(grades)}, so they have no penalty.")
        if self.settings.percent_per_day and not self.due:
            lines.append("This assignment has no due date in c.Deadlines.due, so lateness was not judged.")
        return lines


def _from_gradebook(course: Course, name: str) -> tuple[datetime | None, dict[str, timedelta]]:
    """The due date and extensions that were set in nbgrader or its formgrader."""
    url = course.directory.db_url
    if url.startswith("sqlite:///") and not Path(url.removeprefix("sqlite:///")).exists():
        return None, {}
    with Gradebook(url, course.directory.course_id or "default_course") as gradebook:
        try:
            assignment = gradebook.find_assignment(name)
        except MissingEntry:
            return None, {}
        extra = {str(one.student_id): one.extension for one in assignment.submissions if one.extension}
        return assignment.duedate and assignment.duedate.replace(tzinfo=UTC), extra
