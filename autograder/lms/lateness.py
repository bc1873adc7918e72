"""The late policy: the one place that works out a grade's days late and its penalty, for every output."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

from ..checks.comparing.mismatch import counted
from ..course.config import CONFIG_FILE
from ..course.course import Course
from ..model.errors import LensesError
from ..model.grade import DueDates, Grade, Lateness
from ..model.listing import listed
from ..model.result import SCORE_DECIMALS
from .collecting.origin import Origin
from .deadlines import Deadlines
from .systems.description import fold

# Formgrader's 23:59 means 23:59:00 and the settings' means 23:59:59, yet whoever typed both meant one deadline.
SAME_DEADLINE = timedelta(minutes=1)


class LatePolicy:
    """One assignment's deadlines, from `c.Deadlines` and from the gradebook, as they stand now.

    Nothing here raises. Where a wrong setting leaves a penalty in doubt, the grade is marked as undecided and has
    no final score, so that grading can go on and the export can stop.
    """

    def __init__(self, course: Course, name: str, in_gradebook: DueDates) -> None:
        self.name = name
        self.in_gradebook = in_gradebook
        self.settings = Deadlines()
        self.due_in_settings: datetime | None = None
        self.extensions: dict[str, datetime] = {}  # from the settings, by folded student id or LMS id
        self.problem = ""  # what is wrong with the settings
        try:
            self._read_settings(course)
        except LensesError as error:
            self.problem = str(error)

    def _read_settings(self, course: Course) -> None:
        self.settings = course.section(Deadlines)
        named = self.settings.due.keys() | self.settings.extensions.keys()
        if unknown := named - {self.name, *course.assignments()}:
            raise LensesError(f"{CONFIG_FILE}: c.Deadlines names {min(unknown)!r}, which is not an assignment.")
        if self.name in self.settings.due:
            self.due_in_settings = self.settings.moment("due", self.settings.due[self.name])
        for who, date in self.settings.extensions.get(self.name, {}).items():
            self.extensions[fold(who)] = self.settings.moment("extensions", date)

    def apply(self, grade: Grade, origin: Origin) -> Grade:
        """The grade with its lateness filled in."""
        try:
            lateness = self._lateness(grade, origin)
        except LensesError as error:
            lateness = Lateness(remark=str(error), undecided=True)
        return replace(grade, lateness=lateness)

    def _lateness(self, grade: Grade, origin: Origin) -> Lateness:
        if grade.total is None:
            return Lateness()
        written = _written_time(grade, origin)
        if not written and origin.late:
            return Lateness(remark=f"{origin.lms} flags it as late but gives no time, so no penalty was applied")
        if not written and not origin.unread_time:
            return Lateness()
        if self.problem:
            raise LensesError(self.problem)

        deadlines = self._deadlines(grade.result.student, origin)
        if not written:
            if deadlines and self.settings.percent_per_day:
                raise LensesError(
                    f"{origin.lms} dates the work {origin.unread_time!r}, which could not be read as a time. "
                    f"Set your language in {origin.lms} to English, and download it again."
                )
            return Lateness()
        submitted = self.settings.lms_time(written)
        if not deadlines:
            return Lateness(submitted)
        if not written.tzinfo:
            self.settings.require_lms_zone()
        days, *others = {self.settings.days_late(submitted, deadline) for deadline in deadlines}
        if others:
            raise LensesError(self._disagreement(*deadlines))

        share = days * self.settings.percent_per_day / 100
        penalty = round(min(grade.total, share * grade.max_score), SCORE_DECIMALS)
        remark = f"{counted(days, 'day')} late, {penalty:g} taken off the {grade.total:g} points earned" if days else ""
        return Lateness(submitted, days, penalty, remark)

    def _deadlines(self, student: str, origin: Origin) -> list[datetime]:
        """A student's deadline. Where the settings and the gradebook disagree there are two, in that order."""
        due = self.in_gradebook.due
        extra_time = self.in_gradebook.extra_time.get(student, timedelta())
        extension = self.extensions.get(fold(student)) or self.extensions.get(fold(origin.lms_id))
        if extension and not extra_time:
            return [extension]
        by_settings = extension or (self.due_in_settings and self.due_in_settings + extra_time)
        by_gradebook = due and due + extra_time
        return _distinct(by_settings, by_gradebook)

    def _disagreement(self, by_settings: datetime, by_gradebook: datetime) -> str:
        first, second = (time.astimezone(self.settings.zone()) for time in (by_settings, by_gradebook))
        return (
            f"{self.name} is due at {first:%Y-%m-%d %H:%M %Z} by c.Deadlines in {CONFIG_FILE}, "
            f"but at {second:%Y-%m-%d %H:%M %Z} in formgrader. Make them agree, or delete one of them."
        )

    def faults(self) -> list[str]:
        """What the instructor has to mend in the deadlines."""
        if self.problem:
            return [self.problem]
        dates = _distinct(self.due_in_settings, self.in_gradebook.due)
        return [self._disagreement(*dates)] if len(dates) > 1 else []

    def cautions(self, students: list[tuple[Grade, Origin]]) -> list[str]:
        """What the instructor should know about the deadlines, although every grade could be decided."""
        lines = self.faults()
        has_due_date = self.due_in_settings or self.in_gradebook.due
        known = {fold(who) for grade, origin in students for who in (grade.result.student, origin.lms_id)}
        for who in sorted(self.extensions.keys() - known):
            lines.append(f"The extension for {who!r} matches no student who has submitted.")
        untimed = [grade for grade, _ in students if grade.final is not None and not grade.lateness.submitted]
        if has_due_date and untimed:
            share = f"{len(untimed)} of {len(students)}"
            who = listed(grade.result.student for grade in untimed)
            lines.append(f"No time of submission is known for {share}, so they have no penalty: {who}.")
        if self.settings.percent_per_day and not has_due_date:
            lines.append("This assignment has no due date in c.Deadlines.due, so lateness was not judged.")
        return lines


def _written_time(grade: Grade, origin: Origin) -> datetime | None:
    """The time of submission as it was first written down: without a zone if that was on the LMS's clock.

    The LMS's own reading is preferred, so that a time zone which is corrected later needs no new download.
    A timestamp.txt that the collection did not write outranks it, since a person or nbgrader put it there.
    """
    in_file = grade.timestamp and grade.timestamp.replace(tzinfo=UTC)
    if origin.is_overruled_by(in_file):
        return in_file
    return datetime.fromisoformat(origin.time) if origin.time else in_file


def _distinct(first: datetime | None, second: datetime | None) -> list[datetime]:
    """Those of two deadlines that are set. The first stands for both if they mean the same."""
    if first and second and abs(first - second) < SAME_DEADLINE:
        return [first]
    return [deadline for deadline in (first, second) if deadline]
