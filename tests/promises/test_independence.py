"""Students are independent: no result depends on who else is in the batch, or on the order."""

import json
import os
import random
import signal
from unittest import mock

import pytest
from homework import Homework, question
from ordinary import assert_cell, cell, notebook_of
from support import grade, hand_in

from autograder.course.course import Course
from autograder.grading import worker
from autograder.grading.setup import Setup
from autograder.model.submission import Submission

# The reference keeps state and draws unseeded numbers, which is where one student could leave a trace for the next.
SOURCE = {
    "tally": "SEEN = []\ndef tally(n):\n    SEEN.append(n)\n    while n > 99: pass\n    return len(SEEN)",
    "twice": "def twice(n):\n    return 2 * n",
    "noise": "import random\ndef noise(n):\n    return 0 * random.random() + n",
}
CHECKS = """
import random
import pytest
from autograder.checks import expect_close

@pytest.mark.question("tally")
def test_tally(student):
    expect_close(student.tally(1), 1)

@pytest.mark.question("twice")
def test_twice(student, reference):
    expect_close(student.twice(3), 6)

@pytest.mark.question("noise")
def test_noise(student, reference):
    n = random.randrange(1000)
    assert reference.noise(student.noise(n)) == n, f"It fails for {n}."
"""
WRONG_TALLY = "def tally(n):\n    return 0"
CLASS = {
    "right": {},
    "leans on the reference": {"tally": WRONG_TALLY, "twice": "def twice(n):\n    return 2 * n * tally(1)"},
    "wears it out": {"tally": WRONG_TALLY, "twice": "def twice(n):\n    return [tally(1) for _ in range(5)]"},
    "hangs it": {"tally": WRONG_TALLY, "twice": "def twice(n):\n    return tally(100)"},
    "feeds it junk": {"noise": "def noise(n):\n    return 0.5"},
    "loads a library": {"twice": "import pandas\ndef twice(n):\n    return 2 * n"},
    "asks what is loaded": {"twice": "import sys\ndef twice(n):\n    return 2 * n + ('pan' 'das' in sys.modules)"},
    "leaves a file": {"twice": "import tempfile\nopen(tempfile.gettempdir() + '/left', 'x')\n" + SOURCE["twice"]},
    "crashes": {"tally": "import os\ndef tally(n):\n    os._exit(1)"},
}


def notebook(**answers):
    pairs = (
        (cell(f"{name}_answer", answers.get(name, code), solution=True), assert_cell(name, f'check("{name}")', 1))
        for name, code in SOURCE.items()
    )
    return notebook_of([item for pair in pairs for item in pair])


def test_any_order_and_any_company_give_the_result_that_a_student_gets_alone(tmp_path):
    (tmp_path / "source" / "hw").mkdir(parents=True)
    (tmp_path / "source" / "hw" / "hw.ipynb").write_text(json.dumps(notebook()))
    (tmp_path / "source" / "hw" / "test_hw.py").write_text(CHECKS)
    (tmp_path / "nbgrader_config.py").write_text("c.Limits.cell_seconds = 0.5")
    setup, rng = Setup.of(Course.open(tmp_path), "hw"), random.Random(0)

    def batch(students):
        grader = worker.Grader(setup, worker.templates())
        files = {name: {"hw.ipynb": json.dumps(notebook(**CLASS[name])).encode()} for name in students}
        results = [(name, grader.grade(name, Submission(files[name]))) for name in students]
        grader.close()
        return results

    alone = dict(pair for name in CLASS for pair in batch([name]))
    assert [alone[name].score for name in ("right", "leans on the reference", "asks what is loaded")] == [3, 2, 3]
    for name, result in batch(rng.sample(list(CLASS) * 2, 2 * len(CLASS))):
        assert result == alone[name]


def grade_or_die(setup, student, submission):
    if student == "fatal":
        os.kill(os.getpid(), signal.SIGKILL)
    return worker.grade_submission(setup, student, submission)


@pytest.mark.slow
def test_a_submission_that_kills_its_worker_costs_the_others_nothing(tmp_path, monkeypatch):
    course = Homework(tmp_path, question("q", "n = 7", "assert n == 7"))
    for student in ("a", "fatal", "z"):
        course.hand_in(student, course.solved())
    monkeypatch.syspath_prepend(os.path.dirname(__file__))  # noqa: PTH120
    with mock.patch("autograder.grading.batch.grade_submission", __import__("test_independence").grade_or_die):
        records = grade(tmp_path, "hw")
    assert {student: record["score"] for student, record in records.items()} == {"a": 1, "fatal": None, "z": 1}
    assert grade(tmp_path, "hw")["fatal"]["score"] == 1


def test_thousands_of_copies_of_a_cell_are_graded(tmp_path):
    course = Homework(tmp_path, question("q", "n = 7", "assert n == 7"))
    prompt, answer, test = course.solved()
    copies = [prompt | {"source": f"Note {number}: " + "so " * 300} for number in range(4000)]
    hand_in(tmp_path, "a", notebook_of([*copies, answer, test]), "hw.ipynb", "hw")
    assert grade(tmp_path, "hw")["a"]["score"] == 1
