"""One sandboxed process, from its fork to its end."""

import contextlib
import os
import re
import signal
import socket
import tempfile
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from ...checks.wire import WireError
from ...model.errors import LensesError
from ...model.limits import MB
from ..channel import Channel
from .template import Conditions, Template
from .watch import INTERVAL, SMALLEST_FILE, WALL_CLOCK_FACTOR, StoppedError, Watch

NOTEBOOK_FRAME = re.compile(rb'File "<ipython-input-[^"]*", line \d+ in (\w+)')
LONG_ENOUGH_TO_DO_HARM = 0.003


class Process:
    def __init__(self, template: Template, conditions: Conditions, files: Mapping[str, bytes]) -> None:
        self.template, self.limits = template, conditions.limits
        scratch = Path(tempfile.mkdtemp(dir=template.home))
        for name, content in files.items():
            with contextlib.suppress(OSError):  # a name that is too long, or both a file and a folder
                (scratch / name).parent.mkdir(parents=True, exist_ok=True)
                (scratch / name).write_bytes(content)
        self._trail = tempfile.TemporaryFile(buffering=0, dir=template.home)  # noqa: SIM115
        ours, theirs = socket.socketpair()
        with theirs:
            self.pid = template.fork(scratch, conditions, theirs.fileno(), self._trail.fileno())
        given = sum(len(content) + 2 * SMALLEST_FILE for content in files.values())
        self.watch = Watch(self.pid, scratch, self.limits, given)
        self._channel = Channel(ours, limit=self.limits.reply_mb * MB)
        if refusal := self._channel.receive()[1]:
            self.close()
            raise LensesError(
                f"This system cannot isolate student code: {refusal}. Grade on Linux 5.13 or later, or pass "
                "--trust-submissions to run the notebooks with your own access to files and the network."
            )
        ours.settimeout(INTERVAL)
        self._channel.waiting = self._waiting

    def request(self, message: object, shares: Mapping[str, float], asked: Callable[[Any], object]) -> Any:
        """The answer to one message. `asked` answers what the sandbox asks meanwhile.

        While it is inside one of the functions in `shares`, the sandbox has only that share of the time limit.
        """
        self._began, self._shares = (time.monotonic(), self.watch.seconds), shares
        self.watch.looked = self._began[0]
        self._trail.seek(0)  # the sandbox shares this position
        self._trail.truncate()
        try:
            self._channel.send(message)
            while True:
                match self._channel.receive():
                    case ("ask", question):
                        # The caller pays for the help, and it may be a helper that looped, so it gets the whole limit.
                        asking, self._shares = time.thread_time(), {}
                        self._channel.send(asked(question))
                        self.watch.asleep += time.thread_time() - asking
                    case ("done", answer):
                        # Look now, or the next cell would be blamed for what this one left behind.
                        if time.monotonic() - self._began[0] > LONG_ENOUGH_TO_DO_HARM:
                            self.watch.look()
                        return answer
                    case _:
                        raise WireError("not a message")
        except (EOFError, OSError) as error:
            raise StoppedError("made Python exit or crash") from error

    def _waiting(self) -> None:
        now = time.monotonic()
        if now - self.watch.looked < INTERVAL:
            return
        self.watch.look()
        used, limit = self.watch.seconds - self._began[1], self.limits.cell_seconds
        if used > limit or now - self._began[0] > WALL_CLOCK_FACTOR * limit:
            raise StoppedError(f"did not finish within {limit:g} seconds", timeout=True)
        overdue = {function for function, share in self._shares.items() if used > share * limit}
        if overdue and (inside := overdue & self.running()):
            raise StoppedError(f"was stopped early, as `{min(inside)}` is very slow or never ends", timeout=True)

    def running(self) -> set[str]:
        """The notebook's functions that are running now. Python reports them even from inside compiled code."""
        start = os.fstat(self._trail.fileno()).st_size
        os.kill(self.pid, signal.SIGUSR1)
        for _ in range(40):
            time.sleep(0.005)
            if b" in run_" in (stack := self._read_trail(start)) or b" in serve" in stack:
                break
        return {name.decode() for name in NOTEBOOK_FRAME.findall(stack)}

    def statements_finished(self) -> int:
        return max(self._read_trail(0).count(b"\0") - 1, 0)

    def _read_trail(self, start: int) -> bytes:
        return os.pread(self._trail.fileno(), 2**16, start)

    def close(self) -> None:
        self.template.end(self.pid)
        self._channel.end.close()
        self._trail.close()
