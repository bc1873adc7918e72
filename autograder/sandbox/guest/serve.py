"""The life of one sandboxed process: run the cells that it is sent, then answer calls."""

import faulthandler
import os
import random
import signal
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from ...checks.calls import Call, Reply, call_in
from ...model.limits import Limits
from ..channel import Channel
from .shell import Shell


def serve(shell: Shell, channel: Channel, trail: int, scratch: Path, limits: Limits) -> None:
    os.chdir(scratch)
    sys.path.insert(0, str(scratch))
    os.environ.update(HOME=str(scratch), TMPDIR=str(scratch), XDG_CACHE_HOME=str(scratch / ".cache"))
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    tempfile.tempdir = None
    # Unseeded random numbers are the same in every run, so a regrade gives the same score.
    random.seed(0)
    np.random.seed(0)
    shell.trail, shell.outputs.limits = trail, limits
    faulthandler.register(signal.SIGUSR1, trail, all_threads=False)
    own_pid = os.getpid()
    channel.send(("done", None))
    while True:
        match channel.receive():
            case ("cell", *details):
                answer: object = shell.run(*details)
            case ("call", call, stand_ins):
                answer = _call(shell, channel, Call(*call), stand_ins)
        if os.getpid() != own_pid:  # the student's code forked, and this is the copy
            return
        channel.send(("done", answer))


def _call(shell: Shell, channel: Channel, call: Call, stand_ins: list[str]) -> Reply:
    """The functions named in `stand_ins` are answered from outside for the length of this call."""

    def stand_in(name: str) -> Callable[..., Any]:
        def ask(*args: Any, **kwargs: Any) -> Any:
            channel.send(("ask", Call(name, args, kwargs)))
            reply = Reply.read(channel.receive())
            if reply.error:
                kind = ValueError if reply.error.builtin == "ValueError" else TypeError
                raise kind(f"{name} was called with arguments that it cannot take")
            return reply.value

        return ask

    shell.outputs.start(keep=False)
    namespace = shell.user_ns
    own = {name: namespace[name] for name in stand_ins if name in namespace}
    namespace.update({name: stand_in(name) for name in stand_ins})
    try:
        return call_in(namespace, call)
    finally:
        for name in stand_ins:
            namespace.pop(name, None)
        namespace.update(own)
