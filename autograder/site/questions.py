"""Reading the text of an `answer` or a `choices` block. The page and the notebook download both start from here."""

import math
import re
from dataclasses import dataclass
from fractions import Fraction

LIST_ITEM = re.compile(r"^- ", re.MULTILINE)
CHOICE = re.compile(r"\[([ x])\] (.+?) \|\| (.+)")
# A margin for rounding, so that an answer exactly at the tolerance counts.
ROUNDING = 1 + 1e-9


class QuestionError(ValueError):
    """A block that is written wrongly. The message is for the chapter's author."""


@dataclass(frozen=True)
class WrongAnswer:
    """A typical wrong answer, and the reply to it."""

    written: str
    value: float
    reply: str


@dataclass(frozen=True)
class Answer:
    """The right number, how far from it still counts, and the mistakes that get a reply of their own."""

    written: str
    value: float
    tolerance: float
    mistakes: list[WrongAnswer]


@dataclass(frozen=True)
class Choice:
    letter: str
    text: str
    right: bool
    reply: str


def read_answer(written: str, tolerance: str | None, body: str) -> Answer:
    """Without a tolerance, the reader must give every decimal that the author wrote."""
    value = _number(written)
    margin = _half_of_last_decimal(written) if tolerance is None else abs(_number(tolerance))
    mistakes = [_mistake(item) for item in _items(body)]
    for mistake in mistakes:
        if abs(mistake.value - value) <= margin * ROUNDING:
            raise QuestionError(f"The wrong answer {mistake.written} is within the tolerance of {written}.")
    return Answer(written, value, margin, mistakes)


def read_choices(body: str) -> list[Choice]:
    choices = [_choice(chr(ord("a") + number), item) for number, item in enumerate(_items(body))]
    if sum(choice.right for choice in choices) != 1:
        raise QuestionError("Mark exactly one choice with [x].")
    return choices


def _items(body: str) -> list[str]:
    """The items of a Markdown list, each joined into one line."""
    before, *items = LIST_ITEM.split(body)
    if before.strip():
        raise QuestionError(f"Expected a list whose items begin with '- ', but found: {before.strip()}")
    return [" ".join(item.split()) for item in items]


def _mistake(item: str) -> WrongAnswer:
    written, _, reply = item.partition(": ")
    if not reply:
        raise QuestionError(f"Write a wrong answer as '- NUMBER: reply', not as: {item}")
    return WrongAnswer(written, _number(written), reply)


def _choice(letter: str, item: str) -> Choice:
    match = CHOICE.fullmatch(item)
    if not match:
        raise QuestionError(f"Write a choice as '- [ ] text || reply', not as: {item}")
    mark, text, reply = match.groups()
    return Choice(letter, text, mark == "x", reply)


def _number(written: str) -> float:
    """A number as a computed field prints it, with a typographic minus and commas between thousands, or a fraction."""
    try:
        return float(Fraction(written.replace("−", "-").replace(",", "")))
    except (ValueError, ZeroDivisionError):
        raise QuestionError(f"{written!r} is not a number.") from None


def _half_of_last_decimal(written: str) -> float:
    decimals = re.fullmatch(r"[^.]*\.(\d+)", written)
    return math.pow(10, -len(decimals[1])) / 2 if decimals else 0
