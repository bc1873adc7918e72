"""The time of a submission: nbgrader's timestamp.txt, and the one way to read and write it."""

from datetime import UTC, datetime

from nbgrader.utils import parse_utc

TIMESTAMP_FILE = "timestamp.txt"
TIMESTAMP_FORMAT = "%Y-%m-%d %H:%M:%S.%f UTC"  # as nbgrader's exchange writes it


def read_timestamp(content: str | bytes) -> datetime | None:
    """The time in a timestamp.txt, in UTC, or None if it holds none."""
    try:
        text = content.decode("utf-8-sig") if isinstance(content, bytes) else content
        time: datetime = parse_utc(text.strip())
    except (ValueError, OverflowError):
        return None
    return time.replace(tzinfo=UTC)


def format_timestamp(time: datetime) -> str:
    """The text of a timestamp.txt, for a time that has a zone."""
    return time.astimezone(UTC).strftime(TIMESTAMP_FORMAT)
