"""The authoring guide's assignment, on another subject, and the faults for which `lenses release` refuses."""

import json
import re
import shutil

import pytest
from folded import after_folded_cell, carried
from support import EXAMPLE, REPO, grade, hand_in, lenses, make_course, scores, travel_notebook

from autograder.authoring.handout import replace_handout
from autograder.checks.wire import unpack
from autograder.course.course import Course

HANDOUT = "exercises/travel/travel.ipynb"
DIAGNOSES = {
    "nothing": "NameError: name 'nothing' is not defined",
    "None": "is a `return` missing?",
    "type('Mine', (), {})()": "another kind of object. Its type is Mine.",
    "distances[:, None]": "shape (4,), but is an array of shape (4, 1)",
    "distances * float('nan')": "NaN",
    "distances": "wrong in 4 of its 4 places. At [0]: got",
    "distances * 0.62137": "not yet the grade",
}
SELF_CHECK = f"""
import sys
from selfcheck import check, summary
def travel_time(distances, speeds): return (speeds / distances).sum()
for body in {list(DIAGNOSES)}:
    exec(f"def to_miles(distances): return {{body}}")
    check("to_miles")
    print("----")
check("travel_time"); summary()
assert "autograder" not in sys.modules
"""
WITH_LIBRARIES = """
import json, numpy as np, click
from markupsafe import escape
from selfcheck import summary
def to_miles(distances):
    import sklearn.linear_model, sympy.abc
    import pygments
summary()
"""


def release(root, *options, ok=True):
    done = lenses(root, "release", "travel", "--seeds", "1", *options, ok=ok)
    return done.stdout + done.stderr


def edit(root, file, old, new):
    path = root / "solutions" / "travel" / file
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    root = make_course(tmp_path_factory.mktemp("released"), "c.Lenses.libraries = ['pygments']")
    assert "0 are equivalent" in release(root)
    return root


def test_a_new_subject_is_one_folder(released):
    hand_in(released, "blank", (released / "exercises/travel/travel.ipynb").read_bytes())
    hand_in(released, "right", travel_notebook())
    records = grade(released, "travel")
    assert (set(scores(records["blank"]).values()), records["right"]["score"]) == ({0}, 6)


def test_the_guide_quotes_the_example_as_it_is():
    source = "".join(path.read_text() for path in EXAMPLE.parent.glob("*/*.*"))
    quoted = re.findall(r"```python\n([@#].*?)```", (REPO / "docs" / "authoring.md").read_text(), re.DOTALL)
    assert quoted
    assert [piece for block in quoted for piece in block.split("\n\n\n") if piece not in source] == []


def test_the_self_check_diagnoses_in_order(released, tmp_path):
    *panels, rest = after_folded_cell(released / HANDOUT, SELF_CHECK, tmp_path).split("----")
    for panel, diagnosis in zip(panels, DIAGNOSES.values(), strict=True):
        assert diagnosis in panel
    assert "You divided speed by distance" in rest
    assert "`average_speed` was not found" in rest
    assert "grading may not have" not in rest


def test_the_self_check_names_the_libraries_that_grading_lacks(released, tmp_path):
    windows = {"PYTHONIOENCODING": "cp1252"}  # which has no ✓ or ○
    said = after_folded_cell(released / HANDOUT, WITH_LIBRARIES, tmp_path, env=windows)
    assert "imports `click`, `markupsafe`, `sympy`, which grading may not have" in said


def test_a_declared_library_has_to_be_installed(tmp_path):
    make_course(tmp_path, "c.Lenses.libraries = ['not_a_module_here']")
    assert "must list modules that are installed" in release(tmp_path, ok=False)


def test_the_handout_that_came_with_the_course_is_not_taken_for_work(tmp_path):
    course = Course.open(make_course(tmp_path))
    shutil.copytree(REPO / "exercises/price", course.release("price"))
    assert replace_handout(course, "price", {"price.ipynb": b"{}"}) == []


def test_a_stale_handout_is_noticed(released, tmp_path):
    root = shutil.copytree(released, tmp_path / "course")
    assert "up to date" in release(root, "--check")
    edit(root, "mistakes.py", "Check the units", "Mind the units")
    assert "out of date" in release(root, "--check", ok=False)


WRONG_HINTS = """
@pytest.mark.hint("travel_time")
def test_wrong(student):
    assert student.travel_time(np.array([60.0]), np.array([30.0])) == 3

@pytest.mark.hint("to_miles")
def test_fussy(student):
    assert isinstance(student.to_miles(np.array([60.0])), np.ndarray)
"""


def test_a_hint_may_not_blame_a_right_answer(tmp_path):
    with (make_course(tmp_path) / "solutions/travel/test_travel.py").open("a") as checks:
        checks.write(f"import numpy as np\n{WRONG_HINTS}")
    said = " ".join(release(tmp_path, ok=False).split())
    assert "The reference fails the hint test_wrong" in said
    assert "rounded_factor_in_a_list fails the hint test_fussy" in said


def add_choice(root, visible_check):
    """Add a multiple-choice question, whose function takes no arguments."""
    path = root / "solutions/travel/travel.ipynb"
    notebook = json.loads(path.read_text())
    for cell in [cell for cell in notebook["cells"] if cell["id"] in ("to_miles_answer", "to_miles")]:
        twin = json.loads(json.dumps(cell).replace("to_miles", "choice"))
        if twin["id"] == "choice_answer":
            twin["source"] = "def choice():\n    ### BEGIN SOLUTION\n    return 'ferry'\n    ### END SOLUTION"
        notebook["cells"].append(twin)
    path.write_text(json.dumps(notebook))
    with path.with_name("test_travel.py").open("a") as checks:
        checks.write(CHOICE_CHECKS.format(visible_check))


CHOICE_CHECKS = """
@pytest.mark.visible
@pytest.mark.question("choice", weight=0)
def test_choice_is_offered(student, reference):
    {}

@pytest.mark.question("choice")
def test_choice_is_right(student, reference):
    expect_close(student.choice(), reference.choice())
"""


def test_the_answer_to_a_question_with_no_arguments_is_not_recorded(tmp_path):
    add_choice(make_course(tmp_path), "assert str(student.choice()) in ('bus', 'ferry', 'train')")
    release(tmp_path)
    recording = carried(tmp_path / HANDOUT)["selfcheck/recorded.json"].decode()
    assert "ferry" not in recording
    probes, _ = unpack(json.loads(recording)["keys"]["to_miles"])
    assert all(reply for _, _, reply in probes)  # other questions keep their replies


def test_a_visible_check_cannot_record_such_an_answer(tmp_path):
    add_choice(make_course(tmp_path), "expect_close(student.choice(), reference.choice())")
    assert "from recorded.json passes test_choice_is_right" in release(tmp_path, ok=False)


def test_a_demonstration_cannot_hold_a_solution(tmp_path):
    edit(make_course(tmp_path), "travel.ipynb", "/ 1.609344", "/ np.abs(np.float64(1.609344))")
    edit(tmp_path, "travel.ipynb", '"summary()"', '"far = 5\\nprint(far / np.abs(np.float64(1.609344)))"')
    assert "holds the solution of to_miles" in release(tmp_path, ok=False)


MILES_CHECK = "expect_close(student.to_miles(distances), reference.to_miles(distances), rtol=1e-3)"


@pytest.mark.parametrize(
    ("file", "old", "new", "complaint"),
    [
        ("test_travel.py", MILES_CHECK, "assert student.to_miles(distances) is None", "reference does not pass"),
        ("test_travel.py", MILES_CHECK, "pass", "blank handout gets points"),
        ("test_travel.py", "rtol=1e-3", "rtol=1e-9", "right answer rounded_factor_in_a_list loses points"),
        ("test_travel.py", "rtol=1e-3", "rtol=0.6", "mutant gets full marks"),
        ("test_travel.py", "_ = journey(rng, 4)", "_ = journey(rng, 4)[0] * 0 + 5, 0", "Hard-coding a visible example"),
        (
            "test_travel.py",
            "student.to_miles(distances),",
            "student.to_miles(distances) + 0,",
            "The check itself broke",
        ),
        ("test_travel.py", 'question("to_miles")', 'question("miles")', "has no question miles"),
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
    edit(make_course(tmp_path), file, old, new)
    assert complaint in release(tmp_path, ok=False)
    assert not (tmp_path / "exercises").exists()
