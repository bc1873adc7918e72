"""The grader's handle on the warm processes of which sandboxes are forks."""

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
from .libraries import LEVELS

# Only what Python and its libraries need to start. The rest of the instructor's environment stays outside.
INHERITED = """
    PATH HOME TMPDIR TZ PYTHONPATH PYTHONHOME PYTHONUSERBASE LD_LIBRARY_PATH XDG_CACHE_HOME MPLCONFIGDIR
    OPENBLAS_CORETYPE OPENBLAS_L2_SIZE
"""
FIXED = {
    # The cores go to whole submissions, so `n_jobs=-1` and the like run one job at a time.
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "JOBLIB_MULTIPROCESSING": "0",
    "PIP_NO_INDEX": "1",
    "PYTHONUTF8": "1",
    "PYTHONHASHSEED": "0",
    "PYTHONBREAKPOINT": "0",
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    "NBGRADER_EXECUTION": "autograde",
    "LANG": "C.UTF-8",
    "USER": "student",
}


@dataclass(frozen=True)
class Conditions:
    """What all the sandboxes of one batch have in common."""

    policy: Policy
    limits: Limits
    preload: tuple[str, ...] = ()  # the modules that the handout imports


class Template:
    """One warm process. It warms up while the caller goes on."""

    def __init__(self, end: socket.socket, level: int) -> None:
        self.control = Channel(end)
        self.level = level
        self.control.send(("warm", LEVELS[level].first_uses))

    def extended(self) -> "Template":
        """A fork of this one, with the next level of libraries."""
        ours, theirs = socket.socketpair()
        with theirs:
            self._send(("extend",), theirs.fileno())
        return Template(ours, self.level + 1)

    def fork(self, folder: Path, conditions: Conditions, end: int, trail: int) -> int:
        """Start a sandbox, and return its process id."""
        self._send(("start", str(folder), conditions.policy, asdict(conditions.limits), conditions.preload), end, trail)
        return int(self.control.receive())

    def end(self, pid: int) -> None:
        """Kill a sandbox and all that it started, and remove its folder."""
        self.control.send(("end", pid))

    def _send(self, message: object, *descriptors: int) -> None:
        self.control.send(message)
        socket.send_fds(self.control.end, [b"."], descriptors)


class Templates:
    """One template for each level of libraries, made when it is first needed.

    The first is a fresh interpreter, not a fork of the grader, so none of them has ever held anything secret.
    """

    def __init__(self) -> None:
        ours, theirs = socket.socketpair()
        inherited = {name: os.environ[name] for name in INHERITED.split() if name in os.environ}
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "autograder.sandbox.guest", str(theirs.fileno())],
                env=inherited | FIXED,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # so that it survives a Ctrl-C, to tidy up
            )
        self._by_level = [Template(ours, 0)]

    @cached_property
    def home(self) -> Path:
        """A temporary folder, which the first template removes when it leaves."""
        return Path(self._by_level[0].control.receive())

    def at(self, level: int) -> Template:
        while len(self._by_level) <= level:
            self._by_level.append(self._by_level[-1].extended())
        return self._by_level[level]

    def close(self) -> None:
        for template in self._by_level:
            template.control.end.close()
        self.process.wait()
