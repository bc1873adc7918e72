"""An object that stays in the notebook, as a check sees it. Everything that is done to it becomes a call."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from ..comparing.mismatch import Mismatch
from ..values import Opaque, handle_of, type_name_of
from ..wire import encode
from .actions import ARITHMETIC, OTHER_OPERATORS
from .raised import CallError

# Python and the check believe what an object says of its length, and go on asking an iterator for more.
LONGEST = 10_000
MOST_BYTES_ITERATED = 2**25

# Takes the action, the name to use in messages, the arguments and the keyword arguments.
Send = Callable[[str, str, tuple[Any, ...], dict[str, Any]], Any]


class Remote(Opaque):
    """Names that start with an underscore are not passed on, as numpy and pandas take some for instructions."""

    _send: Send
    _name: str  # of the function or attribute that gave it
    _iterated: Counter[str]  # the "items" and "bytes" that it has given as an iterator

    def __init__(self, opaque: Opaque, name: str, send: Send) -> None:
        super().__init__(type_name_of(opaque), handle_of(opaque))
        vars(self).update(_send=send, _name=name, _iterated=Counter())

    def _do(self, action: str, *args: Any) -> Any:
        return self._send(action, self._name, (self, *args), {})

    def _do_for(self, kind: type, action: str) -> Any:
        """Python insists on the type of some results."""
        result = self._do(action)
        if type(result) is not kind:
            raise Mismatch(f"`{action}` of what `{self._name}` gave is not of the type {kind.__name__}.")
        return result

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(f"a check cannot read `{name}`, as it starts with an underscore")
        return self._send("getattr", name, (self, name), {})

    def __setattr__(self, name: str, value: Any) -> None:
        self._send("setattr", name, (self, name, value), {})

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._send("invoke", self._name, (self, *args), kwargs)

    def __instancecheck__(self, value: Any) -> bool:
        return self._is_beside(value) and self._send("isinstance", self._name, (value, self), {}) is True

    def _is_beside(self, other: Any) -> bool:
        """Whether the other is an object of the same notebook."""
        return isinstance(other, Remote) and other._send == self._send

    def __eq__(self, other: object) -> bool:
        """Only a comparison with another of the notebook's objects is left to it, or it could equal every answer."""
        return self._is_beside(other) and self._do("eq", other) is True

    def __lt__(self, other: Any) -> Any:
        return self._do("lt", other) is True if self._is_beside(other) else NotImplemented

    def __le__(self, other: Any) -> Any:
        return self._do("le", other) is True if self._is_beside(other) else NotImplemented

    def __hash__(self) -> int:
        return id(self)

    def __bool__(self) -> Any:
        return self._do_for(bool, "bool")

    def __str__(self) -> Any:
        return self._do_for(str, "str")

    def __repr__(self) -> Any:
        return self._do_for(str, "repr")

    def __len__(self) -> Any:
        length = self._do_for(int, "len")
        if not 0 <= length <= LONGEST:
            raise Mismatch(f"What `{self._name}` gave has a length of more than {LONGEST:,}.")
        return length

    def __iter__(self) -> Any:
        return self._do_for(Remote, "iter")

    def __next__(self) -> Any:
        try:
            item = self._do("next")
        except CallError as raised:
            if raised.error.builtin == "StopIteration":
                raise StopIteration from None
            raise
        self._iterated.update(items=1, bytes=len(encode(item)))
        if self._iterated["items"] > LONGEST or self._iterated["bytes"] > MOST_BYTES_ITERATED:
            raise Mismatch(f"A loop over what `{self._name}` gave does not come to an end.")
        return item


def _forwarding(action: str) -> Callable[..., Any]:
    return lambda self, *args: self._do(action, *args)


def _reflecting(action: str) -> Callable[..., Any]:
    return lambda self, left: self._send(action, self._name, (left, self), {})


for _action in (*ARITHMETIC, *OTHER_OPERATORS):
    setattr(Remote, f"__{_action}__", _forwarding(_action))
for _action in ARITHMETIC:
    setattr(Remote, f"__r{_action}__", _reflecting(_action))
