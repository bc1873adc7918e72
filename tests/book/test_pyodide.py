"""Each handout under Pyodide, whose integers have 32 bits and whose LAPACK is another, against this Python."""

import json
import re
import shutil
import sys

import pytest
import wasm
from folded import with_model_answers
from support import REPO, run

from autograder.authoring.generated import as_answer
from autograder.checks.panel import FAILED, PASSED
from autograder.course.course import Course
from autograder.model.code import asked_names, placeholders
from autograder.model.folded_cell import folded_cells_in

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("pyodide")]


def can_run(handout):
    [cell] = folded_cells_in(handout.read_bytes())
    return set(cell.libraries) <= wasm.LIBRARIES


NAMES = sorted(handout.parent.name for handout in REPO.glob("exercises/*/*.ipynb") if can_run(handout))
SCRIPTS = wasm.STAND_IN.parent
NUMBER = re.compile(r"-?\d[\d,]*(?:\.\d+)?(?:e[-+]?\d+)?")
SAME = {"rel": 0.01, "abs": 1e-6}  # An overflow is out by far more.
# These questions return a plot, which the stand-in cannot draw.
NEED_MATPLOTLIB = {"plot_calibration"}
# These cells are there to show rounding error, which differs from one LAPACK to another.
ABOUT_ROUNDING = {"dummy-trap": {"solvers_demo"}}


def plan_for(assignment):
    """The code of the handout as released, with the reference's answers typed in, and the other answers to try."""
    (notebook,) = assignment.notebooks
    solved = with_model_answers(REPO / "exercises" / assignment.name / f"{notebook.name}.ipynb", notebook)
    code = [cell for cell in solved.cells if cell.cell_type == "code"]
    return {"ids": [cell.id for cell in code], "cells": [cell.source for cell in code], "trials": trials_of(assignment)}


def trials_of(assignment):
    cells = assignment.notebooks[0].with_role("answer")
    stubs = {question: cell.handout for cell in cells for question in asked_names(cell.handout)}
    trials = {}
    for kind, variants in {"mistake": assignment.mistakes, "right": assignment.right_answers}.items():
        for variant in variants.items:
            answer = as_answer(variants, variant.name, variant.question, stubs[variant.question])
            hint = variant.docstring if kind == "mistake" else ""
            is_value = variant.question in placeholders(stubs[variant.question])
            trial = {"question": variant.question, "answer": answer, "hint": hint, "is_value": is_value}
            trials[f"{kind} {variant.name}"] = trial
    return trials


@pytest.fixture(scope="module")
def plans():
    course = Course.open(REPO)
    return {name: plan_for(course.assignment(name)) for name in NAMES}


def shown_by(command, folder, plans):
    shutil.copytree(REPO / "exercises", folder / "exercises")
    shutil.copy(SCRIPTS / "trials.py", folder)
    (folder / "plans.json").write_text(json.dumps(plans))
    run(folder, *command)
    return json.loads((folder / "shown.json").read_bytes())


@pytest.fixture(scope="module")
def under_pyodide(plans, tmp_path_factory):
    return shown_by(["node", SCRIPTS / "run.mjs", wasm.distribution(), "."], tmp_path_factory.mktemp("pyodide"), plans)


@pytest.fixture(scope="module")
def here(plans, under_pyodide, tmp_path_factory):
    """The same run in this Python, with the same stand-in. To save time, it repeats only the surprising trials."""
    shorter = {name: plan | {"trials": surprises(plan, under_pyodide[name])} for name, plan in plans.items()}
    folder = tmp_path_factory.mktemp("here")
    (folder / "matplotlib").mkdir()
    shutil.copy(wasm.STAND_IN, folder / "matplotlib" / "__init__.py")
    return shown_by([sys.executable, "trials.py"], folder, shorter)


def lines_of(shown):
    """What the self-check said, without the stand-in's notes of what was drawn."""
    return [line for line in shown["text"].splitlines() if not line.startswith("drawn: ")]


def surprises(plan, shown):
    """The trials in which a mistake was not named, or a right answer did not pass."""
    found = {}
    for label, trial in plan["trials"].items():
        verdict, *lines = lines_of(shown["trials"][label])
        is_named = f"Likely mistake: {trial['hint']}" in lines
        expected = (FAILED.sign, True) if trial["hint"] else (PASSED.sign, False)
        if (verdict[0], is_named) != expected and not is_about_a_plot(trial["question"]):
            found[label] = trial
    return found


def numbers(shown):
    return [float(number.replace(",", "")) for number in NUMBER.findall(shown["text"])]


def is_about_a_plot(text):
    return any(question in text for question in NEED_MATPLOTLIB)


@pytest.mark.parametrize("name", NAMES)
def test_every_reference_answer_passes(under_pyodide, name):
    cells = under_pyodide[name]["cells"]
    assert [cell["text"] for cell in cells if not cell["ran"]] == []
    heading, *lines = lines_of(cells[-1])
    questions = lines[: int(re.match(r"\d+ of (\d+) questions pass", heading)[1])]
    assert questions
    assert [line for line in questions if not line.startswith(PASSED.sign) and not is_about_a_plot(line)] == []


@pytest.mark.parametrize("name", NAMES)
def test_every_known_mistake_is_named_and_every_other_right_answer_passes(plans, under_pyodide, here, name):
    assert plans[name]["trials"]
    # Where the answer is one value, naming a mistake would give it away, so the self-check sees only its form.
    for label, trial in surprises(plans[name], under_pyodide[name]).items():
        lines = lines_of(under_pyodide[name]["trials"][label])
        assert label.startswith("mistake") and trial["is_value"], label
        assert not any(line.startswith("Likely mistake") for line in lines), label
        assert lines == lines_of(here[name]["trials"][label]), label


@pytest.mark.parametrize("name", NAMES)
def test_no_result_depends_on_the_size_of_an_integer(plans, under_pyodide, here, name):
    assert (under_pyodide[name]["integer_bits"], here[name]["integer_bits"]) == (32, 64)
    results = zip(plans[name]["ids"], under_pyodide[name]["cells"], here[name]["cells"], strict=True)
    differing = {cell for cell, narrow, wide in results if numbers(narrow) != pytest.approx(numbers(wide), **SAME)}
    assert differing <= ABOUT_ROUNDING.get(name, set())
