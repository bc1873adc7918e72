"""`lenses gradescope`: one assignment, the engine and two scripts, as a zip."""

import ast
import contextlib
import io
import json
import pickle
import sys
import zipfile
from dataclasses import dataclass, replace
from importlib import metadata
from pathlib import Path

from ..authoring.generated import submission
from ..course.settings import CONFIG_FILE, Course
from ..course.writing import write_atomically
from ..model.assignment import Assignment
from ..model.code import statements
from ..model.errors import LensesError
from .container import Bundle
from .results import not_graded

HERE = Path(__file__).parent
ENGINE = """
    __init__.py checks/*.py model/*.py sandbox/**/*.py grading/**/*.py
    lms/__init__.py lms/collecting/__init__.py lms/collecting/entries.py lms/collecting/reading.py
    gradescope/__init__.py gradescope/container.py gradescope/results.py
"""
ENGINE_NEEDS = {"ipython", "matplotlib", "numpy", "psutil", "py-landlock", "pyseccomp", "pytest"}
# The default container has 768 MB, which the grader and the reference share, and 300 seconds of processor time.
CEILINGS = {
    "memory_mb": 448,
    "reply_mb": 8,
    "notebook_mb": 32,
    "submission_mb": 64,
    "cell_seconds": 30,
    "submission_seconds": 200,
}
VISIBILITIES = ("after_published", "after_due_date", "visible", "hidden")


@dataclass(frozen=True)
class Gradescope:
    """The settings under `c.Gradescope`."""

    # Results that show at once let a student try one submission after another against the hidden checks.
    visibility: str = "after_published"
    packages: tuple[str, ...] = ()  # that students may import, though the assignment does not


def write_bundle(root: Path, name: str, out: Path | None) -> Path:
    course = Course.open(root)
    assignment, settings = course.assignment(name), course.section(Gradescope)
    if settings.visibility not in VISIBILITIES:
        raise LensesError(f"{CONFIG_FILE}: c.Gradescope.visibility must be one of {', '.join(VISIBILITIES)}.")
    if isinstance(settings.packages, str):
        raise LensesError(f"{CONFIG_FILE}: c.Gradescope.packages must be a list, such as [{settings.packages!r}].")
    out = out or course.report(name).with_name(f"{name}-gradescope.zip")
    if out.is_dir() or out.suffix.lower() != ".zip":
        raise LensesError(f"--out must name a .zip file, not {out}.")
    limits = replace(course.limits, **{key: min(vars(course.limits)[key], most) for key, most in CEILINGS.items()})
    book = course.settings.book_url and course.book_link("", out)
    contents = Bundle(assignment, course.seed(), limits, submission(assignment), book, settings.visibility)
    unfinished = not_graded("The grader was stopped before it finished.")
    engine = [path for pattern in ENGINE.split() for path in sorted(HERE.parent.glob(pattern))]
    files = {
        **{script: (HERE / script).read_bytes() for script in ("setup.sh", "run_autograder")},
        "python-version": f"{sys.version_info.major}.{sys.version_info.minor}".encode(),
        "requirements.txt": "".join(f"{line}\n" for line in _requirements(assignment, settings)).encode(),
        "unfinished.json": json.dumps(unfinished).encode(),
        "contents.pickle": pickle.dumps(contents),
        **{path.relative_to(HERE.parents[1]).as_posix(): path.read_bytes() for path in engine},
    }
    write_atomically(out, _zipped(files))
    return out


def _requirements(assignment: Assignment, settings: Gradescope) -> list[str]:
    """Pinned to what is installed here, so that both places give the same scores."""
    providers = metadata.packages_distributions()
    imported = {package for module in _imported(assignment) - {"autograder"} for package in providers.get(module, ())}
    lines = []
    for package in sorted(ENGINE_NEEDS | {package.lower() for package in [*imported, *settings.packages]}):
        with contextlib.suppress(metadata.PackageNotFoundError):
            package += "==" + metadata.version(package).partition("+")[0]  # no index has a local build's suffix
        lines.append(package)
    return lines


def _imported(assignment: Assignment) -> set[str]:
    cells = [cell.solution for notebook in assignment.notebooks for cell in notebook.cells if cell.kind == "code"]
    helpers = [data.decode(errors="replace") for name, data in assignment.files.items() if name.endswith(".py")]
    modules = set()
    for text in [*cells, *helpers, assignment.checks, assignment.mistakes.code]:
        for node in (node for statement in statements(text) or [] for node in ast.walk(statement)):
            if isinstance(node, ast.Import):
                modules |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                modules.add(node.module)
    return {module.partition(".")[0] for module in modules}


def _zipped(files: dict[str, bytes]) -> bytes:
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if content.startswith(b"#!") else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return stream.getvalue()
