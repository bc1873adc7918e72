"""One student's files in a download, as attempts: what each holds, how it is recognised again, and its copy."""

import errno
import hashlib
import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC
from functools import cached_property
from io import BufferedIOBase
from itertools import count, groupby
from pathlib import Path
from typing import NamedTuple, cast

from ...model.limits import Limits
from ...model.submission import Submission
from ..systems.description import Upload
from ..timestamps import TIMESTAMP_FILE
from .listing import cause_of, shortened
from .owners import OwnedFile
from .reading import read_files

LONGEST_NAME = 200  # bytes, for one part of a path
DIGEST_LENGTH = 32
# These are the fault of one file's name. Any other error in copying, such as a full disk, stops the collection.
NAME_ERRORS = (errno.ENAMETOOLONG, errno.EEXIST, errno.ENOTDIR, errno.EINVAL, errno.EILSEQ)


class Inspection(NamedTuple):
    """What reading an attempt's files from end to end has shown."""

    digest: str  # of the names and the content of those that could be read
    damaged: dict[OwnedFile, str]  # a sentence for each that could not


@dataclass(frozen=True)
class Attempt:
    """The files that one student handed in together."""

    files: list[OwnedFile]  # in the order of upload

    @property
    def main(self) -> Upload:
        """The last notebook or archive. Its time is the attempt's, so a PDF that follows makes nobody late."""
        uploads = [upload for upload, file in self.files if file.may_hold_work]
        return uploads[-1] if uploads else self.files[-1].upload

    @property
    def rank(self) -> float:
        """Higher for a later attempt, and 0 where the download gives no order."""
        return _rank(self.files[-1].upload)

    @property
    def names(self) -> list[str]:
        return [upload.file for upload, _ in self.files]

    @property
    def added_later(self) -> list[str]:
        """The names of the files that came in an upload of their own, after the last notebook or archive."""
        return [upload.file for upload, _ in self.files if upload.time and _rank(upload) > _rank(self.main)]

    @property
    def listing_digest(self) -> str:
        """Recognises the same files in the same download, without opening them."""
        return _digest([(upload.file, file.size, file.modified, file.version) for upload, file in self.files])

    @cached_property
    def inspection(self) -> Inspection:
        """Its digest recognises the same files in any download."""
        digests, damaged = [], {}
        for owned in self._own_files():
            upload, file = owned
            if file.problem:
                continue
            try:
                with cast(BufferedIOBase, file.open()) as stream:
                    digests.append((upload.file, hashlib.file_digest(stream, "sha256").hexdigest()))
            except Exception as error:  # a damaged archive raises errors of many kinds
                damaged[owned] = f"{upload.file} could not be copied ({cause_of(error)})."
        return Inspection(_digest(sorted(digests)), damaged)

    def read(self, limits: Limits) -> Submission:
        """The attempt as the grader would see it, straight from the download."""
        return read_files([replace(file, spelling=upload.file) for upload, file in self.files], limits)

    def copy_to(self, folder: Path) -> list[str]:
        """Copy the files into a new folder. Returns a sentence for each that was left out."""
        folder.mkdir(parents=True)
        left_out = list(self.inspection.damaged.values())
        # A reader takes the order of upload from the files' times, which in a download are those of the download.
        newest = max(file.modified for _, file in self.files)
        ranks = sorted({_rank(upload) for upload, _ in self.files}, reverse=True)
        times = {rank: newest - seconds for seconds, rank in enumerate(ranks)}
        for owned in reversed(self._own_files()):  # of two files with one name, the newer keeps it
            upload, file = owned
            if file.problem:
                left_out.append(f"{upload.file} was left out: {file.problem}.")
            elif owned not in self.inspection.damaged:
                try:
                    _copy(owned, folder, times[_rank(upload)] if len(ranks) > 1 else file.modified)
                except OSError as error:
                    if error.errno not in NAME_ERRORS:
                        raise
                    left_out.append(f"{upload.file} could not be copied ({cause_of(error)}).")
        return left_out

    def _own_files(self) -> list[OwnedFile]:
        """All but nbgrader's timestamp.txt, which is written afresh. Only nbgrader's times have a zone."""
        from_nbgrader = self.main.time and self.main.time.tzinfo
        return [owned for owned in self.files if not (from_nbgrader and owned.upload.file == TIMESTAMP_FILE)]


def attempts_in(files: list[OwnedFile]) -> list[Attempt]:
    """From first to last. An upload with no notebook or archive adds to an attempt instead of replacing it."""
    in_order = sorted(files, key=lambda owned: (_rank(owned.upload), owned.file.path))
    groups: list[list[OwnedFile]] = []
    for _, at_one_time in groupby(in_order, key=lambda owned: owned.upload.time):
        upload = list(at_one_time)
        if not groups or (_may_hold_work(groups[-1]) and _may_hold_work(upload)):
            groups.append(upload)
        else:
            groups[-1] += upload
    return [Attempt(group) for group in groups]


def _may_hold_work(files: list[OwnedFile]) -> bool:
    return any(file.may_hold_work for _, file in files)


def _rank(upload: Upload) -> float:
    return upload.time.replace(tzinfo=UTC).timestamp() if upload.time else upload.serial


def _copy(owned: OwnedFile, folder: Path, modified: float) -> None:
    path = _unused_path(folder, owned.upload.file)
    with owned.file.open() as source, path.open("xb") as copy:
        shutil.copyfileobj(source, copy)
    with suppress(OverflowError, ValueError):  # an archive can claim a time that no clock has
        os.utime(path, (modified, modified))


def _unused_path(folder: Path, name: str) -> Path:
    """A place inside the folder, whatever the name. A student's own timestamp.txt is renamed, and so sets nothing."""
    parts = [shortened(part, LONGEST_NAME) if part.strip(".") else "_" for part in name.split("/")]
    if parts[0].casefold() == TIMESTAMP_FILE:
        parts[0] = f"student-{parts[0]}"
    wanted = folder.joinpath(*parts)
    wanted.parent.mkdir(parents=True, exist_ok=True)
    if not wanted.exists():
        return wanted
    others = (wanted.with_stem(f"{wanted.stem} (earlier {number})") for number in count(1))
    return next(path for path in others if not path.exists())


def _digest(rows: Sequence[tuple[str | float, ...]]) -> str:
    """Of plain strings and numbers only. These digests are stored, so their form must never change."""
    return hashlib.sha256(repr(list(rows)).encode()).hexdigest()[:DIGEST_LENGTH]
