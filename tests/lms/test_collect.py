import itertools
import os
import re
import unicodedata
from pathlib import Path

import pytest
from lms.samples import SAMPLES, attempt, write, zipped

from autograder.lms.collecting.download import collect, origins
from autograder.lms.collecting.reading import read_submission
from autograder.model.errors import LensesError


def held(course):
    """Each student's notebooks and zips, from oldest to newest."""
    return {
        student: [data.decode() for path, data in files(course, student).items() if path.endswith(".ipynb")]
        for student in course.students("price")
    }


def files(course, student):
    return read_submission(course.submitted(student, "price"), course.limits).files


def snapshot(folder):
    return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in folder.rglob("*") if path.is_file()}


def expected(sample):
    return dict(zip(sample.students, [["right"], ["wrong"], ["right"], ["right"], ["right"]], strict=True))


@pytest.mark.parametrize("lms", SAMPLES)
@pytest.mark.parametrize(("source", "wrapper"), [("in.zip", ""), ("in", ""), ("in.zip", "a/b/"), ("in", "a/")])
def test_each_download_is_recognised_and_a_second_run_changes_nothing(course, tmp_path, lms, source, wrapper):
    # macOS decomposes accents and adds files of its own.
    content = {unicodedata.normalize("NFD", wrapper + path): data for path, data in SAMPLES[lms].download.items()}
    download = write(tmp_path / source, content | {"__MACOSX/._a": "", wrapper + "stray.ipynb": ""})
    original = snapshot(tmp_path)
    problems = [f"{wrapper}stray.ipynb was not collected: it is not named as {lms} names files."]
    assert collect(course, "price", download) == problems
    assert held(course) == expected(SAMPLES[lms])
    after = snapshot(tmp_path)
    assert collect(course, "price", download) == problems
    assert original.items() <= after.items() and snapshot(tmp_path) == after


@pytest.mark.parametrize("lms", SAMPLES)
@pytest.mark.parametrize("again", ["first.zip", "unpacked"])
def test_a_resubmission_keeps_the_earlier_files_and_an_old_download_does_not_undo_it(course, tmp_path, lms, again):
    sample = SAMPLES[lms]
    collect(course, "price", write(tmp_path / "first.zip", sample.first))
    collect(course, "price", write(tmp_path / "second.zip", sample.download))
    (problem,) = collect(course, "price", write(tmp_path / again, sample.first))
    assert "these are older" in problem and held(course) == expected(sample)
    (note,) = origins(course, "price")[sample.students[3]].notes
    kept = course.root / re.search(r"kept in (.*)\.", note.text)[1]
    assert [path.read_text() for path in kept.rglob("*.ipynb")] == ["wrong"]


@pytest.mark.parametrize("lms", SAMPLES)
def test_only_a_time_from_the_lms_becomes_a_timestamp(course, tmp_path, lms):
    download = SAMPLES[lms].download
    forged = {re.sub(r"(Copy of P|p)rice.ipynb", "timestamp.txt", path): "2001-01-01" for path in download}
    collect(course, "price", write(tmp_path / "in.zip", forged | download))
    late = files(course, SAMPLES[lms].students[2])
    stamp = b"2027-01-17 00:05:00.000000 UTC" if "2027" in "".join(download) else None
    assert (late.get("timestamp.txt"), late["student-timestamp.txt"]) == (stamp, b"2001-01-01")


@pytest.mark.parametrize("source", ["in", "in.zip"])
@pytest.mark.parametrize(
    "layout",
    [
        {"a.ipynb": "1", "b.zip": zipped({"x/price.ipynb": "2"})},
        {"class/a.ipynb": "1", "class/b.ipynb": "2"},
        {"a/hw_1_2_x.ipynb": "1", "b/hw_1_2_x.ipynb": "2", "b/timestamp.txt": "2001-01-01"},
        {"class/a/price.ipynb": "1", "class/b/price/price.ipynb": "2", "class/b/price/timestamp.txt": "2001-01-01"},
        {"submitted/a/price/price.ipynb": "1", "submitted/b/price/price.ipynb": "2"},
    ],
)
def test_plain_layouts(course, tmp_path, source, layout):
    assert collect(course, "price", write(tmp_path / source, layout)) == []
    assert held(course) == {"a": ["1"], "b": ["2"]}
    assert "timestamp.txt" not in files(course, "b")


@pytest.mark.parametrize(
    ("source", "layout"),
    [
        ("in", {"a.ipynb": "1"}),
        ("in", {"a/work.ipynb": "1"}),
        ("in.zip", {"late/a.ipynb": "1"}),
        ("in.zip", {"a/price/price.ipynb": "1"}),
        ("a.zip", {"price (1).ipynb": "1"}),
    ],
)
def test_a_class_of_one(course, tmp_path, source, layout):
    collect(course, "price", write(tmp_path / source, layout))
    assert held(course) == {"a": ["1"]}


def test_names_that_only_resemble_canvas_are_not_merged(course, tmp_path):
    collect(course, "price", write(tmp_path / "in", {"hw_1_2_a.ipynb": "1", "hw_1_2_b.ipynb": "2"}))
    assert held(course) == {"hw_1_2_a": ["1"], "hw_1_2_b": ["2"]}


def test_an_nbgrader_tree_keeps_its_times_and_does_not_replace_later_work(course, tmp_path):
    def tree(work, day):
        return {"price/price.ipynb": work, "price/timestamp.txt": f"2027-01-{day} 10:00:00.000000 UTC"}

    write(course.root / "submitted" / "a", tree("exchange", 15))
    assert collect(course, "price", course.root / "submitted") == []
    write(tmp_path / "in" / "a", tree("older", 14))
    write(tmp_path / "in" / "b", tree("new", 14) | {"bases/bases.ipynb": ""})
    other, older = collect(course, "price", tmp_path / "in")
    assert "b/bases/bases.ipynb was not collected" in other and "these are older" in older
    assert held(course) == {"a": ["exchange"], "b": ["new"]}
    assert files(course, "b")["timestamp.txt"] == b"2027-01-14 10:00:00.000000 UTC"


def test_files_are_read_in_the_order_of_upload(course, tmp_path):
    download = {"a_1_100_a.ipynb": "3", "a_1_99_z.ipynb": "2", "a_1_98_a.ipynb": "1"}
    collect(course, "price", write(tmp_path / "in.zip", download))
    assert held(course) == {"a_1": ["1", "2", "3"]}


def test_an_upload_without_a_notebook_adds_to_the_attempt_and_does_not_make_it_later(course, tmp_path):
    who = "1-2 - Student A - Jan"
    download = {f"{who} 5, 2027 100 PM - price.ipynb": "1", f"{who} 9, 2027 100 PM - notes.pdf": ""}
    collect(course, "price", write(tmp_path / "in.zip", download))
    found = files(course, "Student_A_1-2")
    assert set(found) == {"price.ipynb", "notes.pdf", "timestamp.txt"} and b"01-05" in found["timestamp.txt"]


def test_a_student_keeps_their_id_through_a_change_of_name(course, tmp_path):
    collect(course, "bases", write(tmp_path / "1.zip", {"a_101_500_bases.ipynb": ""}))
    collect(course, "price", write(tmp_path / "2.zip", {"b_101_501_price.ipynb": "1"}))
    assert held(course) == {"a_101": ["1"]}


def test_a_file_sent_by_hand_outlasts_a_fresh_download_of_the_same_work(course, tmp_path):
    download = attempt("a", "Student A", "15-09-00-00", "lms")
    collect(course, "price", write(tmp_path / "1.zip", download))
    collect(course, "price", write(tmp_path, {"a.ipynb": "by hand"}) / "a.ipynb")
    collect(course, "price", write(tmp_path / "fresh", download))
    assert held(course) == {"a": ["by hand"]} and origins(course, "price")["a"].name == "Student A"


def test_odd_names_give_safe_and_distinct_ids(course, tmp_path):
    names = ["a*", "a?", "a_", "[a]+(b)", "=1+1", "<b>", "-rf", ".a", "ä" * 200, "Student Ä"]
    collect(course, "price", write(tmp_path / "in.zip", {f"{name}.ipynb": name for name in names}))
    assert sorted(work for (work,) in held(course).values()) == sorted(names)
    assert all(re.fullmatch(r"\w[\w -]*", student) for student in held(course))
    assert {origin.name or student for student, origin in origins(course, "price").items()} == set(names)


def test_nothing_is_written_outside_a_students_folder(course, tmp_path):
    download = {"a_1_2_../x.ipynb": "1", "../b_3_4_price.ipynb": "2"}
    (problem,) = collect(course, "price", write(tmp_path / "in.zip", download))
    assert "leads outside" in problem and held(course) == {"a_1": ["1"]}


def test_a_link_is_not_followed_and_its_student_is_flagged(course, tmp_path):
    source = write(tmp_path / "in", {"a.ipynb": "1"})
    (source / "b.ipynb").symlink_to(source / "a.ipynb")
    collect(course, "price", source)
    (note,) = origins(course, "price")["b"].notes
    assert held(course) == {"a": ["1"], "b": []} and note.attention and "link" in note.text


def test_a_damaged_download_replaces_nothing_and_a_whole_one_mends_it(course, tmp_path):
    whole = zipped({"a_1_3_price.ipynb": "new" * 50})
    write(tmp_path, {"damaged.zip": whole[:50] + b"\0\0" + whole[52:], "whole.zip": whole})
    collect(course, "price", write(tmp_path / "old.zip", {"a_1_2_price.ipynb": "old"}))
    assert "incomplete" in collect(course, "price", tmp_path / "damaged.zip")[0]
    assert held(course) == {"a_1": ["old"]} and origins(course, "price")["a_1"].notes[0].attention
    collect(course, "price", tmp_path / "whole.zip")
    assert held(course) == {"a_1": ["new" * 50]} and not any(n.attention for n in origins(course, "price")["a_1"].notes)


def test_stopping_at_any_step_loses_nothing(course, tmp_path, monkeypatch):
    for step in itertools.count():
        student, calls = f"s{step}", itertools.count()
        collect(course, "price", write(tmp_path / "1.zip", attempt(student, "A", "14-09-00-00", "old")))
        second = write(tmp_path / "2.zip", attempt(student, "A", "15-09-00-00", "new"))
        with monkeypatch.context() as patch:
            for name in ("rename", "replace", "utime", "mkdir"):
                real = getattr(os, name)

                def stop(*args, real=real, step=step, calls=calls):
                    if next(calls) == step:
                        raise KeyboardInterrupt
                    return real(*args)

                patch.setattr(os, name, stop)
            try:
                collect(course, "price", second)
                break
            except KeyboardInterrupt:
                pass
        assert held(course).get(student) in (None, ["old"])
        assert collect(course, "price", second) == [] and held(course)[student] == ["new"]
        assert [path.read_text() for path in course.state.rglob(f"{student}/*/*.ipynb")] == ["old"]
    assert step > 5


@pytest.mark.parametrize(
    ("source", "cause"),
    [("absent.zip", "No such file"), ("cut.zip", "whole zip"), ("empty", "no files"), (".", "the course itself")],
)
def test_a_bad_source_is_explained(course, tmp_path, source, cause):
    write(tmp_path, {"cut.zip": zipped({"a.ipynb": ""})[:40]})
    (tmp_path / "empty").mkdir()
    with pytest.raises(LensesError, match=cause):
        collect(course, "price", Path(tmp_path, source))
