"""nbgrader's own commands, in a course folder."""

import contextlib
import html
import json
import random
import re

import nbformat
import pytest
from folded import after_folded_cell, carried, opened
from nbgrader.apps import NbGraderAPI
from ordinary import make_ordinary_course, ordinary_notebook
from readers import csv_rows, feedback_text, report_rows
from support import RIGHT, grade, hand_in, lenses, make_course, mark, run, travel_notebook

from autograder.course.course import Course

# From the solution, the model answer, the rubric, a hidden check and a known mistake.
SECRETS = [
    "np.sum(distances) / travel_time",
    "twice as long",
    "Rubric",
    "journey(rng, 1)",
    "np.sum(speeds / distances)",
]
SCORES = {"right": "6.0", "mistaken": "3.0"}


def leaks(folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    assert files
    private = [path for path in files if path.name in ("test_travel.py", "mistakes.py", "right_answers.py")]
    return private + [(path, secret) for path in files for secret in SECRETS if secret in visible_text(path)]


def visible_text(path):
    """Highlighting splits code into many tags."""
    text = opened(path.read_bytes()).decode(errors="replace")
    return html.unescape(re.sub(r"</?span[^>]*>", "", text))


def exported(root):
    run(root, "nbgrader", "export")
    return {student: row["score"] for student, row in csv_rows(root / "grades.csv", "student_id").items()}


def press(root, button, *student, name="travel"):
    """Make the call that a button or a page of formgrader makes."""
    config = Course.open(root).config
    config.Exchange.root = str(root / "exchange")
    with contextlib.chdir(root):
        return getattr(NbGraderAPI(config=config), button)(name, *student)


def make_class(root):
    make_course(root)
    hand_in(root, "right", travel_notebook(), "travel-1.ipynb")
    hand_in(root, "mistaken", travel_notebook(average_speed_answer="def average_speed(d, s):\n    return np.mean(s)"))
    hand_in(root, "unreadable", b"%PDF-1.7")
    return root


def assert_export_and_feedback(root):
    scores = exported(root)
    assert {student: score for student, score in scores.items() if score} == SCORES
    assert scores["unreadable"] == ""
    assert press(root, "generate_feedback")["success"]
    page = visible_text(root / "feedback/mistaken/travel/travel.html")
    assert "plain mean of the speeds" in page and "np.mean(s)" in page
    assert leaks(root / "feedback") == []


def test_the_search_for_leaks_finds_each_secret(tmp_path):
    found = leaks(make_course(tmp_path) / "solutions")
    assert {leak[1] for leak in found if isinstance(leak, tuple)} == set(SECRETS)


def test_after_lenses_grade(tmp_path):
    root = make_class(tmp_path)
    records = grade(root, "travel")
    assert {student: str(record["score"]) for student, record in records.items()} == SCORES | {"unreadable": "None"}
    assert leaks(root / "feedback") == []
    assert_export_and_feedback(root)


def test_autograde_on_a_fresh_course(tmp_path):
    root = make_class(tmp_path)
    assert "PDF" in run(root, "nbgrader", "autograde", "travel", ok=False).stderr
    assert_export_and_feedback(root)


def test_autograde_keeps_renamed_work_and_gives_broken_work_no_zero(tmp_path):
    root = make_class(tmp_path)
    grade(root, "travel")
    for student in SCORES:
        mark(root, student, 2)
    assert press(root, "autograde", "right")["success"]
    assert "PDF" in press(root, "autograde", "unreadable")["log"]
    assert report_rows(root)["right"]["Final"] == "8"
    listed = press(root, "get_submissions")
    shown = {row["student"]: row["score"] for row in listed if row["autograded"]}
    assert shown == {"right": 8, "mistaken": 5}
    lenses(root, "export", "travel")


def test_generate_works_after_a_question_is_added_and_keeps_the_marks(tmp_path):
    root = make_class(tmp_path)
    assert press(root, "generate_assignment")["success"]
    grade(root, "travel")
    mark(root, "right", 2)
    source = root / "solutions/travel/travel.ipynb"
    notebook = json.loads(source.read_text())
    [why] = [cell for cell in notebook["cells"] if cell["id"] == "why"]
    notebook["cells"].append(json.loads(json.dumps(why).replace('"why"', '"how"')))
    source.write_text(json.dumps(notebook))
    assert press(root, "generate_assignment")["success"]
    assert '"how"' in (root / "exercises/travel/travel.ipynb").read_text()
    assert carried(root / "exercises/travel/travel.ipynb") and leaks(root / "exercises") == []
    grade(root, "travel")
    assert "8 of 10 points" in feedback_text(root, "right")


def test_no_button_deletes_what_it_cannot_make_again(tmp_path):
    root, rng = make_class(tmp_path), random.Random(0)
    grade(root, "travel")
    press(root, "generate_assignment")
    for folder in ("autograded", "feedback"):
        (root / folder / "right/travel/the marker's scan.pdf").write_text("a person's work")
    outputs = [path for step in ("exercises", "autograded", "feedback") for path in (root / step).rglob("*")]
    fragile = ["solutions/travel/travel.ipynb", "solutions/travel/mistakes.py", "gradebook.db"]
    fragile += ["submitted/right/travel/travel-1.ipynb", "autograded/right/travel/travel.ipynb"]
    for path in (root / name for name in fragile):
        whole = path.read_bytes()
        path.write_bytes(whole[: rng.randrange(20, 90)])
        buttons = [("autograde", "right"), ("generate_assignment",), ("generate_feedback", "right")]
        for button in rng.sample(buttons, len(buttons)):
            press(root, *button)
            assert [output for output in outputs if not output.exists()] == [], (path, button)
        path.write_bytes(whole)


def test_stock_feedback_and_export_take_off_the_late_penalty(tmp_path):
    root = make_course(tmp_path, "c.Deadlines.timezone = 'UTC'\nc.Deadlines.percent_per_day = 25")
    for student in ("last, first", "=1+1"):
        hand_in(root, student, travel_notebook())
    hand_in(root, "last, first", b"2027-01-16 10:00:00 UTC", "timestamp.txt")
    grade(root, "travel")
    mark(root, "last, first", 1.5)
    with (root / "nbgrader_config.py").open("a") as config:
        config.write("c.Deadlines.due = {'travel': '2027-01-15'}")
    assert press(root, "generate_feedback")["success"]
    assert "Score: 5.5 / 8.0" in feedback_text(root, "last, first")
    assert exported(root) == {"last, first": "5.5", "'=1+1": "6.0"}


def test_stock_feedback_on_assert_cells_leaves_out_hidden_tests_and_the_mark_scheme(tmp_path):
    root, private = make_ordinary_course(tmp_path), ["-4321", "One point per comment"]
    settings = "from autograder.hooks import connect_nbgrader\nconnect_nbgrader(get_config())"
    (root / "nbgrader_config.py").write_text(settings)
    work = ordinary_notebook(double_answer="def double(x):\n    return 4")
    hand_in(root, "a", work, "basics.ipynb", "basics")
    assert press(root, "autograde", "a", name="basics")["success"]
    assert all(text in (root / "autograded/a/basics/basics.ipynb").read_text() for text in private)
    ours = feedback_text(root, "a", "basics")
    assert press(root, "generate_feedback", name="basics")["success"]
    stock = feedback_text(root, "a", "basics")
    assert "4 of 9 points" in ours and "Score: 4.0 / 9.0" in stock
    assert not any(text in ours + stock for text in private)


@pytest.mark.slow
def test_a_round_trip_through_the_exchange(tmp_path):
    exchange, desk = tmp_path / "exchange", tmp_path / "desk"
    settings = f"c.Exchange.root = '{exchange}'\nc.Exchange.cache = '{tmp_path / 'cache'}'\n"
    root = make_course(tmp_path / "course", settings)
    exchange.mkdir()
    desk.mkdir()
    (desk / "nbgrader_config.py").write_text(settings + "c.CourseDirectory.course_id = 'three-lenses'")
    run(root, "nbgrader", "generate_assignment", "travel")
    assert leaks(root / "exercises") == []
    run(root, "nbgrader", "release_assignment", "travel")

    run(desk, "nbgrader", "fetch_assignment", "travel")
    attempt = "from selfcheck import check\ndef average_speed(d, s): return s.mean()\ncheck('average_speed')"
    assert "plain mean of the speeds" in after_folded_cell(desk / "travel/travel.ipynb", attempt, tmp_path)
    notebook = nbformat.read(desk / "travel/travel.ipynb", as_version=4)
    next(cell for cell in notebook.cells if "def to_miles" in cell.source).source = RIGHT["to_miles_answer"]
    nbformat.write(notebook, desk / "travel/travel.ipynb")
    run(desk, "nbgrader", "submit", "travel")

    run(root, "nbgrader", "collect", "travel")
    [record] = grade(root, "travel").values()
    assert (record["status"], record["score"]) == ("graded", 1)
    run(root, "nbgrader", "release_feedback", "travel")
    run(desk, "nbgrader", "fetch_feedback", "travel")
    [page] = desk.glob("travel/feedback/*/travel.html")
    assert "1 of 8 points" in page.read_text()
    assert leaks(desk) == []
