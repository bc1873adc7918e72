"""An ordinary nbgrader course: assert cells, the default folders, and no mention of this package."""

import json

from support import new_cell

ANSWERS = {
    "double_answer": "def double(x):\n    return x * int(Path('factor.txt').read_text())",
    "root_answer": "root = math.sqrt(49)",
    "halves_answer": "def halves(values):\n    return [value / 2 for value in values]",
    "why": "Because it is even.",
}
HIDDEN = "### BEGIN HIDDEN TESTS\nassert double(-4321) == -8642\n### END HIDDEN TESTS"
SCHEME = "=== BEGIN MARK SCHEME ===\nOne point per comment.\n=== END MARK SCHEME ==="


def cell(grade_id, source, kind="code", points=None, **flags):
    about = {"schema_version": 3, "grade_id": grade_id, "grade": False, "solution": False, "locked": False}
    about |= {"task": False, **flags} | ({} if points is None else {"points": points})
    return new_cell(source, kind) | {"id": grade_id, "metadata": {"nbgrader": about}}


def assert_cell(grade_id, source, points):
    return cell(grade_id, source, points=points, grade=True, locked=True)


def notebook_of(cells, language="python"):
    kernel = {"name": "python3" if language == "python" else language, "display_name": language, "language": language}
    return {"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 5}


def ordinary_notebook(source=False, **answers):
    """6 automatic points (double 2, root 1, halves 3), a written answer worth 1 and a task worth 2."""
    text = ANSWERS | answers
    return notebook_of(
        [
            new_cell("import math\nfrom pathlib import Path") | {"id": "imports"},
            cell("double_prompt", "Write a function that doubles its argument.", "markdown", locked=True),
            cell("double_answer", text["double_answer"], solution=True),
            assert_cell("double", "assert double(2) == 4" + f"\n{HIDDEN}" * source, 2),
            cell("root_prompt", "Set `root` to the square root of 49.", "markdown", locked=True),
            cell("root_answer", text["root_answer"], solution=True),
            assert_cell("root", "assert root == 7", 1),
            cell("halves_answer", text["halves_answer"], solution=True),
            assert_cell("halves", "sum(halves([n])[0] == n / 2 for n in (2, 4, 5))", 3),
            cell("why", text["why"], "markdown", 1, grade=True, solution=True),
            cell("style", "Comment your code." + f"\n{SCHEME}" * source, "markdown", 2, task=True, locked=True),
        ]
    )


def make_ordinary_course(root, notebook=None):
    folder = root / "source" / "basics"
    folder.mkdir(parents=True)
    (folder / "basics.ipynb").write_text(json.dumps(notebook or ordinary_notebook(source=True)))
    (folder / "factor.txt").write_text("2")
    return root
