"""A template: the warm process of which sandboxes are forks."""

import os
from functools import cache
from pathlib import Path

from ..starting import StartRequest
from .confine import Confinement
from .entering import become_sandbox
from .launcher import Launcher
from .shell import Shell
from .warm import preload


class ForkServer(Launcher):
    """Forks sandboxes for one worker."""

    def __init__(self, shell: Shell, home: Path) -> None:
        super().__init__(home)
        self.shell = shell
        self.confinement = cache(lambda policy: Confinement(policy, self.tools))
        self.preload = cache(preload)

    def start(self, request: StartRequest, end: int, trail: int) -> int:
        self.preload(request.preload)
        confinement = self.confinement(request.policy)
        if (pid := os.fork()) == 0:
            try:
                self.control.end.close()
                os.setpgid(0, 0)
                become_sandbox(self.shell, confinement, request, self.tools, end, trail)
            finally:
                os._exit(0)
        os.setpgid(pid, pid)
        return pid
