"""A notebook's state in a sandbox.

Every way of going wrong (an endless loop under a bare `except`, a crash, runaway memory) is met in one way: the process
is killed, and a new one runs the same cells again, each only as far as it got. A check's objects are made again too.
"""

import contextlib
from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import Any, Self, TypeVar

from ...checks.calls import OVER_LIMIT, STOPPED, TIMEOUT, Call, Caller, Error, Reply
from ...checks.values import Opaque, holds
from ...checks.wire import WireError
from ..messages import NO_STAND_INS, CellRequest, CellRun, StandIns
from .asking import answer
from .process import ANYWHERE, Process
from .replies import read_cell_run, read_reply
from .template import Conditions, Templates
from .watch import StoppedError

# Shares of the time limit, so that an endless loop costs about one limit however often it is entered.
SHOWING_SHARE, REPEAT_SHARE = 0.2, 0.05
BRIEF_SHARE = 0.05  # for a call that is only for a diagnosis
Answer = TypeVar("Answer")


class Session:
    """Runs cells and calls, one after another. Close it to end its process."""

    def __init__(self, templates: Templates, level: int, conditions: Conditions, files: Mapping[str, bytes]) -> None:
        self._start = partial(Process, templates, level, conditions, files)
        self._limits = conditions.limits
        self._process: Process | None = None
        self._history: list[CellRequest] = []
        # The functions that were running at a time-out. A cell may merely have called one very often, so what
        # happened in cells is not held against a check's call.
        self._slow_in_cells: dict[str, float] = {}
        self._slow_in_calls: dict[str, float] = {}
        # By shelf, the calls that made or used a check's objects. After a restart they make those objects again.
        self._shelved: dict[str, list[Call]] = {}
        self._lost_shelves: set[str] = set()
        self._frozen = self._branched = False
        self.seconds_left = self._limits.submission_seconds

    def run_cell(self, source: str, keep_output: bool = True) -> CellRun:
        """Run code of the grader's own."""
        return self.run(CellRequest(source, keep_output))

    def run(self, request: CellRequest, patient: bool = False, showing: Collection[str] = ()) -> CellRun:
        """A `patient` cell always has the whole time limit. One that is only `showing` some functions has little."""
        shares = {} if patient else dict.fromkeys(showing, SHOWING_SHARE) | self._slow_in_cells
        try:
            self._restore()
            self._history.append(request)
            return self._run_from_history(len(self._history) - 1, request.keep_output, shares)
        except StoppedError as stop:
            self._slow_in_cells |= dict.fromkeys(stop.inside, REPEAT_SHARE)
            return CellRun(error=_as_error(stop, "This cell"))

    def call(self, call: Call, stand_ins: StandIns = NO_STAND_INS, reference: Caller | None = None) -> Reply:
        """Answer a check's call. Meanwhile the notebook's calls to the `stand_ins` are answered by `reference`."""
        if call.first:
            self._shelved.pop(call.shelf, None)
            self._lost_shelves.discard(call.shelf)
        if call.shelf in self._lost_shelves and holds((call.args, call.kwargs), Opaque):
            self._lost_shelves.remove(call.shelf)
            for earlier in self._shelved[call.shelf]:
                self._call(earlier, stand_ins, reference)
        seconds_before = self.seconds_left
        reply = self._call(call, stand_ins, reference)
        if call.brief:  # a diagnosis must not use up the time of later questions
            self.seconds_left = seconds_before
        has_objects = call.shelf in self._shelved or holds(reply.value, Opaque)
        if call.shelf and has_objects and not (reply.error and reply.error.stopped):
            self._shelved.setdefault(call.shelf, []).append(call)
        return reply

    def _call(self, call: Call, stand_ins: StandIns, reference: Caller | None) -> Reply:
        seconds = self._limits.cell_seconds
        help_with = partial(answer, call=call, stand_ins=stand_ins.functions, reference=reference, seconds=seconds)
        shares = {ANYWHERE: BRIEF_SHARE} if call.brief else self._slow_in_calls
        try:
            self._restore()
            if self._frozen and not self._branched:
                self._request(("branch",), bool)
                self._branched = True
            return self._request(("call", call.plain(), *stand_ins), read_reply, shares, help_with)
        except StoppedError as stop:
            if not call.brief:
                self._slow_in_calls |= dict.fromkeys(stop.inside, REPEAT_SHARE)
            return Reply(error=_as_error(stop, f"`{call.function}`"))

    def freeze(self) -> None:
        """From now on, calls happen in a fork, so that `rewind` can undo whatever they change."""
        self._frozen = True

    def rewind(self) -> None:
        """Forget all calls since `freeze`."""
        self._slow_in_calls.clear()
        if self._branched:
            self._branched = False
            with contextlib.suppress(StoppedError):  # a new process will do as well
                self._request(("rewind",), bool)

    def files_written(self) -> dict[str, bytes]:
        """What the cells so far have saved in the notebook's folder."""
        with contextlib.suppress(StoppedError):
            self._restore()
        return self._process.files_written() if self._process else {}

    def _restore(self) -> None:
        """Make sure that there is a process, and that it has run the cells so far."""
        while self._process is None and self.seconds_left > 0:
            self._process = self._start()
            with contextlib.suppress(StoppedError):  # the cell that stopped is cut shorter for the next attempt
                for number, request in enumerate(self._history):
                    if request.statements != 0:
                        self._run_from_history(number, keep_output=False, shares={})
        if self.seconds_left <= 0:
            total = self._limits.submission_seconds
            raise StoppedError(f"was not run, as the notebook had used up its {total:g} seconds", timeout=True)

    def _run_from_history(self, number: int, keep_output: bool, shares: Mapping[str, float]) -> CellRun:
        request = self._history[number]

        def cut_short(process: Process) -> None:
            finished = process.statements_finished()
            if request.statements is not None:  # it has stopped before, so the next attempt has to be shorter
                finished = min(finished, request.statements - 1)
            self._history[number] = request._replace(statements=finished)

        message = ("cell", request._replace(keep_output=keep_output))
        return self._request(message, partial(read_cell_run, limits=self._limits), shares, before_kill=cut_short)

    def _request(
        self,
        message: object,
        read: Callable[[Any], Answer],
        shares: Mapping[str, float] = {},
        help_with: Callable[[Any], object] = lambda question: None,
        before_kill: Callable[[Process], None] = lambda process: None,
    ) -> Answer:
        process = self._process
        assert process
        charged_before = process.watch.seconds
        try:
            try:
                return read(process.request(message, shares, help_with))
            except WireError as error:
                limit = self._limits.reply_mb
                raise StoppedError(f"gave a result that is larger than {limit:g} MB or cannot be read") from error
        except StoppedError as stop:
            if stop.timeout:
                stop.inside = process.running_functions()
            before_kill(process)
            self.close()
            raise
        finally:
            self.seconds_left -= process.watch.seconds - charged_before

    def close(self) -> None:
        if self._process:
            self._process.close()
        self._process = None
        self._branched = False
        self._lost_shelves = set(self._shelved)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()


def _as_error(stop: StoppedError, subject: str) -> Error:
    kind = TIMEOUT if stop.timeout else STOPPED
    return Error(kind, f"{subject} {stop}.", builtin=OVER_LIMIT if stop.over_limit else "")
