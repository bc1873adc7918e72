"""Stopping a call that would never end, inside the student's own Python."""

import dis
import io
import signal
import sys
import threading
import time
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, redirect_stdout
from functools import lru_cache
from types import CodeType, FrameType
from typing import Any
from unittest import mock

import numpy as np

from .calls import TIMEOUT, Call, Error, Reply
from .reaching.actions import call_in

HAS_ALARMS = sys.platform not in ("win32", "emscripten")  # the second is Python in a browser
# A bare `except:` can swallow the stop, so the alarm goes on ringing.
SECONDS_BETWEEN_ALARMS = 0.05
# Given infinity, these routines of numpy can loop where neither an alarm nor an interrupt reaches them.
HANG_ON_INFINITY = ("lstsq", "svd")
ON_INFINITY = "Your code gave infinity to numpy's linear algebra, which can hang on it: look for a division by zero."


class Stopped(BaseException):
    """Raised inside the student's code. It is no Exception, so that `except Exception` lets it through."""


def call_within(seconds: float, namespace: dict[str, Any], call: Call) -> Reply:
    """As `call_in`, but a call that takes longer is stopped."""
    too_long = (
        f"Your code was stopped after {seconds:g} seconds, as it would be in grading: "
        "look for a loop that never ends, then run its cell and this one again."
    )

    can_ring = HAS_ALARMS and threading.current_thread() is threading.main_thread()
    limit = _alarm(seconds, too_long) if can_ring else _watching_lines(seconds, too_long, namespace)
    try:
        with _refusing_infinity(), _silence() if call.brief else nullcontext(), limit:
            return call_in(namespace, call)
    except Stopped as stopped:
        return Reply(error=Error(TIMEOUT, str(stopped)))


@contextmanager
def _silence() -> Iterator[None]:
    """A diagnosis makes many calls on odd inputs. What those print or warn of would only confuse."""
    with redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        yield


def _is_debugging() -> bool:
    """A student who is stepping through their code may take as long as they like."""
    monitoring = getattr(sys, "monitoring", None)  # which debuggers use from Python 3.12 on
    return bool(sys.gettrace() or (monitoring and monitoring.get_tool(monitoring.DEBUGGER_ID)))


@contextmanager
def _alarm(seconds: float, too_long: str) -> Iterator[None]:
    def ring(number: int, frame: FrameType | None) -> None:
        # Raised anywhere else, it could keep the alarm from being switched off.
        is_in_call = any(outer.f_code is call_in.__code__ for outer, _ in traceback.walk_stack(frame))
        if is_in_call and not _is_debugging():
            raise Stopped(too_long)

    previous = signal.signal(signal.SIGALRM, ring)
    signal.setitimer(signal.ITIMER_REAL, seconds, SECONDS_BETWEEN_ALARMS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


@contextmanager
def _watching_lines(seconds: float, too_long: str, namespace: dict[str, Any]) -> Iterator[None]:
    """Where there are no alarms, look at the clock before each line of the notebook. That slows its loops."""
    if _is_debugging():
        yield
        return
    deadline = time.monotonic() + seconds

    def on_line(frame: FrameType, event: str, argument: object) -> Any:
        if time.monotonic() > deadline:
            raise Stopped(too_long)
        return on_line

    def on_call(frame: FrameType, event: str, argument: object) -> Any:
        if frame.f_globals is not namespace:
            return None
        frame.f_trace = on_line
        frame.f_trace_opcodes = _jumps_to_itself(frame.f_code)
        return on_line

    sys.settrace(on_call)
    try:
        yield
    finally:
        sys.settrace(None)


@lru_cache
def _jumps_to_itself(code: CodeType) -> bool:
    """`while True: pass` is a single instruction, and so never starts another line."""
    return any(step.opcode in dis.hasjrel and step.argval == step.offset for step in dis.get_instructions(code))


@contextmanager
def _refusing_infinity() -> Iterator[None]:
    """`lstsq`, `svd`, `pinv`, `polyfit` and the like all end in this module, however they were imported."""
    routines = sys.modules.get("numpy.linalg._umath_linalg")
    with ExitStack() as patches:
        for name in dir(routines):
            if name.startswith(HANG_ON_INFINITY):
                patches.enter_context(mock.patch.object(routines, name, _guarded(getattr(routines, name))))
        yield


def _guarded(routine: Callable[..., Any]) -> Callable[..., Any]:
    def guarded(matrix: Any, *args: Any, **kwargs: Any) -> Any:
        if np.isinf(matrix).any():
            raise Stopped(ON_INFINITY)
        return routine(matrix, *args, **kwargs)

    return guarded
