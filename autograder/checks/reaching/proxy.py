"""The `student` and `reference` fixtures, which read like an imported module and turn each use into a message."""

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from ..calls import CALL, READ, Call, Caller, Error, Log, Reply
from ..values import Callback, Opaque, handle_of, is_table, replacing
from ..wire import pack, unpack
from .kinds import NUMBER, OBJECT, TABLES, Guide
from .raised import notebook_exception, raised_again
from .remote import Remote

STUDENT, REFERENCE = "student", "reference"
UNGUIDED = Guide()


class Link:
    """One check's dealings with one notebook. `shelf` keeps its objects apart from another link's."""

    _calling_back: ClassVar[bool] = False  # meanwhile a notebook is in the middle of a call, and can take no other

    def __init__(self, caller: Caller, guide: Guide = UNGUIDED, shelf: str = STUDENT) -> None:
        self.caller, self.guide, self.shelf = caller, guide, shelf
        self.log: Log = []
        self.passed_in: list[Callable[..., Any]] = []
        self._remotes: dict[int | None, Remote] = {}

    def send(self, action: str, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """The value in the notebook's reply. An error there is raised here."""
        if Link._calling_back:
            raise RuntimeError("a function that a check passes in cannot itself use `student` or `reference`")
        args, kwargs = replacing((args, kwargs), self._outgoing)
        call_back = self.call_back if self.passed_in else None
        call = Call(name, args, kwargs, action, self.shelf, first=not self.log, call_back=call_back)
        reply = self.received(call, self.caller(call))
        self.log.append((call, reply))
        if reply.error:
            raise raised_again(reply.error, self)
        return reply.value

    def received(self, call: Call, reply: Reply) -> Reply:
        """The reply as the check gets it.

        An object comes to life only where the reference gives one too. Anywhere else it could answer a sum or a
        comparison in its own favour. And a table keeps its labels only where the reference's reply has some.
        """

        def incoming(value: Any) -> Any:
            if isinstance(value, Opaque) and self.guide.expects(call, OBJECT):
                return self._remotes.setdefault(handle_of(value), Remote(value, call.function, self.send))
            if is_table(value) and not self.guide.expects(call, *TABLES):
                return unpack(pack(np.asarray(value)))
            return value

        if list(self.guide.expected(call)) == [NUMBER]:
            reply = reply._replace(value=lone_number(reply.value))
        return reply._replace(value=replacing(reply.value, incoming))

    def _outgoing(self, value: Any) -> Any:
        if isinstance(value, Name):
            value = value._read()
        if isinstance(value, Remote) and self._remotes.get(handle_of(value)) is not value:
            raise TypeError("an object can be passed only to the notebook that made it")
        if isinstance(value, Opaque) or not callable(value) or hasattr(type(value), "__array__"):
            return value
        self.passed_in.append(value)
        return Callback(len(self.passed_in) - 1)

    def call_back(self, call: Call) -> Reply:
        """Answer the notebook's call to a function that the check has passed in."""
        Link._calling_back = True
        try:
            args, kwargs = unpack(pack((call.args, call.kwargs)))
            return Reply(unpack(pack(self.passed_in[int(call.function)](*args, **kwargs))))
        except Exception as error:
            return Reply(error=Error.of(error, {}))
        finally:
            Link._calling_back = False


class Name:
    """A function or a class of the notebook. Calling it takes one message, and anything else fetches it first."""

    def __init__(self, name: str, link: Link) -> None:
        self._name, self._link = name, link

    def _read(self) -> Any:
        return self._link.send(READ, self._name, (), {})

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._link.send(CALL, self._name, args, kwargs)

    def __getattr__(self, attribute: str) -> Any:
        if attribute.startswith("_"):
            raise AttributeError(attribute)
        return getattr(self._read(), attribute)

    def __instancecheck__(self, value: Any) -> bool:
        return isinstance(value, self._read())


class Proxy:
    """Has an attribute of every name. The reference decides whether that is a variable, a function or an exception."""

    def __init__(self, link: Link) -> None:
        self._link = link

    def __getattr__(self, name: str) -> Any:
        if name in self._link.guide.variables:
            return self._link.send(READ, name, (), {})
        if name in self._link.guide.exceptions:
            return notebook_exception(name)
        return Name(name, self._link)


def lone_number(value: Any) -> Any:
    """pandas gives a Series where a condition picks one row, and that is as good as the number in it."""
    return unpack(pack(value.iloc[0])) if is_table(value) and value.shape == (1,) else value


def log_of(proxy: Proxy) -> Log:
    """The calls so far. It is not a method, as every public name on a proxy belongs to the notebook."""
    return proxy._link.log
