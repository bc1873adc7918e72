"""From what a check raised, to its outcome and the reason that the student reads."""

import re
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import pytest

from ..calls import BLANK, READ, TIMEOUT, UNDEFINED, Call, Caller, Error
from ..comparing.mismatch import EXAMPLE, NO_RETURN, Mismatch, in_words, quoted, with_public_labels
from ..findings import Outcome
from ..reaching.kinds import HOLDING, NOTHING, NUMBER, OBJECT, TABLES, kind_of, kinds_of
from ..reaching.proxy import Link, lone_number
from ..reaching.raised import CallError
from ..values import is_table, leaves
from .error_advice import with_advice
from .failure import has_no_inputs

# Cuts an error down to what may be shown. One raised on graded inputs could otherwise carry them to the student.
Censor = Callable[[Error], Error]
NO_REASON = "The result is not right."


def uncensored(error: Error) -> Error:
    return error


class Audience(NamedTuple):
    """What a reason may hold."""

    reveal: bool  # the expected values
    is_public: Callable[[str], bool]  # whether the student may read this label of a row, a column or an entry
    censor: Censor


def verdict(
    raised: BaseException | None, question: str, checks: Path, student: Link, audience: Audience
) -> tuple[Outcome, str]:
    """`checks` is the file in which the check is."""
    match raised:
        case None:
            return "passed", ""
        case CallError() if raised.source is student and _lacks_attribute(raised.error, student):
            return "failed", f"Your object has no attribute `{student.log[-1][0].function}`."
        case CallError() if raised.source is student:
            return _on_error(audience.censor(raised.error), question)
        case CallError():
            return "grader_error", f"The reference gave no answer ({raised.error.kind})."
        case Mismatch():
            return "failed", _reason(raised, student, audience)
        case pytest.fail.Exception() if str(raised).startswith("DID NOT RAISE"):
            expected = re.findall(r"\w+", str(raised))[-1]
            return "failed", f"Your function should raise {expected} here, but returned a value."
        case AssertionError() | pytest.fail.Exception():
            # Only the author's own words are safe to show: numpy.testing prints the expected values.
            where = Path(traceback.extract_tb(raised.__traceback__)[-1].filename)
            own_words = where == checks or not isinstance(raised, AssertionError)
            return "failed", (own_words and str(raised)) or NO_REASON
    if cause := _students_doing(raised, student):
        return "failed", _reason(cause, student, audience)
    what = f"{type(raised).__name__}: {raised}" if audience.reveal else type(raised).__name__
    return "grader_error", f"The check itself broke ({what})."


def on_form(variable: str, student: Caller, kind: str) -> tuple[Outcome, str]:
    """Whether a variable is answered and, where only one kind of value could be right, has a value of that kind."""
    reply = student(Call(variable, (), {}, READ))
    if reply.error:
        return _on_error(reply.error, variable)
    given = kind_of(lone_number(reply.value) if kind == NUMBER else reply.value)
    if given != kind and (given == NOTHING or kind in (NUMBER, OBJECT, *TABLES)):
        return "failed", f"`{variable}` should be {kind}, but is {given}."
    return "passed", ""


def _reason(mismatch: Mismatch, student: Link, audience: Audience) -> str:
    is_of_a_variable = all(call.action == READ for call, _ in student.log)
    message = str(mismatch).replace(NO_RETURN, "") if is_of_a_variable else str(mismatch)
    if audience.reveal:
        return f"{message} {mismatch.detail}".strip()
    message = with_public_labels(message, audience.is_public)
    if mismatch.lacks and has_no_inputs(student.log):  # what is lacking is part of the answer
        return EXAMPLE.sub("", message)
    return message


def _lacks_attribute(error: Error, student: Link) -> bool:
    """Whether the check asked for an attribute that is not there, as opposed to one whose own code failed."""
    return student.log[-1][0].action == "getattr" and error.kind == "AttributeError" and not error.function


def _on_error(error: Error, question: str) -> tuple[Outcome, str]:
    if error.kind in (UNDEFINED, BLANK):
        return "unanswered", error.message
    if error.kind == "NotImplementedError":
        if error.function not in (question, ""):
            return "unanswered", f"It calls `{error.function}`, which is not answered yet."
        return "unanswered", f"`{question}` is not answered: it still raises NotImplementedError."
    if error.stopped:
        return "timeout" if error.kind == TIMEOUT else "failed", error.message
    return "failed", with_advice(f"Your code raised {error}.", error)


def _students_doing(raised: BaseException, student: Link) -> Mismatch | None:
    """Why a check broke, if it is clear that the student's result is to blame.

    That is so if the result is of another kind than the reference's, or lacks a label. A list in place of an array is
    not clear, so it stays a broken check, for a person to look at.
    """
    if student.guide.kinds is None or not isinstance(raised, AttributeError | TypeError | LookupError | ValueError):
        return None
    replies = [(call, reply.value) for call, reply in student.log if not reply.error]
    for call, value in reversed(replies):
        expected = student.guide.expected(call)
        unexpected = [kind for kind in kinds_of(value) if expected and kind not in expected]
        # A method that returns None where it could return its object is harmless, unless that is what broke the check.
        if unexpected and (not unexpected[0].endswith(NOTHING) or "None" in str(raised)):
            wanted = " or ".join(kind for kind in expected if not kind.startswith(HOLDING))
            if unexpected[0].startswith(HOLDING):
                return Mismatch(f"What `{call.function}` gives should not be {unexpected[0]}.")
            return Mismatch(f"`{call.function}` should give {wanted}, but gives {in_words(value)}.")
    labelled = any(isinstance(value, dict) or any(map(is_table, leaves(value))) for _, value in replies)
    if isinstance(raised, KeyError) and raised.args and labelled:
        return Mismatch(f"The result lacks a label that it should have, such as the label {quoted(raised.args[0])}.")
    return None
