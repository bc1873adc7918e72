"""The nursery's side where sandboxes start as fresh processes. Nothing here runs on in a fork."""

import json
import socket
import subprocess
import sys
from pathlib import Path
from threading import Thread

from ..channel import Channel
from ..starting import StartRequest
from .launcher import Launcher, nursery_folder


def run_nursery(door: socket.socket) -> None:
    """Each request is a level and a socket, and gets a launcher in a thread of its own."""
    with nursery_folder() as home:
        threads = []
        while True:
            wanted, descriptors, _, _ = socket.recv_fds(door, 1, 1)
            if not wanted:
                break
            threads.append(Thread(target=_launch_for, args=(descriptors[0], home)))
            threads[-1].start()
        for thread in threads:
            thread.join()


def _launch_for(descriptor: int, home: Path) -> None:
    with socket.socket(fileno=descriptor) as control:
        FreshLauncher(home).run(Channel(control))


class FreshLauncher(Launcher):
    """Starts a new interpreter for each of one worker's sandboxes."""

    def __init__(self, home: Path) -> None:
        super().__init__(home)
        # Python would reap a process that is no longer referred to, and its id could be reused before `end`.
        self.processes: dict[int, subprocess.Popen[bytes]] = {}

    def start(self, request: StartRequest, end: int, trail: int) -> int:
        arguments = json.dumps([request.plain(), str(self.tools), trail])
        command = [sys.executable, "-P", "-m", f"{__package__}.fresh_sandbox", str(end), arguments]
        process = subprocess.Popen(command, pass_fds=[end, trail], process_group=0)
        self.processes[process.pid] = process
        return process.pid

    def end(self, group: int) -> None:
        super().end(group)
        self.processes.pop(group).wait()
