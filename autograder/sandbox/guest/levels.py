"""The nursery's side: a chain of processes, each with one more level of libraries, that fork templates on request."""

import os
import socket
import sys
import traceback
from collections.abc import Callable
from functools import partial

from ..channel import Channel
from ..preloading import LEVELS
from .forkserver import ForkServer
from .launcher import nursery_folder, wait_for
from .shell import Shell
from .substitutes import install_substitutes
from .warm import warm_up


def run_nursery(door: socket.socket) -> None:
    with nursery_folder() as home:
        server = ForkServer(Shell.create(), home)
        install_substitutes(server.tools)
        _serve_level(0, door, server)


def _serve_level(level: int, door: socket.socket, server: ForkServer) -> None:
    """Each request is a level and a socket. One for a higher level is passed up the chain."""
    warm_up(server.shell, LEVELS[level].first_uses)
    doors = [door]  # and then the next level's, once there is one
    while True:
        wanted, descriptors, _, _ = socket.recv_fds(door, 1, 1)
        if not wanted:
            break
        with socket.socket(fileno=descriptors[0]) as control:
            if wanted[0] == level:
                _in_a_fork(partial(server.run, Channel(control)), closing=doors)
                continue
            if len(doors) == 1:
                ours, theirs = socket.socketpair()
                doors.append(ours)
                with theirs:
                    _in_a_fork(partial(_serve_level, level + 1, theirs, server), closing=[*doors, control])
            socket.send_fds(doors[-1], [wanted], descriptors)
    doors[-1].close()
    wait_for(-1)


def _in_a_fork(work: Callable[[], None], closing: list[socket.socket]) -> None:
    """The other end of a socket sees it close only when every copy is closed, so a fork keeps none but its own."""
    if os.fork() == 0:
        try:
            for end in closing:
                end.close()
            work()
        except Exception:
            traceback.print_exc(file=sys.__stderr__)
        finally:
            os._exit(0)
