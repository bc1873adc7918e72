"""Calling a student's function, and describing what came of it as plain data."""

import linecache
import sys
import traceback
from collections.abc import Callable
from typing import Any, NamedTuple

from .wire import WireError, encode, pack, unpack

# Kinds of Error that are not exceptions. The space keeps them apart from any class name.
UNDEFINED = "not defined"
TIMEOUT = "timed out"
STOPPED = "was stopped"
OVER_LIMIT = "over a limit"  # in place of `builtin`, where a sandbox was stopped for its memory, files or processes
MESSAGE_CHARS = 500


class Error(NamedTuple):
    kind: str
    message: str
    builtin: str = ""  # the nearest built-in exception class
    function: str = ""  # the innermost function of the notebook that was running,
    line: str = ""  # and its line
    first_line: str = ""  # the outermost line of the notebook that was running

    @classmethod
    def of(cls, error: BaseException, namespace: dict[str, Any]) -> "Error":
        frames = [
            (frame.f_code.co_name, linecache.getline(frame.f_code.co_filename, number or 0).strip())
            for frame, number in traceback.walk_tb(error.__traceback__)
            if frame.f_globals is namespace
        ]
        if isinstance(error, SyntaxError):
            frames.append(("<module>", (error.text or "").strip()))
        frames = frames or [("", "")]
        kinds = [kind for kind in type(error).__mro__ if not kind.__name__.startswith("_")]
        builtin = next(kind.__name__ for kind in kinds if kind.__module__ == "builtins")
        message = error.msg if isinstance(error, SyntaxError) else str(error)
        return cls(kinds[0].__name__, str(message)[:MESSAGE_CHARS], builtin, *frames[-1], frames[0][1])

    @classmethod
    def read(cls, plain: object) -> "Error | None":
        if plain is None:
            return None
        if isinstance(plain, tuple) and len(plain) == len(cls._fields) and all(type(part) is str for part in plain):
            return cls(*(part[:MESSAGE_CHARS] for part in plain))
        raise WireError("not an error")

    @property
    def stopped(self) -> bool:
        """The grader ended it, or the interpreter died."""
        return self.kind in (TIMEOUT, STOPPED)

    def __str__(self) -> str:
        if self.stopped or self.kind == UNDEFINED:
            return self.message
        what = f"{self.kind}: {self.message}" if self.message else self.kind
        return f"{what} (at the line `{self.line}`)" if self.line else what


class Call(NamedTuple):
    function: str
    args: tuple[Any, ...]
    kwargs: dict[str, Any]


class Reply(NamedTuple):
    value: Any = None
    error: Error | None = None
    changed_input: bool = False

    @classmethod
    def read(cls, plain: object) -> "Reply":
        match plain:
            case (value, error, bool(changed_input)):
                return cls(value, Error.read(error), changed_input)
        raise WireError("not a reply")


Caller = Callable[[Call], Reply]


def call_in(namespace: dict[str, Any], call: Call) -> Reply:
    """Call a function of the notebook whose variables are `namespace`, on a copy of the arguments."""
    function = namespace.get(call.function)
    if not callable(function):
        trouble = (
            "is no longer a function, as a variable took its name" if call.function in namespace else "is not defined"
        )
        return Reply(error=Error(UNDEFINED, f"`{call.function}` {trouble}."))
    arguments = args, kwargs = unpack(pack((call.args, call.kwargs)))
    before, open_figures = encode(arguments), _figures()
    try:
        return Reply(unpack(pack(function(*args, **kwargs))), None, encode(arguments) != before)
    except (Exception, SystemExit) as error:
        return Reply(error=Error.of(error, getattr(function, "__globals__", namespace)))
    finally:
        for number in _figures() - open_figures:
            sys.modules["matplotlib.pyplot"].close(number)


def _figures() -> set[int]:
    pyplot = sys.modules.get("matplotlib.pyplot")
    return set(pyplot.get_fignums()) if pyplot else set()
