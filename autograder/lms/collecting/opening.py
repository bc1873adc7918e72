"""List the files of the folder, archive or notebook that the instructor has named, within the limits."""

import os
import re
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from ...course.course import Course
from ...model.errors import LensesError
from ...model.limits import MB, Limits
from .archives import TooLargeError, Unpacker
from .listing import ListedFile, list_file, list_folder, without_clutter


def list_source(course: Course, name: str, source: Path, opened: ExitStack) -> list[ListedFile]:
    """The files to collect, which can be opened for as long as `opened` is."""
    if course.root.is_relative_to(source.resolve()):
        raise LensesError(f"{source} holds the course itself. Name the download, or a folder of students' work.")
    limits = course.limits
    try:
        files = _list(source, limits, opened)
    except TooLargeError as error:
        raise _too_large(source, limits) from error
    except Exception as error:  # a damaged archive raises errors of many kinds
        if isinstance(error, OSError) and error.strerror:
            raise LensesError(f"{source} could not be read: {error.strerror}.") from error
        raise LensesError(f"{source} is not a folder, a notebook, or a whole zip or tar archive ({error}).") from error
    if not files:
        raise LensesError(f"{source} holds no files.")

    files = [_refused_if_huge(file, limits) for file in files]
    size = sum(file.size for file in files if not file.problem)
    if len(files) > limits.download_files or size > limits.download_mb * MB:
        raise _too_large(source, limits)
    in_place = _submitted_folders(course, name)
    folder = source.resolve()
    return [file for file in files if not in_place.match(f"{folder}/{file.path}")]


def archive_name(source: Path) -> str:
    """The source's file name if it is to be unpacked, or nothing if it is a folder or a notebook."""
    if source.is_dir():
        return ""
    file = list_file(source.resolve(), source.name)
    return "" if file.is_notebook else file.path


def _list(source: Path, limits: Limits, opened: ExitStack) -> list[ListedFile]:
    if source.is_dir():
        os.scandir(source).close()  # raises if the folder may not be read
        return list_folder(source.resolve())
    file = list_file(source.resolve(), source.name)
    if file.is_notebook:
        return [file]
    if file.problem:
        raise ValueError(file.problem)
    if file.is_foreign_archive:
        raise ValueError("unpack it, and name the folder")
    unpacker = Unpacker(opened, limits.download_files, limits.download_mb)
    return without_clutter(unpacker.files_in(opened.enter_context(file.open())))


def _refused_if_huge(file: ListedFile, limits: Limits) -> ListedFile:
    """An archive of any size is let through, since the notebook inside it may be small."""
    if file.size > limits.submission_mb * MB and not file.is_archive:
        return replace(file, problem=f"it is larger than {limits.submission_mb:g} MB")
    return file


def _submitted_folders(course: Course, name: str) -> re.Pattern[str]:
    """Matches what is in its place under submitted/ already, and so needs no collecting."""
    folders = (f"{course.submitted('*', assignment)}/" for assignment in {name, *course.assignments()})
    return re.compile("|".join(map(re.escape, folders)).replace(r"\*", "[^/]+"))


def _too_large(source: Path, limits: Limits) -> LensesError:
    return LensesError(
        f"{source} holds more than {limits.download_files} files or {limits.download_mb:g} MB. "
        "If that is right, raise c.Limits.download_files or c.Limits.download_mb."
    )
