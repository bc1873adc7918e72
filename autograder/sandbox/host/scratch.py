"""The files in a sandbox's folder."""

import contextlib
import os
import stat
from collections.abc import Iterator, Mapping
from pathlib import Path

from ..messages import HOME, WORK

SMALLEST_FILE = 16_384  # what any entry counts as, so that a flood of empty files is caught too
PROGRAM_STARTS = (b"#!", b"\x7fELF", b"\xcf\xfa\xed\xfe")  # a script, and programs for Linux and for macOS


def lay_out(folder: Path, files: Mapping[str, bytes], links: Mapping[str, str]) -> None:
    """The links come last, so that no student's file is written through one. Their own folder of that name stays."""
    (folder / HOME).mkdir()
    (folder / WORK).mkdir()
    for name, content in files.items():
        path = folder / WORK / name
        with contextlib.suppress(OSError):  # a name that is too long, or both a file and a folder
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
            # Zips and LMSs lose a file's mode, so its content says whether it is a program.
            if content.startswith(PROGRAM_STARTS) or path.suffix == ".sh":
                path.chmod(0o755)
    for name, target in links.items():
        with contextlib.suppress(FileExistsError):
            (folder / WORK / name).symlink_to(target)


def holds_more_than(folder: Path, most_bytes: float) -> bool:
    used = 0
    try:
        for _, status in _entries(folder):
            used += max(status.st_size, SMALLEST_FILE)
            if used > most_bytes:
                return True
    except OSError:  # a folder that cannot be measured could hold anything
        return True
    return False


def files_written(folder: Path, given: Mapping[str, bytes], most_bytes: float) -> dict[str, bytes]:
    """The ordinary files that the notebook has made or changed, as far as they fit into `most_bytes`.

    The sandbox may swap any of them for a link meanwhile, so each is opened from its folder, following none.
    """
    written = {}
    with contextlib.suppress(OSError, RecursionError):
        for path, _, names, opened_folder in os.fwalk(folder / WORK):
            for name in names if "__pycache__" not in path else ():
                relative = os.path.relpath(Path(path, name), folder / WORK)
                content = _read(name, opened_folder, most_bytes + len(given.get(relative, b"")))
                if content is not None and content != given.get(relative):
                    written[relative] = content
                    most_bytes -= max(len(content), SMALLEST_FILE)
    return written


def _read(name: str, opened_folder: int, most_bytes: float) -> bytes | None:
    flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK  # opening a pipe would otherwise wait for ever
    with contextlib.suppress(OSError), os.fdopen(os.open(name, flags, dir_fd=opened_folder), "rb") as file:
        status = os.fstat(file.fileno())
        if stat.S_ISREG(status.st_mode) and status.st_size <= most_bytes:
            return file.read(status.st_size)
    return None


def _entries(top: Path) -> Iterator[tuple[str, os.stat_result]]:
    folders = [str(top)]
    while folders:
        # The notebook may remove a file or a folder at any moment.
        with contextlib.suppress(FileNotFoundError, NotADirectoryError), os.scandir(folders.pop()) as entries:
            for entry in entries:
                yield entry.path, entry.stat(follow_symlinks=False)
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
