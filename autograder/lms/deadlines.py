"""Due dates, extensions and the late penalty: the settings under `c.Deadlines`."""

import math
import re
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from ..course.config import CONFIG_FILE
from ..model.errors import LensesError

LARGEST = {"percent_per_day": 100, "grace_minutes": 10**6}
# The ways to write a deadline, each with the span of time that it names.
DEADLINE_FORMS = {
    r"\d{4}-\d\d-\d\d": timedelta(days=1),
    r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d": timedelta(minutes=1),
    r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d": timedelta(seconds=1),
}


@dataclass(frozen=True)
class Deadlines:
    """The settings as they were written. Making one checks their values; `Course.section` checks their types."""

    timezone: str = ""  # such as "Europe/London"
    lms_timezone: str = ""  # of the times that the LMS writes, if it is another
    due: dict[str, str] = field(default_factory=dict)  # by assignment
    extensions: dict[str, dict[str, str]] = field(default_factory=dict)  # by assignment, then student
    percent_per_day: float = 0  # of the assignment's maximum, for each day begun
    grace_minutes: float = 0

    def __post_init__(self) -> None:
        for name, most in LARGEST.items():
            value = getattr(self, name)
            if not 0 <= value <= most:
                raise _wrong(name, f"must be a number from 0 to {most}, not {value!r}")
        for name in ("timezone", "lms_timezone"):
            value = getattr(self, name)
            try:
                ZoneInfo(value or "UTC")
            except (KeyError, ValueError, OSError):
                raise _wrong(name, f'must be a name such as "Europe/London", not {value!r}') from None

    def lms_time(self, time: datetime) -> datetime:
        """A time from the LMS, in UTC. An hour that the clocks repeat is read as its first occurrence."""
        if not time.tzinfo:
            time = time.replace(tzinfo=ZoneInfo(self.lms_timezone or self.timezone or "UTC"))
        return time.astimezone(UTC)

    def require_lms_zone(self) -> None:
        """Stop unless the settings say in which zone the LMS's clock is. A penalty must not rest on a guess."""
        if not self.lms_timezone:
            self.zone()

    def zone(self) -> ZoneInfo:
        """The zone in which the deadlines are written."""
        if not self.timezone:
            raise _wrong("timezone", 'must be set, for example to "Europe/London", before lateness can be judged')
        return ZoneInfo(self.timezone)

    def moment(self, setting: str, value: str) -> datetime:
        """The last instant, in UTC, of the day, minute or second that a setting names."""
        text = value.strip()
        try:
            (span,) = (span for form, span in DEADLINE_FORMS.items() if re.fullmatch(form, text))
            last = datetime.fromisoformat(text) + (span - timedelta.resolution)
            # Of an hour that the clocks repeat, the second occurrence is the one that favours the student.
            return last.replace(tzinfo=self.zone(), fold=1).astimezone(UTC)
        except (ValueError, OverflowError):
            raise _wrong(setting, f'has {value!r}, where a date such as "2027-01-15 23:59" is needed') from None

    def days_late(self, submitted: datetime, due: datetime) -> int:
        """How many periods of 24 hours have begun since the grace ran out."""
        overdue = submitted - due - timedelta(minutes=self.grace_minutes)
        return max(0, math.ceil(overdue / timedelta(days=1)))


def _wrong(setting: str, why: str) -> LensesError:
    return LensesError(f"{CONFIG_FILE}: c.Deadlines.{setting} {why}.")
