"""What a course has stored opens whole after an upgrade, and what is lost or damaged is named."""

import json
import random
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest
from alembic.script import ScriptDirectory
from nbgrader.dbutil import ALEMBIC_DIR
from readers import csv_rows, feedback_text, formgraders_gradebook
from support import grade, hand_in, lenses, make_course, run, travel_notebook

# Made by format_1/make_course.py. For each student: the cell, its mark, its extra credit, and whether it waits.
FORMAT_1 = Path(__file__).with_name("format_1") / "course.tar.gz"
MARKS = {
    ("marked", "why", 2, 0.5, False),
    ("overruled", "why", 1, None, False),
    ("overruled", "to_miles", 0.5, None, False),
    ("stale", "why", 1.5, None, True),
}
COMMENTS = {
    ("marked", "why", "Well put."),
    ("overruled", "why", "Say why it takes longer."),
    ("overruled", "to_miles_answer", "Nearly the right factor."),
    ("stale", "why", "About the first answer."),
}


@pytest.fixture
def old(tmp_path):
    """A course that commit f6e69b8 graded."""
    with tarfile.open(FORMAT_1) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path / "course"


def given_by_people(root):
    with formgraders_gradebook(root) as gradebook:
        notebooks = gradebook.notebook_submissions("travel", "travel")
        marks = {
            (row.student.id, row.name, row.manual_score, row.extra_credit, row.needs_manual_grade)
            for notebook in notebooks
            for row in notebook.grades
            if row.manual_score is not None
        }
        comments = [row for notebook in notebooks for row in notebook.comments if row.manual_comment]
        return marks, {(row.student.id, row.name, row.manual_comment) for row in comments}


def flagged(records):
    return {student for student, record in records.items() if record["status"] == "needs_attention"}


def execute(root, statement, *values):
    with closing(sqlite3.connect(root / "gradebook.db")) as db, db:
        return db.execute(statement, values).fetchall()


def test_a_course_from_the_first_release_opens_with_every_mark_and_comment(old):
    seed = (old / ".lenses/seed").read_text()
    assert "Run `lenses grade travel`" in lenses(old, "export", "travel", "--allow-unmarked", ok=False).stderr
    assert given_by_people(old) == (MARKS, COMMENTS)

    records = grade(old, "travel")
    scores = {student: record["score"] for student, record in records.items()}
    assert scores == {"marked": 6, "overruled": 5, "stale": 6, "unmarked": 5, "ungraded": None}
    assert flagged(records) == {"stale", "ungraded"}
    assert given_by_people(old) == (MARKS, COMMENTS)
    assert (old / ".lenses/seed").read_text() == seed

    assert "stale" in lenses(old, "export", "travel", ok=False).stderr
    lenses(old, "export", "travel", "--allow-unmarked")
    sheet = csv_rows(old / "reports/travel.csv")
    totals = {student: row["score"] for student, row in sheet.items()}
    assert totals == {"marked": "8.5", "overruled": "6.5", "stale": "7.5", "unmarked": "5", "ungraded": ""}
    assert sheet["marked"]["name"] == "Student Marked"
    assert sheet["stale"]["submitted"].startswith("2027-01-11T10:00")
    for student, _, comment in COMMENTS:
        assert comment in feedback_text(old, student)
    assert ".lenses" not in feedback_text(old, "stale")
    assert "Resubmitted" in feedback_text(old, "stale")


def test_the_regrade_after_an_upgrade_lists_changes_and_flags_only_the_marks_that_they_touch(old):
    checks = old / "solutions/travel/test_travel.py"
    checks.write_text(checks.read_text().replace("rtol=1e-3", "rtol=1e-2"))
    hand_in(old, "marked", travel_notebook(why="Changed while nobody was grading."))
    said = lenses(old, "grade", "travel").stdout
    changes = [line for line in said.splitlines() if line.startswith("Score changed")]
    assert changes == ["Score changed: overruled from 5 to 6", "Score changed: unmarked from 5 to 6"]
    assert flagged(grade(old, "travel")) == {"marked", "overruled", "stale", "ungraded"}
    assert ("overruled", "to_miles", 0.5, None, True) in given_by_people(old)[0]


def test_a_result_from_the_first_release_stands_if_its_files_were_spoilt_meanwhile(old):
    hand_in(old, "overruled", b"{")
    record = grade(old, "travel")["overruled"]
    assert (record["score"], record["status"]) == (5, "needs_attention")
    assert "6.5 of 8" in feedback_text(old, "overruled")
    assert "Nearly the right factor." in feedback_text(old, "overruled")


def test_a_new_version_of_the_grader_regrades_and_leaves_marks_unflagged(old, monkeypatch):
    before = grade(old, "travel")
    monkeypatch.setattr("autograder.grading.setup.GRADER_VERSION", 10**6)
    lenses(old, "export", "travel", "--allow-unmarked", ok=False)
    assert grade(old, "travel") == before
    lenses(old, "export", "travel", "--allow-unmarked")
    assert given_by_people(old) == (MARKS, COMMENTS)


@pytest.mark.parametrize(
    ("stored", "cause"),
    [(json.dumps({"format": 99}), "format 99"), ('{"student": ', "gradebook.db"), ("[]", "gradebook.db")],
)
def test_a_result_that_cannot_be_read_is_refused_and_left_as_it_is(old, stored, cause):
    execute(old, "UPDATE lenses_result SET result = ? WHERE student = 'marked'", stored)
    for command in ("grade", "export"):
        assert cause in lenses(old, command, "travel", ok=False).stderr
    assert execute(old, "SELECT result FROM lenses_result WHERE student = 'marked'") == [(stored,)]


@pytest.mark.parametrize(
    ("file", "content"),
    [(".lenses/seed", None), (".lenses/seed", b"\n"), ("gradebook.db", b""), ("gradebook.db", b"x")],
)
def test_lost_state_is_named_and_not_made_anew(old, file, content):
    path = old / file
    path.unlink()
    if content is not None:
        path.write_bytes(content * 1000)
    assert file in lenses(old, "grade", "travel", ok=False).stderr
    assert not path.exists() if content is None else path.read_bytes() == content * 1000


def test_a_deleted_gradebook_is_made_anew_with_a_word(old):
    (old / "gradebook.db").unlink()
    assert "gradebook.db was lost" in lenses(old, "grade", "travel").stderr
    assert "gradebook.db" not in lenses(old, "grade", "travel").stderr
    assert execute(old, "SELECT * FROM alembic_version") == [(ScriptDirectory(ALEMBIC_DIR).get_current_head(),)]


def test_a_gradebook_from_an_older_nbgrader_names_the_command_that_mends_it(old):
    execute(old, "ALTER TABLE student DROP COLUMN lms_user_id")
    assert "nbgrader db upgrade" in lenses(old, "grade", "travel", ok=False).stderr


def test_damage_to_the_files_made_from_a_result_is_mended_by_grading(old):
    before = grade(old, "travel")
    made = [*old.glob(".lenses/notebooks/*/*"), *old.glob("autograded/*/*/*.ipynb"), *old.glob("feedback/*/*/*.html")]
    whole = {path: path.read_bytes() for path in made}
    rng = random.Random(0)
    for _ in range(4):
        for path in rng.sample(sorted(made), 3):
            kept = 0 if path.suffix == ".ipynb" else rng.randrange(len(whole[path]))
            path.write_bytes(whole[path][:kept])
        assert grade(old, "travel") == before
        assert {path: path.read_bytes() for path in made} == whole


@pytest.mark.parametrize("name", ["What is regression? 2027", "100%25 #1 a&b=c;é'"])
def test_the_gradebook_stays_in_a_course_whatever_its_path(tmp_path, name):
    root = make_course(tmp_path / name)
    hand_in(root, "a", travel_notebook())
    assert grade(root, "travel")["a"]["score"] == 6
    assert "a (" in run(root, "nbgrader", "db", "student", "list").stdout
    assert [path.name for path in tmp_path.iterdir()] == [name]
    assert execute(root, "SELECT student FROM lenses_result") == [("a",)]


def test_a_gradebook_that_a_question_mark_had_put_elsewhere_is_pointed_out(old):
    (old / "gradebook.db").rename(old.with_name("Why"))
    root = old.rename(old.with_name("Why? 2027"))
    said = lenses(root, "grade", "travel", ok=False).stderr
    assert f'"{old.with_name("Why")}"' in said
    assert not (root / "gradebook.db").exists()
    old.with_name("Why").rename(root / "gradebook.db")
    grade(root, "travel")
    assert "Well put." in feedback_text(root, "marked")
