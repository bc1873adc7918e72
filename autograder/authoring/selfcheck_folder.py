"""The `selfcheck` folder of a handout: the visible checks, recorded replies, and the code that runs them."""

import ast
import json
from pathlib import Path

from ..checks.proxy import log_of
from ..checks.replay import PUBLIC_SEED, write_recording
from ..course.settings import Course
from ..grading.grader import Grader
from ..grading.reference import LiveExaminer
from ..model.code import needed_for

RECORDING = "selfcheck/recorded.json"
VISIBLE_CHECKS = "selfcheck/visible_checks.py"
LIBRARY = Path(__file__).parents[1] / "checks"
CHECKS_DOCSTRING = '"""The checks that `check` runs. Grading runs these and more, on other inputs."""'
INIT = '''"""The self-check for this assignment. Keep this folder beside the notebook; there is no need to open it."""

from .checks.selfcheck import answered, check, summary

__all__ = ["answered", "check", "summary"]
'''


def visible_examiners(grader: Grader) -> dict[str, LiveExaminer]:
    """For each question, an examiner that judges as its self-check will."""
    examiners: dict[str, LiveExaminer] = {}
    for notebook in grader.assignment.notebooks:
        if asked := notebook.with_role("check"):
            live = LiveExaminer(grader.suite, PUBLIC_SEED, grader.examiner(notebook).session, grader.assignment, True)
            examiners |= {cell.id: live for cell in asked}
    return examiners


def selfcheck_files(course: Course, grader: Grader) -> dict[str, bytes]:
    assignment, examiners = grader.assignment, visible_examiners(grader)
    references = {
        check.name: log_of(examiner.rehearsal(check)[2])
        for question, examiner in examiners.items()
        for check in examiner.checks(question)
    }
    written = sum(len(notebook.with_role("written", "task")) for notebook in assignment.notebooks)
    about = {"source": assignment.digest, "book": course.book_address, "written": written}
    keys = {question: examiner.key(question) for question, examiner in examiners.items()}
    visible = {name.partition("[")[0] for name in references}
    return {
        "selfcheck/__init__.py": INIT.encode(),
        VISIBLE_CHECKS: visible_part(assignment.checks, visible).encode(),
        RECORDING: write_recording(about, references, keys).encode(),
        **{f"selfcheck/checks/{path.name}": path.read_bytes() for path in sorted(LIBRARY.glob("*.py"))},
    }


def visible_part(checks: str, visible: set[str]) -> str:
    """The imports, the visible checks, and only those helpers and fixtures that they use."""
    lines, pieces = checks.splitlines(), [CHECKS_DOCSTRING]
    for node in needed_for(visible, ast.parse(checks).body):
        start = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])]) - 1
        while start and not lines[start - 1].strip():  # with the blank lines above it
            start -= 1
        pieces += lines[start : node.end_lineno]
    return "\n".join(pieces).replace("from autograder.checks", "from .checks") + "\n"


def without_numbers(recording: bytes) -> object:
    """Recorded numbers differ in their last digits between machines, so the digest of their source stands for them."""
    try:
        return json.loads(recording) | {"references": None, "keys": None}
    except (ValueError, TypeError):
        return recording
