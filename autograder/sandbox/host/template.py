"""The grader's handle on the warm template process."""

import os
import socket
import subprocess
import sys
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

from ...model.limits import Limits
from ..channel import Channel
from ..policy import Policy

# Only what Python and its libraries need to start. The rest of the instructor's environment stays outside.
INHERITED = """
    PATH HOME TMPDIR TZ PYTHONPATH PYTHONHOME PYTHONUSERBASE LD_LIBRARY_PATH XDG_CACHE_HOME MPLCONFIGDIR
    OPENBLAS_CORETYPE OPENBLAS_L2_SIZE
"""
FIXED = {
    **dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "PIP_NO_INDEX", "PYTHONUTF8"], "1"),
    "PYTHONHASHSEED": "0",
    "PYTHONBREAKPOINT": "0",
    "NBGRADER_EXECUTION": "autograde",
    "LANG": "C.UTF-8",
    "USER": "student",
}


@dataclass(frozen=True)
class Conditions:
    """What all the sandboxes of one batch have in common."""

    policy: Policy
    limits: Limits
    preload: tuple[str, ...] = ()


class Template:
    """A fresh interpreter, not a fork of the grader, so it has never held anything secret. It warms up meanwhile."""

    def __init__(self) -> None:
        ours, theirs = socket.socketpair()
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "autograder.sandbox.guest.forkserver", str(theirs.fileno())],
                env={name: os.environ[name] for name in INHERITED.split() if name in os.environ} | FIXED,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # so that it survives a Ctrl-C, to tidy up
            )
        self._control = Channel(ours)

    @cached_property
    def home(self) -> Path:
        """A temporary folder, which the template removes when it leaves."""
        return Path(self._control.receive())

    def fork(self, scratch: Path, conditions: Conditions, end: int, trail: int) -> int:
        self._control.send(("start", str(scratch), conditions.policy, asdict(conditions.limits), conditions.preload))
        socket.send_fds(self._control.end, [b"."], [end, trail])
        return int(self._control.receive())

    def end(self, pid: int) -> None:
        self._control.send(("end", pid))

    def close(self) -> None:
        self._control.end.close()
        self.process.wait()
