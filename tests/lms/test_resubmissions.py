"""Which of a student's attempts stands."""

import random
from zipfile import ZipInfo

import pytest
from lms.kit import collect, files, flags, held, snapshot
from lms.samples import attempt, write

from autograder.lms.collecting.origin import origins

KINDS = ["work", "work", "blank", "foreign", "unreadable"]
# The files of one attempt, and whether a download can hold several attempts.
SYSTEMS = {
    "Canvas": (lambda day, work: {f"a_1_{day}_day{day}.ipynb": work}, False),
    "Blackboard": (lambda day, work: attempt("a", "A", f"{day}-09-00-00", work), True),
    "Brightspace": (lambda day, work: {f"1-2 - A - Jan {day}, 2027 900 AM - price.ipynb": work}, True),
}


def kept(course):
    return {path.read_text() for path in (course.state / "earlier").rglob("*.ipynb")}


@pytest.mark.parametrize("seed", range(90))
def test_the_latest_work_stands_however_the_attempts_are_spread_over_downloads(course, tmp_path, seed):
    chance = random.Random(seed)
    lms = list(SYSTEMS)[seed % len(SYSTEMS)]
    files_of, holds_several = SYSTEMS[lms]
    attempts = {day: f"{chance.choice(KINDS)} {day}" for day in range(10, 15)}
    collected, downloads = set(), []
    for number in range(4):
        days = chance.sample(list(attempts), chance.randint(1, 4) if holds_several else 1)
        uploads = {path: work for day in days for path, work in files_of(day, attempts[day]).items()}
        downloads.append(write(tmp_path / f"{number}.zip", uploads))
        collect(course, "price", downloads[-1])
        collected.update(days)

        latest = max(collected)
        standing = max((day for day in collected if attempts[day].startswith("work")), default=latest)
        ((student, notebooks),) = held(course).items()
        assert notebooks == [attempts[standing]]
        assert bool(flags(course, student)) == (standing != latest)
        assert standing == latest or attempts[latest] in kept(course)
        if lms == "Canvas":
            assert origins(course, "price")[student].prefix == f"a_1_{latest}_"
        else:
            assert files(course, student)["timestamp.txt"].startswith(f"2027-01-{standing} 08:00".encode())

    before = snapshot(course.root / "submitted")
    for source in downloads:
        collect(course, "price", source)
    assert snapshot(course.root / "submitted") == before


@pytest.mark.parametrize("path", ["A_7_assignsubmission_file/price.ipynb", "class/A_7.ipynb"])
@pytest.mark.parametrize("kind", ["blank", "foreign", "unreadable"])
def test_the_same_holds_where_a_download_gives_no_order(course, tmp_path, path, kind):
    def hand_in(work):
        return collect(course, "price", write(tmp_path / f"{work}.zip", {path: work}))

    hand_in("first")
    (line,) = hand_in(kind)
    assert ".lenses/earlier/price/A_7/1" in line and kept(course) == {kind}
    before = snapshot(course.root)
    assert hand_in(kind) == [line] and hand_in("first") == [] and snapshot(course.root) == before
    (flag,) = flags(course, "A_7")
    assert held(course) == {"A_7": ["first"]} and ".ipynb" in flag and ".lenses" not in flag

    hand_in("second")
    assert "older" in hand_in(kind)[0]
    assert held(course) == {"A_7": ["second"]} and not flags(course, "A_7")


def test_an_older_zip_from_moodle_replaces_nothing_even_if_it_was_never_graded(course, tmp_path):
    def downloaded_on(day):
        entry = ZipInfo("A_7_assignsubmission_file/price.ipynb", (2027, 1, day, 9, 0, 0))
        return write(tmp_path / f"{day}.zip", {entry: f"work {day}"})

    collect(course, "price", downloaded_on(16))
    assert "older" in collect(course, "price", downloaded_on(15))[0]
    assert held(course) == {"A_7": ["work 16"]}
    assert collect(course, "price", downloaded_on(17)) == []
    assert held(course) == {"A_7": ["work 17"]}


def test_canvas_late_flag_stays_with_the_attempt_that_it_was_given_to(course, tmp_path):
    collect(course, "price", write(tmp_path / "1.zip", {"a_1_2_price.ipynb": "work"}))
    collect(course, "price", write(tmp_path / "2.zip", {"a_LATE_1_3_price.ipynb": "blank"}))
    assert not origins(course, "price")["a_1"].late


def test_a_file_sent_by_hand_settles_a_bad_resubmission(course, tmp_path):
    collect(course, "price", write(tmp_path / "1.zip", {"a_1_2_price.ipynb": "work"}))
    bad = write(tmp_path / "2.zip", {"a_1_3_price.ipynb": "unreadable"})
    collect(course, "price", bad)
    collect(course, "price", write(tmp_path, {"a_1.ipynb": "mended"}) / "a_1.ipynb")
    collect(course, "price", bad)
    assert held(course) == {"a_1": ["mended"]} and not flags(course, "a_1")


def test_going_back_to_an_earlier_version_is_a_resubmission_too(course, tmp_path):
    files_of, _ = SYSTEMS["Brightspace"]
    uploads = files_of(10, "one") | files_of(11, "two") | files_of(12, "one")
    assert collect(course, "price", write(tmp_path / "in.zip", uploads)) == []
    assert held(course) == {"A_1-2": ["one"]}


def test_a_change_is_seen_in_a_tar_whose_names_sizes_and_times_are_the_same(course, tmp_path):
    for work in ("one", "two"):
        collect(course, "price", write(tmp_path / "in.tar.gz", {"a.ipynb": work, "b.ipynb": ""}))
    assert held(course)["a"] == ["two"]
