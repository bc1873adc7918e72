"""What the host and the guest say to each other about one cell or call, and the names of a sandbox's folders."""

from typing import Any, NamedTuple

from ..checks.calls import Error
from ..model.result import Output

# Inside each sandbox's folder. The notebook runs in the first, so that it finds nothing there but its own files.
WORK, HOME = "work", "home"
# The guest writes this to its trail before each statement, so that after a crash the host knows how far it got.
STATEMENT_MARK = b"\0"


class CellRequest(NamedTuple):
    """One cell to run."""

    source: str
    keep_output: bool = True
    # Go on after a statement that fails, and answer `input()` with an empty line. Jupyter does neither.
    forgiving: bool = True
    by_student: bool = False  # what it defines is the student's
    is_test: bool = False  # watch for tampering
    trusted_names: tuple[str, ...] = ()  # in a test, the names such as "np.allclose" that must not be the student's
    statements: int | None = None  # run only so many


class StandIns(NamedTuple):
    """What takes the place of a student's wrong answers for the length of one call."""

    functions: tuple[str, ...] = ()  # these are answered from outside
    variables: dict[str, Any] = {}


NO_STAND_INS = StandIns()


class CellRun(NamedTuple):
    """What came of one cell."""

    outputs: tuple[Output, ...] = ()
    error: Error | None = None  # the first
    value: float | None = None  # of the last expression, if that is a number or a truth value
    forgiven: bool = False  # it went differently from how it would in Jupyter
    replaced: tuple[str, ...] = ()  # the trusted names that led to the student's code
    agreeable: bool = False  # a test met a value that agrees with any comparison
    lost_output: bool = False  # it showed something that is neither text nor a kept kind of picture
