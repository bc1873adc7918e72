import csv
import io
import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from lms.samples import SAMPLES, attempt, read_csv, write

from autograder.lms import exporting
from autograder.lms.collecting.download import collect
from autograder.lms.lateness import LatePolicy
from autograder.model.errors import LensesError
from autograder.model.grade import DueDates, Grade, Mark
from autograder.model.result import Result

FIT, WHY = Mark("fit", "price", False, 5, 8), Mark("why", "price", True, 2, 2)
POLICY = {"timezone": "Europe/Berlin", "due": {"price": "2027-01-15 23:59"}, "percent_per_day": 10}
CANVAS = "Student,ID,SIS Login ID,{}\nPoints Possible,,,{}\nStudent A,1,a,{}\nStudent B,2,b,\n"


def standing(student, marks=(FIT, WHY), submitted=None):
    return Grade(
        Result(student, 8, contents="work" if marks else "unreadable"),
        marks,
        10,
        submitted and datetime.fromisoformat(submitted),
    )


def export(course, name, grades, *arguments, due_dates=None, **options):
    policy = LatePolicy(course, name, due_dates or DueDates())
    return exporting.export(course, name, grades, policy, *arguments, **options)


def into(course, sheet, standings=None, **options):
    """The filled sheet, and what was printed."""
    path = write(course.root, {"sheet.csv": sheet}) / "sheet.csv"
    standings = standings or list(map(standing, course.students("price") or "a"))
    lines = export(course, "price", standings, path, course.root / "out.csv", **options)
    return (course.root / "out.csv").read_bytes(), "\n".join(lines)


def plain(course, standings, **options):
    lines = export(course, "price", standings, **options)
    header, *rows = read_csv(course.root / "reports" / "price.csv")
    return [dict(zip(header, row, strict=True)) for row in rows], "\n".join(lines)


def dialect(text, delimiter, change=str):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter).writerows(map(change, row) for row in csv.reader(io.StringIO(text)))
    return buffer.getvalue()


SAVED = {
    "semicolons": lambda text: dialect(text, ";"),
    "decimal commas": lambda text: dialect(text, ";", lambda cell: re.sub(r"^(\d+)\.", r"\1,", cell)),
    "BOM and CRLF": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "empty rows": lambda text: "\n" + text.replace("\n", "\n\n"),
    "title row": lambda text: dialect("Grades, spring\n" + text, ","),
    "upper case": str.upper,
    "UTF-16 with tabs": lambda text: dialect(text, "\t").encode("utf-16"),
}


@pytest.mark.parametrize("lms", SAMPLES)
@pytest.mark.parametrize("form", SAVED)
def test_a_sheet_comes_back_as_it_was_saved(course, tmp_path, lms, form):
    sample = SAMPLES[lms]
    collect(course, "price", write(tmp_path / "in.zip", sample.download))
    grades = ["", "", "17.5", "17.5"] if lms == "Brightspace" else ["17.5"] * 4
    wanted = SAVED[form](sample.filled(*grades))
    filled, _ = into(course, SAVED[form](sample.filled()))
    if (lms, form) == ("Brightspace", "decimal commas"):  # no number in that sheet shows its decimal mark
        wanted = wanted.replace("17,5", "17.5")
    assert filled == (wanted if isinstance(wanted, bytes) else wanted.encode())


def test_a_moodle_worksheet_in_another_language(course, tmp_path):
    collect(course, "price", write(tmp_path / "in.zip", {"A_7_assignsubmission_file/price.ipynb": ""}))
    sheet = (
        "ID;Vollständiger Name;Status;Bewertung;Bestwertung;Zuletzt geändert (Abgabe);Zuletzt geändert (Bewertung)\n"
        "Teilnehmer/in7;A;;{};25,00;Freitag, 15. Januar 2027, 10:37;-\nTeilnehmer/in8;B;;;25,00;-;-\n"
    )
    assert into(course, sheet.format(""))[0].decode() == sheet.format("17,5")


def test_without_a_receipt_a_blackboard_username_is_not_guessed(course, tmp_path):
    collect(course, "price", write(tmp_path / "in.zip", {"Price_s_a_attempt_2027-01-15-09-00-00_price.ipynb": ""}))
    sheet = "Username,Price [Total Pts: 10 Score] |1\ns_a,{}\n"
    assert into(course, sheet.format("Needs Grading"))[0].decode() == sheet.format("7")
    filled, said = into(course, sheet.format("") + "a,\n")
    assert b"7" not in filled and "cannot tell them from another student; their grade is 7" in said


@pytest.mark.parametrize(
    ("headings", "chosen", "filled"),
    [
        ("Price quiz (1),PRICE (2)", None, ",7"),
        ("Prices (1),Lab 2 - price (2)", None, ",7"),
        ("Price 1 (1),Price 2 (2)", "price 1", "7,"),
        ("Price (1),Price (2)", "Price (2)", ",7"),
    ],
)
def test_the_column_is_found_by_its_title(course, headings, chosen, filled):
    assert f"1,a,{filled}\n" in into(course, CANVAS.format(headings, "10,10", ","), column=chosen)[0].decode()


@pytest.mark.parametrize(
    ("sheet", "cause"),
    [
        (CANVAS.format("Price 1 (1),Price 2 (2)", "10,10", ","), r"2 columns.*--column.*\n  Price 1 \(1\)\n  Price 2"),
        (CANVAS.format("Lab (1)", "10", ""), r"no columns.*--column.*\n  Lab \(1\)"),
        (CANVAS.format("Price (1)", "", ""), "missing.*Points Possible"),
        (CANVAS.format("Price (1)", "0.00", ""), "positive number"),
        (CANVAS.format("Price (1)", "1.000", ""), "two ways"),
        (CANVAS.format("Price (1)", "10", "7,5"), "row 3 has more cells"),
        (CANVAS.format("Price (1)", "10", "").replace(",a,", ",c,"), "No student matches"),
        (CANVAS.format("Pricé (1)", "10", "").encode("cp1252"), "CSV UTF-8"),
        ("Username,Price [Total Pts: 10 Percentage] |1\na,\n", "cannot be scaled"),
        (CANVAS.format("Price (1)", "10", '"7'), "row 3 .* stray quotation mark"),
        ("who,points\na,\n", "does not have the header"),
    ],
)
def test_a_doubtful_sheet_is_explained_and_nothing_is_written(course, sheet, cause):
    with pytest.raises(LensesError, match=cause):
        into(course, sheet)
    assert not (course.root / "out.csv").exists()


def test_the_original_sheet_is_never_the_output(course):
    path = write(course.root, {"sheet.csv": CANVAS.format("Price (1)", "10", "")}) / "sheet.csv"
    with pytest.raises(LensesError, match="never changed"):
        export(course, "price", [standing("a")], path, path)


@pytest.mark.parametrize(("before", "reported"), [("7.00", False), ("70", True), ("7.5", True)])
def test_a_changed_grade_is_reported(course, before, reported):
    filled, said = into(course, CANVAS.format("Price (1)", "10", before))
    assert b"a,7\n" in filled and (f"7 replaces {before}" in said) == reported


def test_unmarked_answers_stop_the_export_and_a_broken_check_never_becomes_a_number(course):
    standings = [
        standing("a", (FIT, replace(WHY, score=None))),
        standing("b", (replace(FIT, score=None), WHY)),
        standing("c", ()),
        standing("d", (FIT, replace(WHY, stale=True))),
    ]
    with pytest.raises(LensesError, match=r"a: why\n  b: fit \(its check broke\)\n  d: why \(changed"):
        plain(course, standings)
    rows, _ = plain(course, standings, allow_unmarked=True)
    found = [(row["score"], row["fit"], row["why"]) for row in rows]
    assert found == [("5", "5", ""), ("", "", "2"), ("", "", ""), ("7", "5", "2")]
    filled, said = into(course, CANVAS.format("Price (1)", "10", ""), standings, allow_unmarked=True)
    assert filled.decode() == CANVAS.format("Price (1)", "10", "5") and "b: left untouched" in said


def test_a_name_that_looks_like_a_formula_stays_text(course, tmp_path):
    collect(course, "price", write(tmp_path / "in.zip", {"=1+1.ipynb": ""}))
    (row,), _ = plain(course, map(standing, course.students("price")))
    assert row["name"] == "'=1+1" and not row["student"].startswith("=")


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
    (row,), _ = plain(configure(**POLICY | settings), [standing("a", submitted=submitted)])
    assert row["score"] == score


def test_a_time_zone_set_after_collection_is_honoured(configure, tmp_path):
    collect(configure(), "price", write(tmp_path / "in.zip", attempt("a", "A", "15-23-30-00", "")))
    students = [standing("a", submitted="2027-01-15 23:30:00")]
    assert plain(configure(**POLICY), students)[0][0]["score"] == "7"
    assert plain(configure(**POLICY, lms_timezone="UTC"), students)[0][0]["score"] == "6"


def test_a_due_date_and_an_extension_in_nbgraders_gradebook_are_honoured(configure):
    course = configure(percent_per_day=10)
    dates = DueDates(datetime(2027, 1, 15, 12, tzinfo=UTC), {"b": timedelta(days=2)})
    rows, _ = plain(course, [standing(student, submitted="2027-01-17 11:00:00") for student in "ab"], due_dates=dates)
    assert [row["score"] for row in rows] == ["5", "7"]


def test_an_extension_that_matches_nobody_is_reported(configure):
    course = configure(**POLICY, extensions={"price": {"aa": "2027-01-17"}})
    assert "extension for 'aa' matches no student" in plain(course, [standing("a")])[1]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"timezone": ""}, "timezone must be set"),
        ({"timezone": "Berlin"}, "Europe/London"),
        ({"due": {"price": "01/02/2027"}}, "01/02/2027"),
        ({"due": {"prise": "2027-01-15"}}, "'prise', which is not an assignment"),
        ({"due": "2027-01-15"}, "due must look like"),
        ({"extensions": {"a": "2027-01-15"}}, "extensions must look like"),
        ({"percent_per_day": "10%"}, "from 0 to 100"),
    ],
)
def test_a_wrong_setting_is_explained(configure, settings, cause):
    with pytest.raises(LensesError, match=cause):
        plain(configure(**POLICY | settings), [standing("a")])
