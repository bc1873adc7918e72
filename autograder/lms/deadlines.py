"""Due dates, extensions and the late penalty: the settings under `c.Deadlines`."""

import math
import re
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from ..model.errors import LensesError


@dataclass(frozen=True)
class Deadlines:
    timezone: str = ""  # such as "Europe/London"
    lms_timezone: str = ""  # of the times that the LMS writes, if it is another
    due: dict[str, str] = field(default_factory=dict)  # by assignment
    extensions: dict[str, dict[str, str]] = field(default_factory=dict)  # by assignment, then student
    percent_per_day: float = 0  # of the assignment's maximum, for each day begun
    grace_minutes: float = 0

    def __post_init__(self) -> None:
        for name, most in (("percent_per_day", 100), ("grace_minutes", 10**6)):
            value = getattr(self, name)
            if not isinstance(value, int | float) or not 0 <= value <= most:
                raise _wrong(name, f"must be a number from 0 to {most}, not {value!r}")
        for name in ("timezone", "lms_timezone"):
            try:
                ZoneInfo(getattr(self, name) or "UTC")
            except (KeyError, ValueError, TypeError, OSError):
                raise _wrong(name, f'must be a name such as "Europe/London", not {getattr(self, name)!r}') from None
        if not isinstance(self.due, dict):
            raise _wrong("due", 'must look like {"assignment": "2027-01-15 23:59"}')
        if not isinstance(self.extensions, dict) or not all(isinstance(one, dict) for one in self.extensions.values()):
            raise _wrong("extensions", 'must look like {"assignment": {"student": "2027-01-18 23:59"}}')

    def lms_time(self, time: datetime) -> datetime:
        """A time from the LMS, in UTC. An hour that the clocks repeat is read as its first occurrence."""
        if not time.tzinfo:
            time = time.replace(tzinfo=ZoneInfo(self.lms_timezone or self.timezone or "UTC"))
        return time.astimezone(UTC)

    def zone(self) -> ZoneInfo:
        if not self.timezone:
            raise _wrong("timezone", 'must be set, for example to "Europe/London", before lateness can be judged')
        return ZoneInfo(self.timezone)

    def moment(self, setting: str, value: object) -> datetime:
        """The last instant, in UTC, of the day or minute that a setting names."""
        text = str(value).strip()
        try:
            if not re.fullmatch(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d)?)?", text):
                raise ValueError(text)
            time = datetime.fromisoformat(text + " 23:59:59.999999"[len(text) - 10 :])
        except ValueError:
            raise _wrong(setting, f'has {value!r}, where a date such as "2027-01-15 23:59" is needed') from None
        return time.replace(tzinfo=self.zone(), fold=1).astimezone(UTC)

    def days_late(self, submitted: datetime, due: datetime) -> int:
        """How many periods of 24 hours have begun since the grace ran out."""
        return max(0, math.ceil((submitted - due - timedelta(minutes=self.grace_minutes)) / timedelta(days=1)))


def _wrong(setting: str, why: str) -> LensesError:
    return LensesError(f"nbgrader_config.py: c.Deadlines.{setting} {why}.")
