"""The course's own assignments: their checks are sound, and their handouts are fresh and stand alone."""

import csv
import itertools
import re
import shutil
from pathlib import Path

import nbformat
import numpy as np
import pytest
from folded import with_model_answers
from nbclient import NotebookClient
from support import REPO, lenses, run

from autograder.authoring.bench import Bench
from autograder.authoring.generated import submission
from autograder.authoring.handout import is_up_to_date, make_handout
from autograder.course.bundled import copy_course
from autograder.course.course import Course
from autograder.grading.setup import Setup
from autograder.grading.worker import grader_for
from autograder.model.rubric import read_rubric

NAMES = sorted(folder.name for folder in (REPO / "solutions").iterdir())
NOT_NEEDED = {"autograder", "nbgrader", "pandas", "scipy"}
TAUGHT_IN = {"fuel": {"pandas", "scipy"}}
# What the model answers quote from the output of their notebooks.
QUOTED_FIGURES = {
    "price": ["0.1326", "0.1010", "0.0557", "-0.2185", "-0.0549", "0.0633", " 233", " 59"],
    "intercept-residual": ["85.92", "0.9552", "4,596", "0.353"],
    "rbf": ["1.40"],
    "dummy-trap": ["600.2", "1959.5"],
    "inference": ["39%", "43.1", "215.2"],
    "study": ["14.2 ± 6.2", "2.0 ± 9.3", "12.0 MPa", "8 of the 63", "0.34", "0.56", "4.3", "6.41", "2.85", "8.99"],
}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    copy_course(folder)
    (folder / ".lenses").mkdir()
    (folder / ".lenses" / "seed").write_text("tests")
    return folder


@pytest.mark.parametrize("name", NAMES)
def test_the_reference_gets_full_marks_and_the_handout_is_fresh(root, name):
    course = Course.open(root)
    bench = Bench(grader_for(Setup.of(course, name)))
    result = bench.grade_handout(solved=True)
    assert result.score == result.max_score > 0
    assert is_up_to_date(course, name, make_handout(course, bench)), f"Run `lenses release {name}`."


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_the_checks_are_sound(root, name):
    assert "up to date" in lenses(root, "release", name, "--check").stdout


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(("solved", "summary"), [(False, r"0 of \d+"), (True, r"(\d+) of \1")])
def test_run_all_in_a_handout_says_what_is_left(tmp_path, name, solved, summary):
    folder = tmp_path / "a földer"
    folder.mkdir()
    handout = shutil.copy(REPO / "exercises" / name / f"{name}.ipynb", folder)
    [source] = Course.open(REPO).assignment(name).notebooks
    notebook = with_model_answers(handout, source) if solved else nbformat.read(handout, as_version=4)
    not_needed = NOT_NEEDED - TAUGHT_IN.get(name, set())
    notebook.cells.append(nbformat.v4.new_code_cell(f"import sys; assert not {not_needed} & set(sys.modules)"))
    NotebookClient(notebook, skip_cells_with_tag="none", resources={"metadata": {"path": folder}}).execute()
    assert re.match(f"{summary} questions pass", notebook.cells[-2].outputs[0].data["text/plain"])
    assert "grading may not have" not in notebook.cells[-2].outputs[0].data["text/plain"]
    if solved:
        printed = "".join(output.get("text", "") for cell in notebook.cells for output in cell.get("outputs", []))
        model_answers = "".join(cell.solution for cell in source.with_role("written"))
        for figure in QUOTED_FIGURES.get(name, []):
            assert figure in printed
            assert figure in model_answers


def test_there_are_enough_mistakes_and_right_answers(root):
    assignments = [Course.open(root).assignment(name) for name in NAMES]
    mistakes = [variant for assignment in assignments for variant in assignment.mistakes.items]
    assert len(mistakes) >= 60
    assert all(mistake.see for mistake in mistakes)
    for assignment in assignments:
        answered = [variant.question for variant in assignment.right_answers.items]
        assert all(answered.count(cell.id) >= 2 for cell in assignment.notebooks[0].with_role("check"))


@pytest.mark.parametrize(
    ("question", "code", "says"),
    [
        ("one_hot", "return np.array([[label == level for level in args[1]] for label in args[0]])", "but rank"),
        ("min_norm_fit", "X, y = args; return np.linalg.solve(X.T @ X, X.T @ y)", "normal equations"),
        ("min_norm_fit", "X, y = args; return np.linalg.inv(X.T @ X) @ X.T @ y", "normal equations"),
        ("null_direction", "return list(-1e3 * np.linalg.svd(args[0])[2][-1])", ""),
    ],
)
def test_falling_into_the_dummy_trap_costs_one_question(root, question, code, says):
    setup = Setup.of(Course.open(root), "dummy-trap")
    work = submission(setup.assignment, instead={question: f"def {question}(*args):\n    {code}"})
    questions = grader_for(setup).grade("a", work).record()["questions"]
    lost = [item for item in questions if item["score"] < item["max_score"]]
    assert [item["id"] for item in lost] == [question] * bool(says)
    assert all(says in item["message"] and item["mistake"] for item in lost)


SOLVE_FIRST = """
def hat_matrix(X):
    try:
        return X @ np.linalg.solve(X.T @ X, X.T)
    except np.linalg.LinAlgError:
        return X @ np.linalg.pinv(X, rtol=None)
"""
TEN_ROUNDS = """
def fit_huber(X, y, delta):
    w = np.linalg.lstsq(X, y)[0]
    for _ in range(10):
        w = fit_wls(X, y, np.maximum(np.abs(y - X @ w), delta))
    return w
"""
TIGHT = """
def diagnose(X, y):
    fitted = X @ np.linalg.lstsq(X, y)[0]
    r = y - fitted
    found = dict(
        curvature=curvature(X, y), funnel=funnel(fitted, r),
        correlated=np.corrcoef(r[1:], r[:-1])[0, 1], outliers=count_outliers(r),
    )
    thresholds = dict(curvature=15, funnel=0.25, correlated=0.3, outliers=6) | dict({})
    return next((fault for fault in found if found[fault] > thresholds[fault]), "ok")
"""
NEARLY_RIGHT = {
    "solve first": ("intercept-residual", "hat_matrix", SOLVE_FIRST),
    "default cut-off": ("intercept-residual", "hat_matrix", "def hat_matrix(X):\n    return X @ np.linalg.pinv(X)"),
    "ten rounds": ("inference", "fit_huber", TEN_ROUNDS),
    **{
        tight: ("study", "diagnose", TIGHT.format(tight))
        for tight in ("curvature=3", "funnel=0.08", "correlated=0.08", "outliers=2")
    },
}


@pytest.mark.parametrize(("name", "question", "code"), NEARLY_RIGHT.values(), ids=NEARLY_RIGHT)
def test_a_nearly_right_answer_loses_some_points(root, name, question, code):
    setup = Setup.of(Course.open(root), name)
    result = grader_for(setup).grade("a", submission(setup.assignment, instead={question: code}))
    [lost] = [item for item in result.questions if item.outcome != "passed"]
    assert lost.id == question
    assert lost.max_score / 2 < lost.score < lost.max_score


def reference_answers(root, name):
    namespace = {"np": np}
    for cell in Course.open(root).assignment(name).notebooks[0].with_role("answer"):
        exec(cell.solution, namespace)
    return namespace


def test_the_reference_hat_matrix_projects_on_real_data(root):
    with (root / "book/data/sacramento.csv").open() as file:
        types = np.array([sale["type"] for sale in csv.DictReader(file)])
    hat_matrix = reference_answers(root, "intercept-residual")["hat_matrix"]
    for levels in itertools.permutations(np.unique(types)):
        dummies = (types[:, None] == np.array(levels)).astype(float)
        group_means = dummies / dummies.sum(axis=0) @ dummies.T
        assert np.allclose(hat_matrix(np.column_stack([np.ones(len(types)), dummies])), group_means)


@pytest.mark.parametrize("name", NAMES)
def test_every_written_question_has_a_rubric_that_adds_up(root, name):
    for cell in Course.open(root).assignment(name).notebooks[0].with_role("written"):
        points = [item.points for item in read_rubric(cell).items]
        assert 0 < len(points) <= 9
        assert sum(point for point in points if point > 0) == cell.points


@pytest.mark.slow
def test_the_demo_grades_a_varied_generated_class(tmp_path):
    said = run(tmp_path, "lenses", "demo", "price", env={"TMPDIR": str(tmp_path)}).stdout
    assert "30 submissions of price are generated" in said
    assert "29 of 30 submissions graded" in said
    assert len(set(re.findall(r"generated-\d+ +([\d.]+)", said))) > 5
    report = Path(re.search(r"\S+price\.html", said)[0])
    assert "Read about it in the book" in "".join(
        page.read_text() for page in report.parents[1].glob("feedback/*/*/*.html")
    )
    assert "In the book" in report.read_text()
