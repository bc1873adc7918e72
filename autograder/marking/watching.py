"""Telling cheaply whether some files have changed."""

import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

CLOCK_TICK = 2.0  # seconds; on the coarsest file systems, two writes this close can get the same time


class Watch:
    """`paths` lists the files afresh each time."""

    def __init__(self, paths: Callable[[], Iterable[Path]]) -> None:
        self._paths = paths
        self._seen: dict[Path, tuple[float, int]] | None = None
        self._was_just_written = False

    def has_changed(self) -> bool:
        """Whether they may differ from when this was last asked. It errs on the side of yes."""
        found = {}
        for path in self._paths():
            with suppress(FileNotFoundError):
                status = path.stat()
                found[path] = status.st_mtime, status.st_size
        is_just_written = any(abs(time.time() - written) < CLOCK_TICK for written, _ in found.values())
        # Once a file has come to rest it is read one more time, in case a second write hid within the same tick.
        changed = found != self._seen or (self._was_just_written and not is_just_written)
        self._seen, self._was_just_written = found, is_just_written
        return changed
