"""A worker's handle on the warm processes of which its sandboxes are forks."""

import socket
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ...model.limits import Limits
from ..channel import Channel
from ..policy import Policy
from ..starting import StartRequest
from .nursery import Nursery


@dataclass(frozen=True)
class Conditions:
    """What all the sandboxes of one batch have in common."""

    policy: Policy
    limits: Limits
    preload: tuple[str, ...] = ()  # the modules that the handout imports
    links: tuple[tuple[str, str], ...] = ()  # names in the notebook's folder, each with the folder that it leads to


class Template:
    """One warm process or, where sandboxes start fresh, the launcher that stands in for it."""

    def __init__(self, end: socket.socket, level: int) -> None:
        self.level = level
        self.control = Channel(end)
        self.home = Path(self.control.receive())

    def start(self, folder: Path, conditions: Conditions, end: int, trail: int) -> int:
        """Start a sandbox, and return its process id."""
        request = StartRequest(folder, conditions.policy, conditions.limits, self.level, conditions.preload)
        self.control.send("start")
        socket.send_fds(self.control.end, [b"."], [end, trail])  # first, as macOS refuses them behind a long message
        self.control.send(request.plain())
        return int(self.control.receive())

    def end(self, pid: int) -> None:
        """Kill a sandbox and all that it started, and remove its folder."""
        self.control.send(("end", pid))


class Templates:
    """One template for each level of libraries, asked for when it is first needed."""

    def __init__(self, nursery: Nursery) -> None:
        self._nursery = nursery
        self._by_level: dict[int, Template] = {}

    @cached_property
    def home(self) -> Path:
        """A temporary folder, which the nursery removes when it leaves."""
        return self.at(0).home

    def at(self, level: int) -> Template:
        if level not in self._by_level:
            self._by_level[level] = Template(self._nursery.request_template(level), level)
        return self._by_level[level]

    def close(self) -> None:
        while self._by_level:
            self._by_level.popitem()[1].control.end.close()
