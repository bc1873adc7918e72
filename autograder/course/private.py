"""Which files must never reach a student. Handouts, the site, the sandbox and autograded/ all go by `why_private`."""

import contextlib
import re
import tarfile
import zipfile
import zlib
from collections.abc import Collection, Iterator
from fnmatch import fnmatchcase
from pathlib import Path, PurePath
from typing import IO, cast

# What editors, Jupyter, git and file managers call their spare copies, in lower case.
BACKUP_NAMES = [
    *["*~", "~$*", "*.~[0-9]*~", "#*#", ".#*", ".~*", "._*", "*.sw[n-p]", "*.kate-swp", "*autosave*", "*.asd"],
    *["*.bak", "*.bak.*", "*.backup", "*.old", "*.orig", "*.orig.*", "*.rej", "*.save", "*.tmp", "untitled*"],
    *["*-copy[0-9]*", "* copy.*", "* copy [0-9]*", "* - copy*", "*(copy)*", "copy of *", "*conflicted copy*"],
    *["*-checkpoint.*", "*.sync-conflict-*"],
]
# Folders in which tools keep earlier or compiled versions of the files beside them.
TOOL_FOLDERS = {
    *[".git", ".hg", ".svn", ".history", ".ipynb_checkpoints", ".virtual_documents"],
    *["__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache"],
}
# How nbgrader's sources mark what a release removes.
SECRET_REGION = re.compile(rb"BEGIN (SOLUTION|HIDDEN TESTS|MARK SCHEME)")
CHECKS_OR_VARIANTS = re.compile(rb"""mark\.question\(|@(mistake|right_answer)\(\s*["']""")
# A solution needs no markers when it fills its cell, so a source notebook is also known by its metadata.
ANSWER_CELL_METADATA = re.compile(rb'"solution": ?true')

# A copy of a source shows what it is early on, so a large data file is not read to its end.
BYTES_READ = 4 * 2**20
# In an archive of many files, only those that could be sources are read after the first ones.
MEMBERS_READ = 200
SOURCE_NAME = re.compile(r"\.(ipynb|md|py)\b", re.IGNORECASE)
DAMAGED_ARCHIVE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, OSError, RuntimeError)


def why_private(folder: Path, name: str, answers: Collection[set[str]] = (), in_use: bool = False) -> str | None:
    """Why the supporting file at `folder / name` must not go out, or None if it may.

    `answers` has the secret lines of each answer; a file that holds most of one is a copy of it.
    A file that is `in_use` by the assignment is not judged by likeness or by name: a helper may
    share a line with an answer, and data may well be called "model.save".
    """
    if is_backup(name) and not in_use:
        return "looks like a backup or a scratch file"
    for content in _contents(folder / name):
        if SECRET_REGION.search(content):
            return "holds a solution or a hidden test"
        if not in_use and any(_holds_most(content, lines) for lines in answers):
            return "holds a solution, a hidden test or a rubric"
        if CHECKS_OR_VARIANTS.search(content):
            return "is a copy of the checks, the known mistakes or the right answers"
        if ANSWER_CELL_METADATA.search(content) and b'"nbgrader"' in content:
            return "is a copy of a source notebook"
    return None


def is_backup(name: str) -> bool:
    """Whether a relative path, or a folder on the way to it, is named as a spare copy is."""
    parts = [part.lower() for part in PurePath(name).parts]
    if TOOL_FOLDERS.intersection(parts):
        return True
    return any(fnmatchcase(part, pattern) for part in parts for pattern in BACKUP_NAMES)


def _holds_most(content: bytes, lines: Collection[str]) -> bool:
    found = sum(line.encode() in content for line in lines)
    return found > len(lines) / 2


def _contents(path: Path) -> Iterator[bytes]:
    """The start of a file and, if it is a zip or tar archive, the start of each file in it."""
    with path.open("rb") as file:
        yield file.read(BYTES_READ)
    with contextlib.suppress(*DAMAGED_ARCHIVE):
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                for number, name in enumerate(archive.namelist()):
                    if _is_worth_reading(number, name):
                        yield archive.open(name).read(BYTES_READ)
        elif tarfile.is_tarfile(path):
            with tarfile.open(path) as tar:
                for number, member in enumerate(tar):
                    if member.isfile() and _is_worth_reading(number, member.name):
                        yield cast(IO[bytes], tar.extractfile(member)).read(BYTES_READ)


def _is_worth_reading(number: int, name: str) -> bool:
    return number < MEMBERS_READ or SOURCE_NAME.search(name) is not None
