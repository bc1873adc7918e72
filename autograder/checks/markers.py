"""Labels for the functions in mistakes.py and right_answers.py. The grader reads them from the text of those files."""

from collections.abc import Callable, Sequence
from typing import TypeVar

Function = TypeVar("Function")


def mistake(
    question: str,
    *,
    see: str = "",
    rtol: float = 1e-6,
    judged_on: Sequence[str] = (),
    any_column_order: bool = False,
    any_signs: bool = False,
) -> Callable[[Function], Function]:
    """A wrong answer to `question`. Its name is the mistake's name and its docstring the hint."""
    return lambda function: function


def right_answer(question: str) -> Callable[[Function], Function]:
    """Another way to answer `question`, which must get full marks."""
    return lambda function: function
