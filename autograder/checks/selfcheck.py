"""What a student calls in the handout: `check`, `answered` and `summary`."""

import json
import re
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from .assert_log import NOT_RUN, AssertLog
from .calls import UNDEFINED, Call, Error, Reply
from .findings import Findings
from .libraries import lacking_in_grading, package_of
from .panel import LOOKS, NOT_FOUND, PASSED, WAITING, Look, Panel, section_name
from .replay import RecordedExaminer
from .suite import Suite, restoring_random_state
from .time_limit import call_within

FOLDER = Path(__file__).parents[1]
NOT_THE_GRADE = "Passing here is not yet the grade: grading runs more checks, on other inputs."
WRITE_IT = "Write it, run its cell, then run this one again."
RUN_IT = "Run the cells above, with your answer in its cell: a restart forgets every cell that was run."
RUN_WHAT_DEFINES = "If that name comes from a cell above, run that cell, then this one again."
INTERRUPTED = "You interrupted the self-check: look for a loop that never ends in your code, or run this cell again."
NO_TRACE = {NOT_FOUND, NOT_RUN}
BRIEF_SECONDS = 1  # for a call that is made only to explain a failure
INDENT = "\N{EM SPACE}"

Namespace = dict[str, Any]


@dataclass
class _Book:
    """Where hints link to. The folded cell says."""

    address: str = ""  # empty if no link would reach it


_book = _Book()


class _Attempt(NamedTuple):
    """What the checks found, and the error in the student's code that decided it, if one did."""

    findings: Findings
    error: Error | None

    @property
    def look(self) -> Look:
        is_undefined = self.error is not None and self.error.kind == UNDEFINED
        return NOT_FOUND if is_undefined and self.findings.outcome == "unanswered" else LOOKS[self.findings.outcome]


def begin(namespace: Namespace, book: str, about_data: str) -> None:
    """The last step of the folded cell."""
    # Until the course says where its book is, links lead to the instructor's own build, or to the site that runs this.
    is_out_of_reach = book == _facts()["local_book"] and not Path(book).is_dir() and sys.platform != "emscripten"
    _book.address = "" if is_out_of_reach else book
    for command in (check, answered, summary):  # the notebook may still hold those of an earlier self-check
        if getattr(namespace.get(command.__name__), "__module__", None) == __name__:
            namespace[command.__name__] = command
    _examiner()  # now, since a temporary folder may be emptied under a kernel that runs for days
    _assert_log().watch()
    Panel(f"{PASSED.sign} The self-check is ready", [about_data] if about_data else [], PASSED).show()


def check(question: str) -> None:
    """Run the visible checks on one of your answers."""
    namespace = _callers_variables()
    attempt = _assess(question, namespace, explain=True)
    lines, link = _explanation(attempt), ""
    if mistake := attempt.findings.mistake:
        lines.append(f"Likely mistake: {mistake.hint}")
        if mistake.see and _book.address:
            link = _book.address + mistake.see
        elif mistake.see:
            lines.append(f"Read in the book: {section_name(mistake.see)}")
    if example := attempt.findings.example:
        lines += [example[0], *(INDENT + line for line in example[1:])]
    if attempt.look == PASSED:
        lines += [*_library_warning(namespace), NOT_THE_GRADE]
    Panel(_verdict(question, attempt.look), lines, attempt.look, link).show()


def answered(*questions: str) -> bool:
    """Whether these answers pass, so that a cell can rely on them. If not, say which it is waiting for."""
    namespace = _callers_variables()
    looks = {question: _assess(question, namespace).look for question in questions}
    waiting = [question for question, look in looks.items() if look != PASSED]
    if waiting:
        heading = f"{WAITING.sign} This cell is waiting for a right answer to {_as_code(waiting)}."
        Panel(heading, [RUN_IT] if NOT_FOUND in looks.values() else [], WAITING).show()
    return not waiting


def summary() -> None:
    """Check every answer, and say what is left to do."""
    namespace = _callers_variables()
    notebooks = _facts()["notebooks"]
    looks_in = {name: _looks(notebook["tests"], namespace) for name, notebook in notebooks.items()}
    # Of several notebooks, the others run in kernels of their own, and so have left no trace in this one.
    here = [name for name, looks in looks_in.items() if set(looks.values()) - NO_TRACE] or list(notebooks)
    looks = [(question, look) for name in here for question, look in looks_in[name].items()]

    lines = [_verdict(question, look) for question, look in looks]
    if any(look in NO_TRACE for _, look in looks):
        lines.append(RUN_IT)
    if hidden := [question for name in here for question in notebooks[name]["wholly_hidden"]]:
        lines.append(f"Tested only in grading: {_as_code(hidden)}.")
    if written := sum(notebooks[name]["written"] for name in here):
        lines.append(f"Written answers, which a person marks and this cell cannot see: {written}.")
    if others := [name for name in notebooks if name not in here]:
        lines.append(f"Not counted here: {_as_code(others)}.")
    lines += [*_library_warning(namespace), NOT_THE_GRADE]

    passed = [question for question, look in looks if look.sign == PASSED.sign]
    heading = f"{len(passed)} of {len(looks)} questions pass the visible checks"
    Panel(heading, lines, PASSED if len(passed) == len(looks) else WAITING).show()


def _looks(tests: dict[str, str | None], namespace: Namespace) -> dict[str, Look]:
    """`tests` has, for each question, the text of its ordinary test cell, or None if it has checks."""
    return {
        question: _assess(question, namespace).look if test is None else _assert_log().look_of(test)
        for question, test in tests.items()
    }


def _all_tests() -> list[tuple[str, str | None]]:
    return [test for notebook in _facts()["notebooks"].values() for test in notebook["tests"].items()]


def _verdict(question: str, look: Look) -> str:
    return f"{look.sign} `{question}` {look.words}"


def _explanation(attempt: _Attempt) -> list[str]:
    """A line for each check, with the reason under the one that decided the outcome."""
    findings = attempt.findings
    if findings.outcome == "unanswered":
        return [f"{findings.deciding.reason} {RUN_IT if attempt.look == NOT_FOUND else WRITE_IT}"]
    lines = []
    for result in findings.checks:
        lines.append(f"{LOOKS[result.outcome].sign} {result.title}")
        if result is findings.deciding and result.reason:
            first, *rest = [*result.reason.splitlines(), *_remedy(attempt.error)]
            lines += [f"{INDENT}→ {first}", *(f"{INDENT * 2}{line}" for line in rest)]
    return lines


def _remedy(error: Error | None) -> list[str]:
    """What to do about an error whose cause may lie outside the student's answer."""
    if error and error.kind == "NameError":
        return [RUN_WHAT_DEFINES]
    missing = error and re.fullmatch(r"No module named '(\w+)'", error.message)
    if not missing:
        return []
    if package := package_of(missing[1]):
        return [f"Run `%pip install {package}` in a new cell, then this one again."]
    if missing[1] in _facts()["libraries"]:
        return [f"Install `{missing[1]}` as your instructor says, then run this cell again."]
    return [f"Check its spelling, or do without `{missing[1]}`, which grading may not have either."]


def _library_warning(namespace: Namespace) -> list[str]:
    lacking = lacking_in_grading(namespace, _facts()["libraries"])
    if not lacking:
        return []
    return [
        f"! Your notebook imports {_as_code(lacking)}, which grading may not have. An answer that needs a missing "
        "library gets no points, so do without it or ask your instructor."
    ]


def _assess(question: str, namespace: Namespace, explain: bool = False) -> _Attempt:
    known = [name for name, test in _all_tests() if test is None]
    if question not in known:
        raise ValueError(f"There is no question {question!r}. This assignment has: {', '.join(known)}.")
    errors: list[Error] = []

    def student(call: Call) -> Reply:
        seconds = min(_facts()["seconds"], BRIEF_SECONDS) if call.brief else _facts()["seconds"]
        with restoring_random_state():  # as in grading, what the answer draws must not change the check's inputs
            reply = call_within(seconds, namespace, call)
        if reply.error and not call.brief:
            errors.append(reply.error)
        return reply

    try:
        examination = _examiner().examine(question, student)
        findings = _examiner().explain(examination) if explain else examination.findings
    except KeyboardInterrupt:
        # It is raised again, so that "Run All" ends. IPython shows it as this sentence alone.
        interrupt = KeyboardInterrupt(INTERRUPTED)
        interrupt._render_traceback_ = lambda: [INTERRUPTED]  # type: ignore[attr-defined]
        raise interrupt from None
    deciding = (error for error in errors if error.message in findings.deciding.reason)
    return _Attempt(findings, next(deciding, None))


def _callers_variables() -> Namespace:
    """The notebook's variables: those of whoever called the function that calls this one."""
    return sys._getframe(2).f_globals


def _as_code(names: list[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


@cache
def _facts() -> Any:
    """What the release wrote down about the assignment."""
    return json.loads((FOLDER / "handout.json").read_bytes())


@cache
def _assert_log() -> AssertLog:
    return AssertLog([test for _, test in _all_tests() if test is not None])


@cache
def _examiner() -> RecordedExaminer:
    recording = json.loads((FOLDER / "recorded.json").read_bytes())
    return RecordedExaminer(Suite(FOLDER / "visible_checks.py"), recording)
