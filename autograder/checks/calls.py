"""What a check asks of a notebook, and what comes of it, as plain data."""

import linecache
import traceback
from collections.abc import Callable
from typing import Any, NamedTuple

from .wire import WireError, encode

# Kinds of Error that are not exceptions. The space keeps them apart from any class name.
UNDEFINED = "not defined"
BLANK = "left blank"  # a variable that is still `...`
TIMEOUT = "timed out"
STOPPED = "was stopped"
OVER_LIMIT = "over a limit"  # in place of `builtin`, where a sandbox was stopped for its memory, files or processes
MESSAGE_CHARS = 500

# The actions of a Call. Any other is done to an object, and is listed in actions.py.
CALL = "call"  # a function or class of the notebook
READ = "read"  # a variable of the notebook
DESCRIBE = "describe"  # all the notebook's names
CALL_BACK = "call back"  # from the notebook, to a function that the check has passed in


class Error(NamedTuple):
    kind: str
    message: str
    builtin: str = ""  # the nearest built-in exception class
    function: str = ""  # the innermost function of the notebook that was running,
    line: str = ""  # and its line
    first_line: str = ""  # the outermost line of the notebook that was running
    ancestry: str = ""  # its classes that are not built in, each as "module:Name"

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
        ancestry = [f"{kind.__module__}:{kind.__name__}" for kind in kinds if kind.__module__ != "builtins"]
        message = str(error.msg if isinstance(error, SyntaxError) else error)[:MESSAGE_CHARS]
        return cls(kinds[0].__name__, message, builtin, *frames[-1], frames[0][1], " ".join(ancestry))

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
        if self.stopped or self.kind in (UNDEFINED, BLANK):
            return self.message
        what = f"{self.kind}: {self.message}" if self.message else self.kind
        return f"{what} (at the line `{self.line}`)" if self.line else what


class Call(NamedTuple):
    """One request. If the action is done to an object, that is the first argument."""

    function: str  # the notebook's name, or the object's attribute
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    action: str = CALL
    # The notebook keeps the objects in its replies on this shelf, which it clears at the first call of each check.
    shelf: str = ""
    first: bool = False
    brief: bool = False  # it is only for a diagnosis, so it gets little time, and running out of that costs nothing
    # Answers the notebook's calls to the functions that the check has passed in. It is not sent.
    call_back: "Caller | None" = None

    def plain(self) -> tuple[Any, ...]:
        """What is sent."""
        return tuple(self._replace(call_back=None))

    def inputs(self) -> bytes:
        """The same for two calls that ask the same, wherever they come in a check."""
        return encode((self.action, self.function, self.args, self.kwargs))

    @property
    def by_name(self) -> bool:
        """Whether it goes to one of the notebook's names, and not to an object."""
        return self.action in (CALL, READ)

    @property
    def given(self) -> tuple[Any, ...]:
        """The arguments that the check wrote, without the object or the attribute's name."""
        return self.args[{CALL: 0, READ: 0, "getattr": 2, "setattr": 2}.get(self.action, 1) :]

    @property
    def is_an_answer(self) -> bool:
        """Whether it has no inputs, so that the reply is the same in the self-check and in grading."""
        return self.by_name and not self.args and not self.kwargs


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
Log = list[tuple[Call, Reply]]
