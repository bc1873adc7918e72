"""Holding a sandbox to its limits, from outside, where the student's code cannot interfere."""

import contextlib
import os
import signal
import time
from pathlib import Path

import psutil

from ...model.limits import MB, Limits
from .scratch import holds_more_than
from .usage import METER

INTERVAL = 0.1  # seconds between two looks


class StoppedError(Exception):
    """The sandbox has to be killed. The message continues a sentence such as "Cell 3 ..."."""

    def __init__(self, reason: str, timeout: bool = False, over_limit: bool = False) -> None:
        super().__init__(reason)
        self.timeout = timeout
        self.over_limit = over_limit  # of anything but time
        self.inside: set[str] = set()  # the notebook's functions that were running at a time-out


class Watch:
    """Measures one sandbox's process group and folder."""

    def __init__(self, leader: int, folder: Path, limits: Limits, bytes_given: int) -> None:
        self.leader = psutil.Process(leader)
        self.folder = folder
        self.limits = limits
        self.bytes_given = bytes_given
        self.cpu = self.asleep = 0.0
        with contextlib.suppress(psutil.Error):
            self.cpu = METER.seconds(self.leader)  # or the first cell would pay for a fresh process's libraries
        self.looked = time.monotonic()

    @property
    def seconds(self) -> float:
        """The time charged so far: computing, or sleeping by choice. Waiting for a busy processor is free."""
        return self.cpu + self.asleep

    def look(self) -> None:
        """Bring `seconds` up to date, and raise if a limit other than time is passed. A new limit goes here."""
        limits, group = self.limits, self._group()
        if len(group) > limits.processes:
            raise StoppedError(f"started more than {limits.processes} processes", over_limit=True)
        self._charge_time(group)
        if METER.use_more_memory_than(group, limits.memory_mb * MB):
            raise StoppedError(f"used more than {limits.memory_mb:g} MB of memory", over_limit=True)
        if holds_more_than(self.folder, self.bytes_given + limits.disk_mb * MB):
            raise StoppedError(f"wrote more than {limits.disk_mb:g} MB of files", over_limit=True)

    def kill_group(self) -> None:
        if self.leader.is_running():  # and not another process that has its id by now
            with contextlib.suppress(OSError):
                os.killpg(self.leader.pid, signal.SIGKILL)

    def _group(self) -> list[psutil.Process]:
        """The sandbox's processes, or enough of them to show that there are too many."""
        group = [self.leader]
        for pid in psutil.pids():
            try:  # cheaper than `suppress`, and this runs for every process of the machine
                if os.getpgid(pid) == self.leader.pid != pid:
                    group.append(psutil.Process(pid))
            except (OSError, psutil.Error):
                continue
            if len(group) > self.limits.processes:
                break
        return group

    def _charge_time(self, group: list[psutil.Process]) -> None:
        cpu, busy = 0.0, False
        for process in group:
            with contextlib.suppress(psutil.Error), process.oneshot():
                if process is self.leader and process.status() == psutil.STATUS_ZOMBIE:
                    raise StoppedError("made Python exit or crash")
                cpu += METER.seconds(process)
                busy |= METER.is_busy(process)
        now = time.monotonic()
        if not busy and cpu <= self.cpu:
            # A longer gap means that the grader itself was kept waiting, which says nothing about the sandbox.
            self.asleep += min(now - self.looked, 2 * INTERVAL)
        self.cpu = max(cpu, self.cpu)
        self.looked = now
