"""The warm process of which every sandbox is a fork. It is told folders and limits, never their contents.

It leaves when its control socket closes, however the grader ended, and takes its forks and their folders along.
"""

import contextlib
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

from ...model.limits import Limits
from ..channel import Channel
from ..policy import Policy
from .confine import PR_SET_CHILD_SUBREAPER, PR_SET_PDEATHSIG, Confinement, prctl
from .serve import serve
from .shell import Shell
from .warm import preload, warm_shell


def main(control: Channel, home: Path) -> None:
    prctl(PR_SET_CHILD_SUBREAPER, 1)  # orphans come here, so that their end can be waited for
    shell, confinement = warm_shell(), cache(Confinement)
    forks: dict[int, Path] = {}
    try:
        control.send(str(home))
        while True:
            match control.receive():
                case ("start", scratch, policy, limits, modules):
                    _, descriptors, _, _ = socket.recv_fds(control.end, 1, 2)
                    preload(modules)
                    prepared = confinement(Policy(*policy))
                    if (pid := os.fork()) == 0:
                        control.end.close()
                        _become_sandbox(shell, prepared, Path(scratch), Limits(**limits), *descriptors)
                    os.setpgid(pid, pid)
                    forks[pid] = Path(scratch)
                    for descriptor in descriptors:
                        os.close(descriptor)
                    control.send(pid)
                case ("end", pid):
                    _end(pid, forks.pop(pid))
    finally:
        for pid, scratch in forks.items():
            _end(pid, scratch)


def _become_sandbox(
    shell: Shell, confinement: Confinement, scratch: Path, limits: Limits, end: int, trail: int
) -> None:
    try:
        os.setpgid(0, 0)
        os.dup2(1, 2)  # the template's own errors go to the instructor's terminal; a student's must not
        for descriptor in (end, trail):
            os.set_inheritable(descriptor, False)
        channel = Channel(socket.socket(fileno=end))
        channel.end.setblocking(True)
        try:
            confinement.apply(scratch, limits)
        except Exception as error:
            channel.send(("done", str(error) or repr(error)))
        else:
            prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
            serve(shell, channel, trail, scratch, limits)
    finally:
        os._exit(0)


def _end(group: int, scratch: Path) -> None:
    with contextlib.suppress(OSError):
        os.killpg(group, signal.SIGKILL)
    with contextlib.suppress(ChildProcessError):
        while True:
            os.waitpid(-group, 0)
    try:
        shutil.rmtree(scratch)
    except (OSError, RecursionError):  # folders that are closed to their owner, or very deep
        subprocess.run(["chmod", "-R", "u+rwX", scratch], check=False)
        subprocess.run(["rm", "-rf", scratch], check=False)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="lenses-") as folder, contextlib.suppress(EOFError, ConnectionError):
        Path(folder).chmod(0o711)
        os.environ["IPYTHONDIR"] = tempfile.mkdtemp(dir=folder)
        main(Channel(socket.socket(fileno=int(sys.argv[1]))), Path(folder))
    os._exit(0)  # nothing is left to tidy, and unloading the libraries is slow
