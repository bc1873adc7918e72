"""The course's own assignments: their checks are sound, and their handouts are fresh and stand alone."""

import re
import shutil
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from support import REPO, run

from autograder.authoring.generated import submission
from autograder.course.settings import Course
from autograder.grading.setup import Setup
from autograder.grading.worker import grader_for

NAMES = sorted(folder.name for folder in (REPO / "solutions").iterdir())
NEEDS_NOTHING_ELSE = "import sys; assert not {'autograder', 'nbgrader', 'pandas', 'scipy'} & set(sys.modules)"


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    run(folder, "lenses", "init", ".")
    (folder / ".lenses").mkdir()
    (folder / ".lenses" / "seed").write_text("tests")
    return folder


@pytest.mark.parametrize("name", NAMES)
def test_the_checks_are_sound_and_the_handout_is_fresh(root, name):
    assert "up to date" in run(root, "lenses", "release", name, "--check").stdout


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(("source", "summary"), [("exercises", r"0 of \d"), ("solutions", r"(\d) of \1")])
def test_run_all_in_a_handout_says_what_is_left(tmp_path, name, source, summary):
    folder = shutil.copytree(REPO / "exercises" / name, tmp_path / "a földer")
    notebook = nbformat.read(REPO / source / name / f"{name}.ipynb", as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell(NEEDS_NOTHING_ELSE))
    NotebookClient(notebook, skip_cells_with_tag="none", resources={"metadata": {"path": folder}}).execute()
    assert re.match(f"{summary} functions pass", notebook.cells[-2].outputs[0].data["text/plain"])


def test_there_are_enough_mistakes_and_right_answers(root):
    assignments = [Setup.of(Course.open(root), name).assignment for name in NAMES]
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
