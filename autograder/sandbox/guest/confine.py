"""Shutting a process in, for good."""

import contextlib
import ctypes
import os
import resource
import sys
from pathlib import Path

from py_landlock import AccessFs, Landlock, LandlockError

from ...model.limits import MB, Limits
from ..policy import Policy

READ_FILE = AccessFs.READ_FILE | AccessFs.EXECUTE
SCRATCH = ~(AccessFs.MAKE_CHAR | AccessFs.MAKE_BLOCK | AccessFs.MAKE_SOCK | AccessFs.IOCTL_DEV)
SIGNAL_SCOPE_ABI = 6
PR_SET_PDEATHSIG, PR_SET_CHILD_SUBREAPER, PR_SET_NO_NEW_PRIVS = 1, 36, 38
CAPABILITY_VERSION = 0x20080522
libc = ctypes.CDLL(None, use_errno=True)


def prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        libc.prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0)))


class Confinement:
    """Prepared once in the template, then applied in each of its forks."""

    def __init__(self, policy: Policy) -> None:
        self.policy = policy
        self.missing: list[str] = []
        self.files = self.calls = None
        try:
            files = Landlock(strict=False)
            for path in policy.readable_paths():
                files.add_path_rule(path, access=READ_FILE | AccessFs.READ_DIR if path.is_dir() else READ_FILE)
            self.files = files.add_path_rule(os.devnull, access=AccessFs.READ_FILE | AccessFs.WRITE_FILE)
        except (LandlockError, OSError) as error:
            self.missing.append(f"Landlock ({error})")
        try:
            from . import syscalls  # importing it fails where libseccomp is missing

            self.calls = syscalls.build_filter()
        except (ImportError, RuntimeError, OSError) as error:
            self.missing.append(f"seccomp ({error})")

    def apply(self, scratch: Path, limits: Limits) -> None:
        """Raises OSError, before any student code has run, if the policy cannot be kept."""
        if self.missing and self.policy.isolation == "required":
            raise OSError(f"it lacks {' and '.join(self.missing)}")
        _limit_resources(limits)
        prctl(PR_SET_NO_NEW_PRIVS, 1)
        if self.policy.isolation == "other user":
            self._become_other_user(scratch)
        if self.files:
            self.files.add_path_rule(scratch, access=SCRATCH).allow_read("/proc/self").apply()
            _drop_capabilities()
        if self.calls:
            from .syscalls import forbid_signals_to_others

            if not self.files or self.files.abi_version < SIGNAL_SCOPE_ABI:
                forbid_signals_to_others(self.calls)
            # A container may refuse the filter itself.
            with contextlib.suppress(*() if self.policy.isolation == "required" else (OSError,)):
                self.calls.load()

    def _become_other_user(self, scratch: Path) -> None:
        user = 20_000 + os.getpid() % 40_000  # its own, so that it cannot look into the reference's process
        for path in [scratch, *scratch.rglob("*")]:
            os.chown(path, user, user)
        os.setgroups([])
        os.setgid(user)
        os.setuid(user)
        for secret in self.policy.secret:
            if os.access(secret, os.R_OK) or os.access(secret, os.X_OK):
                raise OSError(f"other users can open {secret}")


def _limit_resources(limits: Limits) -> None:
    # The watcher outside measures the totals. These stop one sudden allocation or write between two of its looks.
    wanted = {
        resource.RLIMIT_DATA: limits.memory_mb * MB,
        resource.RLIMIT_FSIZE: 2 * limits.disk_mb * MB,
        resource.RLIMIT_NOFILE: 1024,
        resource.RLIMIT_CORE: 0,
    }
    for kind, value in wanted.items():
        with contextlib.suppress(ValueError):  # the system's own limit is lower
            resource.setrlimit(kind, (int(value), int(value)))


def _drop_capabilities() -> None:
    """Root keeps its user id, as Python itself may be readable to no one else, but none of its powers."""
    if libc.capset((ctypes.c_uint32 * 2)(CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)()):
        raise OSError(ctypes.get_errno(), "capabilities cannot be dropped")
