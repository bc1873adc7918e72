"""What is known about where each student's work came from. One small file per student, under the course's state."""

import json
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from nbgrader.utils import parse_utc

from ...course.settings import Course
from ...course.writing import write_atomically
from ...model.result import Note

TIMESTAMP = "timestamp.txt"
STAMP = "%Y-%m-%d %H:%M:%S.%f UTC"  # as nbgrader's exchange writes it


@dataclass(frozen=True)
class Origin:
    name: str = ""  # for display
    notes: tuple[Note, ...] = ()
    lms: str = ""
    lms_id: str = ""
    keys: tuple[str, ...] = ()  # what to look for in that LMS's sheet
    prefix: str = ""  # for the name of a returned file
    late: bool = False  # the LMS's own flag
    time: str = ""  # as the LMS gave it, so that a corrected time zone needs no new download
    stamp: str = ""  # what timestamp.txt was given
    rank: float = 0  # higher for a later upload to the same LMS; 0 when the order is unknown
    digest: str = ""  # of the files now in submitted/
    seen: dict[str, str] = field(default_factory=dict)  # the digest behind each listing collected so far


def origins(course: Course, name: str) -> dict[str, Origin]:
    """By student id. Students whose work came through nbgrader's exchange have none."""
    return {path.stem: _load(path) for path in (course.state / "origins" / name).glob("*.json")}


def save(course: Course, name: str, student: str, origin: Origin) -> None:
    write_atomically(course.state / "origins" / name / f"{student}.json", json.dumps(asdict(origin)).encode())


def read_stamp(text: str) -> datetime | None:
    """The time in a timestamp.txt."""
    try:
        time: datetime = parse_utc(text.strip())
    except (ValueError, OverflowError):
        return None
    return time.replace(tzinfo=UTC)


def _load(path: Path) -> Origin:
    data = json.loads(path.read_text())
    return Origin(**data | {"notes": tuple(Note(**note) for note in data["notes"]), "keys": tuple(data["keys"])})
