"""The `selfcheck` package of a handout: the visible checks, recorded replies, and the code that runs them."""

import ast
import json
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ..checks.libraries import ALWAYS_INSTALLED, package_of
from ..course.config import CONFIG_FILE
from ..course.course import LOCAL_BOOK, Course
from ..model.assignment import Assignment, Notebook
from ..model.code import imported_modules, needed_for, parsed
from ..model.errors import LensesError
from ..model.folded_cell import DATA, PACKAGE, Files, FoldedCell
from ..model.reminders import with_reminders
from .bench import Bench
from .recording import recorded_replies

RECORDING = f"{PACKAGE}recorded.json"
LIBRARY = Path(__file__).parents[1] / "checks"
STARTUP = LIBRARY / "startup.py"
IMPORT_OF_CHECKS = "from autograder.checks import"
CHECKS_DOCSTRING = '"""The checks that `check` runs. Grading runs these and more, on other inputs."""'
INIT = '''"""The self-check for this assignment."""

from .startup import put_data_in_place, require_python_and_libraries

require_python_and_libraries()

from .checks.selfcheck import answered, begin, check, summary

__all__ = ["answered", "check", "summary"]
'''


def folded_cell_for(course: Course, bench: Bench, data: Files) -> FoldedCell:
    """The cell that carries this assignment's self-check, and these of its files."""
    needs = _needed_modules(course, bench)
    texts = {
        "__init__.py": INIT,
        "startup.py": STARTUP.read_text("utf-8"),
        "visible_checks.py": visible_checks(bench).replace(IMPORT_OF_CHECKS, "from .checks import"),
        "handout.json": json.dumps(_facts(course, bench.assignment, needs)),
        "recorded.json": json.dumps(recorded_replies(bench)),
    }
    for path in set(LIBRARY.rglob("*.py")) - {STARTUP}:
        texts[f"checks/{path.relative_to(LIBRARY).as_posix()}"] = path.read_text("utf-8")
    files = {PACKAGE + name: text.encode() for name, text in texts.items()}
    files |= {DATA + name: content for name, content in data.items()}
    return FoldedCell(files, course.book_address, needs)


def visible_checks(bench: Bench) -> str:
    """The part of the file of checks that students get, or "" if the assignment has none."""
    if not bench.assignment.checks:
        return ""
    checks = [*bench.suite.checks, *bench.suite.hints]
    visible = {check.name.partition("[")[0] for check in checks if check.visible}
    return visible_part(bench.assignment.checks, visible)


def _facts(course: Course, assignment: Assignment, needs: list[str]) -> dict[str, Any]:
    """All that the self-check knows of the assignment, apart from its checks and the recording."""
    return {
        "name": assignment.name,
        "source": assignment.digest,
        "notebooks": {f"{notebook.name}.ipynb": _questions(notebook) for notebook in assignment.notebooks},
        "seconds": course.limits.cell_seconds,
        "needs": {module: package_of(module) for module in needs},
        "libraries": _modules_in_grading(course, assignment),
        "local_book": LOCAL_BOOK,
    }


def _questions(notebook: Notebook) -> dict[str, Any]:
    """An ordinary test cell is known by its text when it is run. A question that has checks has no such text."""
    tested = notebook.with_role("check", "asserts")
    wholly_hidden = [cell.id for cell in tested if parsed(cell.handout) == []]
    tests = {cell.id: with_reminders(cell.handout) if cell.role == "asserts" else None for cell in tested}
    return {
        "tests": {question: test for question, test in tests.items() if question not in wholly_hidden},
        "wholly_hidden": wholly_hidden,
        "written": len(notebook.with_role("written", "task")),
    }


def _needed_modules(course: Course, bench: Bench) -> list[str]:
    """The libraries that the handout imports before a student has typed anything."""
    imported = {module.partition(".")[0] for code in _given_code(bench) for module in imported_modules(code)}
    return sorted({"numpy", "pytest"} | (imported & {*ALWAYS_INSTALLED, *course.settings.libraries}))


def _given_code(bench: Bench) -> Iterator[str]:
    assignment = bench.assignment
    yield visible_checks(bench)
    yield from (cell.handout for notebook in assignment.notebooks for cell in notebook.cells if cell.kind == "code")
    yield from (code.decode(errors="replace") for name, code in assignment.files.items() if name.endswith(".py"))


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
    return "\n".join(pieces) + "\n"
