"""Copy the students' files from an LMS download, or a plain folder or zip, into submitted/."""

import hashlib
import os
import re
import unicodedata
import zipfile
from collections import defaultdict
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from ...course.settings import Course
from ...model.errors import LensesError
from ...model.limits import MB
from ..systems.base import Lms, Upload
from .entries import OUTSIDE, Entry, list_folder, list_zip, on_disk, shortened
from .layout import plain, recognise
from .origin import Origin, origins
from .store import Files, Shelf

__all__ = ["Origin", "collect", "origins"]


def collect(course: Course, name: str, source: Path) -> list[str]:
    """Returns a sentence for each file that belongs to nobody, and for each student whose files were not taken."""
    with ExitStack() as opened:
        listed = _list(course, name, source, opened)
        problems = [f"{entry.path} was left out: {OUTSIDE}." for entry in listed if entry.problem == OUTSIDE]
        entries = [entry for entry in listed if entry.problem != OUTSIDE]
        if not entries:
            return problems
        lms, uploads = recognise(entries)
        if not lms:
            if zipped := source.is_file() and source.suffix.lower() == ".zip":
                # The zip's own name is the outermost folder, since it may be one student's.
                entries = [replace(entry, path=f"{source.stem}/{entry.path}") for entry in entries]
            uploads = plain(entries, name, course.assignments(), zipped)
        ids = _student_ids(course, name, lms, set(uploads.values()))
        students: dict[str, Files] = defaultdict(list)
        for entry in entries:
            if upload := uploads.get(entry.path):
                students[ids[upload.student]].append((upload, entry))
            elif not lms or entry.path.rpartition("/")[2] not in lms.own_files:
                why = f"it is not named as {lms.name} names files" if lms else f"it is no student's work for {name}"
                problems.append(f"{entry.path} was not collected: {entry.problem or why}.")
        shelf = Shelf(course, name, lms.name if lms else "")
        try:
            return problems + [problem for student, files in students.items() if (problem := shelf.put(student, files))]
        except OSError as error:
            raise LensesError(f"The submissions could not be stored: {error}") from error


def _list(course: Course, name: str, source: Path, opened: ExitStack) -> list[Entry]:
    real = source.resolve()
    if course.root.is_relative_to(real):
        raise LensesError(f"{source} holds the course itself. Name the download, or a folder of students' work.")
    try:
        if real.is_dir():
            os.scandir(real).close()
            entries = list_folder(real)
        elif (file := on_disk(real, source.name)).is_notebook:
            entries = [file]
        elif file.problem:
            raise ValueError(file.problem)
        else:
            entries = list_zip(opened.enter_context(zipfile.ZipFile(real)))
    except OSError as error:
        raise LensesError(f"{source} could not be read: {error.strerror}.") from error
    except (zipfile.BadZipFile, ValueError, NotImplementedError) as error:
        raise LensesError(f"{source} is not a folder, a notebook or a whole zip ({error}).") from error
    if not entries:
        raise LensesError(f"{source} holds no files.")
    limits = course.limits
    most = f"it is larger than {limits.submission_mb:g} MB"
    entries = [replace(e, problem=most) if e.size > limits.submission_mb * MB and not e.is_zip else e for e in entries]
    if len(entries) > limits.download_files or sum(e.size for e in entries if not e.problem) > limits.download_mb * MB:
        raise LensesError(
            f"{source} holds more than {limits.download_files} files or {limits.download_mb:g} MB. "
            "If that is right, raise c.Limits.download_files or c.Limits.download_mb."
        )
    # What is already in its place under submitted/ needs no collecting.
    folders = (re.escape(f"{course.submitted('*', one)}/") for one in {name, *course.assignments()})
    in_place = re.compile("|".join(folders).replace(r"\*", "[^/]+"))
    return [entry for entry in entries if not in_place.match(f"{real}/{entry.path}")]


def _student_ids(course: Course, name: str, lms: Lms | None, uploads: set[Upload]) -> dict[str, str]:
    """Someone whose name has changed in the LMS keeps their id."""
    known: dict[str, str] = {}
    if lms:
        for assignment in [*(course.assignments() if lms.lasting_ids else []), name]:
            known |= {o.lms_id: student for student, o in origins(course, assignment).items() if o.lms == lms.name}
    holders = defaultdict(set)
    for upload in uploads:
        holders[upload.lms_id].add(upload.student)
    ids = {}
    for lms_id, students in holders.items():
        # Where cleaning changes the part that tells students apart, a digest of it does that job.
        suffix = "" if _safe(lms_id) == lms_id else "-" + hashlib.sha256(lms_id.encode()).hexdigest()[:6]
        for student in students:
            ids[student] = known[lms_id] if lms_id in known and len(students) == 1 else _safe(student) + suffix
    return ids


def _safe(text: str) -> str:
    """Fit for a folder's name, and for nbgrader, which puts ids into glob patterns and regular expressions."""
    kept = "".join(c if unicodedata.category(c)[0] in "LMN" or c in " .@-" else "_" for c in text)
    return shortened(kept, 120).strip(" .@-") or "student"
