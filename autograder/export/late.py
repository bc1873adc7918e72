"""Each student's grade after the late policy, worked out from the settings as they are now."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from nbgrader.api import Gradebook, MissingEntry

from ..collect.origin import Origin, read_stamp
from ..course.settings import Course
from ..errors import LensesError
from ..lms.base import fold
from ..lms.deadlines import Deadlines
from ..result import Standing


@dataclass(frozen=True)
class Grade:
    points: float | None  # after the penalty; None when no number may be exported
    remark: str = ""
    submitted: datetime | None = None
    days_late: int | None = None  # None when it cannot be known
    penalty: float = 0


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

    def grade(self, standing: Standing, origin: Origin, in_sheet: datetime | None = None) -> Grade:
        """`in_sheet` is the time of submission according to the LMS's sheet, where that has one."""
        due = self._due(standing.result.student, origin)
        if standing.total is None:
            return Grade(None, "nothing could be graded")
        if broken := [mark.id for mark in standing.marks if mark.score is None and not mark.written]:
            return Grade(None, f"a check broke on {', '.join(broken)}")
        submitted = standing.submitted and standing.submitted.replace(tzinfo=UTC)
        # The LMS's own time is read again in today's zone, unless timestamp.txt has since been changed.
        given = datetime.fromisoformat(origin.time) if origin.time else None if submitted else in_sheet
        if given and submitted in (None, read_stamp(origin.stamp)):
            if due and not given.tzinfo and not self.settings.lms_timezone:
                self.settings.zone()
            submitted = self.settings.lms_time(given)
        if not submitted:
            flagged = f"{origin.lms} flags it as late but gives no time, so no penalty was applied"
            return Grade(standing.total, flagged if origin.late else "")
        if not due:
            return Grade(standing.total, submitted=submitted)
        days = self.settings.days_late(submitted, due)
        penalty = round(min(standing.total, days * self.settings.percent_per_day / 100 * standing.max_score), 6)
        remark = (
            f"{days} day{'s' * (days > 1)} late, {penalty:g} of {standing.total:g} points taken off" if days else ""
        )
        return Grade(round(standing.total - penalty, 6), remark, submitted, days, penalty)

    def _due(self, student: str, origin: Origin) -> datetime | None:
        for who in (fold(student), fold(origin.lms_id)):
            if who in self.extensions:
                self.unused.discard(who)
                return self.extensions[who]
        return self.due and self.due + self.extra_time.get(student, timedelta())

    def cautions(self, grades: list[Grade]) -> list[str]:
        lines = [f"The extension for {who!r} matches no student who has submitted." for who in sorted(self.unused)]
        untimed = sum(grade.points is not None and not grade.submitted for grade in grades)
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
