"""Notebooks damaged at random, graded for real, with pytest checks and with ordinary assert cells."""

import copy
import json
import random

import pytest
from ordinary import ANSWERS, make_ordinary_course, ordinary_notebook
from support import RIGHT, make_course, travel_notebook

from autograder.course.course import Course
from autograder.grading.setup import Setup
from autograder.grading.worker import grader_for
from autograder.model.submission import Submission


def damage(cells, rng):
    at = rng.randrange(len(cells))
    match rng.choice(["drop", "copy", "move", "strip one", "strip all", "retype"]):
        case "drop":
            del cells[at]
        case "copy":
            cells.insert(rng.randrange(len(cells)), copy.deepcopy(cells[at]))
        case "move":
            cells.insert(rng.randrange(len(cells)), cells.pop(at))
        case "retype":
            cells[at]["cell_type"] = rng.choice(["code", "markdown", "raw"])
        case how:
            keys = rng.choice([["metadata"], ["metadata", "id"]])
            for cell in cells if how == "strip all" else [cells[at]]:
                for key in keys:
                    cell.pop(key, None)


@pytest.mark.parametrize("rounds", [40, pytest.param(300, marks=pytest.mark.slow)])
@pytest.mark.parametrize("style", ["checks", "asserts"])
def test_damage_never_crashes_rewards_a_blank_or_silently_loses_an_answer(tmp_path, style, rounds):
    make, notebook_with, answers, name = {
        "checks": (make_course, travel_notebook, RIGHT, "travel"),
        "asserts": (make_ordinary_course, ordinary_notebook, ANSWERS, "basics"),
    }[style]
    setup = Setup.of(Course.open(make(tmp_path)), name)
    stubs = {cell.id: cell.handout for cell in setup.assignment.notebooks[0].cells if cell.id in answers}
    rng, flagged = random.Random(0), 0
    for _ in range(rounds):
        notebook = notebook_with(**{key: stub for key, stub in stubs.items() if rng.random() < 0.25})
        for _ in range(rng.randint(1, 4)):
            damage(notebook["cells"], rng)
        result = grader_for(setup).grade("x", Submission({f"{name}.ipynb": json.dumps(notebook).encode()}, ()))
        survives = {key for key, text in answers.items() if text in [cell["source"] for cell in notebook["cells"]]}
        story = json.dumps([result.record(), [(c.get("id"), c["cell_type"], c["source"]) for c in notebook["cells"]]])
        flagged += result.needs_attention
        assert result.graded
        for question in result.questions:
            if f"{question.id}_answer" not in survives:
                assert question.score == 0, story
            elif not result.needs_attention:
                assert question.score == question.max_score, story
        assert "why" not in survives or result.answers[f"{name}/why"] or result.needs_attention, story
    assert flagged < 0.6 * rounds  # flagging everything would pass the checks above
