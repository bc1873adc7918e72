"""What a student calls in the handout: `check`, `answered` and `summary`."""

import json
import sys
from functools import cache
from pathlib import Path
from typing import Any

from .calls import Call, Reply, call_in
from .findings import Findings
from .libraries import lacking_in_grading
from .panel import LOOKS, PASSED, WAITING, Panel
from .replay import RecordedExaminer
from .suite import Suite, restoring_random_state

FOLDER = Path(__file__).parents[1]
NOT_THE_GRADE = "Passing here is not yet the grade: grading runs more checks, on other inputs."

Namespace = dict[str, Any]


def check(question: str) -> None:
    """Run the visible checks on one of your functions."""
    namespace = _callers_variables()
    findings = _assess(question, namespace)
    lines, link = _explanation(findings), ""
    if mistake := findings.mistake:
        lines.append(f"Likely mistake: {mistake.hint}")
        link = _recorded("book") + mistake.see if mistake.see else ""
    if findings.outcome == "passed":
        lines += [*_library_warning(namespace), NOT_THE_GRADE]
    look = LOOKS[findings.outcome]
    Panel(f"{look.sign} `{question}` {look.words}", lines, look, link).show()


def answered(*questions: str) -> bool:
    """Whether these functions pass, so that a cell can rely on them. If not, say which it is waiting for."""
    namespace = _callers_variables()
    waiting = [question for question in questions if _assess(question, namespace).outcome != "passed"]
    if waiting:
        Panel(f"{WAITING.sign} This cell is waiting for a right answer to {_as_code(waiting)}.", [], WAITING).show()
    return not waiting


def summary() -> None:
    """Check every function, and say what is left to do."""
    namespace = _callers_variables()
    looks = {question: LOOKS[_assess(question, namespace).outcome] for question in _recorded("keys")}
    lines = [f"{look.sign} `{question}` {look.words}" for question, look in looks.items()]
    if written := _recorded("written"):
        lines.append(f"Written answers, which a person marks and this cell cannot see: {written}.")
    lines += [*_library_warning(namespace), NOT_THE_GRADE]
    passed = list(looks.values()).count(PASSED)
    heading = f"{passed} of {len(looks)} functions pass the visible checks"
    Panel(heading, lines, PASSED if passed == len(looks) else WAITING).show()


def _explanation(findings: Findings) -> list[str]:
    """A line for each check, with the reason under the one that decided the outcome."""
    if findings.outcome == "unanswered":
        return [f"{findings.deciding.reason} Write it, run its cell, then run this one again."]
    lines = []
    for result in findings.checks:
        lines.append(f"{LOOKS[result.outcome].sign} {result.title}")
        if result is findings.deciding and result.reason:
            lines.append(f"\N{EM SPACE}→ {result.reason}")
    return lines


def _library_warning(namespace: Namespace) -> list[str]:
    lacking = lacking_in_grading(namespace, _recorded("libraries"))
    if not lacking:
        return []
    return [
        f"! Your notebook imports {_as_code(lacking)}, which grading may not have. An answer that needs a missing "
        "library gets no points, so do without it or ask your instructor."
    ]


def _assess(question: str, namespace: Namespace) -> Findings:
    known = _recorded("keys")
    if question not in known:
        raise ValueError(f"There is no question {question!r}. This assignment has: {', '.join(known)}.")

    def student(call: Call) -> Reply:
        with restoring_random_state():  # as in grading, what the function draws must not change the check's inputs
            return call_in(namespace, call)

    return _examiner().assess(question, student)


def _callers_variables() -> Namespace:
    """The notebook's variables: those of whoever called the function that calls this one."""
    return sys._getframe(2).f_globals


def _as_code(names: list[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _recorded(name: str) -> Any:
    return _examiner().recording[name]


@cache
def _examiner() -> RecordedExaminer:
    recording = json.loads((FOLDER / "recorded.json").read_bytes())
    return RecordedExaminer(Suite(FOLDER / "visible_checks.py"), recording)
