"""A notebook's state in a sandbox.

Every way of going wrong (an endless loop under a bare `except`, a crash, runaway memory) is met in one way: the process
is killed, and a new one runs the same cells again, each only as far as it got.
"""

import contextlib
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Self, TypeVar

from ...checks.calls import STOPPED, TIMEOUT, Call, Caller, Error, Reply
from ...checks.wire import WireError
from ...model.limits import Limits
from ...model.result import Output
from .process import Process
from .template import Conditions, Template
from .watch import StoppedError

BASE64 = re.compile(r"[A-Za-z0-9+/=\n]+")
# Shares of the time limit, so that an endless loop costs about one limit however often it is entered.
SHOWING_SHARE, REPEAT_SHARE = 0.2, 0.05
Answer = TypeVar("Answer")


@dataclass(frozen=True)
class CellRun:
    outputs: tuple[Output, ...] = ()
    error: Error | None = None
    value: float | None = None  # of the last expression, if that is a number or a truth value


@dataclass
class _Step:
    source: str
    keep_going: bool
    statements: int | None = None


def read_cell_run(plain: object, limits: Limits) -> CellRun:
    match plain:
        case (list(items), error, int() | float() | None as value):
            outputs, room = [], int(limits.output_chars)
            for item in items[:room]:
                match item:
                    case ["image", str(text)] if BASE64.fullmatch(text):
                        outputs.append(Output("image/png", text))
                    case ["stdout" | "stderr" | "value" | "cut" as kind, str(text)]:
                        outputs.append(Output(kind, text[:room]))
                        room = max(room - len(text), 0)
            return CellRun(tuple(outputs), Error.read(error), value)
    raise WireError("not the result of a cell")


class Session:
    def __init__(self, template: Template, conditions: Conditions, files: Mapping[str, bytes]) -> None:
        self._start = partial(Process, template, conditions, files)
        self._limits = conditions.limits
        self._process: Process | None = None
        self._steps: list[_Step] = []
        # The functions that were running at a time-out. A cell may merely have called one very often, so what
        # happened in cells is not held against a check's call.
        self._slow_in_cells: dict[str, float] = {}
        self._slow_in_calls: dict[str, float] = {}
        self.seconds_left = self._limits.submission_seconds

    def run_cell(
        self,
        source: str,
        keep_going: bool = True,
        keep_output: bool = True,
        patient: bool = False,
        showing: Collection[str] = (),
    ) -> CellRun:
        """A `patient` cell always has the whole time limit. One that is only `showing` some functions has little."""
        step = _Step(source, keep_going)
        shares = {} if patient else dict.fromkeys(showing, SHOWING_SHARE) | self._slow_in_cells
        try:
            self._restore()
            self._steps.append(step)
            return self._run(step, keep_output, shares)
        except StoppedError as stop:
            self._slow_in_cells |= dict.fromkeys(stop.inside, REPEAT_SHARE)
            return CellRun(error=_as_error(stop, "This cell"))

    def call(self, call: Call, stand_ins: Collection[str] = (), reference: Caller | None = None) -> Reply:
        """Call a function. Meanwhile its own calls to `stand_ins` are answered by `reference`."""

        def asked(question: object) -> Reply:
            match question:
                case (str(name), tuple(args), dict(kwargs)) if reference and name in stand_ins:
                    reply = reference(Call(name, args, kwargs))
                    # An error's message and line come from the solution.
                    return Reply(reply.value, reply.error and Error("", "", reply.error.builtin))
            raise WireError("not a question that may be asked")

        try:
            self._restore()
            return self._request(("call", call, list(stand_ins)), Reply.read, self._slow_in_calls, asked)
        except StoppedError as stop:
            self._slow_in_calls |= dict.fromkeys(stop.inside, REPEAT_SHARE)
            return Reply(error=_as_error(stop, f"`{call.function}`"))

    def _restore(self) -> None:
        while self._process is None and self.seconds_left > 0:
            self._process = self._start()
            with contextlib.suppress(StoppedError):  # the cell that stopped is cut shorter for the next attempt
                for step in self._steps:
                    if step.statements != 0:
                        self._run(step, keep_output=False, shares={})
        if self.seconds_left <= 0:
            total = self._limits.submission_seconds
            raise StoppedError(f"was not run, as the notebook had used up its {total:g} seconds", timeout=True)

    def _run(self, step: _Step, keep_output: bool, shares: Mapping[str, float]) -> CellRun:
        def stopped(process: Process) -> None:
            finished = process.statements_finished()
            step.statements = finished if step.statements is None else min(finished, step.statements - 1)

        message = ("cell", step.source, keep_output, step.keep_going, step.statements)
        return self._request(message, lambda plain: read_cell_run(plain, self._limits), shares, stopped=stopped)

    def _request(
        self,
        message: object,
        read: Callable[[Any], Answer],
        shares: Mapping[str, float],
        asked: Callable[[Any], object] = lambda question: None,
        stopped: Callable[[Process], None] = lambda process: None,
    ) -> Answer:
        process = self._process
        assert process
        before = process.watch.seconds
        try:
            try:
                return read(process.request(message, shares, asked))
            except WireError as error:
                limit = self._limits.reply_mb
                raise StoppedError(f"gave a result that is larger than {limit:g} MB or cannot be read") from error
        except StoppedError as stop:
            if stop.timeout:
                stop.inside = process.running()
            stopped(process)
            self.close()
            raise
        finally:
            self.seconds_left -= process.watch.seconds - before

    def close(self) -> None:
        if self._process:
            self._process.close()
            self._process = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()


def _as_error(stop: StoppedError, subject: str) -> Error:
    return Error(TIMEOUT if stop.timeout else STOPPED, f"{subject} {stop}.")
