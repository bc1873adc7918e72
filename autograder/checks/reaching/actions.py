"""The notebook's side of a call: doing what a check asks, and keeping the objects that cannot travel."""

import builtins
import inspect
import itertools
import operator
import sys
from collections.abc import Callable
from typing import Any

from ..calls import BLANK, CALL, CALL_BACK, DESCRIBE, READ, UNDEFINED, Call, Error, Reply
from ..values import Callback, Opaque, handle_of, replacing
from ..wire import encode, pack, unpack

ARITHMETIC = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "matmul")
COMPARISONS = ("eq", "lt", "le")  # Python works out the other three from these
OTHER_OPERATORS = ("getitem", "setitem", "delitem", "contains", "neg", "abs")
# What a check can do to an object.
ACTIONS: dict[str, Callable[..., Any]] = {
    "invoke": operator.call,
    **{each.__name__: each for each in (getattr, setattr, isinstance, len, iter, next, bool, str, repr)},
    **{name: getattr(operator, name) for name in (*ARITHMETIC, *COMPARISONS, *OTHER_OPERATORS)},
}
# In grading each call to a passed-in function is a message to the judge. The self-check has the same limit, so that
# an answer which passes there is not too slow here.
MOST_CALLS_BACK = 100_000
# What `describe` says of a name. Of a function it gives the names of the parameters.
VARIABLE, EXCEPTION, OTHER_CALLABLE = "variable", "exception", "callable"

_shelves: dict[str, list[Any]] = {}


def call_in(namespace: dict[str, Any], call: Call) -> Reply:
    """Answer a call from the notebook whose variables are `namespace`. It works on a copy of the arguments."""
    if call.action == DESCRIBE:
        return Reply({name: _describe(value) for name, value in namespace.items()})
    if call.first:
        _shelves.pop(call.shelf, None)
    if call.by_name and (absence := _why_absent(namespace, call)):
        return Reply(error=absence)
    kept = _shelves.setdefault(call.shelf, []) if call.shelf else None
    open_figures = _figures()
    try:
        return _perform(namespace, call, kept)
    except (Exception, SystemExit) as error:
        # A known mistake is defined apart from the notebook's own names.
        return Reply(error=Error.of(error, getattr(namespace.get(call.function), "__globals__", namespace)))
    finally:
        for number in _figures() - open_figures:
            sys.modules["matplotlib.pyplot"].close(number)


def _perform(namespace: dict[str, Any], call: Call, kept: list[Any] | None) -> Reply:
    def made_real(value: Any) -> Any:
        if isinstance(value, Callback):
            return _passed_in(value, call)
        handle = handle_of(value) if isinstance(value, Opaque) else None
        return value if handle is None or kept is None else kept[handle]

    if call.action == READ:
        return Reply(unpack(pack(namespace[call.function], kept)))
    function = namespace[call.function] if call.action == CALL else ACTIONS[call.action]
    arguments = args, kwargs = replacing(unpack(pack((call.args, call.kwargs))), made_real)
    before = encode(arguments)
    result = function(*args, **kwargs)
    return Reply(unpack(pack(result, kept)), None, encode(arguments) != before)


def _why_absent(namespace: dict[str, Any], call: Call) -> Error | None:
    name = call.function
    if name not in namespace:
        return Error(UNDEFINED, f"`{name}` is not defined.")
    if namespace[name] is Ellipsis:
        return Error(BLANK, f"`{name}` is not answered: it is still `...`.")
    if call.action == CALL and not callable(namespace[name]):
        return Error(UNDEFINED, f"`{name}` is no longer a function, as a variable took its name.")
    return None


def _passed_in(callback: Callback, call: Call) -> Callable[..., Any]:
    """What the notebook gets in place of one of the check's functions."""
    counter = itertools.count(1)

    def function(*args: Any, **kwargs: Any) -> Any:
        assert call.call_back
        if next(counter) > MOST_CALLS_BACK:
            raise RuntimeError(f"the function that was passed in may be called only {MOST_CALLS_BACK:,} times")
        reply = call.call_back(Call(str(callback.number), args, kwargs, CALL_BACK))
        if reply.error:
            raise _rebuilt(reply.error)
        return reply.value

    return function


def _rebuilt(error: Error) -> BaseException:
    """Some built-in exceptions cannot be made from a message alone, so their `__init__` is left out."""
    kind = getattr(builtins, error.builtin, RuntimeError)
    return kind.__new__(kind, error.message)


def _describe(value: Any) -> str | tuple[str, ...]:
    if inspect.isfunction(value):
        return value.__code__.co_varnames[: value.__code__.co_argcount]
    if isinstance(value, type) and issubclass(value, Exception):
        return EXCEPTION
    return OTHER_CALLABLE if callable(value) else VARIABLE


def _figures() -> set[int]:
    pyplot = sys.modules.get("matplotlib.pyplot")
    return set(pyplot.get_fignums()) if pyplot else set()
