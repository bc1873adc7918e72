"""Filling an LMS's sheet, and the plain CSV."""

import csv
import io
import random
import re
from dataclasses import replace

import pytest
from lms.kit import CANVAS, FIT, WHY, collect, exported, graded, into, plain, room_for, snapshot
from lms.samples import SAMPLES, write, zipped

from autograder.model.errors import LensesError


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
    filled, _ = into(course, SAVED[form](sample.unfilled()))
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
    ("headings", "chosen", "number"),
    [
        ("Price quiz (1),PRICE (2)", None, 2),
        ("Prices (1),Lab 2 - price (2)", None, 2),
        ("Price 1 (1),Price 2 (2)", "price 1", 1),
        ("Price (1),Price (2)", "Price (2)", 2),
    ],
)
def test_the_column_is_found_by_its_title(course, headings, chosen, number):
    filled, _ = into(course, CANVAS.format(headings, "10,10", ","), column=chosen)
    assert filled.decode() == CANVAS.format(headings.split(",")[number - 1], "10", "7")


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
        (zipped({"xl/workbook.xml": ""}), r"is a workbook \(.xlsx"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", r"Excel workbook \(.xls\)"),
        (b"", "is empty"),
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
        exported(course, sheet=path, out=path)


@pytest.mark.parametrize(("before", "reported"), [("7.00", False), ("70", True), ("7.5", True)])
def test_a_changed_grade_is_reported(course, before, reported):
    filled, said = into(course, CANVAS.format("Price (1)", "10", before))
    assert b"a,7\n" in filled and (f"7 replaces {before}" in said) == reported


def test_unmarked_answers_stop_the_export_and_a_broken_check_never_becomes_a_number(course):
    grades = [
        graded("a", (FIT, replace(WHY, score=None))),
        graded("b", (replace(FIT, score=None), WHY)),
        graded("c", ()),
        graded("d", (FIT, replace(WHY, stale=True))),
    ]
    with pytest.raises(LensesError, match=r"a: why\n  b: fit \(its check broke\)\n  d: why \(changed"):
        plain(course, grades)
    rows, _ = plain(course, grades, allow_unmarked=True)
    found = [(row["score"], row["fit"], row["why"]) for row in rows]
    assert found == [("5", "5", ""), ("", "", "2"), ("", "", ""), ("7", "5", "2")]
    filled, said = into(course, CANVAS.format("Price (1)", "10", ""), grades, allow_unmarked=True)
    assert filled.decode() == CANVAS.format("Price (1)", "10", "5") and "b: left untouched" in said


def test_a_name_that_looks_like_a_formula_stays_text(course, tmp_path):
    collect(course, "price", write(tmp_path / "in.zip", {"=1+1.ipynb": ""}))
    (row,), _ = plain(course)
    assert row["name"] == "'=1+1" and not row["student"].startswith("=")


@pytest.mark.parametrize(
    ("code_page", "name"),
    [
        ("cp1252", "Zoë Sørensen"),
        ("cp1250", "Šťastný Łukasz"),
        ("cp1251", "Иван"),
        ("cp932", "山田"),
    ],
)
@pytest.mark.parametrize(
    ("upload", "sheet"),
    [
        ("a_1_2_price.ipynb", "Student;ID;Price (7)\r\nPoints Possible;;10,00\r\n{name};1;{grade}\r\n"),
        ("{name}_1_assignsubmission_file/p.ipynb", "Identifier;Full name;Grade;Maximum Grade\nP 1;{name};{grade};10\n"),
    ],
)
def test_a_sheet_in_a_windows_code_page_comes_back_in_it(course, tmp_path, code_page, name, upload, sheet):
    collect(course, "price", write(tmp_path / "in.zip", {upload.format(name=name): ""}))
    filled, said = into(course, sheet.format(name=name, grade="").encode(code_page))
    assert filled.decode(code_page) == sheet.format(name=name, grade="7") and "CSV UTF-8" in said


def test_names_in_a_western_code_page_are_matched(course, tmp_path):
    collect(course, "price", write(tmp_path / "in.zip", {"1-2 - Zoë Sø - Jan 5, 2027 100 PM - price.ipynb": ""}))
    sheet = "OrgDefinedId,Last Name,First Name,Price Points Grade <Numeric MaxPoints:10>\n#1,Sø,Zoë,{}\n"
    assert into(course, sheet.format("").encode("cp1252"))[0] == sheet.format("7").encode("cp1252")


# For each LMS: the identity columns, the heading of an assignment, and other columns that an import would apply.
HEADINGS = {
    "Canvas": (["Student", "ID", "SIS User ID", "Section"], "{} (7)", ["Notes", "Override Score", "Current Score"]),
    "Blackboard": (["Last Name", "Username", "Availability"], "{} [Total Pts: 10 Score] |7", ["Feedback to Learner"]),
    "Brightspace": (
        ["OrgDefinedId", "Username", "End-of-Line Indicator"],
        "{} Points Grade <Numeric MaxPoints:10>",
        ["Essay Text Grade <Text>", "Adjusted Final Grade Numerator"],
    ),
}


@pytest.mark.parametrize("seed", range(15))
def test_a_filled_sheet_cannot_undo_any_other_grade(course, seed):
    chance = random.Random(seed)
    lms = list(HEADINGS)[seed % len(HEADINGS)]
    identity, heading, extras = HEADINGS[lms]
    ours = heading.format("Price")
    others = chance.sample([*extras, *map(heading.format, ["Bases", "Quiz 1", "Name", "ID"])], chance.randint(1, 5))
    header = chance.sample([*identity, ours, *others], len(identity) + 1 + len(others))
    rows = [{column: "a" if column in identity else "" if column == ours else "3.5" for column in header}]
    if lms == "Canvas":
        rows.insert(0, dict.fromkeys([ours, *others], "10") | {"Student": "Points Possible"})
    sheet = io.StringIO()
    writer = csv.DictWriter(sheet, header)
    writer.writeheader()
    writer.writerows(rows)

    *_, student = csv.DictReader(io.StringIO(into(course, sheet.getvalue())[0].decode()))
    assert student == dict.fromkeys(identity, "a") | {ours: "7"}
    assert list(student) == [column for column in header if column not in others]


@pytest.mark.parametrize("seed", range(6))
def test_on_a_full_disk_each_export_is_whole_or_as_it_was(course, tmp_path, seed):
    chance = random.Random(seed)
    collect(course, "price", write(tmp_path / "in.zip", {"a_1_2_price.ipynb": ""}))
    reports = course.root / "reports"

    def prepare(rows):
        write(course.feedback("a_1", "price"), {"price.html": chance.randbytes(20 * rows).hex()})
        sheet = CANVAS.format("Price (1)", "10", "") + "".join(f"S,{n},s{n},\n" for n in range(10, rows))
        return write(tmp_path, {"sheet.csv": sheet}) / "sheet.csv"

    def contents():
        return {path.name: content for path, (_, content) in snapshot(reports).items()}

    exported(course, sheet=prepare(20))
    before, sheet = contents(), prepare(300)
    with room_for(chance.randrange(6000)), pytest.raises(LensesError, match="could not be written"):
        exported(course, sheet=sheet)
    after = contents()
    exported(course, sheet=sheet)
    assert after.keys() == {"price-canvas.csv", "price-feedback.zip"}
    assert after["price-feedback.zip"] == before["price-feedback.zip"]
    assert after["price-canvas.csv"] in (before["price-canvas.csv"], contents()["price-canvas.csv"])


def test_a_refusal_stays_short_in_a_large_class(course):
    unmarked = [graded(f"s{number}", (FIT, replace(WHY, score=None))) for number in range(250)]
    with pytest.raises(LensesError, match=r"s19: why\n  and those of 230 more\n"):
        exported(course, unmarked)
