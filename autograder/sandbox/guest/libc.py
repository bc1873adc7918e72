"""The few calls into the C library that Python has no function for."""

import ctypes
import os
import sys
from typing import Any

# Options of prctl, from <linux/prctl.h>.
SIGNAL_WHEN_PARENT_DIES, SET_SECCOMP, ADOPT_ORPHANS, NO_NEW_PRIVILEGES = 1, 22, 36, 38
CAPABILITY_VERSION = 0x20080522
libc = ctypes.CDLL(None, use_errno=True)


def checked(status: int) -> int:
    """What a C function returned, unless that stands for an error."""
    if status < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return status


def syscall(number: int, *arguments: Any) -> int:
    widened = [ctypes.c_long(argument) if isinstance(argument, int) else argument for argument in arguments]
    return checked(libc.syscall(ctypes.c_long(number), *widened))


def prctl(option: int, value: int, address: int = 0) -> int:
    """Returns the status, as most callers can do without the option. Outside Linux it does nothing."""
    if sys.platform != "linux":
        return 0
    return int(libc.prctl(option, *map(ctypes.c_ulong, (value, address, 0, 0))))


def drop_capabilities() -> None:
    """Root keeps its user id, as Python itself may be readable to no one else, but none of its powers."""
    header = (ctypes.c_uint32 * 2)(CAPABILITY_VERSION, 0)
    none_at_all = (ctypes.c_uint32 * 6)()
    checked(libc.capset(header, none_at_all))
