"""Starting the process in which templates are made. This imports little, so that it can be the first thing done."""

import os
import socket
import subprocess
import sys
from dataclasses import dataclass
from multiprocessing.connection import wait

from ...model.errors import LensesError

START_VARIABLE = "LENSES_SANDBOX_START"
# Only what Python and its libraries need to start. The rest of the instructor's environment stays outside.
INHERITED = """
    PATH HOME TMPDIR TZ PYTHONPATH PYTHONHOME PYTHONUSERBASE LD_LIBRARY_PATH XDG_CACHE_HOME MPLCONFIGDIR
    OPENBLAS_CORETYPE OPENBLAS_L2_SIZE DYLD_LIBRARY_PATH DYLD_FALLBACK_LIBRARY_PATH
"""
FIXED = {
    # The cores go to whole submissions, so `n_jobs=-1` and the like run one job at a time.
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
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
if sys.platform == "darwin":
    FIXED["LANG"] = "en_US.UTF-8"  # not every version has C.UTF-8
    FIXED["OBJC_DISABLE_INITIALIZE_FORK_SAFETY"] = "YES"  # macOS could otherwise abort a notebook's own forks


@dataclass(frozen=True)
class Nursery:
    """A fresh interpreter, not a fork of the grader, so nothing made from it has ever held a secret.

    All the workers of a machine share one, so each library is loaded once. It leaves when the last of them has closed
    the door.
    """

    door: socket.socket
    fresh: bool  # each sandbox is a new interpreter, and not a fork of a warm one

    def request_template(self, level: int) -> socket.socket:
        """The control socket of a new template with this level of libraries. It warms up while the caller goes on."""
        ours, theirs = socket.socketpair()
        with theirs:
            socket.send_fds(self.door, [bytes([level])], [theirs.fileno()])
            if self.fresh:
                # macOS can lose a socket that is closed on its way, so wait for an answer or for the nursery's end.
                wait([ours, self.door])
        return ours


def start_nursery() -> tuple[Nursery, subprocess.Popen[bytes]]:
    """Waiting for the process, once the door is closed, means waiting until all its files are gone."""
    require_system_that_runs_code()
    start = _way_to_start()
    ours, theirs = socket.socketpair()
    inherited = {name: os.environ[name] for name in INHERITED.split() if name in os.environ}
    with theirs:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "autograder.sandbox.guest", str(theirs.fileno()), start],
            env=inherited | FIXED,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            pass_fds=[theirs.fileno()],
            start_new_session=True,  # so that it survives a Ctrl-C, to tidy up
        )
    return Nursery(ours, fresh=start == "fresh"), process


def require_system_that_runs_code() -> None:
    """Windows has no sandbox, nor the process groups and signals with which limits are kept."""
    if sys.platform == "win32":
        raise LensesError("Notebooks cannot be run on Windows itself: run this command inside WSL 2.")


def _way_to_start() -> str:
    """On macOS it is unsafe to fork once numpy has loaded."""
    start = os.environ.get(START_VARIABLE) or ("fresh" if sys.platform == "darwin" else "fork")
    if start not in ("fork", "fresh"):
        raise LensesError(f"{START_VARIABLE} must be fork or fresh, not {start!r}.")
    return start
