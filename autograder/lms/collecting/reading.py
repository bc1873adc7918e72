"""Read one student's folder into memory, zips included, within the limits."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from ...model.limits import MB, Limits
from ...model.submission import Submission
from .entries import Entry, age, list_folder, list_zip


def read_submission(folder: Path, limits: Limits) -> Submission:
    """Whatever cannot or must not be read is refused, and the rest is kept. Notebooks get the allowance first."""
    with ExitStack() as opened:
        reader = _Reader(limits, opened)
        entries = sorted(reader.unpack(list_folder(folder), depth=0), key=_priority)
        most = int(limits.submission_files)
        kept = [(entry, data) for entry in entries[:most] if (data := reader.read(entry)) is not None]
    if extra := entries[most:]:
        what = extra[0].path + (f" and {len(extra) - 1} more files were" if extra[1:] else " was")
        reader.refused.append(f"{what} left out: a submission may hold {most} files.")
    kept.sort(key=lambda pair: age(pair[0]))
    return Submission({entry.path: data for entry, data in kept}, tuple(reader.refused))


def _priority(entry: Entry) -> tuple[bool, bool, int, str]:
    return bool(entry.problem), not entry.is_notebook, entry.size, entry.path


class _Reader:
    def __init__(self, limits: Limits, opened: ExitStack) -> None:
        self.limits = limits
        self.opened = opened
        self.refused: list[str] = []
        self.room = limits.submission_mb * MB
        # Zips inside zips have an allowance of their own, so that they cannot crowd out a notebook.
        self.room_for_zips = self.room
        self.listed = 0

    def unpack(self, entries: list[Entry], depth: int) -> Iterator[Entry]:
        """Each entry, and each entry of the zips among them."""
        for entry in sorted(entries, key=_priority):
            yield entry
            if entry.is_zip and not entry.problem:
                try:
                    inside = self._list(entry, depth)
                except Exception as error:  # a damaged zip raises errors of many kinds
                    self.refused.append(f"{entry.path} could not be unpacked: {error}.")
                else:
                    yield from self.unpack(inside, depth + 1)

    def _list(self, entry: Entry, depth: int) -> list[Entry]:
        if depth >= self.limits.zip_nesting:
            raise ValueError(f"zips may be nested {self.limits.zip_nesting} deep")
        if depth and entry.size > self.room_for_zips:
            raise ValueError(f"a submission may hold {self.limits.submission_mb:g} MB")
        stream = self.opened.enter_context(entry.open())
        if depth:
            self.room_for_zips -= entry.size
            stream = io.BytesIO(stream.read(entry.size))
        # Each entry has this signature. Counting it is cheap, whereas listing millions of entries is not.
        listed = self.listed + sum(block.count(b"PK\1\2") for block in iter(lambda: stream.read(MB), b""))
        if listed > self.limits.download_files:
            raise ValueError("it holds too many files")
        self.listed = listed
        return [replace(inner, path=f"{entry.path}/{inner.path}") for inner in list_zip(zipfile.ZipFile(stream))]

    def read(self, entry: Entry) -> bytes | None:
        if entry.problem:
            problem = entry.problem
        elif entry.is_notebook and entry.size > self.limits.notebook_mb * MB:
            problem = f"it is {entry.size / MB:.1f} MB, and a notebook may be {self.limits.notebook_mb:g} MB"
        elif entry.size > self.room:
            problem = f"it is {entry.size / MB:.1f} MB, and a submission may hold {self.limits.submission_mb:g} MB"
        else:
            self.room -= entry.size
            try:
                with entry.open() as stream:
                    return stream.read(entry.size + 1)  # bounded, as a zip may understate the size
            except Exception as error:
                problem = f"it is damaged or unreadable ({getattr(error, 'strerror', None) or error})"
        self.refused.append(f"{entry.path} was left out: {problem}.")
        return None
