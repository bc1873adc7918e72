"""An error in the notebook, raised again in the check so that `pytest.raises` can catch it."""

import contextlib
import sys
from functools import lru_cache

from ..calls import Error

# An unanswered stub must not pass a check that expects an error, and a group cannot be built from one message.
# StopIteration would quietly end a loop of the check's own, such as `all(map(student.is_prime, numbers))`.
UNCATCHABLE = ("NotImplementedError", "ExceptionGroup", "StopIteration")
NOTEBOOK = "__main__"


class CallError(BaseException):
    """What a check asked for gave no value. Only `pytest.raises` with the right class catches it."""

    def __init__(self, error: Error, source: object) -> None:
        self.error = error
        self.source = source  # the link to the notebook that was asked
        self.args = (error.message,)

    def __str__(self) -> str:
        return self.error.message


def raised_again(error: Error, source: object) -> CallError:
    """A CallError that is also each class that the notebook's exception was, as far as the check knows of them."""
    found = map(_known_class, [*error.ancestry.split(), f"builtins:{error.builtin}"])
    classes = [kind for kind in dict.fromkeys(found) if kind and not issubclass(kind, StopIteration)]
    if error.builtin not in UNCATCHABLE:
        with contextlib.suppress(TypeError):  # the notebook's process listed classes that cannot go together
            raised: CallError = type(CallError.__name__, (CallError, *classes), {})(error, source)
            return raised
    return CallError(error, source)


@lru_cache(maxsize=1024)
def notebook_exception(name: str) -> type[Exception]:
    """What stands for an exception class of the notebook's own, as in `pytest.raises(student.Overdrawn)`."""
    return type(name, (Exception,), {})


def _known_class(place: str) -> type[Exception] | None:
    """A student's process names it, so nothing is imported. A check has already loaded any class that it expects."""
    module, _, name = place.partition(":")
    if module == NOTEBOOK:
        return notebook_exception(name) if name.isidentifier() else None
    kind = getattr(sys.modules.get(module), "__dict__", {}).get(name)
    return kind if isinstance(kind, type) and issubclass(kind, Exception) else None
