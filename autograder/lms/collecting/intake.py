"""Decide which of a student's attempts stands: the latest that holds work or, if none does, the latest of all."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from ...course.course import Course
from ...model.listing import listed
from ...model.result import Note
from ...model.submission import Contents, Submission
from ..deadlines import Deadlines
from ..timestamps import format_timestamp
from .attempts import Attempt
from .folders import StudentFolders
from .origin import CAME_DAMAGED, Origin, PassedOver
from .reading import read_submission

RESUBMITTED = Note("Resubmitted. The earlier files have been kept.")
WHAT_IT_HOLDS = {
    "blank": "only the blank handout",
    "foreign": "no notebook of this assignment",
    "unreadable": "no notebook that can be read",
}
MOST_NAMES = 10  # of files, in one sentence


@dataclass(frozen=True)
class Collection:
    """What is the same for every student of one download."""

    course: Course
    name: str  # of the assignment
    lms: str  # empty for a plain folder or archive, or for a file sent by hand
    downloaded: float  # when the LMS made its zip, or 0 if that is unknown
    deadlines: Deadlines
    contents_of: Callable[[Submission], Contents]


class Intake:
    """Takes in one student's attempts. `origin` always describes the work that stands."""

    def __init__(self, collection: Collection, student: str, origin: Origin) -> None:
        self.collection = collection
        self.student = student
        self.origin = origin
        self.folders = StudentFolders(collection.course, collection.name, student)

    def receive(self, attempt: Attempt) -> str:
        """Make the attempt stand, if it should. Returns why it does not, or nothing if it does."""
        if not self.folders.standing.is_dir():
            # Deleting a student's folder is the way to start them afresh.
            self.origin = replace(self.origin, digest="", downloaded=0, seen={}, passed_over=())
            return self._accept(attempt)
        if self._is_older(attempt):
            return self._receive_older(attempt)
        if attempt.listing_digest not in self.origin.seen and attempt.inspection.damaged:
            return self._refuse_damaged(attempt)
        if self._digest_of(attempt) == self.origin.digest:
            return self._confirm(attempt)
        contents = self._contents_of(attempt)
        if contents != "work" and self._standing_contents() == "work":
            return self._pass_over(attempt, contents)
        return self._accept(attempt)

    # What can become of an attempt.

    def _accept(self, attempt: Attempt, displaced: PassedOver | None = None) -> str:
        """It takes the place of whatever stood. `displaced` is that, if it was a later attempt with no work."""
        with self.folders.staging() as staged:
            flags = attempt.copy_to(staged)
            if attempt.added_later:
                names = listed(attempt.added_later, MOST_NAMES)
                flags.append(f"A later attempt ({names}) holds no notebook, so it was added to the one before.")
            notes = [Note(flag, attention=True) for flag in flags]
            if self.folders.standing.is_dir() or self.folders.kept.is_dir():
                notes.insert(0, RESUBMITTED)

            origin = replace(self._described(attempt), notes=tuple(notes))
            if displaced:
                origin = replace(origin, passed_over=(*origin.passed_over, displaced))
            if origin.passed_over:
                origin = _returning_by(self.origin, origin)
            self.folders.make_standing(staged, origin)
        self.origin = origin
        return ""

    def _confirm(self, attempt: Attempt) -> str:
        """Its files are those that stand already, so only what is known about them can change."""
        origin = self._described(attempt)
        origin = replace(origin, notes=tuple(note for note in origin.notes if note != CAME_DAMAGED))
        if not origin.time:  # the time may have been learnt from the LMS's sheet
            origin = replace(origin, time=self.origin.time, stamp=self.origin.stamp)
            origin = replace(origin, unread_time=origin.unread_time or self.origin.unread_time)
        if origin.rank <= self.origin.rank:  # it is no new upload, so it supersedes nothing
            origin = replace(origin, passed_over=self.origin.passed_over)
        if origin.passed_over:
            origin = _returning_by(self.origin, origin)
        if origin.stamp != self.origin.stamp and not self._has_foreign_timestamp():
            self.folders.write_timestamp(origin.stamp)
        self._update(origin)
        return ""

    def _pass_over(self, attempt: Attempt, contents: Contents) -> str:
        """It holds no work, and what stands does. Its files are kept, and the student is flagged."""
        described = self._described(attempt)
        earlier = {(one.digest, one.rank): one for one in self.origin.passed_over}
        record = earlier.get((described.digest, described.rank))
        if not record:
            with self.folders.staging() as staged:
                attempt.copy_to(staged)
                place = self.folders.keep(staged)
            why = _why_passed_over(attempt.names, contents)
            record = PassedOver(described.digest, described.rank, why, self.folders.shown(place))
            origin = replace(self.origin, passed_over=(*self.origin.passed_over, record), seen=described.seen)
            if all(one.rank <= record.rank for one in origin.passed_over):
                origin = _returning_by(described, origin)
            self._update(origin)
        return f"{record.why} The later files are in {record.kept_in}."

    def _receive_older(self, attempt: Attempt) -> str:
        """What stands came later. It stays, unless it holds no work and this attempt does."""
        contents = self._standing_contents()
        if contents == "work" or self._contents_of(attempt) != "work":
            return (
                "the files collected before were kept, because these are older. "
                f"To use them all the same, first delete {self.folders.shown(self.folders.standing)}."
            )
        names = sorted(path.name for path in self.folders.standing.iterdir())
        place = self.folders.shown(self.folders.next_kept())
        displaced = PassedOver(self.origin.digest, self.origin.rank, _why_passed_over(names, contents), place)
        return self._accept(attempt, displaced)

    def _refuse_damaged(self, attempt: Attempt) -> str:
        """The download itself is damaged, so a fresh one will bring these files whole."""
        if CAME_DAMAGED not in self.origin.notes:
            self._update(replace(self.origin, notes=(*self.origin.notes, CAME_DAMAGED)))
        damage = " ".join(attempt.inspection.damaged.values())
        return f"the files collected before were kept, because these are incomplete: {damage}"

    # The questions behind that decision.

    def _is_older(self, attempt: Attempt) -> bool:
        """Whether the work that stands was handed in after this attempt."""
        lms = self.collection.lms
        if lms and lms == self.origin.lms and attempt.rank < self.origin.rank:
            return True
        if self._is_before_timestamp(attempt):
            return True
        if lms and attempt.rank > self.origin.rank:
            return False
        # The attempt has no rank. It is older if its download is, or if it was collected before and replaced since.
        digest = self._digest_of(attempt)
        if digest in (self.origin.digest, *(one.digest for one in self.origin.passed_over)):
            return False
        if not attempt.rank and 0 < self.collection.downloaded < self.origin.downloaded:
            return True
        # A fresh download from an LMS repeats old work unasked, whereas a person who sends it again means it.
        return digest in self.origin.seen.values() if lms else attempt.listing_digest in self.origin.seen

    def _is_before_timestamp(self, attempt: Attempt) -> bool:
        """Work that came through nbgrader's exchange has no rank, but it has a timestamp.txt."""
        if self.collection.lms and not self._has_foreign_timestamp():
            return False  # the ranks have settled it, and they hold even if the time zone has been changed
        standing, time = self.folders.timestamp(), attempt.main.time
        return bool(standing and time and self.collection.deadlines.lms_time(time) < standing)

    def _has_foreign_timestamp(self) -> bool:
        return self.origin.is_overruled_by(self.folders.timestamp())

    def _digest_of(self, attempt: Attempt) -> str:
        """An attempt that was collected before need not be read again."""
        return self.origin.seen.get(attempt.listing_digest) or attempt.inspection.digest

    def _contents_of(self, attempt: Attempt) -> Contents:
        return self.collection.contents_of(attempt.read(self.collection.course.limits))

    def _standing_contents(self) -> Contents:
        return self.collection.contents_of(read_submission(self.folders.standing, self.collection.course.limits))

    # The origin.

    def _described(self, attempt: Attempt) -> Origin:
        """The origin as it would be if this attempt stood."""
        main, digest = attempt.main, self._digest_of(attempt)
        origin = replace(self.origin, digest=digest, time="", unread_time=main.unread_time, stamp="")
        if attempt.listing_digest not in origin.seen and not attempt.inspection.damaged:
            origin = replace(origin, seen=origin.seen | {attempt.listing_digest: digest})
        if main.time:
            stamp = format_timestamp(self.collection.deadlines.lms_time(main.time))
            origin = replace(origin, time=main.time.isoformat(), stamp=stamp)
        if not self.collection.lms:
            # A file sent by hand follows all that the LMS has brought, and the student keeps their row in its sheet.
            name = origin.name or ("" if main.name == self.student else main.name)
            rank = max([origin.rank, *(one.rank for one in origin.passed_over)])
            return replace(origin, name=name, rank=rank, passed_over=())
        return replace(
            origin,
            name=main.name,
            lms=self.collection.lms,
            lms_id=main.lms_id,
            keys=main.keys or (main.lms_id,),
            prefix=main.prefix,
            attachment=main.file,
            late=main.late,
            rank=attempt.rank,
            downloaded=max(origin.downloaded, self.collection.downloaded),
            passed_over=tuple(one for one in origin.passed_over if one.rank > attempt.rank),
        )

    def _update(self, origin: Origin) -> None:
        if origin != self.origin:
            self.folders.describe(origin)
            self.origin = origin


def _returning_by(latest: Origin, origin: Origin) -> Origin:
    """Feedback goes back by way of the latest upload, even where an earlier one stands: Canvas ignores any other."""
    return replace(origin, prefix=latest.prefix, attachment=latest.attachment)


def _why_passed_over(names: list[str], contents: Contents) -> str:
    files = listed(names, MOST_NAMES)
    return f"A later attempt ({files}) holds {WHAT_IT_HOLDS[contents]}, so the earlier work was graded."
