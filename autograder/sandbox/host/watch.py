"""Measuring a sandbox from outside, where the student's code cannot interfere."""

import contextlib
import os
import time
from pathlib import Path

import psutil

from ...model.limits import MB, Limits

INTERVAL = 0.05
# Time spent waiting for a busy processor is free, up to this many times the limit.
WALL_CLOCK_FACTOR = 20
SMALLEST_FILE = 16_384  # what any entry counts as, so that a flood of empty files is caught too


class StoppedError(Exception):
    """The sandbox has to be killed. The message continues a sentence such as "Cell 3 ..."."""

    def __init__(self, reason: str, timeout: bool = False) -> None:
        super().__init__(reason)
        self.timeout = timeout
        self.inside: set[str] = set()  # the notebook's functions that were running at a time-out


class Watch:
    def __init__(self, leader: int, scratch: Path, limits: Limits, files_given: int) -> None:
        self.leader, self.scratch, self.limits = psutil.Process(leader), scratch, limits
        self.disk_limit = files_given + limits.disk_mb * MB
        self.cpu = self.asleep = 0.0
        self.looked = time.monotonic()

    @property
    def seconds(self) -> float:
        """The time charged so far: computing, or sleeping by choice."""
        return self.cpu + self.asleep

    def look(self) -> None:
        """Bring `seconds` up to date, and raise if a limit other than time is passed."""
        cpu, memory, idle = 0.0, 0, True
        for process in self._group():
            with contextlib.suppress(psutil.Error), process.oneshot():
                status = process.status()
                if process.pid == self.leader.pid and status == psutil.STATUS_ZOMBIE:
                    raise StoppedError("made Python exit or crash")
                cpu += sum(process.cpu_times()[:4])
                memory += process.memory_info().rss
                idle = idle and status not in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
        now = time.monotonic()
        if idle and cpu <= self.cpu:
            self.asleep += min(now - self.looked, 2 * INTERVAL)
        self.cpu, self.looked = max(cpu, self.cpu), now
        if memory > self.limits.memory_mb * MB:
            raise StoppedError(f"used more than {self.limits.memory_mb:g} MB of memory")
        if self._disk_is_full():
            raise StoppedError(f"wrote more than {self.limits.disk_mb:g} MB of files")

    def _group(self) -> list[psutil.Process]:
        group = [self.leader]
        for pid in psutil.pids():
            try:  # cheaper than `suppress`, and this runs for every process of the machine
                if pid != self.leader.pid and os.getpgid(pid) == self.leader.pid:
                    group.append(psutil.Process(pid))
            except (OSError, psutil.Error):
                continue
            if len(group) > self.limits.processes:
                raise StoppedError(f"started more than {self.limits.processes} processes")
        return group

    def _disk_is_full(self) -> bool:
        used, folders = 0, [str(self.scratch)]
        while folders and used <= self.disk_limit:
            try:
                with os.scandir(folders.pop()) as entries:
                    for entry in entries:
                        used += max(entry.stat(follow_symlinks=False).st_size, SMALLEST_FILE)
                        if entry.is_dir(follow_symlinks=False):
                            folders.append(entry.path)
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError:  # a folder that cannot be measured could hold anything
                return True
        return used > self.disk_limit
