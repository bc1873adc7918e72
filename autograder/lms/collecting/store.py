"""Put one student's files into submitted/, so that neither a kill nor an older download loses any work."""

import errno
import hashlib
import os
import shutil
from dataclasses import replace
from datetime import UTC, datetime
from itertools import count, groupby
from pathlib import Path

from ...course.settings import Course
from ...model.result import Note
from ..deadlines import Deadlines
from ..systems.base import Upload
from .entries import Entry, shortened
from .origin import STAMP, TIMESTAMP, Origin, origins, read_stamp, save

Files = list[tuple[Upload, Entry]]
INCOMPLETE = "Later files came damaged, so the earlier ones were graded."


class Shelf:
    """One assignment's part of submitted/."""

    def __init__(self, course: Course, name: str, lms: str) -> None:
        self.course, self.name, self.lms = course, name, lms
        self.deadlines = course.section(Deadlines)
        self.origins = origins(course, name)

    def put(self, student: str, files: Files) -> str:
        """Store each attempt in turn. Returns why the last was not taken, if it was not."""
        problems = [self._put(student, attempt) for attempt in _attempts(files)]
        return problems[-1] and f"{student}: the files collected before were kept, because {problems[-1]}."

    def _put(self, student: str, files: Files) -> str:
        folder = self.course.submitted(student, self.name)
        present = folder.is_dir()
        old = self.origins.get(student, Origin())
        if not present:  # deleting the folder starts the student afresh
            old = replace(old, digest="", seen={})
        new = self._describe(student, files, old)
        older = f"these are older. To use them all the same, first delete {self._shown(folder)}"
        listing = _digest([(upload.file, entry.size, entry.modified, entry.version) for upload, entry in files])
        if present and (_is_earlier(new, old, folder) or old.seen.get(listing, old.digest) != old.digest):
            return older
        if listing not in old.seen:
            staged = folder.with_name(f".{folder.name}.partial")
            shutil.rmtree(staged, ignore_errors=True)
            digest, left_out, damaged = _copy(files, staged)
            new = replace(new, digest=digest, seen=old.seen if damaged else old.seen | {listing: digest})
            # A fresh download may bring back what a file sent by hand, or a later download, has replaced.
            replaced = self.lms and new.rank <= old.rank and digest in old.seen.values()
            if not (present and (damaged or replaced or digest == old.digest)):
                notes = self._set_aside(student, folder) + [Note(text, attention=True) for text in left_out]
                self._record(student, replace(new, notes=tuple(notes)), staged)
                staged.rename(folder)  # last, so that a folder in submitted/ is always whole and described
                return ""
            shutil.rmtree(staged)
            if damaged:
                self._record(student, replace(old, notes=(*new.notes, Note(INCOMPLETE, attention=True))), folder)
                return "these are incomplete: " + " ".join(left_out).removesuffix(".")
            if digest != old.digest:
                return older
        if new != old:
            self._record(student, new, folder)
        return ""

    def _describe(self, student: str, files: Files, old: Origin) -> Origin:
        last = files[-1][0]
        main = next((upload for upload, entry in reversed(files) if entry.is_work), last)
        new = replace(
            old,
            notes=tuple(note for note in old.notes if note.text != INCOMPLETE),
            time=main.time.isoformat() if main.time else "",
            stamp=self.deadlines.lms_time(main.time).strftime(STAMP) if main.time else "",
        )
        if not self.lms:  # a file sent by hand for a student known from the LMS keeps their place in its sheet
            return replace(new, name=old.name or ("" if main.name == student else main.name))
        keys, late = main.keys or (main.lms_id,), main.late
        new = replace(new, name=main.name, lms=self.lms, lms_id=main.lms_id, keys=keys, prefix=main.prefix, late=late)
        return replace(new, rank=_rank(last))

    def _record(self, student: str, origin: Origin, folder: Path) -> None:
        if origin.stamp:
            partial = folder.with_name(f".{folder.name}.{TIMESTAMP}")  # outside, or a kill would leave it as work
            partial.write_text(origin.stamp)
            partial.replace(folder / TIMESTAMP)
        save(self.course, self.name, student, origin)
        self.origins[student] = origin

    def _set_aside(self, student: str, folder: Path) -> list[Note]:
        earlier = self.course.state / "earlier" / self.name / student
        if folder.is_dir():
            earlier.mkdir(parents=True, exist_ok=True)
            shutil.move(folder, next(path for n in count(1) if not (path := earlier / str(n)).exists()))
        return [Note(f"Resubmitted; the earlier files are kept in {self._shown(earlier)}.")] if earlier.is_dir() else []

    def _shown(self, path: Path) -> str:
        return os.path.relpath(path, self.course.root)


def _rank(upload: Upload) -> float:
    return upload.time.replace(tzinfo=UTC).timestamp() if upload.time else upload.serial


def _attempts(files: Files) -> list[Files]:
    """Files by time of upload. An upload with no notebook or zip adds to an attempt instead of replacing it."""
    attempts: list[Files] = []
    for _, group in groupby(sorted(files, key=lambda file: (_rank(file[0]), file[1].path)), lambda file: file[0].time):
        upload = list(group)
        if attempts and not all(any(entry.is_work for _, entry in part) for part in (attempts[-1], upload)):
            attempts[-1] += upload
        else:
            attempts.append(upload)
    return attempts


def _is_earlier(new: Origin, old: Origin, folder: Path) -> bool:
    if new.lms == old.lms and new.rank < old.rank:
        return True
    stamp = folder / TIMESTAMP
    if not new.stamp or not stamp.is_file() or (new.lms and stamp.read_text() == old.stamp):
        return False
    held = read_stamp(stamp.read_text())  # from nbgrader's exchange
    return held is not None and datetime.strptime(new.stamp, STAMP).replace(tzinfo=UTC) < held


def _copy(files: Files, folder: Path) -> tuple[str, list[str], bool]:
    """Returns a digest of what was copied, a sentence for each file that was not, and whether any was damaged."""
    folder.mkdir(parents=True)
    digests, left_out, damaged = [], [], False
    newest = max(entry.modified for _, entry in files)
    ranks = sorted({_rank(upload) for upload, _ in files}, reverse=True)
    for upload, entry in reversed(files):  # of two files with one name, the newer keeps it
        if upload.file == TIMESTAMP and upload.time and upload.time.tzinfo:
            continue  # nbgrader's own, which is written afresh
        if entry.problem:
            left_out.append(f"{upload.file} was left out: {entry.problem}.")
            continue
        path = None
        try:
            path = _free_path(folder, upload.file)
            with entry.open() as source, path.open("x+b") as copy:
                shutil.copyfileobj(source, copy)
                copy.seek(0)
                digests.append((upload.file, hashlib.file_digest(copy, "sha256").hexdigest()))
        except Exception as error:  # a damaged zip raises errors of many kinds
            if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
                raise
            if path:
                path.unlink(missing_ok=True)
            left_out.append(f"{upload.file} could not be copied ({getattr(error, 'strerror', None) or error}).")
            damaged = True
        else:
            # The files' times tell a reader the order of upload, which the times in a download do not.
            modified = newest - ranks.index(_rank(upload)) if len(ranks) > 1 else entry.modified
            os.utime(path, (modified, modified))
    return _digest(sorted(digests)), left_out, damaged


def _free_path(folder: Path, file: str) -> Path:
    parts = [shortened(part, 200) if part.strip(".") else "_" for part in file.split("/")]
    if parts[0].casefold() == TIMESTAMP:
        parts[0] = f"student-{parts[0]}"
    wanted = folder.joinpath(*parts)
    wanted.parent.mkdir(parents=True, exist_ok=True)
    paths = (wanted.with_stem(f"{wanted.stem} (earlier {n})") if n else wanted for n in count())
    return next(path for path in paths if not path.exists())


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:32]
