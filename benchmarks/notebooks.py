"""A style as files: an nbgrader source notebook, a class's submissions, and the same tests for otter."""

import random
from pathlib import Path
from typing import Any

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from .styles import Exercise, Style

NAME = "homework"
NOTEBOOK = f"{NAME}.ipynb"
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


def write_source(style: Style, course: Path) -> None:
    cells = [new_code_cell(style.setup)]
    for exercise in style.exercises:
        solution = f"    ### BEGIN SOLUTION\n    return {exercise.right}\n    ### END SOLUTION"
        points = len(exercise.conditions)
        cells += [
            new_markdown_cell(f"## {exercise.name}\n\nComplete `{exercise.signature}`, for {points} points."),
            _graded_cell(f"def {exercise.signature}:\n{solution}", f"{exercise.name}_answer", solution=True),
            _graded_cell(_test_cell(exercise), exercise.name, grade=True, locked=True, points=points),
            *([new_code_cell(exercise.then)] if exercise.then else []),
        ]
    write(new_notebook(cells=cells, metadata={"kernelspec": KERNEL}), course / "source" / NAME / NOTEBOOK)


def _graded_cell(source: str, grade_id: str, **flags: int) -> Any:
    plain = dict.fromkeys(["grade", "solution", "locked", "task"], False)
    return new_code_cell(source, metadata={"nbgrader": {"schema_version": 3, "grade_id": grade_id, **plain, **flags}})


def _test_cell(exercise: Exercise) -> str:
    if exercise.partial:
        first, *hidden = (f"credit += {condition}" for condition in exercise.conditions)
        before, after = ["credit = 0.0"], ["credit"]
    else:
        first, *hidden = (f"assert {condition}" for condition in exercise.conditions)
        before, after = [], []
    return "\n".join([*before, first, "### BEGIN HIDDEN TESTS", *hidden, "### END HIDDEN TESTS", *after])


def fill_in(style: Style, handout: Path, number: int) -> Any:
    """One student's notebook: about 65% of the answers right, 25% wrong and 10% blank, in code that is theirs alone."""
    rng, notebook = random.Random(number), nbformat.read(handout, as_version=4)
    answer_cells = [cell for cell in notebook.cells if cell.metadata.get("nbgrader", {}).get("solution")]
    for exercise, cell in zip(style.exercises, answer_cells, strict=True):
        if answer := rng.choices([exercise.right, exercise.wrong, ""], [65, 25, 10])[0]:
            cell.source = f"def {exercise.signature}:\n    value_{number} = {answer}\n    return value_{number}"
    if style.every_other_adds and number % 2:
        notebook.cells.append(new_code_cell(style.every_other_adds))
    notebook.cells.append(new_code_cell(f"attempt = {number}"))
    return notebook


def without_tests(notebook: Any) -> Any:
    """Otter keeps its tests in files, and should not be made to run them twice."""
    cells = [cell for cell in notebook.cells if not cell.metadata.get("nbgrader", {}).get("grade")]
    return new_notebook(cells=cells, metadata=notebook.metadata)


def otter_test(exercise: Exercise) -> str:
    cases = [(condition,) for condition in exercise.conditions] if exercise.partial else [exercise.conditions]
    lines = ["from otter.test_files import test_case", "OK_FORMAT = False", f"name = {exercise.name!r}"]
    for number, conditions in enumerate(cases):
        lines += [f"@test_case(points={len(conditions)})", f"def test_{number}(env):"]
        lines += [f"    assert eval({condition!r}, env)" for condition in conditions]
    return "\n".join(lines)


def write(notebook: Any, path: Path) -> None:
    path.parent.mkdir(parents=True)
    nbformat.write(notebook, path)
