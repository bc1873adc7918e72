"""The life of one sandboxed process: run the cells that it is sent, then answer calls."""

import faulthandler
import os
import random
import signal
import sys
import tempfile
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ...checks.calls import Call, Reply
from ...checks.reaching.actions import call_in
from ..channel import Channel
from ..messages import HOME, WORK, CellRequest, StandIns
from .shell import Shell

PACKAGE = __name__.partition(".")[0]
_one_question_at_a_time = threading.Lock()  # a student's code may call a passed-in function from several threads


def settle_in(folder: Path, tools: Path) -> None:
    """Make this fork look like a kernel that was started in the notebook's folder."""
    os.chdir(folder / WORK)
    home = str(folder / HOME)
    programs = os.pathsep.join([str(tools), str(Path(sys.executable).parent), *os.get_exec_path()])
    os.environ.update(HOME=home, TMPDIR=home, XDG_CACHE_HOME=home, PATH=programs)
    tempfile.tempdir = None
    # As in a kernel, the notebook's own modules come after the standard library and before installed packages.
    installed = (at for at, path in enumerate(sys.path) if path.endswith(("site-packages", "dist-packages")))
    sys.path.insert(next(installed, 0), "")
    _make_way_for_own_modules()
    # Unseeded random numbers are the same in every run, so a regrade gives the same score.
    random.seed(0)
    np.random.seed(0)


def _make_way_for_own_modules() -> None:
    """A kernel has loaded neither this package nor the warm libraries, so the notebook's files may have their names."""
    del sys.modules[PACKAGE]
    own = {path.stem for path in Path().iterdir() if path.suffix == ".py" or os.access(path / "__init__.py", os.F_OK)}
    for package in own - sys.stdlib_module_names:
        if package == PACKAGE or package in sys.modules:
            for name in [name for name in sys.modules if name.partition(".")[0] == package]:
                del sys.modules[name]


def serve(shell: Shell, channel: Channel) -> None:
    """Answer the host until it goes away."""
    faulthandler.register(signal.SIGUSR1, shell.trail, all_threads=False)  # the host asks so what is running
    serving_pid = os.getpid()
    channel.send(("done", None))
    while True:
        answer: object = None
        match channel.receive():
            case ("cell", request):
                answer = shell.run(CellRequest(*request))
            case ("call", call, *stand_ins):
                answer = _call(shell, channel, Call(*call), StandIns(*stand_ins))
            case ("branch",):
                if shell.may_fork:  # if not, a rewind ends this process, and the host starts another
                    _branch()
                serving_pid = os.getpid()
            case ("rewind",):
                os._exit(os.EX_TEMPFAIL)
        if os.getpid() != serving_pid:  # the student's code forked, and this is the copy
            return
        channel.send(("done", answer))


def _branch() -> None:
    """Return at once in a fork, and again in the untouched original when that fork is told to rewind."""
    numbers = random.getstate()  # a fork would get new ones
    if (fork := os.fork()) == 0:
        random.setstate(numbers)
    elif os.waitstatus_to_exitcode(os.waitpid(fork, 0)[1]) != os.EX_TEMPFAIL:
        os._exit(1)


def _call(shell: Shell, channel: Channel, call: Call, stand_ins: StandIns) -> tuple[Any, ...]:
    shell.outputs.start(keep=False)
    shell.empty_replies = 0
    namespace = shell.user_ns
    others = stand_ins.variables | {name: _stand_in(channel, name) for name in stand_ins.functions}
    own = {name: namespace[name] for name in others if name in namespace}
    namespace.update(others)
    try:
        return tuple(call_in(namespace, call._replace(call_back=partial(_ask, channel))))
    finally:
        for name in others:
            namespace.pop(name, None)
        namespace.update(own)


def _ask(channel: Channel, call: Call) -> Reply:
    with _one_question_at_a_time:
        channel.send(("ask", (call.function, call.args, call.kwargs, call.action)))
        return Reply.read(channel.receive())


def _stand_in(channel: Channel, name: str) -> Callable[..., Any]:
    def function(*args: Any, **kwargs: Any) -> Any:
        reply = _ask(channel, Call(name, args, kwargs))
        if reply.error:
            kind = ValueError if reply.error.builtin == "ValueError" else TypeError
            raise kind(f"{name} was called with arguments that it cannot take")
        return reply.value

    return function
