"""Writing files and folders whole or not at all, whether the disk fills, the run is killed or two runs meet."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..model.digests import digest_of

# The names are fixed, so whatever a killed run left behind is cleared away by the next write to that folder.
PARTIAL_FILE = ".lenses-partial"
PARTIAL_FOLDER = ".lenses-partial-folder"
REPLACED_FOLDER = ".lenses-replaced-{}"
ON_WINDOWS = sys.platform == "win32"


def write_atomically(path: Path, content: bytes, durable: bool = True) -> None:
    """Give a file new content. If that fails, the file is as it was, and the error names it.

    A `durable` file is on the disk before it takes its name, so it survives a power cut too. That wait can be
    spared for what the next run would notice and make again.
    """
    if path.is_char_device() or path.is_fifo():  # such as /dev/stdout, which must not be replaced by a file
        path.write_bytes(content)
        return
    target = path.resolve() if path.is_symlink() else path
    partial = target.with_name(PARTIAL_FILE)
    with _as_only_writer_in(target.parent):
        try:
            partial.unlink(missing_ok=True)
            with partial.open("xb") as file:
                if target.is_file() and not ON_WINDOWS:  # there, a read-only copy could not be removed again
                    shutil.copymode(target, partial)
                file.write(content)
                if durable:
                    file.flush()
                    os.fsync(file.fileno())
            partial.replace(target)
        except OSError as error:
            raise OSError(error.errno, _cause(error), str(path)) from error
        finally:
            partial.unlink(missing_ok=True)


def _cause(error: OSError) -> str | None:
    if ON_WINDOWS and isinstance(error, PermissionError):
        return "The file is read-only, or open in another program such as Excel"
    return error.strerror


@contextmanager
def replacing_folder(path: Path) -> Iterator[Path]:
    """Yield an empty folder, which takes the place of `path` if the block ends without an error.

    The block must write nothing directly into `path.parent`: writers there wait until it has ended.
    """
    target = path.resolve()
    fresh = target.with_name(PARTIAL_FOLDER)
    replaced = target.with_name(REPLACED_FOLDER.format(target.name))
    with _as_only_writer_in(target.parent):
        _clear_up(target, fresh, replaced)
        try:
            fresh.mkdir()
            yield fresh
            if target.is_dir():
                shutil.copymode(target, fresh)
                target.rename(replaced)
            fresh.rename(target)
        finally:
            _clear_up(target, fresh, replaced)


def _clear_up(target: Path, fresh: Path, replaced: Path) -> None:
    """Remove the working folders. If the old folder had left and the new one not arrived, the old one goes back."""
    if replaced.exists() and not target.exists():
        replaced.rename(target)
    shutil.rmtree(fresh, ignore_errors=True)
    shutil.rmtree(replaced, ignore_errors=True)


@contextmanager
def _as_only_writer_in(folder: Path) -> Iterator[None]:
    """Make the folder if need be, and lock it. Locking the folder itself leaves no lock file among the outputs."""
    folder.mkdir(parents=True, exist_ok=True)
    if sys.platform == "win32":  # a folder cannot be locked there, so a temporary file stands for it
        from filelock import FileLock

        name = digest_of(os.path.normcase(folder.resolve()))
        with FileLock(Path(tempfile.gettempdir(), f"lenses-{name}.lock")):
            yield
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        fcntl.flock(descriptor, fcntl.LOCK_UN)  # closing is not enough if a child process has inherited it
        os.close(descriptor)
