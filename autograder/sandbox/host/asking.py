"""Answering what a sandbox asks in the middle of a call. The student's code may have written any of it."""

import signal
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from ...checks.calls import CALL, CALL_BACK, Call, Caller, Error, Reply
from ...checks.wire import WireError


def answer(
    question: object, call: Call, stand_ins: Collection[str], reference: Caller | None, seconds: float
) -> tuple[object, ...]:
    """During `call`, a sandbox may use the functions that the check has passed in, and the reference's `stand_ins`."""
    match question:
        case (str(name), tuple(args), dict(kwargs), str(action)):
            if action == CALL_BACK and call.call_back:
                with _own_time_limit(seconds):
                    return _without_code(call.call_back(Call(name, args, kwargs, action)))
            if action == CALL and reference and name in stand_ins:
                reply = reference(Call(name, args, kwargs))
                # An error's message comes from the solution.
                return _without_code(reply._replace(error=reply.error and reply.error._replace(message="")))
    raise WireError("not a question that may be asked")


def _without_code(reply: Reply) -> tuple[object, ...]:
    error = reply.error and Error("", reply.error.message, reply.error.builtin)
    return tuple(Reply(reply.value, error))


@contextmanager
def _own_time_limit(seconds: float) -> Iterator[None]:
    """A passed-in function runs in this process, on arguments of the student's choosing, such as a vast exponent.

    When it is interrupted the sandbox has already been charged its time, and is stopped as for any slow call. Only
    the main thread can take a signal. Anywhere else the worker's own limit applies.
    """

    def interrupt(*details: object) -> None:
        raise TimeoutError

    if threading.current_thread() is not threading.main_thread():
        yield
        return
    earlier = signal.signal(signal.SIGVTALRM, interrupt)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, earlier)
