"""Work out whose each file in a download is."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import replace
from datetime import datetime
from functools import partial
from itertools import pairwise, takewhile
from typing import NamedTuple

from ..systems.description import Lms, Upload
from ..systems.known import SYSTEMS
from ..timestamps import TIMESTAMP_FILE, read_timestamp
from .listing import FOREIGN_ARCHIVE_ENDING, TAR_ENDING, ListedFile

START_OF_A_TEXT = 1000  # bytes; enough for a timestamp, or for the name in a receipt


class OwnedFile(NamedTuple):
    """A file of a download, with what its name says about it."""

    upload: Upload
    file: ListedFile


class Owners(NamedTuple):
    """Every file of a download is in one of these two lists."""

    lms: Lms | None  # None for a plain folder or archive
    owned: list[OwnedFile]
    unowned: list[ListedFile]


def find_owners(files: list[ListedFile], assignment: str, all_assignments: list[str], archive: str) -> Owners:
    """`archive` is the download's own file name if it is an archive, and is otherwise empty."""
    for wrapper in _wrappers(_main_files(files)):
        if owners := _by_an_lms(files, wrapper):
            return owners
    if archive:  # its name counts as the outermost folder, since it may be one student's
        files = [replace(file, spelling=f"{_stem(archive)}/{file.spelling}") for file in files]
    class_folder = _class_folder(files, assignment, bool(archive))
    layout = _PlainLayout(files, class_folder, assignment, all_assignments)
    return _sorted_out(None, files, [layout.upload_of(file) for file in files])


def _by_an_lms(files: list[ListedFile], wrapper: str) -> Owners | None:
    """The owners according to the LMS whose naming fits best, if it fits at least half of the main files."""
    paths = {path: partial(_start_of, file) for path, file in _inside(wrapper, files).items()}
    lms, uploads = max(((lms, lms.uploads(paths)) for lms in SYSTEMS), key=lambda pair: len(pair[1]))
    by_path = {wrapper + path: upload for path, upload in uploads.items()}
    main = _main_files(files)
    if sum(file.path in by_path for file in main) < len(main) / 2:
        return None
    return _sorted_out(lms, files, [by_path.get(file.path) for file in files])


def _sorted_out(lms: Lms | None, files: list[ListedFile], uploads: list[Upload | None]) -> Owners:
    pairs = list(zip(uploads, files, strict=True))
    owned = [OwnedFile(upload, file) for upload, file in pairs if upload]
    return Owners(lms, owned, [file for upload, file in pairs if not upload])


class _PlainLayout:
    """A notebook, an archive or a folder for each student, or nbgrader's own student/assignment/ folders."""

    def __init__(self, files: list[ListedFile], class_folder: str, assignment: str, all_assignments: list[str]) -> None:
        self.class_folder = class_folder
        self.assignment = assignment
        self.files = _inside(class_folder, files)
        loose = {path: file for path, file in self.files.items() if "/" not in path}
        self.with_a_loose_notebook = {_stem(path) for path, file in loose.items() if file.may_hold_work}

        subfolders: dict[str, set[str]] = defaultdict(set)  # by student; "" stands for a file in no subfolder
        for path in self.files.keys() - loose.keys():
            student, *folders, _ = path.split("/")
            subfolders[student].add(folders[0] if folders else "")
        # Only in a tree that nbgrader itself could have made is a timestamp not the student's own word.
        self.trusts_timestamps = not any("" in folders for folders in subfolders.values())
        self.times = {student: self._time_of(student) for student in subfolders}
        self.with_assignment_folders = {
            student
            for student, folders in subfolders.items()
            if folders <= set(all_assignments) or self._timestamp_of(student)
        }

    def upload_of(self, file: ListedFile) -> Upload | None:
        """None for a file that is no student's work for this assignment."""
        if not file.path.startswith(self.class_folder):
            return None
        # Two names that differ only in their Unicode form may be two people, so the name is taken as it was spelt.
        spelt = file.spelling.split("/")[self.class_folder.count("/")]
        student, _, path = file.path.removeprefix(self.class_folder).partition("/")
        if not path:
            spelt, student, path = _stem(spelt), _stem(student), student
            if student not in self.with_a_loose_notebook:
                return None
        elif student in self.with_assignment_folders:
            folder, _, path = path.partition("/")
            if folder != self.assignment:
                return None
        return Upload(student=student, name=student, lms_id=spelt, file=path, time=self.times.get(student))

    def _timestamp_of(self, student: str) -> ListedFile | None:
        return self.files.get(f"{student}/{self.assignment}/{TIMESTAMP_FILE}") if self.trusts_timestamps else None

    def _time_of(self, student: str) -> datetime | None:
        timestamp = self._timestamp_of(student)
        return read_timestamp(_start_of(timestamp)) if timestamp else None


def _class_folder(files: list[ListedFile], assignment: str, in_archive: bool) -> str:
    """The folder that holds the students. Wrapper folders are stepped into, but not the folder of a class of one."""
    main = _main_files(files)
    if len(main) == 1 and not in_archive:
        return ""
    title = re.escape(unicodedata.normalize("NFC", assignment))
    named_after_assignment = re.compile(rf"({title}/)?(copy of )?{title}( ?\(\d+\))?", re.IGNORECASE)
    wrappers = _wrappers(main)
    for outer, inner in pairwise(wrappers):
        paths = _inside(inner, main)
        after_assignment = {path for path in paths if named_after_assignment.fullmatch(_stem(path))}
        after_students = {path for path in paths if "/" not in path} - after_assignment
        if after_assignment and len(after_assignment) >= len(after_students):  # then `inner` is one student's
            return outer
    return wrappers[-1]


def _main_files(files: list[ListedFile]) -> list[ListedFile]:
    """Those that the layout is judged by: the notebooks and archives, or all of them if there are none."""
    return [file for file in files if file.may_hold_work] or files


def _wrappers(files: list[ListedFile]) -> list[str]:
    """The folders that hold all of these files, from the top down, as prefixes: "", "a/", "a/b/"."""
    levels = zip(*(file.path.split("/")[:-1] for file in files), strict=False)
    wrappers = [""]
    for names in takewhile(lambda names: len(set(names)) == 1, levels):
        wrappers.append(f"{wrappers[-1]}{names[0]}/")
    return wrappers


def _inside(folder: str, files: list[ListedFile]) -> dict[str, ListedFile]:
    """The files in a folder, by their paths from there."""
    return {file.path.removeprefix(folder): file for file in files if file.path.startswith(folder)}


def _stem(name: str) -> str:
    """A file's name without its ending, which may have two parts, as ".ipynb.txt" and ".tar.gz" do."""
    for ending in (re.compile(r"\.ipynb[^/]*$", re.IGNORECASE), TAR_ENDING, FOREIGN_ARCHIVE_ENDING):
        if match := ending.search(name):
            return name[: match.start()]
    return re.sub(r"\.[^./]*$", "", name)


def _start_of(file: ListedFile) -> str:
    """The first lines of a text file, or nothing if it cannot be read."""
    if file.problem:
        return ""
    try:
        with file.open() as stream:
            return stream.read(START_OF_A_TEXT).decode("utf-8-sig", "replace")
    except Exception:  # the damage is reported when the file is copied
        return ""
