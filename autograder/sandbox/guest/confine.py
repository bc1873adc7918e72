"""Shutting a process in, for good."""

import contextlib
import resource
import sys
from pathlib import Path
from typing import Protocol

from ...model.limits import MB, Limits
from ..policy import Policy
from .linux import LandlockAndSeccomp
from .seatbelt import Seatbelt

OPEN_FILES = 1024


class Walls(Protocol):
    """One system's way to keep a policy."""

    def enter(self, folder: Path) -> None:
        """Confine this process and its children to a sandbox's folder. Raises OSError if that cannot be done."""


class Confinement:
    """Prepared once, then applied in each sandbox."""

    def __init__(self, policy: Policy, tools: Path) -> None:
        self.policy = policy
        system = Seatbelt if sys.platform == "darwin" else LandlockAndSeccomp
        self.walls: Walls = system(policy, [*policy.readable_paths(), tools])

    def apply(self, folder: Path, limits: Limits) -> None:
        """Raises OSError, before any student code has run, if the policy cannot be kept."""
        _limit_resources(limits)
        try:
            self.walls.enter(folder)
        except OSError:
            if self.policy.isolation != "trusted":
                raise


def _limit_resources(limits: Limits) -> None:
    """The host's Watch measures the totals. These stop one sudden allocation or write between two of its looks."""
    wanted = {
        resource.RLIMIT_FSIZE: 2 * limits.disk_mb * MB,
        resource.RLIMIT_NOFILE: OPEN_FILES,
        resource.RLIMIT_CORE: 0,
    }
    if sys.platform == "linux":  # on macOS the Watch alone limits memory
        wanted[resource.RLIMIT_DATA] = limits.memory_mb * MB
    for kind, value in wanted.items():
        with contextlib.suppress(ValueError):  # the system's own limit is lower
            resource.setrlimit(kind, (int(value), int(value)))
