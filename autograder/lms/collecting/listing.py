"""A file as a folder or an archive lists it, what its name says about it, and which files are only clutter."""

import io
import os
import re
import stat
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

CLUTTER = re.compile(
    r"""(^|/)
    ( __MACOSX | \._[^/]* | \.DS_Store | Thumbs\.db | desktop\.ini
    | \.ipynb_checkpoints | \.virtual_documents | __pycache__ | \.\w+_cache
    | \.git | \.idea | \.vscode | \.venv | site-packages | node_modules
    )(/|$)""",
    re.VERBOSE,
)
# Only these parts of a virtual environment are dropped, because some students keep their work inside one.
ENVIRONMENT_PART = re.compile(
    r"""(?P<root>.*?/|)
    ( (?P<proof>pyvenv\.cfg$ | conda-meta(/|$))
    | (bin | etc | [Ii]nclude | [Ll]ib | lib64 | share | Scripts)(/|$)
    )""",
    re.VERBOSE,
)
# A second copy of "work.tar.gz" is called "work.tar (1).gz" by browsers, and "work.tar-1.gz" by Canvas.
TAR_ENDING = re.compile(r"\.(tar(([ -]?\(?\d+\)?)?\.(gz|bz2|xz))?|tgz|tbz2?|txz)$", re.IGNORECASE)
FOREIGN_ARCHIVE_ENDING = re.compile(r"\.(7z|rar|zipx|tar\.(zst|lz|lzma|z)|tzst|sitx?|cab|arj|alz|dmg|iso)$", re.I)
# What Windows Explorer names a zip's files in, in western Europe. It has every letter of the American cp437 too,
# and it gives each byte a character of its own, so names in any other code page at least stay distinct.
EXPLORER_CODE_PAGE = "cp850"

LINK = "it is a link or a device, not a file"


@dataclass(frozen=True)
class ListedFile:
    """One file of a folder or an archive, which has not been opened yet."""

    spelling: str  # its relative path with forward slashes, in whichever Unicode form it came
    modified: float
    size: int
    open: Callable[[], IO[bytes]]
    problem: str = ""  # why it must not be opened
    version: int = 0  # changes when the content does

    @property
    def path(self) -> str:
        """The same on every system: macOS writes an accent as a character of its own, and others do not."""
        return unicodedata.normalize("NFC", self.spelling)

    @property
    def mentions_notebook(self) -> bool:
        """Whether its name holds ".ipynb". Browsers and mail programs add ".json" or ".txt" after that."""
        return ".ipynb" in self.spelling.rpartition("/")[2].lower()

    @property
    def is_archive(self) -> bool:
        """Whether it is named as an archive that can be unpacked: a zip or a tar."""
        return self.spelling.lower().endswith(".zip") or bool(TAR_ENDING.search(self.spelling))

    @property
    def is_foreign_archive(self) -> bool:
        """Whether it is named as an archive that cannot be unpacked, such as a 7z."""
        return bool(FOREIGN_ARCHIVE_ENDING.search(self.spelling))

    @property
    def is_notebook(self) -> bool:
        return self.mentions_notebook and not self.is_archive and not self.is_foreign_archive

    @property
    def may_hold_work(self) -> bool:
        """Whether it is a notebook, or an archive that could have one inside."""
        return self.mentions_notebook or self.is_archive or self.is_foreign_archive


def list_folder(folder: Path) -> list[ListedFile]:
    """Every file at any depth, without the clutter. Links are listed, and never followed."""
    return without_clutter(_walk(folder))


def list_file(file: Path, path: str) -> ListedFile:
    """One file on disk, under this relative path."""
    status = file.lstat()
    return ListedFile(
        spelling=decode_path(os.fsencode(path)),
        modified=status.st_mtime,
        size=status.st_size,
        open=lambda: file.open("rb"),
        problem="" if stat.S_ISREG(status.st_mode) else LINK,
        version=status.st_ctime_ns,
    )


def decode_path(path: bytes) -> str:
    """A path as text. No character is ever replaced, since two students' names could then become one."""
    return "/".join(map(_decode_name, path.split(b"/")))


def without_clutter(files: Iterable[ListedFile]) -> list[ListedFile]:
    """Without what operating systems, editors and virtual environments leave in a folder."""
    parts = [(file, ENVIRONMENT_PART.match(file.path)) for file in files if not CLUTTER.search(file.path)]
    environments = {part["root"] for _, part in parts if part and part["proof"]}
    return [file for file, part in parts if not (part and part["root"] in environments)]


def oldest_first(file: ListedFile) -> tuple[float, list[str], str]:
    """A sort key. At equal times, "price" comes before "price (2)", and that before "price (10)"."""
    stem = file.path.rsplit(".", 1)[0].casefold()
    pieces = [piece.zfill(20) if piece.isdigit() else piece for piece in re.split(r"([0-9]+)", stem)]
    return file.modified, pieces, file.path


def shortened(name: str, size: int) -> str:
    """The end of a name, since file systems limit its length in bytes."""
    return name.encode()[-size:].decode(errors="ignore")


def cause_of(error: Exception) -> str:
    """An error's own words, without the number and the path that the operating system adds."""
    return getattr(error, "strerror", None) or str(error)


def _decode_name(name: bytes) -> str:
    try:
        return name.decode("utf-8")
    except UnicodeDecodeError:
        return name.decode(EXPLORER_CODE_PAGE)


def _walk(root: Path) -> Iterator[ListedFile]:
    pending = [""]  # paths relative to the root, starting with its own
    while pending:
        path = pending.pop()
        file = root / path
        try:
            if not path or stat.S_ISDIR(file.lstat().st_mode):
                children = (f"{path}/{child.name}".lstrip("/") for child in file.iterdir())
                pending += [child for child in children if not CLUTTER.search(child)]
            else:
                yield list_file(file, path)
        except OSError as error:
            spelling = decode_path(os.fsencode(path or root.name))
            yield ListedFile(spelling, 0, 0, io.BytesIO, problem=f"it could not be read ({error.strerror})")
