"""The promises that the records keep: one number, earlier work stands, and nothing handed in stops the saving."""

import json
import os
import random
from dataclasses import replace
from datetime import datetime, timedelta

import nbformat
import pytest
from readers import csv_rows, feedback_text, formgraders_gradebook, report_rows, text_of
from support import grade, hand_in, lenses, make_course, mark, travel_notebook

from autograder.course.course import Course
from autograder.grading.records import records_of
from autograder.grading.worker import grade_submission
from autograder.model.result import Note, Output, Result, ShownCell

DUE = datetime(2027, 1, 15, 12)
DEADLINES = f"""
c.Deadlines.timezone = "UTC"
c.Deadlines.due = {{"travel": "{DUE:%Y-%m-%d %H:%M}"}}
c.Deadlines.percent_per_day = 12.3
"""
WRONG = {"travel_time_answer": 2, "average_speed_answer": 3, "to_miles_answer": 1}  # the points that each costs


def stamp(root, student, time):
    hand_in(root, student, f"{time} UTC".encode(), "timestamp.txt")


def test_every_output_gives_one_number(tmp_path):
    root, rng = make_course(tmp_path, DEADLINES), random.Random(0)
    earned, days = {}, {}
    for student in (f"s{number}" for number in range(12)):
        wrong = rng.sample(["average_speed_answer", "to_miles_answer"], rng.randrange(3))
        hand_in(root, student, travel_notebook(**dict.fromkeys(wrong, "")))
        days[student] = rng.choice([0, 0, 1, 2, 3, 20])
        stamp(root, student, DUE + timedelta(days=days[student], hours=-1))
        earned[student] = 6 - sum(WRONG[answer] for answer in wrong)
    grade(root, "travel")
    assert {row["To mark"] for row in report_rows(root).values()} == {"1"}
    for student in earned:
        mark(root, student, given := rng.choice([0, 0.125, 1.5, 2]))
        earned[student] += given

    for percent in (12.3, 0):  # the second is a penalty that was lifted
        with (root / "nbgrader_config.py").open("a") as config:
            config.write(f"c.Deadlines.percent_per_day = {percent}\n")
        lenses(root, "export", "travel")
        sheet, report = csv_rows(root / "reports/travel.csv"), report_rows(root)
        for student, total in earned.items():
            penalty = min(total, days[student] * percent / 100 * 8)
            final, page = sheet[student]["score"], feedback_text(root, student)
            assert float(final) == pytest.approx(total - penalty)
            assert (report[student]["Final"], report[student]["To mark"]) == (final, "–")
            assert report[student]["Days late"] == str(days[student])
            assert f" {final} of 8 points." in page
            assert (f"Handed in {days[student]} day" if days[student] else "on time") in page
            assert (f"the late penalty is {round(penalty, 6):g}." in page) == bool(penalty)
            with formgraders_gradebook(root) as gradebook:
                submission = gradebook.find_submission("travel", student)
                assert submission.score == total
                assert submission.late_submission_penalty == pytest.approx(penalty)


def test_a_refused_export_still_brings_the_report_up_to_date_and_remarks_are_kept(tmp_path):
    root, download = make_course(tmp_path / "course"), tmp_path / "download"
    download.mkdir()
    for name in ("a_1_11_travel.ipynb", "b_2_12_travel.ipynb", "stray.txt"):
        (download / name).write_text(json.dumps(travel_notebook()))
    lenses(root, "grade", "travel", download)
    assert "stray.txt" in lenses(root, "grade", "travel").stdout
    mark(root, "a_1", 2)
    lenses(root, "export", "travel", ok=False)
    assert [row["Final"] for row in report_rows(root).values()] == ["8", "6"]
    assert "stray.txt" in text_of(root / "reports/travel.html")
    (download / "stray.txt").unlink()
    assert "stray.txt" not in lenses(root, "grade", "travel", download).stdout


def test_formgrader_gets_names_from_the_download_but_keeps_a_class_lists(tmp_path):
    root, download = make_course(tmp_path / "course"), tmp_path / "download"
    for folder in ("Student A_1", "=Student <i>B_2", "Student C_3"):
        path = download / f"{folder}_assignsubmission_file" / "travel.ipynb"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(travel_notebook()))
    students = list(grade(root, "travel", download))
    [listed] = [student for student in students if student.endswith("3")]
    with formgraders_gradebook(root) as gradebook:
        gradebook.update_or_create_student(listed, last_name="From", first_name="The list")
    grade(root, "travel", "--force")
    with formgraders_gradebook(root) as gradebook:
        names = {(student.last_name, student.first_name) for student in gradebook.students}
    assert names == {("A", "Student"), ("i B", "Student"), ("From", "The list")}


def test_an_overruled_question_says_who_decided(tmp_path):
    root = make_course(tmp_path)
    hand_in(root, "a", travel_notebook(to_miles_answer="def to_miles(d):\n    return d / 1.6"))
    grade(root, "travel")
    mark(root, "a", 1, question="to_miles")
    mark(root, "a", 2, "Use **weights** $w_i$,\nnot <b>tags</b>.")
    lenses(root, "export", "travel")
    assert "to_miles: 1 / 1 Your marker set these points, in place of the 0" in feedback_text(root, "a")
    page = (root / "feedback/a/travel/travel.html").read_text()
    assert all(part in page for part in ("<strong>weights</strong>", "<msub>", "<br>", "&lt;b&gt;tags"))


@pytest.fixture
def graded(tmp_path):
    """A course, and a real result for its one student that has not been saved yet."""
    root = make_course(tmp_path, DEADLINES)
    hand_in(root, "a", travel_notebook())
    course = Course.open(root)
    with records_of(course, "travel") as records:
        return course, grade_submission(records.setup, "a", records.read("a")[1])


def save(course, result):
    with records_of(course, "travel") as records:
        return records.save(records.read(result.student)[0], result)


def test_the_last_real_work_stands_with_its_time_whatever_follows_it(graded):
    (course, work), rng = graded, random.Random(0)
    nothing = tuple(replace(question, score=0.0, outcome="unanswered") for question in work.questions)
    attempts = [
        work,
        replace(work, questions=(*nothing[:1], *work.questions[1:])),
        replace(work, contents="blank", questions=nothing, answers=dict.fromkeys(work.answers, ""), work="blank"),
        Result("a", 6, notes=(Note("It is about something else.", True),), contents="foreign"),
        Result("a", 6, notes=(Note("It is a PDF.", True),), contents="unreadable"),
    ]
    for day, attempt in enumerate([work, *rng.choices(attempts, k=20)]):
        stamp(course.root, "a", DUE + timedelta(days=day))
        if attempt.contents == "work":
            standing, days_late = attempt, day
        given = save(course, attempt)
        if day == 0:
            mark(course.root, "a", 2)
            continue
        assert (given.total, given.lateness.days, given.waiting) == (standing.score + 2, days_late, ())
        assert given.result.needs_attention == (attempt is not standing)
        assert "More time is spent" in feedback_text(course.root, "a")
        with formgraders_gradebook(course.root) as gradebook:
            assert gradebook.find_submission("travel", "a").score == given.total


def test_work_that_was_overwritten_is_graded_again_when_a_check_is_mended(tmp_path):
    root = make_course(tmp_path, DEADLINES)
    notebook = hand_in(root, "a", travel_notebook(to_miles_answer="from units import to_miles"))
    helper = hand_in(root, "a", b"def to_miles(d):\n    return d / 1.6", "units.py")
    stamp(root, "a", DUE - timedelta(days=1))
    assert grade(root, "travel")["a"]["score"] == 5
    mark(root, "a", 2)
    notebook.write_bytes(b"%PDF-1.7")
    helper.unlink()
    stamp(root, "a", DUE + timedelta(days=1))
    checks = root / "solutions/travel/test_travel.py"
    checks.write_text(checks.read_text().replace("rtol=1e-3", "rtol=1e-2"))
    record = grade(root, "travel")["a"]
    notes = " ".join(record["notes"])
    assert (record["score"], record["status"]) == (6, "needs_attention")
    assert "PDF" in notes and "last changed" not in notes
    lenses(root, "export", "travel")
    assert csv_rows(root / "reports/travel.csv")["a"]["score"] == "8"


def test_a_result_whose_files_are_lost_is_flagged_once_the_assignment_has_changed(tmp_path):
    root = make_course(tmp_path)
    hand_in(root, "a", travel_notebook())
    grade(root, "travel")
    (root / ".lenses/graded/travel/a").write_bytes(b"")
    hand_in(root, "a", b"%PDF-1.7")
    notes = " ".join(grade(root, "travel")["a"]["notes"])
    assert "PDF" in notes and "last changed" not in notes
    source = root / "solutions/travel/travel.ipynb"
    source.write_text(source.read_text().replace('"why"', '"how"'))
    record = grade(root, "travel")["a"]
    assert record["score"] == 6
    assert "before the assignment or the grader last changed" in " ".join(record["notes"])
    assert "flagged" in lenses(root, "export", "travel").stdout
    assert csv_rows(root / "reports/travel.csv")["a"]["score"] == "6"
    assert '"why"' not in (root / "autograded/a/travel/travel.ipynb").read_text()


NAME_PARTS = ["travel.ipynb", "TRAVEL.IPYNB", "timestamp.txt", "a.png", "a", ".lenses-partial", "..", "x" * 300]
NAME_PARTS += ["nul\0", "\udcff", "a/" * 1500 + "a", "other.ipynb", ""]


def test_no_name_or_character_stops_the_saving(graded):
    (course, work), rng = graded, random.Random(0)
    folder = course.autograded("a", "travel")
    (folder / "travel.ipynb/left/by/an/earlier/version").mkdir(parents=True)
    odd = "\ud800 \0 \x1b `` <b>"
    cells = (
        ShownCell("own", "markdown", odd, by_student=True),
        ShownCell("own", "code", odd, by_student=True, number=9, outputs=(Output("stdout", odd),), error=odd),
    )
    before = set(course.root.iterdir())
    for _ in range(15):
        names = ["/".join([*rng.choices(NAME_PARTS, k=rng.randrange(3)), "a.png"]) for _ in range(8)]
        result = replace(
            work,
            documents=dict.fromkeys([*names, "figures/plot.png"], b"picture"),
            notebooks={"travel": work.notebooks["travel"] + cells},
            notes=(Note(odd),),
        )
        assert save(course, result).total == 6
        nbformat.validate(nbformat.read(folder / "travel.ipynb", as_version=4))
        assert [path.name for path in folder.glob("*.ipynb")] == ["travel.ipynb"]
        assert (folder / "figures/plot.png").read_bytes() == b"picture"
    assert [path.name for path in folder.parent.iterdir()] == ["travel"]
    assert {path.name for path in set(course.root.iterdir()) - before} == {"feedback", "reports"}


@pytest.mark.linux  # macOS has no file names that are not UTF-8
def test_no_students_folder_or_timestamp_stops_the_batch(tmp_path):
    root = make_course(tmp_path)
    for student in ("n" * 255, os.fsdecode(b"not utf-8 \xff"), "a<b", "huge", "z"):
        hand_in(root, student, travel_notebook())
    hand_in(root, "huge", b"1" * 10**7, "timestamp.txt")
    for _ in range(2):
        assert [record["score"] for record in grade(root, "travel").values()] == [None, 6, 6, None, 6]
    assert "3 of 5 submissions graded" in lenses(root, "grade", "travel").stdout
    lenses(root, "export", "travel", "--allow-unmarked")


def test_what_is_for_the_marker_reaches_only_formgraders_notebook(graded):
    course, work = graded
    secret = tuple(replace(cell, for_marker=f"PLANTED-{n}") for n, cell in enumerate(work.notebooks["travel"]))
    save(course, replace(work, notebooks={"travel": secret}))
    notebook = (course.autograded("a", "travel") / "travel.ipynb").read_text()
    assert notebook.count("PLANTED") == len(secret) and "Rubric" in notebook
    for path in [*course.feedback("a", "travel").iterdir(), course.report("travel")]:
        assert not any(word in path.read_text() for word in ("PLANTED", "Rubric", "twice as long"))
