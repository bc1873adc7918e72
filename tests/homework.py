"""Ordinary assignments made to order, and hand-ins for them, graded in the tests' own process."""

import copy
import json
import re

from ordinary import assert_cell, cell, notebook_of
from support import new_cell

from autograder.course.course import Course
from autograder.grading.setup import Setup
from autograder.grading.worker import grader_for
from autograder.model.submission import Submission

HIDDEN_REGION = re.compile(r"\n?### BEGIN HIDDEN TESTS.*?### END HIDDEN TESTS", re.DOTALL)


def hidden(code):
    return f"### BEGIN HIDDEN TESTS\n{code}\n### END HIDDEN TESTS"


def question(name, answer, test, points=1):
    """A prompt, an answer cell called NAME_answer, and an assert cell called NAME."""
    prompt = new_cell(f"Now answer the question about {name}.", "markdown") | {"id": f"{name}_prompt"}
    return [prompt, cell(f"{name}_answer", answer, solution=True), assert_cell(name, test, points)]


class Homework:
    """A course whose one assignment, "hw", has these cells."""

    def __init__(self, root, cells, settings="", files=None):
        self.root, self.cells, self.files = root, cells, files or {}
        folder = root / "source" / "hw"
        folder.mkdir(parents=True)
        (root / "nbgrader_config.py").write_text(f"c = get_config()\n{settings}\n")
        (folder / "hw.ipynb").write_text(json.dumps(notebook_of(cells)))
        for name, text in self.files.items():
            (folder / name).write_text(text)

    def solved(self, *extra, **answers):
        """The handout's cells with the model answers or the named ones, and with new code cells at the end."""
        cells = copy.deepcopy(self.cells)
        for item in cells:
            item["source"] = answers.get(item["id"], HIDDEN_REGION.sub("", item["source"]))
        return cells + [new_cell(code) for code in extra]

    def hand_in(self, student, cells):
        path = self.root / "submitted" / student / "hw" / "hw.ipynb"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(notebook_of(cells)))

    def result(self, cells):
        """One submission's result, before the reference's findings are applied."""
        if not hasattr(self, "setup"):
            self.setup = Setup.of(Course.open(self.root), "hw")
        submission = Submission({"hw.ipynb": json.dumps(notebook_of(cells)).encode()})
        return grader_for(self.setup).grade("student", submission)
