"""A sandbox that starts as a fresh process. It loads what a template would have, so a notebook meets the same."""

import gc
import json
import os
import sys
from pathlib import Path


def main(end: int, arguments: str) -> None:
    gc.disable()  # loading libraries makes many objects and little garbage
    from ..preloading import LEVELS
    from ..starting import StartRequest
    from .confine import Confinement
    from .entering import become_sandbox
    from .shell import Shell
    from .substitutes import install_substitutes
    from .warm import preload, warm_up

    plain_request, tools_folder, trail = json.loads(arguments)
    request, tools = StartRequest.read(plain_request), Path(tools_folder)
    shell = Shell.create()
    shell.may_fork = False
    install_substitutes(tools)
    for level in LEVELS[: request.level + 1]:
        warm_up(shell, level.first_uses)
    preload(request.preload)
    confinement = Confinement(request.policy, tools)
    try:
        become_sandbox(shell, confinement, request, tools, end, trail)
    finally:
        os._exit(0)


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv.pop())  # a notebook finds one argument left, as in a fork
