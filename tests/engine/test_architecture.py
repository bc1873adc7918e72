"""Imports point one way, as docs/architecture.md says."""

import ast
import sys
from importlib.util import resolve_name

import pytest
from support import REPO, run

# Each may import only from those before it.
ORDER = """
    errors files limits plain checks result assignment sandbox run repair course lms collect judge record report export
    task pool batch commands author gradescope hooks demo site cli
""".split()  # noqa: SIM905


def test_imports_point_one_way():
    backwards = set()
    for path in (REPO / "autograder").rglob("*.py"):
        parts = path.relative_to(REPO).with_suffix("").parts
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and node.level:
                module = resolve_name("." * node.level + (node.module or node.names[0].name), ".".join(parts[:-1]))
                if ORDER.index(module.split(".")[1]) > ORDER.index(parts[1]):
                    backwards.add((".".join(parts), module))
    assert not backwards


@pytest.mark.parametrize(
    ("module", "kept_out"),
    [
        ("sandbox.template", ["autograder.checks", "autograder.judge", "pytest", "nbgrader"]),
        ("judge.worker", ["nbgrader", "nbformat", "sqlalchemy", "IPython", "matplotlib"]),
        ("cli", ["numpy", "nbgrader", "rich"]),
    ],
)
def test_what_each_process_loads(tmp_path, module, kept_out):
    loaded = run(tmp_path, sys.executable, "-c", f"import sys, autograder.{module}; print(*sys.modules)").stdout.split()
    assert not set(kept_out) & set(loaded)
