"""Deadlines, extensions and the time of submission."""

from datetime import UTC, datetime, timedelta

import pytest
from lms.kit import POLICY, collect, graded, into, plain
from lms.samples import attempt, write

from autograder.course.course import Course
from autograder.lms.collecting.origin import Origin
from autograder.lms.lateness import LatePolicy
from autograder.lms.systems.times import read_written_time
from autograder.lms.timestamps import read_timestamp
from autograder.model.errors import LensesError
from autograder.model.grade import DueDates

WORKSHEET = """Identifier,Full name,Grade,Maximum Grade,Last modified (submission)
Participant 7,A,,10,"Friday, {} January 2027, 9:05 AM"
"""


@pytest.mark.parametrize(
    ("submitted", "settings", "score"),
    [
        ("2027-01-15 22:59:59", {}, "7"),
        ("2027-01-15 23:00:00", {}, "6"),
        ("2027-01-15 23:14:59", {"grace_minutes": 15}, "7"),
        ("2027-01-15 23:15:00", {"grace_minutes": 15}, "6"),
        ("2027-01-16 23:00:00", {}, "5"),
        ("2027-03-01 00:00:00", {}, "0"),
        ("2027-01-17 22:00:00", {"extensions": {"price": {"a": "2027-01-17"}}}, "7"),
        ("2027-01-17 22:00:00", {"extensions": {"bases": {"a": "2027-01-17"}}}, "5"),
        ("2027-07-15 22:00:00", {"due": {"price": "2027-07-15"}}, "6"),
        (None, {}, "7"),
    ],
)
def test_the_late_policy(configure, submitted, settings, score):
    (row,), _ = plain(configure(**POLICY | settings), [graded("a", submitted=submitted)])
    assert row["score"] == score


def test_a_time_zone_set_after_collection_is_honoured(configure, tmp_path):
    collect(configure(), "price", write(tmp_path / "in.zip", attempt("a", "A", "15-23-30-00", "")))
    students = [graded("a", submitted="2027-01-15 23:30:00")]
    assert plain(configure(**POLICY), students)[0][0]["score"] == "7"
    assert plain(configure(**POLICY, lms_timezone="UTC"), students)[0][0]["score"] == "6"


def test_a_due_date_and_an_extension_in_nbgraders_gradebook_are_honoured(configure):
    course = configure(percent_per_day=10)
    dates = DueDates(datetime(2027, 1, 15, 12, tzinfo=UTC), {"b": timedelta(days=2)})
    rows, _ = plain(course, [graded(student, submitted="2027-01-17 11:00:00") for student in "ab"], due_dates=dates)
    assert [row["score"] for row in rows] == ["5", "7"]


def test_an_extension_may_be_a_python_date_under_a_numeric_lms_id(configure, tmp_path):
    course = configure(**POLICY)
    with (course.root / "nbgrader_config.py").open("a") as config:
        config.write("import datetime\nc.Deadlines.extensions = {'price': {101: datetime.date(2027, 1, 17)}}")
    collect(course, "price", write(tmp_path / "in.zip", {"a_101_5_price.ipynb": ""}))
    (row,), _ = plain(Course.open(course.root), [graded("a_101", submitted="2027-01-17 22:00")])
    assert row["score"] == "7"


def test_whoever_has_no_time_of_submission_is_named(configure):
    _, said = plain(configure(**POLICY), [graded("a", submitted="2027-01-15"), graded("b")])
    assert "known for 1 of 2, so they have no penalty: b." in said


def test_an_extension_that_matches_nobody_is_reported(configure):
    course = configure(**POLICY, extensions={"price": {"aa": "2027-01-17"}})
    assert "extension for 'aa' matches no student" in plain(course, [graded("a")])[1]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"timezone": ""}, "timezone must be set"),
        ({"timezone": "Berlin"}, "Europe/London"),
        ({"due": {"price": "01/02/2027"}}, "01/02/2027"),
        ({"due": {"prise": "2027-01-15"}}, "'prise', which is not an assignment"),
        ({"due": "2027-01-15"}, "c.Deadlines.due must be a dictionary"),
        ({"extensions": {"a": "2027-01-15"}}, "c.Deadlines.extensions must be a dictionary"),
        ({"percent_per_day": "10%"}, "percent_per_day must be a number, not '10%'"),
        ({"percent_per_day": 110}, "from 0 to 100"),
    ],
)
def test_a_wrong_setting_is_explained(configure, settings, cause):
    course = configure(**POLICY | settings)
    with pytest.raises(LensesError, match=cause):
        plain(course, [graded("a")])
    # Grading goes on, and gives out no number that the setting could change.
    policy = LatePolicy(course, "price", DueDates())
    assert policy.apply(graded("a"), Origin()).final == 7
    assert policy.apply(graded("a", submitted="2027-02-01"), Origin()).final is None


@pytest.mark.parametrize(
    ("in_formgrader", "submitted", "score", "disagree"),
    [
        ("2027-01-15 22:59", "2027-01-15 22:59:30", "7", False),
        ("2027-01-18 22:59", "2027-01-15 12:00", "7", True),
        ("2027-01-15 20:00", "2027-01-16 12:00", "6", True),
        ("2027-01-18 22:59", "2027-01-17 12:00", None, True),
        ("2027-01-10 22:59", "2027-01-12 12:00", None, True),
    ],
)
def test_a_due_date_in_formgrader_is_never_silently_overruled(configure, in_formgrader, submitted, score, disagree):
    course, grades = configure(**POLICY), [graded("a", submitted=submitted)]
    dates = DueDates(datetime.fromisoformat(in_formgrader).replace(tzinfo=UTC))
    if score is None:
        with pytest.raises(LensesError, match="2027-01-15 23:59 CET by c.Deadlines.* 23:59 CET in formgrader"):
            plain(course, grades, due_dates=dates)
    else:
        (row,), said = plain(course, grades, due_dates=dates)
        assert (row["score"], "in formgrader" in said) == (score, disagree)


def test_nor_is_an_extension_in_formgrader(configure):
    course = configure(**POLICY, extensions={"price": {"a": "2027-01-16"}})
    dates = DueDates(datetime(2027, 1, 15, 22, 59, tzinfo=UTC), {"a": timedelta(days=5)})
    with pytest.raises(LensesError, match="lateness of a cannot be judged.*2027-01-16.*2027-01-20"):
        plain(course, [graded("a", submitted="2027-01-18")], due_dates=dates)


def moodle_download(folder, work):
    return write(folder / f"{work}.zip", {"A_7_assignsubmission_file/price.ipynb": work})


def test_a_time_from_moodles_worksheet_lasts_as_long_as_the_work_that_it_dates(configure, tmp_path):
    course = configure(**POLICY)
    collect(course, "price", moodle_download(tmp_path, "first"))
    assert b",A,5,10," in into(course, WORKSHEET.format(17))[0]
    collect(course, "price", moodle_download(tmp_path, "first"))
    assert plain(course)[0][0]["score"] == "5"

    collect(course, "price", moodle_download(tmp_path, "unreadable"))
    assert b",A,5,10," in into(course, WORKSHEET.format(20))[0]

    collect(course, "price", moodle_download(tmp_path, "second"))
    assert plain(course)[0][0]["submitted"] == ""
    assert b",A,4,10," in into(course, WORKSHEET.format(18))[0]
    assert "If they have resubmitted" in into(course, WORKSHEET.format(19))[1]


def test_a_timestamp_that_was_corrected_by_hand_counts_and_outlasts_the_next_collection(configure, tmp_path):
    source = write(tmp_path / "in.zip", attempt("a", "A", "17-09-00-00", ""))
    collect(configure(), "price", source)
    course = configure(**POLICY)
    stamp = write(course.submitted("a", "price"), {"timestamp.txt": "2027-01-15 10:00:00 UTC"}) / "timestamp.txt"
    collect(course, "price", source)
    assert stamp.read_text() == "2027-01-15 10:00:00 UTC"
    assert plain(course, [graded("a", submitted="2027-01-15 10:00")])[0][0]["score"] == "7"


@pytest.mark.parametrize(
    ("written", "time"),
    [
        ("Friday, 15 January 2027, 12:05 AM", "2027-01-15 00:05"),
        ("Friday, January 15, 2027, 12:05\u202fPM", "2027-01-15 12:05"),
        ("Montag, 15. März 2027, 23:05", "2027-03-15 23:05"),
        ("dimanche 1 août 2027, 09:05", "2027-08-01 09:05"),
        ("martes, 5 de enero de 2027, 9:05 p. m.", "2027-01-05 21:05"),
        ("perjantai 15. tammikuuta 2027, 21.05", "2027-01-15 21:05"),
        ("пятница, 15 января 2027, 21:05", "2027-01-15 21:05"),
        ("2027年 01月 15日(金曜日) 21:05", "2027-01-15 21:05"),
        ("2027년 1월 15일 금요일, 오후 9:05", "2027-01-15 21:05"),
        ("poniedziałek, 15 listopada 2027, 21:05", "2027-11-15 21:05"),
        ("petak, 15. listopada 2027., 21:05", "2027-10-15 21:05"),
        ("15 listopada 2027 21:05", None),
        ("01/02/2027 21:05", None),
        ("Monday, 29 February 2027, 9:05 AM", None),
        ("-", None),
    ],
)
def test_a_time_is_read_in_the_language_of_the_lms_and_never_guessed(written, time):
    assert read_written_time(written) == (time and datetime.fromisoformat(time))


def test_a_late_penalty_does_not_depend_on_the_language_of_the_lms(configure, tmp_path):
    moodle = configure("moodle", **POLICY)
    collect(moodle, "price", moodle_download(tmp_path, "first"))
    sheet = (
        "ID,Name,Bewertung,Bestwertung,Zuletzt geändert (Abgabe),Zuletzt geändert (Bewertung)\n"
        'Teilnehmer/in7,A,,10,"Sonntag, 17. Januar 2027, 09:05","Montag, 25. Januar 2027, 09:05"\n'
    )
    assert b",A,5,10," in into(moodle, sheet)[0]

    brightspace = configure("brightspace", **POLICY)
    collect(brightspace, "price", write(tmp_path / "in.zip", {"1-7 - A - 17 janv. 2027 905 - price.ipynb": ""}))
    assert plain(brightspace)[0][0]["score"] == "5"


def test_a_time_that_cannot_be_read_stops_the_export_if_it_could_cost_points(configure, tmp_path):
    course = configure(**POLICY)
    collect(course, "price", moodle_download(tmp_path, "first"))
    with pytest.raises(LensesError, match="Moodle dates the work 'Friday, 17 Eanáir 2027, 9:05 AM'"):
        into(course, WORKSHEET.format(17).replace("January", "Eanáir"))
    collect(course, "price", moodle_download(tmp_path, "first"))
    with pytest.raises(LensesError, match="Eanáir"):
        plain(course)
    assert plain(configure(**POLICY | {"percent_per_day": 0}))[0][0]["score"] == "7"
    assert b",A,5,10," in into(configure(**POLICY), WORKSHEET.format(17))[0]


@pytest.mark.parametrize(
    ("typed", "time"),
    [
        ("2027-01-15 23:30 UTC\r\n", "2027-01-15 23:30Z"),
        ("2027-01-15 23:30", "2027-01-15 23:30Z"),
        ("2027-01-15 23:30:00.000000 Europe/Berlin", "2027-01-15 22:30Z"),
        ("2027-01-15 23:30:00 +0100", "2027-01-15 22:30Z"),
        ("2027-01-15 11:30 PM", None),
        ("01/02/2027 10:00", None),
        ("15 January 2027", None),
        ("Friday", None),
    ],
)
def test_a_timestamp_that_was_typed_is_read_rightly_or_not_at_all(typed, time):
    assert read_timestamp(typed.encode()) == (time and datetime.fromisoformat(time))
