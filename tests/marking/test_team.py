"""`--split` and `--merge`. test_in_a_browser.py makes the markers' files with the real page."""

import json
import re
import shutil

import msgspec
import pytest
from marking.kit import SKETCH, WHY, action, change, give, item_ids, open_desk, scores_in_formgrader, submit
from readers import feedback_text
from support import grade, lenses

from autograder.marking.document import course_mark
from autograder.model.marking import Item, ItemChange


def share_in(path):
    return json.loads(re.search(r'id="start">(.*?)</script>', path.read_text())[1])["share"]


def marks_file(desk, path, marker, actions, **others):
    content = {"format": 1, "assignment": "hw", "course": course_mark(desk), "share": "", "marker": marker}
    path.write_bytes(msgspec.json.encode(content | {"actions": actions} | others))
    return path


def test_each_waiting_answer_goes_to_one_marker_without_a_name(root, desk):
    give(desk, "anna", [1])
    lenses(root, "mark", "hw", "--split", "Ada,Ben")
    files = sorted((root / "reports/hw-marking").iterdir())
    assert [file.name for file in files] == ["hw-Ada.html", "hw-Ben.html"]
    given = [key for file in files for key in share_in(file)["answers"]]
    waiting = [(WHY, one) for one in ("bert", "cleo", "dana", "fern")]
    waiting += [(SKETCH, one) for one in ("anna", "bert", "cleo", "dana", "emil", "fern")]
    assert sorted(given) == sorted(f"{question}|{desk.roster.alias(student)}" for question, student in waiting)
    assert not re.search(r"\b(anna|bert|cleo|dana|emil|fern|gina)\b", str([share_in(file) for file in files]))


def test_a_second_split_leaves_the_first_files_alone(root):
    lenses(root, "mark", "hw", "--split", 1)
    first = root / "reports/hw-marking/hw-marker-1.html"
    content = first.read_bytes()
    said = lenses(root, "mark", "hw", "--split", 1).stdout
    assert "hw-marking-2" in said and "were given to marker-1 before" in said
    assert first.read_bytes() == content


@pytest.mark.parametrize("markers", ["0", "../up", "Ada,ada", "100000000000"])
def test_markers_that_cannot_have_a_file_are_refused(root, markers):
    assert "marker" in lenses(root, "mark", "hw", "--split", markers, ok=False).stderr
    assert not (root / "reports/hw-marking").exists()


def test_the_order_and_the_number_of_merges_make_no_difference(root, desk, tmp_path):
    first = change(desk, "anna", [1])
    early = [action(first)]
    later = [*early, action(change(desk, "anna", [1, 2], before=first.after)), action(change(desk, "cleo", [2]))]
    edit = ItemChange(WHY, item_ids(desk)[1], Item("Gives a worked example.", 1), Item("Gives an example.", 0.5))
    files = [
        marks_file(desk, tmp_path / "early.json", "Ada", early),
        marks_file(desk, tmp_path / "later.json", "Ada", later),
        marks_file(desk, tmp_path / "other.json", "Ben", [action(change(desk, "fern", [2])), action(edit)]),
    ]
    for order in ("012", "2101", "12020"):
        course = shutil.copytree(root, tmp_path / order)
        said = lenses(course, "mark", "hw", "--merge", *(files[int(number)] for number in order)).stdout
        assert scores_in_formgrader(course) == {"anna": 2.5, "cleo": 0.5, "fern": 0.5}
        assert 'Ben changed "Gives a worked example." (1)' in said and "Not taken in" not in said
        assert "why 2.5 / 3" in feedback_text(course, "anna", "hw")


def test_conflicts_and_changed_answers_are_reported_each_time_and_overwrite_nothing(root, tmp_path):
    with open_desk(root) as desk:
        step = change(desk, "anna", [1])
        actions = [step, change(desk, "anna", [1, 2], before=step.after), change(desk, "bert", [2])]
        actions.append(change(desk, "cleo", [2]))
        file = marks_file(desk, tmp_path / "marks.json", "Ben", list(map(action, actions)))
        give(desk, "anna", [1])  # the same as Ben's first step, from which his second must not go on
    submit(root, "bert", "A new answer.")
    grade(root, "hw")
    for _ in range(2):
        said = lenses(root, "mark", "hw", "--merge", file).stdout
        assert "Ben's mark of 3 for anna on why conflicts" in said
        assert "Ben's mark of 1 for bert on why is for an answer that has changed" in said
        assert scores_in_formgrader(root) == {"anna": 2, "cleo": 1}
    assert "Markers disagree" in lenses(root, "export", "hw", ok=False).stderr
    assert "until you have decided on 1 change," in (root / "reports/hw.html").read_text()
    lenses(root, "export", "hw", "--allow-unmarked")


def test_a_wrong_file_is_named_and_holds_up_no_other(root, desk, tmp_path):
    good = marks_file(desk, tmp_path / "good.json", "Ada", [action(change(desk, "anna", [1]))])
    good.write_bytes(b"\xef\xbb\xbf" + good.read_bytes())
    (tmp_path / "cut.json").write_bytes(good.read_bytes()[:-20])
    (tmp_path / "page.json").write_text("<!DOCTYPE html>")
    marks_file(desk, tmp_path / "assignment.json", "Ada", [], assignment="other")
    marks_file(desk, tmp_path / "course.json", "Ada", [], course="other")
    marks_file(desk, tmp_path / "later.json", "Ada", [], format=2)
    said = lenses(root, "mark", "hw", "--merge", tmp_path, ok=False).stderr
    for problem in (
        "cut.json is damaged",
        "page.json is a page",
        "assignment.json holds marks for other",
        "course.json comes from another course",
        "later.json was made by a later version",
    ):
        assert problem in said
    assert scores_in_formgrader(root) == {"anna": 2}
