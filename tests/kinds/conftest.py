import shutil

import pytest
from support import REPO

from autograder.authoring.bench import Bench
from autograder.authoring.generated import submission
from autograder.authoring.recording import recorded_replies
from autograder.authoring.selfcheck_package import visible_checks
from autograder.checks.reaching.actions import call_in
from autograder.checks.replay import RecordedExaminer
from autograder.course.course import Course
from autograder.grading.setup import Setup
from autograder.grading.worker import grader_for


class Tried:
    """One assignment, to which answers are put in real grading and in the self-check."""

    def __init__(self, root, name, settings=""):
        (root / "nbgrader_config.py").write_text((REPO / "nbgrader_config.py").read_text() + settings + "\n")
        (root / ".lenses").mkdir()
        (root / ".lenses" / "seed").write_text("the same inputs in every run")
        self.root, self.setup = root, Setup.of(Course.open(root), name)
        self.recorded = None

    def result(self, solved=True, **answers):
        return grader_for(self.setup).grade("student", submission(self.setup.assignment, solved, answers))

    def lost(self, **answers):
        """The questions that lose points when all others have the model answer."""
        return {one.id: one for one in self.result(**answers).questions if one.score != one.max_score}

    def self_check(self, question, code):
        if self.recorded is None:
            bench = Bench(grader_for(self.setup))
            self.recorded = RecordedExaminer(bench.suite_of(visible_checks(bench)), recorded_replies(bench))
        namespace = {"__name__": "__main__"}
        exec(f"import numpy as np, pandas as pd, matplotlib.pyplot as plt\n{code}", namespace)
        return self.recorded.assess(question, lambda call: call_in(namespace, call))


@pytest.fixture(scope="module")
def weather(tmp_path_factory):
    """The authoring guide's assignment, which has a question of each kind."""
    root = tmp_path_factory.mktemp("weather")
    shutil.copytree(REPO / "docs" / "example" / "weather", root / "solutions" / "weather")
    return Tried(root, "weather")


@pytest.fixture(scope="module")
def assignment_of(tmp_path_factory):
    """Makes an assignment from its solutions by name, and the text of its checks."""

    def make(solutions, checks, settings=""):
        root = tmp_path_factory.mktemp("course")
        folder = root / "solutions" / "hw"
        folder.mkdir(parents=True)
        cells = ["import numpy as np\nfrom selfcheck import check"]
        for name, code in solutions.items():
            cells += [f"### BEGIN SOLUTION\n{code.strip()}\n### END SOLUTION", f'check("{name}", points=1)']
        (folder / "hw.md").write_text("\n\n".join(f"```python\n{cell}\n```" for cell in cells))
        imports = "import numpy as np\nimport pytest\nfrom autograder.checks import *\n"
        (folder / "test_hw.py").write_text(imports + checks)
        return Tried(root, "hw", settings)

    return make
