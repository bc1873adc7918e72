"""Shutting a process in, for good."""

import contextlib
import os
import resource
from pathlib import Path

from ...model.limits import MB, Limits
from ..messages import HOME, WORK
from ..policy import Policy
from . import landlock
from .libc import NO_NEW_PRIVILEGES, drop_capabilities, prctl

OPEN_FILES = 1024
# Each sandbox gets a user id of its own from this range, so that it cannot look into the reference's process.
OTHER_USERS = range(20_000, 60_000)


class Confinement:
    """Prepared once in the template, then applied in each of its forks."""

    def __init__(self, policy: Policy, tools: Path) -> None:
        self.policy = policy
        self.missing: list[str] = []
        self.allowed = {
            path: landlock.READ_A_FOLDER if path.is_dir() else landlock.READ_A_FILE
            for path in [*policy.readable_paths(), tools]
        }
        self.allowed[Path(os.devnull)] = landlock.USE_A_DEVICE
        self.landlock_version = 0
        self.seccomp_filter = b""
        try:
            self.landlock_version = landlock.landlock_version()
        except OSError as error:
            self.missing.append(f"Landlock ({error.strerror})")
        try:
            from . import seccomp  # importing it fails where libseccomp is missing

            self.seccomp_filter = seccomp.main_filter()
        except (ImportError, RuntimeError, OSError) as error:
            self.missing.append(f"seccomp ({error})")

    def apply(self, folder: Path, limits: Limits) -> None:
        """Raises OSError, before any student code has run, if the policy cannot be kept."""
        if self.missing and self.policy.isolation == "required":
            raise OSError(f"it lacks {' and '.join(self.missing)}")
        _limit_resources(limits)
        prctl(NO_NEW_PRIVILEGES, 1)
        if self.policy.isolation == "other user":
            self._become_other_user(folder)
        if self.landlock_version:
            own = {folder / WORK: landlock.OWN_A_FOLDER, folder / HOME: landlock.OWN_A_FOLDER}
            landlock.restrict(self.allowed | own | {Path("/proc/self"): landlock.READ_A_FOLDER}, self.landlock_version)
            drop_capabilities()
        if self.seccomp_filter:
            self._filter_system_calls()

    def _filter_system_calls(self) -> None:
        from . import seccomp

        try:
            seccomp.load(self.seccomp_filter)
            if self.landlock_version < landlock.FIRST_VERSION_WITH_SCOPES:
                seccomp.forbid_signals_to_others()
        except OSError:  # a container may refuse the filter itself
            if self.policy.isolation == "required":
                raise

    def _become_other_user(self, folder: Path) -> None:
        user = OTHER_USERS[os.getpid() % len(OTHER_USERS)]
        for path in [folder, *folder.rglob("*")]:
            os.chown(path, user, user, follow_symlinks=False)
        os.setgroups([])
        os.setgid(user)
        os.setuid(user)
        for secret in self.policy.secret:
            if os.access(secret, os.R_OK) or os.access(secret, os.X_OK):
                raise OSError(f"other users can open {secret}")


def _limit_resources(limits: Limits) -> None:
    """The host's Watch measures the totals. These stop one sudden allocation or write between two of its looks."""
    wanted = {
        resource.RLIMIT_DATA: limits.memory_mb * MB,
        resource.RLIMIT_FSIZE: 2 * limits.disk_mb * MB,
        resource.RLIMIT_NOFILE: OPEN_FILES,
        resource.RLIMIT_CORE: 0,
    }
    for kind, value in wanted.items():
        with contextlib.suppress(ValueError):  # the system's own limit is lower
            resource.setrlimit(kind, (int(value), int(value)))
