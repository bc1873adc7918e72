"""A template: the warm process of which sandboxes are forks. It is told folders and limits, never their contents.

It leaves when its control socket closes, however the grader ended, and takes its forks and their folders along.
"""

import contextlib
import gc
import os
import shutil
import signal
import socket
import subprocess
from functools import cache
from pathlib import Path
from typing import NoReturn

from ...model.limits import Limits
from ..channel import Channel
from ..policy import Policy
from .confine import Confinement
from .libc import ADOPT_ORPHANS, SIGNAL_WHEN_PARENT_DIES, prctl
from .serve import serve, settle_in
from .shell import Shell
from .warm import preload

STDOUT, STDERR = 1, 2


class ForkServer:
    """Forks sandboxes for one worker."""

    def __init__(self, shell: Shell, home: Path) -> None:
        self.shell = shell
        self.home = home
        self.tools = home / "tools"
        self.confinement = cache(lambda policy: Confinement(policy, self.tools))
        self.preload = cache(preload)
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
                self._end(pid)

    def _obey(self, message: object) -> None:
        match message:
            case ("start", str(folder), tuple(policy), dict(limits), modules):
                _, (end, trail), _, _ = socket.recv_fds(self.control.end, 1, 2)
                self.preload(modules)
                self.control.send(self._start(Path(folder), Policy(*policy), Limits(**limits), end, trail))
            case ("end", int(pid)):
                self._end(pid)

    def _start(self, folder: Path, policy: Policy, limits: Limits, end: int, trail: int) -> int:
        confinement = self.confinement(policy)
        if (pid := os.fork()) == 0:
            self._become_sandbox(confinement, folder, limits, end, trail)
        os.setpgid(pid, pid)
        self.sandboxes[pid] = folder
        os.close(end)
        os.close(trail)
        return pid

    def _become_sandbox(self, confinement: Confinement, folder: Path, limits: Limits, end: int, trail: int) -> NoReturn:
        try:
            self.control.end.close()
            os.setpgid(0, 0)
            os.dup2(STDOUT, STDERR)  # the template's own errors go to the instructor's terminal; a student's must not
            for descriptor in (end, trail):
                os.set_inheritable(descriptor, False)
            channel = Channel(socket.socket(fileno=end))
            channel.end.setblocking(True)
            try:
                confinement.apply(folder, limits)
            except Exception as error:
                channel.send(("done", str(error) or repr(error)))
            else:
                prctl(SIGNAL_WHEN_PARENT_DIES, signal.SIGKILL)
                settle_in(folder, self.tools)
                self.shell.trail = trail
                self.shell.outputs.limits = limits
                gc.enable()
                serve(self.shell, channel)
        finally:
            os._exit(0)

    def _end(self, group: int) -> None:
        with contextlib.suppress(OSError):
            os.killpg(group, signal.SIGKILL)
        wait_for(-group)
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
