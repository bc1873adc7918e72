"""Imports point one way, as docs/architecture.md says."""

import ast
import sys
from importlib.util import resolve_name

import pytest
from support import REPO, run

# Each may import only from those before it.
ORDER = [
    *("checks", "model", "sandbox", "course", "gradebook", "lms", "similarity", "reports", "grading"),
    *("marking", "authoring", "gradescope", "site", "hooks", "next_year", "cli"),
]


def entries_imported(code, package):
    """The entries of autograder/ that some code in `package` imports, however the import is spelt."""
    modules = []
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), package)
            modules += [f"{base}.{alias.name}" for alias in node.names]
    return {module.split(".")[1] for module in modules if module.startswith("autograder.")}


@pytest.mark.parametrize(
    "code", ["import autograder.cli", "from autograder import cli", "from .. import cli", "from ..cli.demo import x"]
)
def test_every_spelling_of_an_import_is_seen(code):
    assert entries_imported(code, "autograder.model") == {"cli"}


def test_imports_point_one_way():
    backwards = set()
    for path in (REPO / "autograder").rglob("*.py"):
        parts = path.relative_to(REPO).with_suffix("").parts
        for entry in entries_imported(path.read_text(), ".".join(parts[:-1])):
            if ORDER.index(entry) > ORDER.index(parts[1]):
                backwards.add((".".join(parts), entry))
    assert not backwards


@pytest.mark.parametrize(
    ("module", "kept_out"),
    [
        ("sandbox.guest.levels", ["autograder.grading", "pytest", "nbgrader"]),
        ("grading.worker", ["nbgrader", "nbformat", "sqlalchemy", "pytest", "IPython", "matplotlib"]),
        ("cli", ["numpy", "nbgrader", "rich"]),
    ],
)
def test_what_each_process_loads(tmp_path, module, kept_out):
    code = f"import sys, autograder.{module}; print(*sys.modules)"
    loaded = run(tmp_path, sys.executable, "-c", code).stdout.split()
    assert not set(kept_out) & set(loaded)
