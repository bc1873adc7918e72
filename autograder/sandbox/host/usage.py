"""What processes have used, as each system reports it."""

import contextlib
import ctypes
import struct
import sys
from functools import cached_property
from typing import Any

import psutil

BUSY = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
# From <sys/resource.h>: rusage_info_v1, of which the times, the footprint and the children's times are read.
RUSAGE_VERSION, RUSAGE = 1, struct.Struct("=16x QQ 40x Q 16x QQ 32x")
# From <sys/proc_info.h>: proc_taskinfo, of which the number of running threads is read.
TASK_INFO_FLAVOUR, TASK_INFO = 4, struct.Struct("=88x i 4x")
NANOSECONDS = 1e9
# Linux counts hundredths of a second. Counted more finely, a loop of short sleeps would always seem to compute.
SECOND_DIGITS = 2


class LinuxMeter:
    """The methods for one process raise psutil.Error if it has gone."""

    def seconds(self, process: psutil.Process) -> float:
        """Processor time, with that of the children that it has waited for."""
        times = process.cpu_times()
        return float(times.user + times.system + times.children_user + times.children_system)

    def is_busy(self, process: psutil.Process) -> bool:
        """Whether it is computing or waiting for a processor, and not asleep."""
        return process.status() in BUSY

    def use_more_memory_than(self, group: list[psutil.Process], most_bytes: float) -> bool:
        """Forks share most of their pages. Counting those once is slow, so it is done only when it could matter."""
        resident = 0
        for process in group:
            with contextlib.suppress(psutil.Error):
                resident += process.memory_info().rss
        if resident <= most_bytes or len(group) == 1:
            return resident > most_bytes
        try:
            return bool(sum(process.memory_full_info().pss for process in group) > most_bytes)
        except psutil.NoSuchProcess:
            return False  # the next look will tell
        except (psutil.Error, AttributeError):
            return True


class MacMeter:
    """The same from libproc. On macOS, psutil calls every process running, gives children's times as 0, and can
    measure only resident memory, which leaves out what the system has compressed.
    """

    def __init__(self, library: Any) -> None:
        self.library = library

    def seconds(self, process: psutil.Process) -> float:
        user, system, _, children_user, children_system = self._rusage(process)
        ticks = user + system + children_user + children_system
        return round(ticks * self._seconds_per_tick, SECOND_DIGITS)

    def is_busy(self, process: psutil.Process) -> bool:
        answer = ctypes.create_string_buffer(TASK_INFO.size)
        no_argument = ctypes.c_uint64(0)
        if self.library.proc_pidinfo(process.pid, TASK_INFO_FLAVOUR, no_argument, answer, len(answer)) <= 0:
            raise psutil.NoSuchProcess(process.pid)
        (running_threads,) = TASK_INFO.unpack(answer.raw)
        return bool(running_threads)

    def use_more_memory_than(self, group: list[psutil.Process], most_bytes: float) -> bool:
        total = 0
        for process in group:
            with contextlib.suppress(psutil.Error):
                _, _, footprint, _, _ = self._rusage(process)
                total += footprint
        return total > most_bytes

    def _rusage(self, process: psutil.Process) -> tuple[int, ...]:
        answer = ctypes.create_string_buffer(RUSAGE.size)
        if self.library.proc_pid_rusage(process.pid, RUSAGE_VERSION, answer) != 0:
            raise psutil.NoSuchProcess(process.pid)
        return RUSAGE.unpack(answer.raw)

    @cached_property
    def _seconds_per_tick(self) -> float:
        """A tick is a nanosecond on Intel's processors, but not on Apple's."""
        fraction = (ctypes.c_uint32 * 2)()
        self.library.mach_timebase_info(fraction)
        numerator, denominator = fraction
        return float(numerator / denominator / NANOSECONDS)


METER = MacMeter(ctypes.CDLL(None)) if sys.platform == "darwin" else LinuxMeter()
