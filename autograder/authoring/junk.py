"""Answers that show no understanding. None may earn a point, and none may break a check."""

import ast
from collections.abc import Iterator
from typing import Any

from ..checks.calls import Reply
from ..checks.explaining.recognise import Likeness, same_reply
from ..checks.suite import Check
from ..checks.values import Opaque
from .bench import Judge
from .leaks import always

JUNK = {"None": None, "NaN": float("nan"), "text": "text", "an object that equals everything": Opaque("Anything")}
LONGEST_OPTION = 30


def junk_problems(question: str, judge: Judge) -> Iterator[str]:
    for name, value in JUNK.items():
        for check in judge.checks(question):
            result = judge.run(check, always(Reply(value))).result
            may_pass = not check.weight or _reference_gives(value, check, judge)
            if result.outcome != "failed" and not (result.outcome == "passed" and may_pass):
                yield (
                    f"Returning {name} for {question} has the outcome {result.outcome} "
                    f"on [{result.title}] {result.reason}"
                )


def guess_problems(question: str, judge: Judge) -> Iterator[str]:
    """A visible check of a number or a choice mostly tests its form, and a student can guess until it passes."""
    if not judge.is_variable(question):
        return
    checks = judge.checks(question)
    for guess in _guesses(judge.value_of(question), judge.assignment.checks):
        passed = [check for check in checks if judge.run(check, always(Reply(guess))).result.outcome == "passed"]
        for check in passed:
            if check.visible and check.weight and len(passed) < len(checks):
                yield (
                    f"A wrong answer to {question} earns points from {check.name}. If that check tests only the "
                    f'form of the answer, mark it with question("{question}", weight=0).'
                )


def _reference_gives(value: object, check: Check, judge: Judge) -> bool:
    """As with a check that the mean of no numbers is NaN, or that `fit` returns the model."""
    return any(same_reply(Reply(value), reply, Likeness()) for _, reply in judge.rehearsal(check).as_student.log())


def _guesses(right: Any, checks: str) -> list[Any]:
    """Numbers near the right one, or whatever the checks may list as an option."""
    if isinstance(right, bool):
        return [not right]
    if isinstance(right, int | float):
        return [right * 0.7, right * 1.3, right - 1, right + 1]
    if isinstance(right, str | list | tuple | set):
        constants = [node.value for node in ast.walk(ast.parse(checks)) if isinstance(node, ast.Constant)]
        texts = {text for text in constants if isinstance(text, str) and len(text) <= LONGEST_OPTION}
        return sorted(texts.union("abcde"))
    return []
