"""Other ways to do the honest things that the confinement refuses, so that they cost no points."""

import _multiprocessing
import ctypes
import errno
import mmap
import multiprocessing
import multiprocessing.heap
import os
import shutil
import stat
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from .libc import checked, libc

# What a notebook is told, so that a pool of one process per core passes no limit and grades alike on every machine.
CORES = 2
SEMAPHORE_BYTES = 64
SHARED_BETWEEN_PROCESSES = 1
# Landlock cannot keep chmod inside a folder, so seccomp makes it do nothing. But a file may be *created* executable,
# and cp creates its copy with the mode of the original.
CHMOD = """#!/bin/sh
case "$1" in *[+=]*x* | [1357]?? | 0[1357]??) ;; *) exit 0 ;; esac
shift
for file in "$@"; do
    if [ -f "$file" ] && [ ! -x "$file" ]; then
        cp "$0" "$file.executable" && cat "$file" >"$file.executable" && mv "$file.executable" "$file" || exit 1
    fi
done
"""


def write_tools(tools: Path) -> None:
    """`tools` is a new folder, which each sandbox has first on its PATH."""
    tools.mkdir()
    (tools / "chmod").write_text(CHMOD)
    for path in (tools, tools / "chmod"):
        path.chmod(0o755)


def install_substitutes(tools: Path) -> None:
    """Put them in place in this process. `tools` is the folder from `write_tools`."""
    vars(os).update(
        chmod=partial(_chmod, tools / "chmod"),
        rename=_moving_by_copy(os.rename),
        replace=_moving_by_copy(os.replace),
        cpu_count=lambda: CORES,
        process_cpu_count=lambda: CORES,
    )
    # /dev/shm belongs to the whole machine, so it stays closed. Forks can share memory without it.
    if sys.platform == "linux":  # macOS has no unnamed semaphores, and its named ones are not files
        vars(_multiprocessing)["SemLock"] = UnnamedSemaphore
    vars(multiprocessing.heap)["Arena"]._dir_candidates = []
    multiprocessing.set_start_method("fork")


def _chmod(program: Path, path: Any, mode: int, **options: Any) -> None:
    if mode & stat.S_IXUSR and not isinstance(path, int) and not os.access(path, os.X_OK):
        subprocess.run([program, "+x", os.path.abspath(path)], check=False)  # noqa: PTH100


def _moving_by_copy(rename: Callable[..., None]) -> Callable[..., None]:
    """Before Linux 5.19, Landlock treats any two folders as if they were on different disks."""

    def move(source: Any, target: Any, **options: Any) -> None:
        try:
            rename(source, target, **options)
        except OSError as error:
            if error.errno != errno.EXDEV or options:
                raise
            if Path(source).is_dir():
                shutil.copytree(source, target, symlinks=True)
                shutil.rmtree(source)
            else:
                shutil.copy(source, target, follow_symlinks=False)
                Path(source).unlink()

    return move


class UnnamedSemaphore(_multiprocessing.SemLock):  # type: ignore[misc]
    """What every lock, queue and pool of `multiprocessing` is built on, in memory that forks share."""

    memory: list[mmap.mmap] = []  # never freed, as another process may still be using it

    def __new__(cls, kind: int, value: int, maxvalue: int, *naming: object, **named: object) -> Any:
        cls.memory.append(mmap.mmap(-1, SEMAPHORE_BYTES))
        address = ctypes.addressof(ctypes.c_char.from_buffer(cls.memory[-1]))
        checked(libc.sem_init(ctypes.c_void_p(address), SHARED_BETWEEN_PROCESSES, value))
        return cls._rebuild(address, kind, maxvalue, None)
