"""The walls of a sandbox on Linux: Landlock for files and signals, and seccomp for the rest."""

import os
from collections.abc import Iterable
from pathlib import Path

from ..messages import HOME, WORK
from ..policy import Policy
from . import landlock
from .libc import NO_NEW_PRIVILEGES, drop_capabilities, prctl

# Each sandbox gets a user id of its own from this range, so that it cannot look into the reference's process.
OTHER_USERS = range(20_000, 60_000)
OWN_THREADS = Path("/proc/self/task")


class LandlockAndSeccomp:
    """Where the policy does not require both, whichever of them exists is used."""

    def __init__(self, policy: Policy, readable: Iterable[Path]) -> None:
        self.policy = policy
        self.missing: list[str] = []
        self.allowed = {path: landlock.READ_A_FOLDER if path.is_dir() else landlock.READ_A_FILE for path in readable}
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

    def enter(self, folder: Path) -> None:
        if self.policy.isolation == "required":
            self._require_everything()
        prctl(NO_NEW_PRIVILEGES, 1)
        if self.policy.isolation == "other user":
            self._become_other_user(folder)
        if self.landlock_version:
            own = {folder / WORK: landlock.OWN_A_FOLDER, folder / HOME: landlock.OWN_A_FOLDER}
            landlock.restrict(self.allowed | own | {Path("/proc/self"): landlock.READ_A_FOLDER}, self.landlock_version)
            drop_capabilities()
        if self.seccomp_filter:
            self._filter_system_calls()

    def _require_everything(self) -> None:
        if self.missing:
            raise OSError(f"it lacks {' and '.join(self.missing)}")
        # Both confine only the thread that asks. A fork has no other, but a fresh process may.
        if len(list(OWN_THREADS.iterdir())) > 1:
            raise OSError("a library has started a thread, which would stay outside the sandbox")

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
