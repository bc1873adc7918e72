"""What a student calls in the handout: `check`, `answered` and `summary`."""

import html
import json
import re
import sys
from functools import cache, partial
from pathlib import Path
from typing import Any

from .calls import call_in
from .findings import Findings
from .replay import RecordedExaminer
from .suite import Suite

HANDOUT = Path(__file__).parents[1]
NOT_THE_GRADE = "Passing here is not yet the grade: grading runs more checks, on other inputs."
# A sign and a word carry the meaning, so the colour is never needed to read it.
LOOKS = {
    "passed": ("✓", "passes the visible checks", "#009e73"),
    "unanswered": ("○", "is not answered yet", "#888888"),
    "grader_error": ("!", "could not be checked", "#e69f00"),
}
FAILED = ("✗", "is not right yet", "#d55e00")


class Panel:
    """Lines of text, which a notebook shows as a box and a terminal as they are."""

    def __init__(self, heading: str, lines: list[str], colour: str, link: str = "") -> None:
        self.heading, self.lines, self.colour, self.link = heading, lines, colour, link

    def __repr__(self) -> str:
        return "\n".join([self.heading, *self.lines, *([f"Read: {self.link}"] if self.link else [])])

    def _repr_html_(self) -> str:
        heading, *lines = (re.sub(r"`(.+?)`", r"<code>\1</code>", html.escape(x)) for x in [self.heading, *self.lines])
        if self.link:
            section = html.escape(self.link.rpartition("#")[2].replace("-", " "))
            lines.append(f'<a href="{html.escape(self.link)}" target="_blank"><u>Read in the book: {section}</u></a>')
        body = "".join(f'<div style="margin-top:.3em">{line}</div>' for line in lines)
        style = f"border-left:4px solid {self.colour};background:{self.colour}18;padding:.5em .9em"
        return f'<div class="tex2jax_ignore mathjax_ignore" style="{style}"><b>{heading}</b>{body}</div>'

    def show(self) -> None:
        ipython = sys.modules.get("IPython")
        (ipython.display.display if ipython and ipython.get_ipython() else print)(self)


def check(question: str) -> None:
    """Run the visible checks on one of your functions."""
    findings = _assess(question, sys._getframe(1).f_globals)
    sign, words, colour = LOOKS.get(findings.outcome, FAILED)
    lines, link = [], ""
    if findings.outcome == "unanswered":
        lines.append(f"{findings.deciding.reason} Write it, run its cell, then run this one again.")
    else:
        for result in findings.checks:
            lines.append(f"{LOOKS.get(result.outcome, FAILED)[0]} {result.title}")
            if result is findings.deciding and result.reason:
                lines.append(f"\u2003→ {result.reason}")
    if findings.mistake:
        lines.append(f"Likely mistake: {findings.mistake.hint}")
        link = findings.mistake.see and _examiner().recording["book"] + findings.mistake.see
    if findings.outcome == "passed":
        lines.append(NOT_THE_GRADE)
    Panel(f"{sign} `{question}` {words}", lines, colour, link).show()


def answered(*questions: str) -> bool:
    """Whether these functions pass, so that a cell can rely on them. If not, say which it is waiting for."""
    namespace = sys._getframe(1).f_globals
    waiting = [f"`{question}`" for question in questions if _assess(question, namespace).outcome != "passed"]
    if waiting:
        Panel(f"○ This cell is waiting for a right answer to {', '.join(waiting)}.", [], LOOKS["unanswered"][2]).show()
    return not waiting


def summary() -> None:
    """Check every function, and say what is left to do."""
    namespace, recording = sys._getframe(1).f_globals, _examiner().recording
    outcomes = {question: _assess(question, namespace).outcome for question in recording["keys"]}
    lines = ["{1} `{0}` {2}".format(question, *LOOKS.get(outcome, FAILED)) for question, outcome in outcomes.items()]
    passed = list(outcomes.values()).count("passed")
    if recording["written"]:
        lines.append(f"Written answers, which a person marks and this cell cannot see: {recording['written']}.")
    lines.append(NOT_THE_GRADE)
    colour = LOOKS["passed" if passed == len(outcomes) else "unanswered"][2]
    Panel(f"{passed} of {len(outcomes)} functions pass the visible checks", lines, colour).show()


@cache
def _examiner() -> RecordedExaminer:
    return RecordedExaminer(Suite(HANDOUT / "visible_checks.py"), json.loads((HANDOUT / "recorded.json").read_bytes()))


def _assess(question: str, namespace: dict[str, Any]) -> Findings:
    known = _examiner().recording["keys"]
    if question not in known:
        raise ValueError(f"There is no question {question!r}. This assignment has: {', '.join(known)}.")
    return _examiner().assess(question, partial(call_in, namespace))
