"""Reading what a sandbox sends back. The student's code may have written any of it."""

import re

from ...checks.calls import Error, Reply
from ...checks.wire import WireError
from ...model.limits import Limits
from ...model.result import PICTURES, Output
from ..messages import CellRun

BASE64 = re.compile(r"[A-Za-z0-9+/=\n]+")


def read_reply(plain: object) -> Reply:
    reply = Reply.read(plain)
    _refuse_forged_stop(reply.error)
    return reply


def read_cell_run(plain: object, limits: Limits) -> CellRun:
    match plain:
        case (
            tuple(outputs),
            plain_error,
            int() | float() | None as value,
            bool(forgiven),
            tuple(replaced),
            bool(agreeable),
            bool(lost_output),
        ):
            error = Error.read(plain_error)
            _refuse_forged_stop(error)
            names = tuple(name for name in replaced if isinstance(name, str))
            return CellRun(_read_outputs(outputs, limits), error, value, forgiven, names, agreeable, lost_output)
    raise WireError("not the result of a cell")


def _read_outputs(items: tuple[object, ...], limits: Limits) -> tuple[Output, ...]:
    outputs, room = [], int(limits.output_chars)
    for item in items[:room]:
        match item:
            case (str(kind), str(text)) if kind in PICTURES and BASE64.fullmatch(text):
                outputs.append(Output(kind, text))
            case ("stdout" | "stderr" | "value" | "cut" as kind, str(text)):
                outputs.append(Output(kind, text[:room]))
                room = max(room - len(text), 0)
    return tuple(outputs)


def _refuse_forged_stop(error: Error | None) -> None:
    """The grader shows its own reasons for stopping a sandbox word for word, so only it may give one."""
    if error and error.stopped:
        raise WireError("not an exception")
