"""The `selfcheck` folder of a handout: the visible checks, recorded replies, and the code that runs them."""

import ast
import json
from importlib.util import find_spec
from pathlib import Path

from ..checks.libraries import ALWAYS_INSTALLED
from ..course.config import CONFIG_FILE
from ..course.course import Course
from ..model.assignment import Assignment
from ..model.code import imported_modules, needed_for
from ..model.errors import LensesError
from .bench import Bench
from .recording import recorded_replies

RECORDING = "selfcheck/recorded.json"
VISIBLE_CHECKS = "selfcheck/visible_checks.py"
LIBRARY = Path(__file__).parents[1] / "checks"
CHECKS_DOCSTRING = '"""The checks that `check` runs. Grading runs these and more, on other inputs."""'
INIT = '''"""The self-check for this assignment. Keep this folder beside the notebook; there is no need to open it."""

from .checks.selfcheck import answered, check, summary

__all__ = ["answered", "check", "summary"]
'''


def selfcheck_files(course: Course, bench: Bench) -> dict[str, bytes]:
    """The files of the folder, by their paths in the handout."""
    assignment = bench.assignment
    recording = {
        "source": assignment.digest,
        "book": course.book_address,
        "written": sum(len(notebook.with_role("written", "task")) for notebook in assignment.notebooks),
        "libraries": _modules_in_grading(course, assignment),
        **recorded_replies(bench),
    }
    visible = {check.name.partition("[")[0] for check in bench.suite.checks if check.visible}
    return {
        "selfcheck/__init__.py": INIT.encode(),
        VISIBLE_CHECKS: visible_part(assignment.checks, visible).encode(),
        RECORDING: f"{json.dumps(recording)}\n".encode(),
        **{f"selfcheck/checks/{path.name}": path.read_bytes() for path in sorted(LIBRARY.glob("*.py"))},
    }


def _modules_in_grading(course: Course, assignment: Assignment) -> list[str]:
    """What students can count on. It comes from the course alone, so a handout is the same on every machine."""
    declared = course.settings.libraries
    if isinstance(declared, str) or not all(name.isidentifier() and find_spec(name) for name in declared):
        raise LensesError(f"{CONFIG_FILE}: c.Lenses.libraries must list modules that are installed, not {declared!r}.")
    cells = [cell for notebook in assignment.notebooks for cell in notebook.cells if cell.kind == "code"]
    imported = {module.partition(".")[0] for cell in cells for module in imported_modules(cell.solution)}
    supplied = {name.partition("/")[0].removesuffix(".py") for name in assignment.files if name.endswith(".py")}
    return sorted({*ALWAYS_INSTALLED, *declared, *imported, *supplied})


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
