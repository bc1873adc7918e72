"""The `student` and `reference` fixtures, which turn a check's calls into messages."""

import builtins
from collections.abc import Callable
from typing import Any

from .calls import Call, Caller, Error, Reply

# An unanswered stub must not pass a check that expects an error, and a group cannot be built from one message.
UNCATCHABLE = ("NotImplementedError", "ExceptionGroup")


class CallError(BaseException):
    """The function that a check called gave no value. Only `pytest.raises` with the right class catches it."""

    def __init__(self, error: Error, proxy: "Proxy") -> None:
        self.error, self.proxy = error, proxy


class Proxy:
    """Has a method of every name, which sends the call to the notebook's function of that name."""

    def __init__(self, caller: Caller) -> None:
        self._caller = caller
        self._log: list[tuple[Call, Reply]] = []

    def __getattr__(self, function: str) -> Callable[..., Any]:
        def forward(*args: Any, **kwargs: Any) -> Any:
            call = Call(function, args, kwargs)
            reply = self._caller(call)
            self._log.append((call, reply))
            if reply.error:
                raise _exception_class(reply.error)(reply.error, self)
            return reply.value

        return forward


def log_of(proxy: Proxy) -> list[tuple[Call, Reply]]:
    """The calls so far. It is not a method, as every public name on a proxy belongs to the notebook."""
    return proxy._log


def _exception_class(error: Error) -> type[CallError]:
    """A CallError that is also the built-in exception that was raised, so that `pytest.raises` can catch it."""
    kind = getattr(builtins, error.builtin, None)
    if isinstance(kind, type) and issubclass(kind, Exception) and error.builtin not in UNCATCHABLE:
        return type(kind.__name__, (CallError, kind), {"__str__": lambda self: self.error.message})
    return CallError
