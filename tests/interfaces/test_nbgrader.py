"""nbgrader's own commands, in a course folder."""

import csv
import html
import re

import nbformat
from support import RIGHT, grade, hand_in, make_course, run, travel_notebook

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
    text = path.read_text(errors="replace")
    return html.unescape(re.sub(r"</?span[^>]*>", "", text))


def exported(root):
    run(root, "nbgrader", "export")
    return {row["student_id"]: row["score"] for row in csv.DictReader((root / "grades.csv").read_text().splitlines())}


def make_class(root):
    make_course(root)
    hand_in(root, "right", travel_notebook())
    hand_in(root, "mistaken", travel_notebook(average_speed_answer="def average_speed(d, s):\n    return np.mean(s)"))
    hand_in(root, "unreadable", b"%PDF-1.7")
    return root


def assert_export_and_feedback(root):
    scores = exported(root)
    assert {student: score for student, score in scores.items() if score} == SCORES
    assert scores["unreadable"] == ""
    run(root, "nbgrader", "generate_feedback", "travel", "--force")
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
    run(root, "nbgrader", "db", "student", "add", "unreadable")  # as importing the class list does
    assert_export_and_feedback(root)


def test_autograde_on_a_fresh_course(tmp_path):
    root = make_class(tmp_path)
    hand_in(root, "renamed", travel_notebook(), "mine.ipynb")  # nbgrader itself passes over it
    assert "PDF" in run(root, "nbgrader", "autograde", "travel", ok=False).stderr
    assert_export_and_feedback(root)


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
    assert "plain mean of the speeds" in run(desk / "travel", "python", "-c", attempt).stdout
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
