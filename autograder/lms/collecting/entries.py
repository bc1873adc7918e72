"""List a folder or a zip in one form, without the clutter and without following links."""

import io
import os
import re
import stat
import unicodedata
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import IO

CLUTTER = re.compile(
    r"(^|/)(__MACOSX|\._[^/]*|\.ipynb_checkpoints|\.virtual_documents|__pycache__|\.git|\.idea|\.vscode|\.venv"
    r"|\.\w+_cache|site-packages|node_modules|\.DS_Store|Thumbs\.db|desktop\.ini)(/|$)"
)
# Only these parts of a virtual environment are dropped, because some students keep their work inside one.
ENVIRONMENT = re.compile(r"(.*?/|)(pyvenv\.cfg$|(bin|etc|[Ii]nclude|[Ll]ib|lib64|share|Scripts|conda-meta)(/|$))")
LINK = "it is a link or a device, not a file"
OUTSIDE = "its path leads outside the folder"


@dataclass(frozen=True)
class Entry:
    path: str  # relative, with forward slashes
    modified: float
    size: int
    open: Callable[[], IO[bytes]]
    problem: str = ""  # why it must not be opened
    version: int = 0  # changes when the content does

    @property
    def is_notebook(self) -> bool:
        return ".ipynb" in self.path.rpartition("/")[2].lower()  # browsers and mail add ".json" or ".txt"

    @property
    def is_zip(self) -> bool:
        return self.path.lower().endswith(".zip")

    @property
    def is_work(self) -> bool:
        return self.is_notebook or self.is_zip


def list_folder(folder: Path) -> list[Entry]:
    return _without_environments(list(_walk(folder)))


def list_zip(archive: zipfile.ZipFile) -> list[Entry]:
    entries = [_zipped(archive, info) for info in archive.infolist() if not info.filename.endswith(("/", "\\"))]
    return _without_environments([entry for entry in entries if not CLUTTER.search(entry.path)])


def on_disk(file: Path, path: str) -> Entry:
    status = file.lstat()
    problem = "" if stat.S_ISREG(status.st_mode) else LINK
    name = _text(os.fsencode(path))
    return Entry(name, status.st_mtime, status.st_size, lambda: file.open("rb"), problem, status.st_ctime_ns)


def age(entry: Entry) -> tuple[float, list[str], str]:
    """Sorts from oldest to newest. At equal times, "price" comes before "price (2)", and that before "price (10)"."""
    parts = re.split(r"([0-9]+)", entry.path.rsplit(".", 1)[0].casefold())
    return entry.modified, [part.zfill(20) if part.isdigit() else part for part in parts], entry.path


def shortened(name: str, size: int) -> str:
    """The end of a name, since file systems limit its length in bytes."""
    return name.encode()[-size:].decode(errors="ignore")


def _walk(root: Path) -> Iterator[Entry]:
    pending = [""]
    while pending:
        path = pending.pop()
        file = root / path
        try:
            if not path or stat.S_ISDIR(file.lstat().st_mode):
                children = (f"{path}/{child.name}".lstrip("/") for child in file.iterdir())
                pending += [child for child in children if not CLUTTER.search(child)]
            else:
                yield on_disk(file, path)
        except OSError as error:
            problem = f"it could not be read ({error.strerror})"
            yield Entry(_text(os.fsencode(path or root.name)), 0, 0, io.BytesIO, problem)


def _zipped(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> Entry:
    # zipfile reads a name as cp437 unless it is flagged as UTF-8, and macOS writes UTF-8 without the flag.
    name = _text(info.filename.encode("utf-8" if info.flag_bits & 0x800 else "cp437", "replace")).replace("\\", "/")
    parts = [part for part in name.split("/") if part not in ("", ".")]
    problem = ""
    if not parts or ".." in parts or re.match(r"/|[A-Za-z]:/", name):
        problem = OUTSIDE
    elif len(name) > 1000:
        problem = "its path is too long"
    elif stat.S_ISLNK(info.external_attr >> 16):
        problem = LINK
    elif info.flag_bits & 1:
        problem = "it is encrypted"
    elif info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # zipfile inflates others unbounded
        problem = "it is compressed in an unusual way; an ordinary zip is needed"
    try:
        modified = datetime(*info.date_time).timestamp()
    except ValueError:
        modified = 0
    path = name[:200] if problem else "/".join(parts)
    return Entry(path, modified, info.file_size, partial(archive.open, info), problem, info.CRC)


def _text(name: bytes) -> str:
    return unicodedata.normalize("NFC", name.decode("utf-8", "replace"))


def _without_environments(entries: list[Entry]) -> list[Entry]:
    inside = [ENVIRONMENT.match(entry.path) for entry in entries]
    roots = {match[1] for match in inside if match and match[2].startswith(("pyvenv", "conda-meta"))}
    return [entry for entry, match in zip(entries, inside, strict=True) if not (match and match[1] in roots)]
