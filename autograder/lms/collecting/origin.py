"""What is known about where each student's work came from: one small file per student, under .lenses/origins/."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

import msgspec

from ...course.course import Course
from ...course.writing import write_atomically
from ...model.errors import LensesError
from ...model.result import Note
from ..timestamps import read_timestamp

CAME_DAMAGED = Note("Later files came damaged, so the earlier ones were graded.", attention=True)


@dataclass(frozen=True)
class PassedOver:
    """A later attempt that held no work, so that the earlier work still stands."""

    digest: str
    rank: float
    why: str  # a sentence that names its files
    kept_in: str  # the folder, from the course's root


@dataclass(frozen=True)
class Origin:
    """The names of these fields are the stored format, and each needs a default so that older files open."""

    # Who the student is.
    name: str = ""  # for display
    lms: str = ""
    lms_id: str = ""
    keys: tuple[str, ...] = ()  # what to look for in that LMS's sheet
    # How feedback gets back to them, by way of their latest upload.
    prefix: str = ""  # what the name of a returned file must start with
    attachment: str = ""  # the name of the uploaded file that has this prefix
    # The work that is now in submitted/.
    notes: tuple[Note, ...] = ()
    late: bool = False  # the LMS's own flag
    time: str = ""  # as the LMS's download or sheet gave it, in ISO form
    unread_time: str = ""  # what it gave instead, if that could not be read as a time
    stamp: str = ""  # what timestamp.txt was given
    rank: float = 0  # higher for a later upload to the same LMS; 0 when the order is unknown
    downloaded: float = 0  # when the LMS made the latest zip that has brought this student's work
    digest: str = ""
    # The other attempts.
    seen: dict[str, str] = field(default_factory=dict)  # the digest behind each listing collected so far
    passed_over: tuple[PassedOver, ...] = ()

    def __post_init__(self) -> None:
        if self.time:
            datetime.fromisoformat(self.time)  # so that damage is found on loading, where the file can be named

    def is_overruled_by(self, timestamp: datetime | None) -> bool:
        """Whether the time in a timestamp.txt was put there by nbgrader or by a person, and not by a collection."""
        return timestamp not in (None, read_timestamp(self.stamp))

    @property
    def is_latest_upload(self) -> bool:
        """Whether the work that stands is the last that the student is known to have handed in."""
        return not self.passed_over and CAME_DAMAGED not in self.notes

    @property
    def all_notes(self) -> tuple[Note, ...]:
        """What the collection has to say, to the student and to the instructor."""
        flags = (Note(attempt.why, attention=True) for attempt in self.passed_over)
        return (*self.notes, *dict.fromkeys(flags))


def origins(course: Course, name: str) -> dict[str, Origin]:
    """By student id. Students whose work came through nbgrader's exchange have none."""
    return {path.stem: _load(path, name) for path in _folder(course, name).glob("*.json")}


def origins_of_all(course: Course, name: str) -> dict[str, Origin]:
    """One for each student in submitted/, which is empty where nothing is known."""
    known = origins(course, name)
    return {student: known.get(student, Origin()) for student in course.students(name)}


def save_origin(course: Course, name: str, student: str, origin: Origin) -> None:
    write_atomically(_folder(course, name) / f"{student}.json", msgspec.json.encode(origin), durable=False)


def _folder(course: Course, name: str) -> Path:
    return course.state / "origins" / name


def _load(path: Path, name: str) -> Origin:
    try:
        return msgspec.json.decode(path.read_bytes(), type=Origin)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise LensesError(
            f"{path} is damaged ({error}). It holds no marks and no work. "
            f"Delete it, and run `lenses grade {name}` on the latest download to have it made again."
        ) from error
