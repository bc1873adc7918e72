"""Work out whose each file in a download is."""

import re
from dataclasses import replace
from functools import partial
from itertools import count

from ..systems import SYSTEMS
from ..systems.base import Lms, Upload
from .entries import Entry
from .origin import TIMESTAMP, read_stamp


def recognise(entries: list[Entry]) -> tuple[Lms | None, dict[str, Upload]]:
    """The LMS whose naming fits at least half the notebooks and zips, at the top or inside wrapper folders."""
    work = [entry for entry in entries if entry.is_work] or entries
    for wrapper in _wrappers(work):
        paths = {path: partial(_start, entry) for path, entry in _inside(wrapper, entries).items()}
        lms, found = max(((lms, lms.uploads(dict(paths))) for lms in SYSTEMS), key=lambda pair: len(pair[1]))
        found = {wrapper + path: upload for path, upload in found.items()}
        if 2 * sum(entry.path in found for entry in work) >= len(work):
            return lms, found
    return None, {}


def plain(entries: list[Entry], name: str, assignments: list[str], zipped: bool) -> dict[str, Upload]:
    """One notebook, zip or folder for each student, or nbgrader's own student/assignment folders."""
    inside = _inside(_class_folder(entries, name, zipped), entries)
    nested = [path.split("/", 2) for path in inside if "/" in path]
    # Only in a tree that nbgrader itself could have made is a timestamp not the student's own word.
    from_nbgrader = all(len(parts) == 3 for parts in nested)
    beside = {parts[0] for parts in nested if len(parts) == 2 or parts[1] not in assignments}
    stems = {_stem(path) for path, entry in inside.items() if "/" not in path and entry.is_work}
    found, times = {}, {}
    for path, entry in inside.items():
        student, _, file = path.partition("/")
        if not file:
            student, file = _stem(path), path
            if student not in stems:
                continue
        elif student not in beside or (from_nbgrader and f"{student}/{name}/{TIMESTAMP}" in inside):
            folder, _, file = file.partition("/")
            if folder != name:
                continue
            if file == TIMESTAMP and from_nbgrader:
                times[student] = read_stamp(_start(entry))
        found[entry.path] = Upload(student, student, student, file)
    return {path: replace(upload, time=times.get(upload.student)) for path, upload in found.items()}


def _class_folder(entries: list[Entry], name: str, zipped: bool) -> str:
    """Step into wrapper folders, but not into the folder of a class of one."""
    work = [entry for entry in entries if entry.is_work] or entries
    title = re.escape(name)
    own = re.compile(rf"({title}/)?(copy of )?{title}( ?\(\d+\))?\.(ipynb|zip)", re.IGNORECASE)
    wrappers = _wrappers(work)
    if len(work) == 1 and not zipped:
        return ""
    for outer, inner in zip(wrappers, wrappers[1:], strict=False):
        paths = _inside(inner, work)
        named = set(filter(own.fullmatch, paths))
        if named and len(named) >= sum("/" not in path for path in paths.keys() - named):
            return outer
    return wrappers[-1]


def _wrappers(entries: list[Entry]) -> list[str]:
    """The folders that hold all of these entries, from the top down, as path prefixes."""
    found = [""]
    for depth in count(1):
        folders = {"/".join(entry.path.split("/")[:-1][:depth]) + "/" for entry in entries}
        if len(folders) != 1 or folders & {"/", found[-1]}:
            break
        found.append(folders.pop())
    return found


def _inside(folder: str, entries: list[Entry]) -> dict[str, Entry]:
    return {entry.path.removeprefix(folder): entry for entry in entries if entry.path.startswith(folder)}


def _stem(file: str) -> str:
    return re.sub(r"(?i)(\.ipynb.*|\.[^.]*)$", "", file)


def _start(entry: Entry) -> str:
    try:
        if not entry.problem:
            with entry.open() as stream:
                return stream.read(1000).decode("utf-8-sig", "replace")
    except Exception:  # the damage is reported when the file is copied
        pass
    return ""
