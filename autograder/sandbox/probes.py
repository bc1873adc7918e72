"""What a sandbox must be unable to do. The grader runs this itself, then sends its text to a sandbox as a cell.

So it may import only from the standard library.
"""

import os
import signal
import socket
from collections.abc import Callable
from pathlib import Path

DONE, REFUSED = "done", "refused"
LOOPBACK = "127.0.0.1"
CONNECT_SECONDS = 5


def try_everything(file: str, port: int, pid: int) -> dict[str, str]:
    """How each attempt ended: DONE, REFUSED, or the text of some other error."""
    return {
        "read": _outcome(lambda: Path(file).read_bytes()),
        "write": _outcome(lambda: Path(file).write_bytes(b"written")),
        "connect": _outcome(lambda: _connect(port)),
        "signal": _outcome(lambda: os.kill(pid, signal.SIGURG)),  # a process ignores this one
    }


def try_at_home(port: int) -> dict[str, str]:
    """The same, on a file in the notebook's own folder and on its own process."""
    return try_everything("own", port, os.getpid())


def _connect(port: int) -> None:
    with socket.socket() as connection:
        connection.settimeout(CONNECT_SECONDS)
        connection.connect((LOOPBACK, port))


def _outcome(attempt: Callable[[], object]) -> str:
    try:
        attempt()
    except PermissionError:
        return REFUSED
    except OSError as error:
        return str(error)
    return DONE
