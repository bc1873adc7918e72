"""The time of a submission: nbgrader's timestamp.txt, and the one way to read and write it."""

import re
from datetime import UTC, datetime

from nbgrader.utils import parse_utc

TIMESTAMP_FILE = "timestamp.txt"
TIMESTAMP_FORMAT = "%Y-%m-%d %H:%M:%S.%f UTC"  # as nbgrader's exchange writes it
WITH_A_ZONES_NAME = re.compile(r"\d{4}-\d\d?-\d\d? \d\d?:[\d:.]+ (?![AP]\.?M\.?$)[A-Z]\S*", re.IGNORECASE)


def read_timestamp(content: str | bytes) -> datetime | None:
    """The time in a timestamp.txt, in UTC, or None if it holds none that starts with the year.

    nbgrader's own reader gets only its own form. It would guess at 01/02/2027, and take "PM" for a zone.
    """
    try:
        text = (content.decode("utf-8-sig") if isinstance(content, bytes) else content).strip()
        time: datetime = parse_utc(text) if WITH_A_ZONES_NAME.fullmatch(text) else datetime.fromisoformat(text)
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def format_timestamp(time: datetime) -> str:
    """The text of a timestamp.txt, for a time that has a zone."""
    return time.astimezone(UTC).strftime(TIMESTAMP_FORMAT)
