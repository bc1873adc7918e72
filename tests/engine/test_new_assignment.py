"""`lenses new`, and a text source with private data on its way from the release to the export."""

import contextlib
import pickle
import shutil
import zipfile
from pathlib import Path

import nbformat
import pytest
from folded import opened
from nbgrader.apps import NbGraderAPI
from readers import csv_rows
from support import REPO, grade, hand_in, lenses, mark, new_cell, scores

from autograder.authoring.classroom import write_class
from autograder.course.course import Course
from autograder.gradescope.container import CONTENTS
from autograder.model.errors import LensesError
from autograder.site.publishable import check_handouts

pytestmark = pytest.mark.xdist_group("new assignment")

NAME = "week-3"
PROMPT = "Why is the range a poor measure of spread for these data, and what would you use instead?"
HELD_OUT = "31415926 27182818 16180339"
PRIVATE_CHECK = '''

@pytest.mark.question("value_range", weight=2)
def test_held_out_values(student, reference, private{more}):
    """Measures the range of held-out values."""
    values = [float(word) for word in (private / "deep" / "values.txt").read_text().split()]
    expect_close(student.value_range(values), reference.value_range(values))
'''
CAN_OPEN = """
```python
def can_open(path):
    try:
        return bool(open(path).read())
    except PermissionError:
        return False
```
"""
VARIABLE = """
```python
### BEGIN SOLUTION
widest = "second"
### END SOLUTION
```

```python
### TESTS widest_test, points=1
assert widest == "second"
```
"""
STUB = "widest = ...  # YOUR CODE HERE"
RIGHT = {
    "value_range_answer": "def value_range(values):\n    return np.ptp(values)",
    "widest_test_answer": "widest = 'second'",
    "wild_value": "One value decides it.",
}
# It gives the right answer only if it finds neither the source nor the private data.
SPY = """
def value_range(values):
    for place in {places!r}:
        try:
            return open(place).read()
        except OSError:
            pass
    return np.ptp(values)
"""


def new_course(root):
    shutil.copy(REPO / "nbgrader_config.py", root)
    lenses(root, "new", NAME)
    return root / "solutions" / NAME


def append(path, text):
    path.write_text(path.read_text() + text)


def add_private_data(source, more_fixtures=""):
    (source / "private" / "deep").mkdir(parents=True)
    (source / "private" / "deep" / "values.txt").write_text(HELD_OUT)
    append(source / "test_week_3.py", PRIVATE_CHECK.format(more=more_fixtures))


def handout(root):
    return nbformat.read(root / "exercises" / NAME / f"{NAME}.ipynb", 4)


def answered(root, **answers):
    notebook = handout(root)
    for cell in notebook.cells:
        cell.source = (RIGHT | answers).get(cell.metadata.get("nbgrader", {}).get("grade_id"), cell.source)
    return notebook


def test_a_new_assignment_releases_as_it_stands(tmp_path):
    source = new_course(tmp_path)
    assert "2 checks, 1 known mistakes" in lenses(tmp_path, "release", NAME).stdout
    lenses(tmp_path, "release", NAME, "--check")
    nbformat.validate(handout(tmp_path))
    assert "jupytext" not in handout(tmp_path).metadata
    course = Course.open(tmp_path)
    check_handouts(course, [NAME])
    write_class(course.assignment(NAME), tmp_path / "download", 3)
    assert len(list((tmp_path / "download").glob("*/*.ipynb"))) == 3

    written = {path: path.read_bytes() for path in source.iterdir()}
    for name in (NAME, NAME.upper()):
        assert "exists already" in lenses(tmp_path, "new", name, ok=False).stderr
    assert {path: path.read_bytes() for path in source.iterdir()} == written


@pytest.mark.parametrize("name", ["../up", "a/b", "two words", "", ".hidden", "NUL", "untitled", "x" * 300])
def test_a_name_that_would_cause_trouble_is_refused(tmp_path, name):
    shutil.copy(REPO / "nbgrader_config.py", tmp_path)
    assert "name" in lenses(tmp_path, "new", name, ok=False).stderr
    assert not (tmp_path / "solutions").exists()


def test_new_needs_a_course(tmp_path):
    assert "course folder" in lenses(tmp_path, "new", NAME, ok=False).stderr
    assert not list(tmp_path.iterdir())


def press_generate(root):
    """Make the call behind formgrader's button, which runs what `nbgrader generate_assignment` runs."""
    config = Course.open(root).config
    config.Exchange.root = str(root / "exchange")
    with contextlib.chdir(root):
        return NbGraderAPI(config=config).generate_assignment(NAME)


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    """A course that was released through nbgrader and then graded, and its records. private/ is a link."""
    root = tmp_path_factory.mktemp("course")
    source = new_course(root)
    add_private_data(source)
    elsewhere = (source / "private").rename(tmp_path_factory.mktemp("data") / "held out")
    (source / "private").symlink_to(elsewhere)
    (source / "copied.txt").write_text(HELD_OUT)
    append(source / f"{NAME}.md", CAN_OPEN + VARIABLE)
    append(source / "test_week_3.py", '    assert not student.can_open(str(private / "deep" / "values.txt"))\n')
    generated = press_generate(root)
    assert generated["success"], generated["error"]

    places = ["private/deep/values.txt", "copied.txt", f"{NAME}.md", source / f"{NAME}.md"]
    places += [source / "private/deep/values.txt", elsewhere / "deep/values.txt"]
    above_the_stub = answered(root, widest_test_answer=STUB)
    above_the_stub.cells.insert(-2, new_cell(RIGHT["widest_test_answer"]))
    notebooks = {
        "right": answered(root),
        "blank": handout(root),
        "spy": answered(root, value_range_answer=SPY.format(places=list(map(str, places)))),
        "tell": answered(root, value_range_answer="def value_range(values):\n    raise ValueError(values)"),
        "small": answered(root, value_range_answer="def value_range(values):\n    return min(np.ptp(values), 500)"),
        "above-the-stub": above_the_stub,
    }
    for student, notebook in notebooks.items():
        hand_in(root, student, notebook, f"{NAME}.ipynb", NAME)
    return root, grade(root, NAME)


def test_a_text_source_is_graded_with_its_private_data(graded):
    _, records = graded
    totals = {student: record["score"] for student, record in records.items()}
    assert totals == {"right": 3, "blank": 0, "spy": 3, "tell": 1, "small": 2, "above-the-stub": 3}
    assert scores(records["small"])["value_range"] == 1


def test_a_variable_has_a_stub_that_runs(graded):
    [stub] = [cell for cell in handout(graded[0]).cells if cell.id == "widest_test_answer"]
    assert stub.source == STUB
    check_handouts(Course.open(graded[0]), [NAME])  # this verifies its checksum


def test_neither_the_source_nor_the_private_data_goes_out(graded):
    root, _ = graded
    for folder in ("exercises", "autograded", "feedback"):
        files = [path for path in (root / folder).rglob("*") if path.is_file()]
        assert files
        assert not [
            path for path in files if path.suffix == ".md" or HELD_OUT[:8].encode() in opened(path.read_bytes())
        ]


def test_the_site_refuses_private_data_that_was_copied_into_a_handout(graded, tmp_path):
    root = Path(shutil.copytree(graded[0], tmp_path / "course"))
    shutil.copytree(root / "solutions" / NAME / "private", root / "exercises" / NAME / "private")
    with pytest.raises(LensesError, match="values.txt was not released"):
        check_handouts(Course.open(root), [NAME])


def test_the_gradescope_bundle_carries_the_private_data(graded):
    root, _ = graded
    lenses(root, "gradescope", NAME)
    bundle = pickle.loads(zipfile.Path(root / "reports" / f"{NAME}-gradescope.zip", CONTENTS).read_bytes())
    assert bundle.assignment.private == {"deep/values.txt": HELD_OUT.encode()}


def test_new_private_data_regrades_and_a_mark_stays_with_its_question(graded, tmp_path):
    root = Path(shutil.copytree(graded[0], tmp_path / "course"))
    source = root / "solutions" / NAME
    for student in ("right", "spy", "tell", "above-the-stub"):
        shutil.rmtree(root / "submitted" / student)
    mark(root, "small", 1.5, question="wild_value", assignment=NAME)
    (source / "private/deep/values.txt").write_text("1 2 3")
    assert grade(root, NAME)["small"]["score"] == 3

    text = (source / f"{NAME}.md").read_text()
    text = text.replace(PROMPT, "Name the weakness that this example shows. Suggest a remedy.")
    inserted = "## First\n\nWhat is spread?\n\n### BEGIN SOLUTION spread, points=1\nWidth.\n### END SOLUTION\n\n"
    (source / f"{NAME}.md").write_text(text.replace("## The range", f"{inserted}## The range"))
    grade(root, NAME)
    lenses(root, "export", NAME, "--out", "grades.csv")
    row = csv_rows(root / "grades.csv", "student")["small"]
    assert (row["score"], row["wild_value"], row["spread"]) == ("4.5", "1.5", "0")


def test_a_check_that_pytest_runs_has_the_private_data_unless_it_is_visible(tmp_path):
    source = new_course(tmp_path)
    add_private_data(source, more_fixtures=", tmp_path")
    lenses(tmp_path, "release", NAME, "--seeds", 1)
    checks = source / "test_week_3.py"
    checks.write_text(checks.read_text().replace("weight=2)", "weight=2)\n@pytest.mark.visible"))
    reason = "test_held_out_values is visible and uses the fixture `private`"
    assert reason in lenses(tmp_path, "release", NAME, ok=False).stderr
    assert reason in press_generate(tmp_path)["log"]
