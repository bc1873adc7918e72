"""Landlock, with which a Linux process gives up its access to files. The numbers are from <linux/landlock.h>."""

import errno
import os
import struct
import sys
from collections.abc import Mapping
from enum import IntFlag, auto
from pathlib import Path

from .libc import syscall

CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446  # the same on every architecture
ASK_FOR_VERSION, PATH_BENEATH = 1, 1
ABSTRACT_SOCKETS_AND_SIGNALS = 0b11
FIRST_VERSION_WITH_SCOPES = 6  # Linux 6.12


class Access(IntFlag):
    EXECUTE = auto()
    WRITE_FILE = auto()
    READ_FILE = auto()
    READ_DIR = auto()
    REMOVE_DIR = auto()
    REMOVE_FILE = auto()
    MAKE_CHAR = auto()
    MAKE_DIR = auto()
    MAKE_REG = auto()
    MAKE_SOCK = auto()
    MAKE_FIFO = auto()
    MAKE_BLOCK = auto()
    MAKE_SYM = auto()
    REFER = auto()  # move a file to another folder
    TRUNCATE = auto()
    IOCTL_DEV = auto()


ADDED_IN_VERSION = {Access.REFER: 2, Access.TRUNCATE: 3, Access.IOCTL_DEV: 5}
READ_A_FILE = Access.READ_FILE | Access.EXECUTE
READ_A_FOLDER = READ_A_FILE | Access.READ_DIR
USE_A_DEVICE = Access.READ_FILE | Access.WRITE_FILE
OWN_A_FOLDER = ~(Access.MAKE_CHAR | Access.MAKE_BLOCK | Access.MAKE_SOCK | Access.IOCTL_DEV)


def landlock_version() -> int:
    """Raises OSError where there is no Landlock."""
    if sys.platform != "linux":
        raise OSError(errno.ENOSYS, "this is not Linux")
    return syscall(CREATE_RULESET, 0, 0, ASK_FOR_VERSION)


def restrict(allowed: Mapping[Path, Access], version: int) -> None:
    """From now on, this process and its children can touch no other path, nor these in any other way."""
    known = sum(access.value for access in Access if ADDED_IN_VERSION.get(access, 1) <= version)
    scopes = ABSTRACT_SOCKETS_AND_SIGNALS if version >= FIRST_VERSION_WITH_SCOPES else 0
    network = 0  # seccomp refuses sockets of every kind
    settings = struct.pack("=QQQ", known, network, scopes)
    ruleset = syscall(CREATE_RULESET, settings, len(settings), 0)
    for path, access in allowed.items():
        opened = os.open(path, os.O_PATH)
        syscall(ADD_RULE, ruleset, PATH_BENEATH, struct.pack("=Qi", access.value & known, opened), 0)
        os.close(opened)
    syscall(RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)
