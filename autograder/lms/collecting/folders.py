"""The folders that hold one student's files for an assignment. Nothing here deletes work or leaves half a folder."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from itertools import count
from pathlib import Path

from ...course.course import Course
from ...course.writing import write_atomically
from ..timestamps import TIMESTAMP_FILE, read_timestamp
from .origin import Origin, save_origin


class StudentFolders:
    """The work that stands is in submitted/. Every other attempt is in a numbered folder of .lenses/earlier/."""

    def __init__(self, course: Course, name: str, student: str) -> None:
        self.course, self.name, self.student = course, name, student
        self.standing = course.submitted(student, name)
        self.kept = course.state / "earlier" / name / student

    @contextmanager
    def staging(self) -> Iterator[Path]:
        """A free path, hidden beside the standing folder, at which to put a new one together."""
        staged = self.standing.with_name(f".{self.standing.name}.partial")
        shutil.rmtree(staged, ignore_errors=True)  # left by a run that was killed
        try:
            yield staged
        finally:
            shutil.rmtree(staged, ignore_errors=True)

    def next_kept(self) -> Path:
        """Where `keep` will put the next folder."""
        numbered = (self.kept / str(number) for number in count(1))
        return next(path for path in numbered if not path.exists())

    def keep(self, folder: Path) -> Path:
        """Move a folder in among the attempts that do not stand, and return its new place."""
        place = self.next_kept()
        self.kept.mkdir(parents=True, exist_ok=True)
        shutil.move(folder, place)
        return place

    def make_standing(self, staged: Path, origin: Origin) -> None:
        """The folder arrives last, so one that is in submitted/ is always whole and described by its origin."""
        if origin.stamp:
            (staged / TIMESTAMP_FILE).write_text(origin.stamp)
        former = self.keep(self.standing) if self.standing.is_dir() else None
        try:
            self.describe(origin)
        except OSError:
            if former:
                shutil.move(former, self.standing)
            raise
        staged.rename(self.standing)

    def describe(self, origin: Origin) -> None:
        save_origin(self.course, self.name, self.student, origin)

    def timestamp(self) -> datetime | None:
        """The time in the standing folder's timestamp.txt."""
        file = self.standing / TIMESTAMP_FILE
        return read_timestamp(file.read_bytes()) if file.is_file() else None

    def write_timestamp(self, stamp: str) -> None:
        write_atomically(self.standing / TIMESTAMP_FILE, stamp.encode())

    def shown(self, path: Path) -> str:
        """A path as messages give it: from the course's root."""
        return os.path.relpath(path, self.course.root)
