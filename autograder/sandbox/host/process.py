"""One sandboxed process, from its start to its end."""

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
from ..messages import STATEMENT_MARK
from .scratch import SMALLEST_FILE, files_written, lay_out
from .template import Conditions, Templates
from .watch import INTERVAL, StoppedError, Watch

# Time spent waiting for a busy processor is free, up to this many times the limit.
WALL_CLOCK_FACTOR = 20
ANYWHERE = ""
LONG_ENOUGH_TO_DO_HARM = 0.003  # seconds
# In the stack that faulthandler writes: a function of the notebook, and the guest's own, which come last.
NOTEBOOK_FRAME = re.compile(rb'File "<ipython-input-[^"]*", line \d+ in (\w+)')
END_OF_STACK = re.compile(rb" in (run_|serve)")
IN_LINEAR_ALGEBRA = re.compile(rb'numpy/linalg/\w+\.py", line \d+ in (lstsq|svd)\b')
# A loop that merely calls those routines is outside them for much of its time, and so at one of this many looks.
LOOKS_FOR_A_HANG = 20
ON_A_HANG = ". It was stuck in numpy's linear algebra, which can hang on infinity: look for a division by zero"
STACK_LOOKS, STACK_WAIT, TRAIL_BYTES = 40, 0.005, 2**16


class IsolationError(LensesError):
    """Student code would not be shut in. Its argument is the reason, as part of a sentence."""

    @property
    def reason(self) -> str:
        return str(self.args[0])

    def __str__(self) -> str:
        return (
            f"This system cannot isolate student code: {self.reason}. Grade on another, such as Linux 5.13 or later, "
            "or pass --trust-submissions to run the notebooks with your own access to files and the network."
        )


class Process:
    """Raises IsolationError if this system cannot confine it."""

    def __init__(self, templates: Templates, level: int, conditions: Conditions, files: Mapping[str, bytes]) -> None:
        self.limits = conditions.limits
        self._files = files
        self._template = templates.at(level)
        self._folder = Path(tempfile.mkdtemp(dir=self._template.home))
        lay_out(self._folder, files, dict(conditions.links))
        self._trail = tempfile.TemporaryFile(buffering=0, dir=self._template.home)  # noqa: SIM115
        ours, theirs = socket.socketpair()
        with theirs:
            self.pid = self._template.start(self._folder, conditions, theirs.fileno(), self._trail.fileno())
        self._channel = Channel(ours, most_bytes=self.limits.reply_mb * MB)
        _, refusal = self._channel.receive()
        bytes_given = sum(len(content) + 2 * SMALLEST_FILE for content in files.values())  # each may need a folder
        self.watch = Watch(self.pid, self._folder, self.limits, bytes_given)
        if refusal:
            self.close()
            raise IsolationError(refusal)
        ours.settimeout(INTERVAL)
        self._channel.while_waiting = self._enforce_limits

    def request(self, message: object, shares: Mapping[str, float], help_with: Callable[[Any], object]) -> Any:
        """The answer to one message. `help_with` answers what the sandbox asks meanwhile.

        While it is inside one of the functions in `shares`, the sandbox has only that share of the time limit. A
        share under the name `ANYWHERE` holds whatever it is doing.
        """
        self._began = self.watch.looked = time.monotonic()
        self._charged_before = self.watch.seconds
        self._shares = shares
        self._trail.seek(0)  # the sandbox shares this position
        self._trail.truncate()
        try:
            self._channel.send(message)
            while True:
                match self._channel.receive():
                    case ("ask", question):
                        self._help(question, help_with)
                    case ("done", answer):
                        # Look now, or the next cell would be blamed for what this one left behind.
                        if time.monotonic() - self._began > LONG_ENOUGH_TO_DO_HARM:
                            self.watch.look()
                        return answer
                    case _:
                        raise WireError("not a message")
        except (EOFError, OSError) as error:
            raise StoppedError("made Python exit or crash") from error

    def _help(self, question: object, help_with: Callable[[Any], object]) -> None:
        """The sandbox pays for the grader's time. It may be a helper that looped, so the whole limit applies again."""
        self._shares = {ANYWHERE: self._shares.get(ANYWHERE, 1)}
        began = time.thread_time()
        self._channel.send(help_with(question))
        self.watch.asleep += time.thread_time() - began

    def _enforce_limits(self) -> None:
        now = time.monotonic()
        if now - self.watch.looked < INTERVAL:
            return
        self.watch.look()
        used, limit = self.watch.seconds - self._charged_before, self.limits.cell_seconds
        limit *= self._shares.get(ANYWHERE, 1)
        if used > limit or now - self._began > WALL_CLOCK_FACTOR * limit:
            hangs = all(IN_LINEAR_ALGEBRA.search(self._stack()) for _ in range(LOOKS_FOR_A_HANG))
            raise StoppedError(f"did not finish within {limit:g} seconds{ON_A_HANG if hangs else ''}", timeout=True)
        overdue = {function for function, share in self._shares.items() if function and used > share * limit}
        if overdue and (inside := overdue & self.running_functions()):
            raise StoppedError(f"was stopped early, as `{min(inside)}` is very slow or never ends", timeout=True)

    def running_functions(self) -> set[str]:
        """The notebook's functions that are running now."""
        return {name.decode() for name in NOTEBOOK_FRAME.findall(self._stack())}

    def _stack(self) -> bytes:
        """Python reports it even from inside compiled code."""
        start = os.fstat(self._trail.fileno()).st_size
        os.kill(self.pid, signal.SIGUSR1)
        for _ in range(STACK_LOOKS):
            time.sleep(STACK_WAIT)
            stack = self._read_trail(start)
            if END_OF_STACK.search(stack):
                break
        return stack

    def statements_finished(self) -> int:
        """Of the cell that is running. The last statement that began has not finished."""
        return max(self._read_trail(0).count(STATEMENT_MARK) - 1, 0)

    def _read_trail(self, start: int) -> bytes:
        return os.pread(self._trail.fileno(), TRAIL_BYTES, start)

    def files_written(self) -> dict[str, bytes]:
        return files_written(self._folder, self._files, self.limits.disk_mb * MB)

    def close(self) -> None:
        try:
            self._template.end(self.pid)
        except ConnectionError:  # the template was killed, and only on Linux do its sandboxes go with it
            self.watch.kill_group()
            raise
        finally:
            self._channel.end.close()
            self._trail.close()
