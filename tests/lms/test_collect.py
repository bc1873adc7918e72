"""Recognising a download, and what becomes of its files."""

import itertools
import os
import random
import re
import time
import unicodedata
from pathlib import Path

import pytest
from lms.kit import collect, contents_by_word, files, flags, held, room_for, snapshot
from lms.samples import SAMPLES, ExplorerEntry, attempt, tarred, write, zipped

from autograder.lms.collecting import download
from autograder.lms.collecting.origin import origins
from autograder.model.errors import LensesError


def expected(sample):
    return dict(zip(sample.students, [["right"], ["wrong"], ["right"], ["right"], ["right"]], strict=True))


@pytest.mark.parametrize("lms", SAMPLES)
@pytest.mark.parametrize(("source", "wrapper"), [("in.zip", ""), ("in", ""), ("in.zip", "a/b/"), ("in.tar.gz", "a/")])
def test_each_download_is_recognised_and_a_second_run_changes_nothing(course, tmp_path, lms, source, wrapper):
    # macOS decomposes accents and adds files of its own.
    content = {unicodedata.normalize("NFD", wrapper + path): data for path, data in SAMPLES[lms].download.items()}
    path = write(tmp_path / source, content | {"__MACOSX/._a": "", wrapper + "stray.ipynb": ""})
    original = snapshot(tmp_path)
    problems = [f"{wrapper}stray.ipynb was not collected: it is not named as {lms} names files."]
    assert collect(course, "price", path) == problems
    assert held(course) == expected(SAMPLES[lms])
    after = snapshot(tmp_path)
    assert collect(course, "price", path) == problems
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
    assert "Resubmitted" in note.text and not note.attention
    kept = course.state / "earlier" / "price" / sample.students[3]
    assert [path.read_text() for path in kept.rglob("*.ipynb")] == ["wrong"]


@pytest.mark.parametrize("lms", SAMPLES)
def test_only_a_time_from_the_lms_becomes_a_timestamp(course, tmp_path, lms):
    names = SAMPLES[lms].download
    forged = {re.sub(r"(Copy of P|p)rice.ipynb", "timestamp.txt", path): "2001-01-01" for path in names}
    collect(course, "price", write(tmp_path / "in.zip", forged | names))
    late = files(course, SAMPLES[lms].students[2])
    stamp = b"2027-01-17 00:05:00.000000 UTC" if "2027" in "".join(names) else None
    assert (late.get("timestamp.txt"), late["student-timestamp.txt"]) == (stamp, b"2001-01-01")


@pytest.mark.parametrize("source", ["in", "in.zip"])
@pytest.mark.parametrize(
    "layout",
    [
        {"a.ipynb": "1", "b.zip": zipped({"x/price.ipynb": "2"})},
        {"class/a.ipynb": "1", "class/b.ipynb": "2"},
        {"a.ipynb.zip": zipped({"a.ipynb": "1"}), "b.tar.gz": tarred({"./price.ipynb": "2"})},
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
        ("a.tar.gz", {"price.ipynb": "1"}),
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
    uploads = {"a_1_100_a.ipynb": "3", "a_1_99_z.ipynb": "2", "a_1_98_a.ipynb": "1"}
    collect(course, "price", write(tmp_path / "in.zip", uploads))
    assert held(course) == {"a_1": ["1", "2", "3"]}


def test_an_upload_without_a_notebook_adds_to_the_attempt_and_does_not_make_it_later(course, tmp_path):
    who = "1-2 - Student A - Jan"
    uploads = {f"{who} 5, 2027 100 PM - price.ipynb": "1", f"{who} 9, 2027 100 PM - notes.pdf": ""}
    collect(course, "price", write(tmp_path / "in.zip", uploads))
    found = files(course, "Student_A_1-2")
    assert set(found) == {"price.ipynb", "notes.pdf", "timestamp.txt"} and b"01-05" in found["timestamp.txt"]
    assert "notes.pdf" in flags(course, "Student_A_1-2")[0]


def test_a_student_keeps_their_id_through_a_change_of_name(course, tmp_path):
    collect(course, "bases", write(tmp_path / "1.zip", {"a_101_500_bases.ipynb": ""}))
    collect(course, "price", write(tmp_path / "2.zip", {"b_101_501_price.ipynb": "1"}))
    assert held(course) == {"a_101": ["1"]}


def test_a_file_sent_by_hand_outlasts_a_fresh_download_of_the_same_work(course, tmp_path):
    uploads = attempt("a", "Student A", "15-09-00-00", "lms")
    collect(course, "price", write(tmp_path / "1.zip", uploads))
    collect(course, "price", write(tmp_path, {"a.ipynb": "by hand"}) / "a.ipynb")
    collect(course, "price", write(tmp_path / "fresh", uploads))
    assert held(course) == {"a": ["by hand"]} and origins(course, "price")["a"].name == "Student A"


def test_odd_names_give_safe_and_distinct_ids(course, tmp_path):
    names = ["a*", "a?", "a_", "[a]+(b)", "=1+1", "<b>", "-rf", ".a", "ä" * 200, "Student Ä"]
    collect(course, "price", write(tmp_path / "in.zip", {f"{name}.ipynb": name for name in names}))
    assert sorted(work for (work,) in held(course).values()) == sorted(names)
    assert all(re.fullmatch(r"\w[\w -]*", student) for student in held(course))
    assert {origin.name or student for student, origin in origins(course, "price").items()} == set(names)


def test_nothing_is_written_outside_a_students_folder(course, tmp_path):
    uploads = {"a_1_2_../x.ipynb": "1", "../b_3_4_price.ipynb": "2"}
    (problem,) = collect(course, "price", write(tmp_path / "in.zip", uploads))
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
    [
        ("absent.zip", "No such file"),
        ("cut.zip", "whole zip"),
        ("cut.tar", "whole zip or tar"),
        ("cut.tgz", "whole zip or tar"),
        ("class.7z", "unpack it"),
        ("empty", "no files"),
        (".", "the course itself"),
    ],
)
def test_a_bad_source_is_explained(course, tmp_path, source, cause):
    two = {"a.ipynb": "1", "b.ipynb": "2"}
    write(tmp_path, {"cut.zip": zipped(two)[:40], "cut.tar": tarred(two, "")[:1024], "cut.tgz": tarred(two)[:-30]})
    write(tmp_path, {"class.7z": b"7z"})
    (tmp_path / "empty").mkdir()
    with pytest.raises(LensesError, match=cause):
        collect(course, "price", Path(tmp_path, source))


def test_names_in_a_zip_from_windows_explorer_are_read(course, tmp_path):
    names = ["Müller", "Möller", "Søren"]
    collect(course, "price", write(tmp_path / "in.zip", {ExplorerEntry(f"{name}.ipynb"): name for name in names}))
    assert held(course) == {name: [name] for name in names}


# Names that a careless reader would take for one another.
LOOK_ALIKES = [
    *("Müller", "Möller", "Mu\u0308ller", "MÜLLER", "müller"),
    *("a b", "a_b", "a*b", "a?b", "ab", "ab.", "-ab", "Straße", "Strasse"),
    *("x" + "é" * 70, "y" + "é" * 70),
]
NAMING = {
    "loose": lambda name, number, day, file: f"{name}.{file.partition('.')[2]}",
    "folders": lambda name, number, day, file: f"class/{name}/{file}",
    "Canvas": lambda name, number, day, file: f"{name.replace(' ', '')}_{number}_{number}{day}{len(file)}_{file}",
    "Moodle": lambda name, number, day, file: f"{name}_{number}_assignsubmission_file/{file}",
    "Brightspace": lambda name, number, day, file: f"{number}-7 - {name} - Jan {day}, 2027 905 AM - {file}",
}


@pytest.mark.parametrize("seed", range(40))
def test_every_file_is_accounted_for_and_two_people_never_become_one(course, tmp_path, seed):
    chance = random.Random(seed)
    layout = list(NAMING)[seed % len(NAMING)]
    container = chance.choice(["in.zip", "in.tar.gz", "in", "explorer.zip"])
    names = [name for name in LOOK_ALIKES if container != "explorer.zip" or "\u0308" not in name]
    # An LMS tells namesakes apart by their numbers, so there a name may come twice.
    people = chance.sample(names, 8) if layout in ("loose", "folders") else chance.choices(names, k=8)
    uploads = {}
    for number, name in enumerate(people, 101):
        for day in range(10, 10 + chance.randint(1, 3)):
            for file in ["w.ipynb", *chance.sample(["notes.pdf", "w.7z", "old.rar.txt"], chance.randint(0, 2))]:
                kind = chance.choice(["work", "work", "blank", "unreadable"])
                uploads[NAMING[layout](name, number, day, file)] = f"{kind} {number} {day} {file}"
    uploads["stray.pdf"] = "stray"
    entries = {ExplorerEntry(path) if container == "explorer.zip" else path: text for path, text in uploads.items()}
    source = write(tmp_path / container, entries)
    said = "\n".join(collect(course, "price", source))

    students = course.students("price")
    assert len({student.casefold() for student in students}) == len(people)
    stored = set()
    for student in students:
        folders = course.submitted(student, "price"), course.state / "earlier" / "price" / student
        paths = [path for folder in folders for path in folder.rglob("*.*") if path.name != "timestamp.txt"]
        texts = {path.read_text() for path in paths}
        assert len({text.split()[1] for text in texts}) == 1
        stored |= texts
    for path, text in uploads.items():
        assert text in stored or f"{unicodedata.normalize('NFC', path)} was not collected" in said

    before = snapshot(course.root)
    collect(course, "price", source)
    assert snapshot(course.root) == before


def test_a_later_download_gives_look_alikes_the_ids_that_they_had(course, tmp_path):
    collect(course, "price", write(tmp_path / "1.zip", {"Anna.ipynb": "big 1", "anna.ipynb": "small 1"}))
    first = {work: student for student, (work,) in held(course).items()}
    collect(course, "price", write(tmp_path / "2.zip", {"anna.ipynb": "small 2", "b.ipynb": "b"}))
    assert held(course) == {first["big 1"]: ["big 1"], first["small 1"]: ["small 2"], "b": ["b"]}


def canvas_class(kinds, first_attachment):
    return {f"s_{101 + n}_{first_attachment + n}_hw.ipynb": kind for n, kind in enumerate(kinds)}


@pytest.mark.parametrize("kinds", [["foreign"] * 2, ["work", "unreadable", *["foreign"] * 5]])
@pytest.mark.parametrize("is_first", [True, False])
def test_another_assignments_download_is_refused_before_anything_changes(course, tmp_path, kinds, is_first):
    if not is_first:
        collect(course, "price", write(tmp_path / "right.zip", canvas_class(["right"] * 7, 1000)))
    before = snapshot(course.root / "submitted"), snapshot(course.state)
    with pytest.raises(LensesError, match="another assignment's download.*hw.ipynb"):
        collect(course, "price", write(tmp_path / "wrong.zip", canvas_class(kinds, 2000)))
    assert (snapshot(course.root / "submitted"), snapshot(course.state)) == before


@pytest.mark.parametrize("kinds", [["foreign"], ["foreign", "unreadable"], ["foreign", "foreign", "work"]])
def test_some_students_wrong_files_do_not_stop_a_download(course, tmp_path, kinds):
    collect(course, "price", write(tmp_path / "in.zip", canvas_class(kinds, 1000)))
    assert len(held(course)) == len(kinds)


def test_a_first_collection_looks_into_only_two_submissions(course, tmp_path):
    asked = []
    source = write(tmp_path / "in.zip", canvas_class(["work"] * 30, 1000))
    download.collect(course, "price", source, lambda found: asked.append(found) or contents_by_word(found))
    assert (len(asked), len(held(course))) == (2, 30)


@pytest.mark.parametrize("room", [0, 100, 3000])
def test_a_full_disk_leaves_the_earlier_work_in_place(course, tmp_path, room):
    collect(course, "price", write(tmp_path / "1.zip", {"a_1_2_price.ipynb": "old"}))
    new = "new" * (10 if room == 100 else 2000)  # with room for 100 bytes, it is the origin that does not fit
    second = write(tmp_path / "2.zip", {"a_1_3_price.ipynb": new})
    before = snapshot(course.root)
    with room_for(room), pytest.raises(LensesError, match="could not be stored"):
        collect(course, "price", second)
    assert snapshot(course.root) == before
    collect(course, "price", second)
    assert held(course) == {"a_1": [new]}


@pytest.mark.parametrize("damage", [b"", b'{"name": "A', b"\0" * 99, b"[]", b'{"time": "noon"}', b'{"name": "\xff"}'])
def test_a_damaged_origin_is_named_and_the_advice_mends_it(course, tmp_path, damage):
    source = write(tmp_path / "in.zip", {"a_1_2_price.ipynb": "work"})
    collect(course, "price", source)
    path = course.state / "origins" / "price" / "a_1.json"
    path.write_bytes(damage)
    with pytest.raises(LensesError, match=f"{path} is damaged.*Delete it"):
        collect(course, "price", source)
    path.unlink()
    collect(course, "price", source)
    assert held(course) == {"a_1": ["work"]} and origins(course, "price")["a_1"].lms_id == "1"


def test_an_origin_from_the_first_release_still_recognises_its_downloads(course, tmp_path, monkeypatch, request):
    """That release wrote origin-0.1.0.json on collecting "first" and then "second", with the clock on UTC."""
    request.addfinalizer(time.tzset)
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "UTC")
        time.tzset()
        stored = Path(__file__).with_name("origin-0.1.0.json").read_bytes()
        write(course.state, {"origins/price/Zoë_A_7.json": stored})
        write(course.submitted("Zoë_A_7", "price"), {"price.ipynb": "second", "ä.csv": "1"})
        before, seen = snapshot(course.root / "submitted"), origins(course, "price")["Zoë_A_7"].seen

        def moodle(source, work):
            folder = "Zoë A_7_assignsubmission_file"
            return write(tmp_path / source, {f"{folder}/price.ipynb": work, f"{folder}/ä.csv": "1"})

        assert collect(course, "price", moodle("second.zip", "second")) == []
        assert origins(course, "price")["Zoë_A_7"].seen == seen
        assert collect(course, "price", moodle("second, unpacked", "second")) == []
        assert "older" in collect(course, "price", moodle("first, unpacked", "first"))[0]
        assert snapshot(course.root / "submitted") == before
