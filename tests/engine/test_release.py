"""The authoring guide's assignment, on another subject, and the faults for which `lenses release` refuses."""

import re
import shutil
import sys

import pytest
from support import EXAMPLE, REPO, grade, hand_in, make_course, run, scores, travel_notebook

from autograder.authoring.release import release
from autograder.course.settings import Course
from autograder.grading.setup import Setup
from autograder.model.errors import LensesError

SELF_CHECK = """
import sys
from selfcheck import check, summary
def travel_time(distances, speeds): return (speeds / distances).sum()
def to_miles(distances): return {}
check("travel_time"); check("to_miles"); summary()
assert "autograder" not in sys.modules
"""


def test_a_new_subject_is_one_folder(tmp_path):
    run(tmp_path, "lenses", "init", "course")
    root = tmp_path / "course"
    shutil.copytree(EXAMPLE, root / "solutions" / "travel")
    assert "0 are equivalent" in run(root, "lenses", "release", "travel").stdout
    handout = root / "exercises" / "travel"
    hand_in(root, "blank", (handout / "travel.ipynb").read_bytes())
    hand_in(root, "right", travel_notebook())
    records = grade(root, "travel")
    assert (set(scores(records["blank"]).values()), records["right"]["score"]) == ({0}, 6)
    released = " ".join(path.read_text() for path in handout.rglob("*") if path.is_file())
    for secret in (
        "distances / speeds",
        "speeds / distances",
        "one_leg",
        "Rubric",
        (root / ".lenses/seed").read_text(),
    ):
        assert secret not in released


def test_the_guide_quotes_the_example_as_it_is():
    source = "".join(path.read_text() for path in EXAMPLE.glob("*.py"))
    quoted = re.findall(r"```python\n(@.*?)```", (REPO / "docs" / "authoring.md").read_text(), re.DOTALL)
    assert quoted
    assert all(block in source for block in quoted)


def released(root, check_only=False):
    course = Course.open(root)
    return release(course, Setup.of(course, "travel"), seeds=2, check_only=check_only)


def test_the_self_check_diagnoses_in_order(tmp_path):
    released(make_course(tmp_path))
    diagnoses = {
        "nothing": "NameError: name 'nothing' is not defined",
        "None": "is a `return` missing?",
        "distances[:, None]": "shape (4,), but is an array of shape (4, 1)",
        "distances * float('nan')": "NaN",
        "distances": "wrong in 4 of its 4 places. At [0]: got",
        "distances * 0.62137": "not yet the grade",
    }
    for body, diagnosis in diagnoses.items():
        said = run(tmp_path / "exercises/travel", sys.executable, "-c", SELF_CHECK.format(body)).stdout
        assert diagnosis in said.partition("`to_miles`")[2]
        assert "You divided speed by distance" in said
        assert "`average_speed` is not answered yet" in said


def test_a_stale_handout_is_noticed(tmp_path):
    released(make_course(tmp_path))
    assert "up to date" in released(tmp_path, check_only=True)
    mistakes = tmp_path / "solutions/travel/mistakes.py"
    mistakes.write_text(mistakes.read_text().replace("Check the units", "Mind the units"))
    with pytest.raises(LensesError, match="out of date"):
        released(tmp_path, check_only=True)


MILES_CHECK = "expect_close(student.to_miles(distances), reference.to_miles(distances), rtol=1e-3)"


@pytest.mark.parametrize(
    ("file", "old", "new", "complaint"),
    [
        ("test_travel.py", MILES_CHECK, "assert student.to_miles(distances) is None", "reference does not pass"),
        ("test_travel.py", MILES_CHECK, "pass", "blank handout gets points"),
        ("test_travel.py", "rtol=1e-3", "rtol=1e-9", "right answer rounded_factor_in_a_list loses points"),
        ("test_travel.py", "rtol=1e-3", "rtol=0.6", "mutant gets full marks"),
        ("test_travel.py", "_ = journey(rng, 4)", "_ = journey(rng, 4)[0] * 0 + 5, 0", "Hard-coding a visible example"),
        ("test_travel.py", "student.to_miles(distances),", "student.to_miles(distances) + 0,", "outcome grader_error"),
        ("test_travel.py", 'question("to_miles")', 'question("miles")', "No test cell"),
        ("test_travel.py", "import pytest", "import pytset", "could not be loaded"),
        (
            "mistakes.py",
            "np.mean(speeds)",
            "sum(distances) / sum(distances / speeds)",
            "mean_of_speeds has the outcome passed",
        ),
        (
            "mistakes.py",
            '"average_speed")\ndef mean_of_speeds(distances, speeds):',
            '"travel_time")\ndef twin(distances, speeds):\n    "Again."\n    return sum(speeds / distances)',
            "not told apart",
        ),
    ],
)
def test_release_refuses_unsound_checks(tmp_path, file, old, new, complaint):
    path = make_course(tmp_path) / "solutions" / "travel" / file
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(LensesError, match=complaint):
        released(tmp_path)
    assert not (tmp_path / "exercises").exists()
