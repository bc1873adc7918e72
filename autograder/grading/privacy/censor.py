"""Cutting an error down to words that the student has already, or that Python itself would choose."""

import builtins
import re

from ...checks.calls import BLANK, UNDEFINED, Error
from ...checks.reaching.actions import MOST_CALLS_BACK

LIBRARY_ERRORS = {"LinAlgError", "AxisError", "UFuncTypeError", "NotFittedError", "StdinNotImplementedError"}
LIBRARY_TYPES = {"NoneType", "function", "generator", "numpy.ndarray", "numpy.float64", "DataFrame", "Series"}
# The parts of common messages that are worth keeping. Each group is a name, and must be one that the student knows.
STANDARD_PHRASES = [
    r"name '(\w+)' is not defined",
    r"`(\w+)` is not defined\.",
    r"`(\w+)` is not answered: it is still `\.\.\.`\.",
    f"the function that was passed in may be called only {MOST_CALLS_BACK:,} times",
    r"`(\w+)` is no longer a function, as a variable took its name\.",
    r"No module named '([\w.]+)'",
    r"cannot access local variable '(\w+)'",
    r"'([\w.]+)' object has no attribute '(\w+)'",
    r"module '([\w.]+)' has no attribute '(\w+)'",
    r"'([\w.]+)' object (?:is not (?:callable|subscriptable|iterable)|cannot be interpreted as an integer)",
    r"unsupported operand type\(s\) for \S{1,3}(?: or pow\(\))?: '([\w.]+)' and '([\w.]+)'",
    r"(\w+)\(\) (?:takes \d positional arguments? but \d (?:was|were) given|missing \d required positional arguments?)",
    r"(\w+)\(\) got an unexpected keyword argument '(\w+)'",
    r"(\w+) was called with arguments that it cannot take",
    r"(?:float )?division by zero|math domain error|maximum recursion depth exceeded",
    r"(?:list|tuple|string) index out of range|out of bounds for axis \d(?: with size 0\b)?|too many indices for array",
    r"(?:too many|not enough) values to unpack|can't multiply sequence by non-int",
    r"operands could not be broadcast together|could not broadcast input array|cannot reshape array|not aligned",
    r"Input operand \d (?:has a mismatch in its core dimension|does not have enough dimensions)",
    r"all the input arrays? (?:must have same number of dimensions|dimensions .{10,40} must match exactly)",
    r"Singular matrix|Incompatible dimensions|must be square|Array must be (?:at least )?two-dimensional",
    r"The truth value of an? \w{5,9} (?:with more than one element )?is ambiguous",
    r"setting an array element with a sequence|Cannot cast ufunc|ufunc 'bitwise_xor'|Expected 2D array",
    r"Unable to allocate|Permission denied|Operation not permitted|No such file or directory",
]


def censored(error: Error, known: str) -> Error:
    """`known` is all the text that the student has: their own notebook and the handout."""
    if error.stopped:  # the grader's own words
        return error
    builtin = error.builtin if hasattr(builtins, error.builtin) else "Exception"
    kind = (
        error.kind
        if error.kind in (UNDEFINED, BLANK, *LIBRARY_ERRORS) or _is_known_name(error.kind, known)
        else builtin
    )
    return Error(
        kind=kind,
        message=error.message if error.message in known else _standard_phrase(error.message, known),
        builtin=builtin,
        function=error.function if _is_known_name(error.function, known) else "",
        line=error.line if error.line in known else "",
        first_line=error.first_line if error.first_line in known else "",
    )


def _standard_phrase(message: str, known: str) -> str:
    for phrase in STANDARD_PHRASES:
        found = re.search(phrase, message)
        if found and all(_is_known_name(name, known) for name in found.groups()):
            return found[0]
    return ""


def _is_known_name(name: str, known: str) -> bool:
    if name in LIBRARY_TYPES or hasattr(builtins, name):
        return True
    return bool(name) and bool(re.search(rf"\b{re.escape(name)}\b", known))
