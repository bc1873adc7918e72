"""How a process becomes a sandbox, whether it is a fork or a fresh one."""

import gc
import os
import signal
import socket
from pathlib import Path

from ..channel import Channel
from ..starting import StartRequest
from .confine import Confinement
from .libc import SIGNAL_WHEN_PARENT_DIES, prctl
from .serve import serve, settle_in
from .shell import Shell

STDOUT, STDERR = 1, 2


def become_sandbox(
    shell: Shell, confinement: Confinement, request: StartRequest, tools: Path, end: int, trail: int
) -> None:
    """Answer the host on the socket `end` until it goes away, or tell it why this process cannot be confined."""
    os.dup2(STDOUT, STDERR)  # errors so far went to the instructor's terminal; a student's must not
    for descriptor in (end, trail):
        os.set_inheritable(descriptor, False)
    channel = Channel(socket.socket(fileno=end))
    channel.end.setblocking(True)
    try:
        confinement.apply(request.folder, request.limits)
    except Exception as error:
        channel.send(("done", str(error) or repr(error)))
        return
    prctl(SIGNAL_WHEN_PARENT_DIES, signal.SIGKILL)
    settle_in(request.folder, tools)
    shell.trail = trail
    shell.outputs.limits = request.limits
    gc.enable()
    serve(shell, channel)
