"""Making a handout: nbgrader's own release, plus the self-check."""

import ast
import json
from pathlib import Path

from ..checks.proxy import log_of
from ..checks.replay import PUBLIC_SEED, write_recording
from ..course.settings import LOCAL_BOOK, Course
from ..grading.grader import Grader
from ..grading.reference import LiveExaminer
from ..model.code import needed_for

PACKAGE = Path(__file__).parents[1]
VISIBLE_CHECKS = '"""The checks that `check` runs. Grading runs these and more, on other inputs."""'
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


def selfcheck_files(grader: Grader, book: str) -> dict[str, str]:
    assignment, examiners = grader.assignment, visible_examiners(grader)
    references = {
        check.name: log_of(examiner.rehearsal(check)[2])
        for question, examiner in examiners.items()
        for check in examiner.checks(question)
    }
    written = sum(len(notebook.with_role("written", "task")) for notebook in assignment.notebooks)
    about = {"source": assignment.digest, "book": book, "written": written}
    keys = {question: examiner.key(question) for question, examiner in examiners.items()}
    library = sorted((PACKAGE / "checks").glob("*.py"))
    return {
        "__init__.py": INIT,
        "visible_checks.py": visible_part(assignment.checks, {name.partition("[")[0] for name in references}),
        "recorded.json": write_recording(about, references, keys),
        **{path.relative_to(PACKAGE).as_posix(): path.read_text(encoding="utf-8") for path in library},
    }


def visible_part(checks: str, visible: set[str]) -> str:
    """The imports, the visible checks, and only those helpers and fixtures that they use."""
    lines, pieces = checks.splitlines(), [VISIBLE_CHECKS]
    for node in needed_for(visible, ast.parse(checks).body):
        start = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])]) - 1
        while start and not lines[start - 1].strip():  # with the blank lines above it
            start -= 1
        pieces += lines[start : node.end_lineno]
    return "\n".join(pieces).replace("from autograder.checks", "from .checks") + "\n"


def add_selfcheck(course: Course, grader: Grader, folder: Path) -> None:
    """Complete the handout that nbgrader has written into `folder`."""
    book = course.settings.book_url.rstrip("/") + "/" if course.settings.book_url else LOCAL_BOOK
    for path in folder.glob("*.ipynb"):
        path.write_text(path.read_text(encoding="utf-8").replace(LOCAL_BOOK, book), encoding="utf-8")
    if grader.assignment.checks:
        for name, text in selfcheck_files(grader, book).items():
            (folder / "selfcheck" / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / "selfcheck" / name).write_text(text, encoding="utf-8")


def same_handout(one: Path, other: Path) -> bool:
    """Recorded numbers differ in their last digits between machines, so the digest of their source stands for them."""

    def contents(folder: Path) -> dict[Path, object]:
        found: dict[Path, object] = {}
        for path in folder.rglob("*"):
            if path.name == "recorded.json":
                found[path.relative_to(folder)] = json.loads(path.read_bytes()) | {"references": 0, "keys": 0}
            elif path.is_file() and not {"__pycache__", ".ipynb_checkpoints"} & set(path.parts):
                found[path.relative_to(folder)] = path.read_bytes()
        return found

    return contents(one) == contents(other)
