"""What happens on the instructor's side: regrades, resubmissions, broken checks, two runs at once, and kills."""

import json
import os
import random
import shutil
import signal
import sqlite3
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from support import BIN, grade, hand_in, lenses, make_course, mark, processes_of, run, scores, travel_notebook

ROUGH = "def to_miles(d):\n    return d / 1.6"
GRADES = """
    SELECT student_id, base_cell.name, auto_score, manual_score, needs_manual_grade FROM grade
    JOIN base_cell ON base_cell.id = cell_id JOIN submitted_notebook ON submitted_notebook.id = grade.notebook_id
    JOIN submitted_assignment ON submitted_assignment.id = submitted_notebook.assignment_id ORDER BY 1, 2
"""


def rows(root, query=GRADES):
    with closing(sqlite3.connect(root / "gradebook.db")) as db:
        return db.execute(query).fetchall()


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def page(root, student):
    return root / "feedback" / student / "travel" / "travel.html"


@pytest.fixture
def marked(tmp_path):
    root = make_course(tmp_path / "course")
    hand_in(root, "a", travel_notebook())
    hand_in(root, "b", travel_notebook(to_miles_answer=ROUGH))
    grade(root, "travel")
    mark(root, "a", 2, "Well put.")
    mark(root, "b", 1.5)
    return root


def test_a_mended_check_keeps_marks_and_lists_whose_score_changed(marked):
    edit(marked / "solutions/travel/test_travel.py", "rtol=1e-3", "rtol=1e-2")
    assert "lenses grade travel" in lenses(marked, "export", "travel", ok=False).stderr
    said = lenses(marked, "grade", "travel").stdout
    assert "Score changed: b from 5 to 6" in said
    assert "Score changed: a" not in said
    assert ("b", "why", None, 1.5, 0) in rows(marked)
    assert "8 of 8 points" in page(marked, "a").read_text()
    assert "Well put." in page(marked, "a").read_text()


def test_rewording_a_prompt_or_moving_the_book_changes_no_result(marked):
    source = marked / "solutions/travel/travel.ipynb"
    edit(source, "Why is your average speed below", "See [the book](../../_build/html/a.html). Explain the gap to")
    assert grade(marked, "travel")["a"]["status"] == "graded"
    with (marked / "nbgrader_config.py").open("a") as config:
        config.write("c.Lenses.book_url = 'https://example.org/book'")
    lenses(marked, "release")
    handout = (marked / "exercises/travel/travel.ipynb").read_bytes()
    hand_in(marked, "c", handout)
    assert b"https://example.org/book/a.html" in handout
    [note] = grade(marked, "travel")["c"]["notes"]
    assert "blank handout" in note
    assert ("c", "why", 0, None, 0) in rows(marked)


def test_questions_come_and_go_without_losing_marks(marked):
    source = marked / "solutions/travel/travel.ipynb"
    notebook = json.loads(source.read_text())
    extra = json.loads(json.dumps(notebook["cells"][10]).replace('"why"', '"how"'))
    source.write_text(json.dumps(notebook | {"cells": [*notebook["cells"], extra]}))
    assert "how" in " ".join(grade(marked, "travel")["a"]["notes"])
    assert {("a", "why", None, 2, 0), ("a", "how", 0, None, 0)} <= set(rows(marked))
    source.write_text(json.dumps(notebook | {"cells": notebook["cells"][:10]}))
    grade(marked, "travel")
    assert {row[1] for row in rows(marked)} == {"travel_time", "average_speed", "to_miles"}
    assert "Well put." in (marked / ".lenses/removed-marks.jsonl").read_text()


def test_marks_come_back_with_a_question_that_was_renamed_by_mistake(marked):
    source = marked / "solutions/travel/travel.ipynb"
    edit(source, '"why"', '"explain"')
    assert "why is no longer in the source" in lenses(marked, "grade", "travel").stdout
    hand_in(marked, "b", travel_notebook(why="Something else."))
    edit(source, '"explain"', '"why"')
    assert "no longer in the source" not in lenses(marked, "grade", "travel").stdout
    assert {("a", "why", None, 2, 0), ("b", "why", None, 1.5, 1)} <= set(rows(marked))
    assert "Well put." in page(marked, "a").read_text()
    assert [record["status"] for record in grade(marked, "travel").values()] == ["graded", "needs_attention"]


def test_a_damaged_file_of_removed_marks_is_named(marked):
    (marked / ".lenses/removed-marks.jsonl").write_text('{"assignment": "tra')
    assert "Line 1 of" in lenses(marked, "grade", "travel", ok=False).stderr


def test_a_mark_on_a_changed_answer_is_flagged_until_it_is_given_again(marked):
    hand_in(marked, "a", b"{")  # an unreadable attempt in between must not hide the change
    hand_in(marked, "b", travel_notebook())
    assert grade(marked, "travel")["a"]["status"] == "needs_attention"
    hand_in(marked, "a", travel_notebook(why="Something else."))
    records = grade(marked, "travel")
    assert [record["status"] for record in records.values()] == ["needs_attention", "graded"]
    assert grade(marked, "travel", "--force") == records
    assert ("a", "why", None, 2, 1) in rows(marked)
    lenses(marked, "export", "travel", ok=False)
    mark(marked, "a", 1)
    assert grade(marked, "travel")["a"]["status"] == "graded"


def test_a_rerun_does_only_what_is_left(marked):
    notebooks = {student: marked / "autograded" / student / "travel/travel.ipynb" for student in "ab"}
    written = notebooks["a"].stat().st_mtime_ns
    notebooks["b"].unlink()
    assert scores(grade(marked, "travel")["b"])["to_miles"] == 0
    assert notebooks["a"].stat().st_mtime_ns == written
    assert notebooks["b"].exists()


@pytest.mark.parametrize("fault", ["1 / 0", "pytest.skip()", "assert False", "def broken(:"])
def test_a_check_that_breaks_is_never_a_silent_zero(tmp_path, fault):
    root = make_course(tmp_path)
    edit(root / "solutions/travel/test_travel.py", "    distances, _ =", f"    {fault}\n    distances, _ =")
    hand_in(root, "a", travel_notebook())
    record = grade(root, "travel")["a"]
    assert (record["status"], record["score"]) == ("needs_attention", None if "def" in fault else 5)
    assert (record["questions"][2]["outcome"], record["questions"][2]["score"]) == ("grader_error", None)
    assert ("a", "to_miles", None, None, 1) in rows(root)


@pytest.mark.parametrize(
    ("arguments", "settings", "cause"),
    [
        (["grade", "trvael"], "", "no assignment called 'trvael'. This course has: travel"),
        (["grade", "travel", "nowhere.zip"], "", "nowhere.zip"),
        (["grade", "travel"], "", "no submissions of travel"),
        (["grade", "travel"], "c.Limits.cell_second = 3", "c.Limits.cell_second is not a setting"),
        (["grade", "travel"], "c.Limits.memory_mb = 'lots'", "must be a number, not 'lots'"),
        (["init", "."], "", "already holds"),
    ],
)
def test_a_command_that_cannot_go_on_names_the_cause(tmp_path, arguments, settings, cause):
    assert cause in lenses(make_course(tmp_path, settings), *arguments, ok=False).stderr


@pytest.mark.slow
def test_two_runs_at_once_and_a_marker_lose_no_write(marked):
    for student in "cdefgh":
        hand_in(marked, student, travel_notebook())
    with ThreadPoolExecutor() as threads:
        runs = [threads.submit(run, marked, "lenses", "grade", "travel", "--force", "--json") for _ in range(2)]
        for number in range(2000):
            mark(marked, "b", last := number % 3)
            assert ("b", "why", None, last, 0) in rows(marked)
            if all(future.done() for future in runs):
                break
            time.sleep(0.1)
    assert runs[0].result().stdout == runs[1].result().stdout
    assert ("b", "why", None, last, 0) in rows(marked)
    assert len(rows(marked)) == 8 * 4


@pytest.mark.slow
def test_a_run_that_is_killed_at_any_moment_ends_as_an_unbroken_one(marked, tmp_path):
    edit(marked / "solutions/travel/test_travel.py", "rtol=1e-3", "rtol=1e-2")
    slow = "import subprocess, time\nsubprocess.Popen(['sleep', '300'])\ntime.sleep(0.1)\n" + ROUGH
    for number in range(10):
        hand_in(marked, f"s{number}", travel_notebook(to_miles_answer=slow if number % 2 else ""))
    start = shutil.copytree(marked, tmp_path / "start")
    began = time.monotonic()
    expected = grade(marked, "travel"), rows(marked), rows(marked, "SELECT * FROM lenses_result ORDER BY student")
    duration, rng = time.monotonic() - began, random.Random(0)
    for attempt in range(8):
        root, scratch = shutil.copytree(start, tmp_path / f"run{attempt}"), tmp_path / f"tmp{attempt}"
        scratch.mkdir()
        command, environment = [BIN / "lenses", "grade", "travel"], os.environ | {"TMPDIR": str(scratch)}
        with subprocess.Popen(
            command, cwd=root, env=environment, stdout=subprocess.DEVNULL, start_new_session=True
        ) as process:
            time.sleep(rng.uniform(0.2, 1) * duration)
            (os.killpg if attempt % 2 else os.kill)(process.pid, signal.SIGKILL)
        records = grade(root, "travel")
        assert (records, rows(root), rows(root, "SELECT * FROM lenses_result ORDER BY student")) == expected
        assert all(page(root, student).read_text() == page(marked, student).read_text() for student in records)
        assert not processes_of(scratch)
        assert not list(scratch.glob("lenses-*"))
