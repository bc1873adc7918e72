"""An existing nbgrader course, unchanged."""

import json
import shutil
from importlib.util import find_spec
from pathlib import Path

import pytest
from homework import Homework, question
from nbgrader.api import Gradebook
from ordinary import assert_cell, cell, make_ordinary_course, notebook_of, ordinary_notebook
from support import grade, hand_in, lenses, run, scores


def gradebook_scores(root, assignment):
    with Gradebook(f"sqlite:///{root}/gradebook.db") as gradebook:
        submissions = gradebook.assignment_submissions(assignment)
        totals = {submission.student.id: (submission.score, submission.max_score) for submission in submissions}
        return totals, {
            (submission.student.id, notebook.name, given.name): (given.auto_score, given.needs_manual_grade)
            for submission in submissions
            for notebook in submission.notebooks
            for given in notebook.grades
        }


@pytest.mark.slow
def test_nbgraders_own_example_gets_the_same_score_in_every_cell(tmp_path):
    guide = Path(find_spec("nbgrader").origin).parent / "docs" / "source" / "user_guide"
    for course in ("stock", "ours"):
        shutil.copytree(guide / "source" / "ps1", tmp_path / course / "source" / "ps1")
        shutil.copytree(guide / "submitted", tmp_path / course / "submitted")
    run(tmp_path / "stock", "nbgrader", "generate_assignment", "ps1")
    run(tmp_path / "stock", "nbgrader", "autograde", "ps1")
    grade(tmp_path / "ours", "ps1")
    stock = gradebook_scores(tmp_path / "stock", "ps1")
    assert stock[0] == {"bitdiddle": (1.5, 13), "hacker": (3.0, 13)}
    assert gradebook_scores(tmp_path / "ours", "ps1") == stock
    grade(tmp_path / "stock", "ps1")  # and on top of a gradebook that nbgrader made
    assert gradebook_scores(tmp_path / "stock", "ps1") == stock


def test_hidden_tests_partial_credit_tasks_and_supporting_files(tmp_path):
    root = make_ordinary_course(tmp_path)
    notebooks = {
        "right": ordinary_notebook(),
        "hard-coded": ordinary_notebook(double_answer="def double(x):\n    print(x)\n    return 4"),
        "partial": ordinary_notebook(halves_answer="def halves(values):\n    return [value // 2 for value in values]"),
        "noisy": ordinary_notebook(root_answer="import warnings\nwarnings.warn('x')\nroot = 7"),
        "test-edited": ordinary_notebook(root_answer="root = 1"),
    }
    notebooks["test-edited"]["cells"][6]["source"] = "assert root == 1"
    for student, notebook in notebooks.items():
        hand_in(root, student, notebook, "basics.ipynb", "basics")
    hand_in(root, "right", b"3", "factor.txt", "basics")
    records = grade(root, "basics")
    assert {student: record["score"] for student, record in records.items()} == {
        "right": 6, "hard-coded": 4, "partial": 5, "noisy": 6, "test-edited": 5,
    }  # fmt: skip
    assert gradebook_scores(root, "basics")[1]["right", "basics", "style"] == (None, True)
    marker, student = (
        root / "autograded/hard-coded/basics/basics.ipynb",
        root / "feedback/hard-coded/basics/basics.html",
    )
    for secret in ("4321", "One point per comment"):
        assert secret in marker.read_text()
        assert secret not in student.read_text() + str(records)


def test_a_last_value_must_be_a_real_score(tmp_path):
    endings = {
        "np.float64(0.5)": 0.5,
        "False": 0,
        "np.False_": 0,
        "-1": 0,
        "np.nan": 0,
        "True": 2,
        "'ok'": 2,
        "7": None,
    }
    cells = [item for n in range(len(endings)) for item in question(f"t{n}", "value = 2", "value", points=2)]
    course = Homework(tmp_path, cells)
    answers = {f"t{n}_answer": f"import numpy as np\nvalue = {ending}" for n, ending in enumerate(endings)}
    course.hand_in("a", course.solved(**answers))
    record = grade(tmp_path, "hw")["a"]
    assert list(scores(record).values()) == list(endings.values())
    assert (record["status"], record["questions"][-1]["outcome"]) == ("needs_attention", "grader_error")


def test_notebooks_of_one_shape_are_told_apart_and_a_mended_locked_cell_wins(tmp_path):
    def part(number, rows="rows.append(3)"):
        return notebook_of(
            [
                cell("data", f"rows = []\n{rows}", locked=True),
                cell("prompt", f"This is problem number {number}.", "markdown", locked=True),
                cell("answer", f"def solve():\n    return {number}", solution=True),
                assert_cell("test", "assert rows == [3]\nassert solve() > 0", number),
            ]
        )

    folder = tmp_path / "source" / "ps"
    folder.mkdir(parents=True)
    for number in (1, 10):
        (folder / f"problem{number}.ipynb").write_text(json.dumps(part(number)))
        hand_in(tmp_path, "named", part(number, "rows.append(4)"), f"problem{number}.ipynb", "ps")
        hand_in(tmp_path, "renamed", part(number), f"Part {number + 1}.ipynb", "ps")
    hand_in(tmp_path, "half", part(10), "problem10.ipynb", "ps")
    results = {student: (record["score"], record["status"]) for student, record in grade(tmp_path, "ps").items()}
    assert results == {"named": (11, "graded"), "renamed": (11, "graded"), "half": (10, "needs_attention")}


def test_another_kernel_language_is_refused(tmp_path):
    root = make_ordinary_course(tmp_path, notebook_of([assert_cell("t", "stopifnot(TRUE)", 1)], "R"))
    assert "is in R. Only Python" in lenses(root, "grade", "basics", ok=False).stderr
