"""Read one student's files into memory, archives included, within the limits.

Gradescope's bundle ships this module and those that it imports, so none of them may import nbgrader.
"""

import io
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from ...model.limits import MB, Limits
from ...model.submission import Submission
from .archives import Unpacker
from .listing import ListedFile, cause_of, list_folder, oldest_first, without_clutter


def read_submission(folder: Path, limits: Limits) -> Submission:
    """The submission in a folder. Whatever cannot or must not be read is refused, and the rest is kept."""
    return read_files(list_folder(folder), limits)


def read_files(files: list[ListedFile], limits: Limits) -> Submission:
    """The submission that these files make, wherever they are."""
    most = int(limits.submission_files)
    with ExitStack() as opened:
        reader = _Reader(limits, opened)
        unpacked = sorted(reader.with_archives_unpacked(files, depth=0), key=_most_wanted_first)
        contents = [(file, reader.read(file)) for file in unpacked[:most]]
    if extra := unpacked[most:]:
        others = f" and {len(extra) - 1} more files were" if len(extra) > 1 else " was"
        reader.refused.append(f"{extra[0].path}{others} left out: a submission may hold {most} files.")

    by_path: dict[str, bytes] = {}
    for file, content in sorted(contents, key=lambda pair: oldest_first(pair[0])):
        if content is not None:
            by_path[_unused_path(file.path, by_path)] = content
    return Submission(by_path, tuple(reader.refused))


def _most_wanted_first(file: ListedFile) -> tuple[bool, bool, int, str]:
    """A sort key that gives notebooks the allowance first, and then small files before large ones."""
    return bool(file.problem), not file.is_notebook, file.size, file.path


def _unused_path(path: str, used: dict[str, bytes]) -> str:
    """An archive can hold two files with one path. The second goes in a folder of its own, so neither is lost."""
    return f"copy {len(used)}/{path}" if path in used else path


class _Reader:
    """Keeps count of what one submission has used, and of what was refused."""

    def __init__(self, limits: Limits, opened: ExitStack) -> None:
        self.limits = limits
        self.opened = opened
        self.refused: list[str] = []
        self.bytes_left = limits.submission_mb * MB
        # Archives have an allowance of their own, so that they cannot crowd out a notebook.
        self.unpacker = Unpacker(opened, limits.download_files, limits.submission_mb)

    def with_archives_unpacked(self, files: list[ListedFile], depth: int) -> Iterator[ListedFile]:
        """Each file, and each file inside the archives among them."""
        for file in sorted(files, key=_most_wanted_first):
            if file.problem or not file.is_archive:
                yield file
                continue
            # An archive can be a data file too, so it is kept. But "price.ipynb.zip" would pass for a broken notebook.
            if not file.mentions_notebook:
                yield file
            yield from self.with_archives_unpacked(self._files_in(file, depth), depth + 1)

    def _files_in(self, archive: ListedFile, depth: int) -> list[ListedFile]:
        """As many as can be listed."""
        found: list[ListedFile] = []
        try:
            if depth >= self.limits.zip_nesting:
                raise ValueError(f"archives may be nested {self.limits.zip_nesting} deep")
            stream = self.opened.enter_context(archive.open())
            if depth:  # moving about in a file that is itself compressed would decompress it again and again
                self.unpacker.take_bytes(archive.size)
                stream = io.BytesIO(stream.read(archive.size))
            for file in self.unpacker.files_in(stream):
                found.append(file)
        except Exception as error:  # a damaged archive raises errors of many kinds
            what = f"The rest of {archive.path}" if found else archive.path
            self.refused.append(f"{what} could not be unpacked: {cause_of(error)}.")
        return [replace(file, spelling=f"{archive.path}/{file.path}") for file in without_clutter(found)]

    def read(self, file: ListedFile) -> bytes | None:
        """The file's content, or None if it was refused."""
        problem = file.problem or self._objection_to(file)
        if not problem:
            self.bytes_left -= file.size
            try:
                with file.open() as stream:
                    return stream.read(file.size + 1)  # bounded, as a zip may understate the size
            except Exception as error:
                problem = f"it is damaged or unreadable ({cause_of(error)})"
        self.refused.append(f"{file.path} was left out: {problem}.")
        return None

    def _objection_to(self, file: ListedFile) -> str:
        if file.is_foreign_archive:
            return "only zip and tar archives can be unpacked"
        if file.is_notebook and file.size > self.limits.notebook_mb * MB:
            return f"it is {file.size / MB:.1f} MB, and a notebook may be {self.limits.notebook_mb:g} MB"
        if file.size > self.bytes_left:
            return f"it is {file.size / MB:.1f} MB, and a submission may hold {self.limits.submission_mb:g} MB"
        return ""
