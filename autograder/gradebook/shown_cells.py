"""The bulky part of a result, its notebooks and pictures, kept in one file per student under .lenses/notebooks/.

Feedback is made again from these whenever a mark changes. The gradebook holds the file's digest, so a file that
is missing, damaged or from another run is never used: the student is graded again instead.
"""

import json
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from ..course.course import Course
from ..course.writing import write_atomically
from ..model.digests import digest_of
from ..model.result import Result, ShownCell

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp")


@dataclass(frozen=True)
class _Contents:
    notebooks: dict[str, tuple[ShownCell, ...]]
    pictures: dict[str, bytes]


class NotebookFiles:
    """The files of one assignment."""

    def __init__(self, course: Course, name: str) -> None:
        self.folder: Path = course.state / "notebooks" / name
        self._last_kept: tuple[str, _Contents] | None = None  # with its digest; feedback asks for it straight away

    def keep(self, result: Result) -> str:
        """Store a result's notebooks, and return their digest."""
        pictures = {name: data for name, data in result.documents.items() if name.lower().endswith(PICTURE_SUFFIXES)}
        contents = _Contents(result.notebooks, pictures)
        # msgspec's own JSON refuses the broken characters that a student's text or file names can hold.
        content = json.dumps(msgspec.to_builtins(contents)).encode()
        write_atomically(self.folder / result.student, content, durable=False)
        digest = digest_of(content)
        self._last_kept = digest, contents
        return digest

    def holds(self, student: str, digest: str) -> bool:
        """Whether the student's file is the one with this digest."""
        return self._read(student, digest) is not None

    def restore(self, result: Result, digest: str) -> Result:
        """The result with its notebooks and pictures, or as it is if they are lost."""
        if self._last_kept and self._last_kept[0] == digest:
            stored = self._last_kept[1]
        elif content := self._read(result.student, digest):
            stored = msgspec.convert(json.loads(content), _Contents)
        else:
            return result
        return replace(result, notebooks=stored.notebooks, documents=stored.pictures)

    def _read(self, student: str, digest: str) -> bytes | None:
        try:
            content = (self.folder / student).read_bytes()
        except FileNotFoundError:
            return None
        return content if digest_of(content) == digest else None
