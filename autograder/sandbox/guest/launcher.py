"""Starting and ending one worker's sandboxes. A launcher is told folders and limits, never their contents.

It leaves when its control socket closes, however the grader ended, and takes its sandboxes and their folders along.
"""

import contextlib
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path

from ..channel import Channel
from ..starting import StartRequest
from .libc import ADOPT_ORPHANS, prctl
from .substitutes import write_tools

TOOLS = "tools"  # in the nursery's folder
KILL_ATTEMPTS, KILL_WAIT = 200, 0.005


@contextlib.contextmanager
def nursery_folder() -> Iterator[Path]:
    """The temporary folder that holds every sandbox's own."""
    with tempfile.TemporaryDirectory(prefix="lenses-") as folder:
        home = Path(folder)
        home.chmod(0o711)  # a sandbox that runs as another user has to reach its own folder
        os.environ["IPYTHONDIR"] = tempfile.mkdtemp(dir=home)
        write_tools(home / TOOLS)
        yield home


class Launcher(ABC):
    """What a worker's `Template` talks to."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self.tools = home / TOOLS
        self.sandboxes: dict[int, Path] = {}  # their folders, by process id

    def run(self, control: Channel) -> None:
        self.control = control
        prctl(ADOPT_ORPHANS, 1)  # so that the end of everything that a sandbox started can be waited for
        try:
            with contextlib.suppress(EOFError, ConnectionError):
                control.send(str(self.home))
                while True:
                    self._obey(control.receive())
        finally:
            for pid in list(self.sandboxes):
                self.end(pid)

    def _obey(self, message: object) -> None:
        match message:
            case "start":
                _, descriptors, _, _ = socket.recv_fds(self.control.end, 1, 2)
                request = StartRequest.read(self.control.receive())
                pid = self.start(request, *descriptors)
                self.sandboxes[pid] = request.folder
                for descriptor in descriptors:
                    os.close(descriptor)
                self.control.send(pid)
            case ("end", int(pid)):
                self.end(pid)

    @abstractmethod
    def start(self, request: StartRequest, end: int, trail: int) -> int:
        """Start a sandbox that leads a new process group, and return its process id."""

    def end(self, group: int) -> None:
        """Kill a sandbox and all that it started, and remove its folder."""
        with contextlib.suppress(OSError):
            os.killpg(group, signal.SIGKILL)
        wait_for(-group)
        if sys.platform != "linux":
            kill_until_gone(group)
        folder = self.sandboxes.pop(group)
        try:
            shutil.rmtree(folder)
        except (OSError, RecursionError):  # folders that are closed to their owner, or very deep
            subprocess.run(["chmod", "-R", "u+rwX", folder], check=False)
            subprocess.run(["rm", "-rf", folder], check=False)


def wait_for(children: int) -> None:
    """Until none of these is left: -1 stands for all children, and any other negative number for a process group."""
    with contextlib.suppress(ChildProcessError):
        while True:
            os.waitpid(children, 0)


def kill_until_gone(group: int) -> None:
    """Only Linux lets a process adopt orphans and wait for them. Elsewhere, a group is gone once killing it fails."""
    with contextlib.suppress(OSError):
        for _ in range(KILL_ATTEMPTS):
            os.killpg(group, signal.SIGKILL)
            time.sleep(KILL_WAIT)
