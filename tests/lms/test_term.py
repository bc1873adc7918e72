"""The term's record, through the commands: the class report, and the table of all assignments."""

import json
import shutil
import zipfile
from csv import DictReader
from unittest import mock

import pytest
from lms.kit import collect, graded
from lms.samples import SAMPLES, write
from readers import csv_rows, report_rows, text_of
from support import grade, hand_in, lenses, make_course, mark, travel_notebook

from autograder.lms.collecting.origin import Origin, origins_of_all
from autograder.lms.exporting.export import export_term
from autograder.lms.exporting.people import GradedAssignment
from autograder.lms.exporting.sheet import read_sheet
from autograder.lms.roster import known_groups, remember_sheet, remembered_roster

DEADLINES = """
c.Deadlines.timezone = "UTC"
c.Deadlines.due = {"travel": "2027-01-15 23:59"}
c.Deadlines.percent_per_day = 10
"""
CANVAS = "Student,ID,SIS Login ID,Travel (7)\nPoints Possible,,,8\nA,1,a,\nB,2,b,\nC,3,c,\nD,4,d,EX\n"
COPIED = """When my uncle drives his lorry to Leeds <script>alert(1)</script> he crawls through roadworks for hours and
then races along the empty motorway for minutes, so the slow stretch dominates the clock and drags the overall figure
well under the midpoint of both speeds."""


def section(root, heading, name="travel"):
    page = (root / "reports" / f"{name}.html").read_text()
    part = root / "section.html"
    part.write_text(page.partition(f"<h2>{heading}</h2>")[2].partition("<h2>")[0])
    return text_of(part)


def with_second_assignment(root):
    """It is called "again", and has the notebook of "travel"."""
    shutil.copytree(root / "solutions/travel", root / "solutions/again")
    return root


def test_the_absent_are_remembered_for_later_runs_and_other_assignments(tmp_path):
    root, work = with_second_assignment(make_course(tmp_path / "course")), json.dumps(travel_notebook())
    grade(root, "travel", write(tmp_path / "1.zip", {"a_1_11_travel.ipynb": work}))
    assert "once the LMS's sheet has been seen" in section(root, "Who handed in nothing")
    sheet = write(tmp_path, {"sheet.csv": CANVAS}) / "sheet.csv"
    lenses(root, "export", "travel", "--into", sheet, ok=False)  # nothing is marked yet
    sheet.unlink()
    assert section(root, "Who handed in nothing") == "B (2) C (3) D (4) the sheet says “EX”"
    mark(root, "a_1", 1.5)
    grade(root, "travel", write(tmp_path / "2.zip", {"b_2_12_travel.ipynb": work}))
    assert section(root, "Who handed in nothing").startswith("C (3) D (4)")
    assert "why 1.5 of 2 1 1" in section(root, "Marking") and "formgrader – 1" in section(root, "Marking")
    assert report_rows(root)["a_1"]["Total"] == "7.5"
    grade(root, "again", write(tmp_path / "3.zip", {"c_3_13_travel.ipynb": work}))
    assert section(root, "Who handed in nothing", "again") == "A (1) B (2) D (4)"


def test_a_match_is_in_the_class_report_and_nowhere_else(tmp_path):
    root = make_course(tmp_path / "course")
    answers = {"ann_1_11": COPIED, "bob_2_12": COPIED.replace("uncle", "aunt"), "cy_3_13": "Time, not distance."}
    files = {f"{prefix}_travel.ipynb": json.dumps(travel_notebook(why=text)) for prefix, text in answers.items()}
    records = grade(root, "travel", write(tmp_path / "download.zip", files))
    assert [(one["score"], one["status"], one["notes"]) for one in records.values()] == [(6, "graded", [])] * 3
    shown = section(root, "Answers that match")
    assert "ann_1 and bob_2 in why" in shown and "cy_3" not in shown and "<script>alert(1)</script>" in shown
    assert "<script" not in (root / "reports/travel.html").read_text()

    with mock.patch("autograder.similarity.stored.find_matches", side_effect=AssertionError("compared again")):
        lenses(root, "export", "travel", "--allow-unmarked")
    assert section(root, "Answers that match") == shown
    with zipfile.ZipFile(root / "reports/travel-feedback.zip") as archive:
        returned = archive.read("bob_2_12_travel.ipynb").decode()
    for text in (returned, (root / "feedback/bob_2/travel/travel.html").read_text()):
        assert "aunt" in text and not any(word in text for word in ("ann_1", "uncle", "in common"))

    (root / ".lenses/similarity/travel.json").write_text("{damaged")
    grade(root, "travel")
    assert section(root, "Answers that match") == shown
    hand_in(root, "bob_2", travel_notebook(why="It is a harmonic mean."))
    grade(root, "travel")
    assert section(root, "Answers that match") == "None was found among 3 submissions."


def test_the_terms_table_has_no_silent_zero_and_no_silently_partial_total(tmp_path):
    root = with_second_assignment(make_course(tmp_path, DEADLINES))
    table = root / "reports/term-grades.csv"
    assert "no grades to export" in lenses(root, "export", ok=False).stderr
    for student in ("late", "=absent", "broken"):
        hand_in(root, student, travel_notebook())
    (root / "submitted/late/travel/timestamp.txt").write_text("2027-01-17 12:00:00 UTC")
    grade(root, "travel")
    assert "no submissions or no points: again" in lenses(root, "export", "--allow-unmarked").stdout
    late = csv_rows(table)["late"]
    assert (late["total"], late["remark"]) == ("4.4", "travel: why is unmarked and counts as 0")

    table.unlink()
    hand_in(root, "late", travel_notebook(why=""), assignment="again")
    hand_in(root, "broken", b"not a notebook", assignment="again")
    refusal = lenses(root, "export", ok=False).stderr
    assert "Run `lenses grade again`" in refusal and "late: why" in refusal and not table.exists()
    grade(root, "again")
    for student in ("late", "=absent", "broken"):
        mark(root, student, 2)
    said = lenses(root, "export").stdout
    headings = ["again score", "travel score", "travel late_penalty", "total", "points_so_far", "max_total", "remark"]
    assert {student: [row[heading] for heading in headings] for student, row in csv_rows(table).items()} == {
        "late": ["6", "6.4", "1.6", "12.4", "12.4", "16", ""],
        "'=absent": ["", "8", "0", "", "8", "16", "again: no submission was found"],
        "broken": ["", "8", "0", "", "8", "16", "again: nothing could be graded"],
    }
    assert "1 of 3 students have a total" in said and "broken: again: nothing could be graded" in said
    assert report_rows(root)["late"]["Final"] == "6.4"

    shutil.rmtree(root / "solutions/again")
    assert "graded but are no longer in" in lenses(root, "export").stdout
    assert "lenses export NAME --into" in lenses(root, "export", "--into", table, ok=False).stderr


def term(course, downloads, sheets):
    """The rows of the term's table, as (name, scores of price and bases, total), when everything earns 7."""
    assignments = []
    for name, files in downloads.items():
        collect(course, name, write(course.root / f"{name}.zip", files))
    for name, text in sheets.items():
        remember_sheet(course, name, read_sheet(write(course.root, {"sheet.csv": text}) / "sheet.csv"))
    for name in downloads:
        origins = origins_of_all(course, name)
        grades = [graded(student) for student in origins]
        assignments.append(GradedAssignment(name, grades, origins, remembered_roster(course, name, origins)))
    said = "\n".join(export_term(course, assignments, course.root / "term.csv"))
    lines = (course.root / "term.csv").read_text(encoding="utf-8-sig").splitlines()
    return sorted(
        (row["name"], row["price score"], row["bases score"], row["total"]) for row in DictReader(lines)
    ), said


def renumbered(text):
    """Moodle's and Brightspace's numbers differ from one assignment to the next."""
    return text.replace("_10", "_20").replace("Participant 10", "Participant 20").replace("-71 ", "-72 ")


@pytest.mark.parametrize("sheets", [(), ("price",), ("price", "bases")])
@pytest.mark.parametrize("lms", SAMPLES)
def test_one_person_has_one_row_and_namesakes_are_never_merged(course, lms, sheets):
    sample = SAMPLES[lms]
    later = str if lms == "Canvas" else renumbered
    downloads = {"price": sample.download, "bases": {later(name): text for name, text in sample.download.items()}}
    texts = {"price": sample.unfilled(), "bases": later(sample.unfilled())}
    rows, said = term(course, downloads, {name: texts[name] for name in sheets})
    twins_are_told_apart = lms in ("Canvas", "Blackboard") or (lms == "Moodle" and len(sheets) == 2)
    assert [row[1:] for row in rows].count(("7", "7", "14")) == (5 if twins_are_told_apart else 3)
    assert sum(row[1:3].count("7") for row in rows) == 10  # no grade is lost or doubled
    assert ("may be in another row" in said) != twins_are_told_apart
    assert any("=1+1" in row[0] and row[1:] == ("", "", "") for row in rows) == bool(sheets)


def test_ids_that_differ_only_in_letter_case_stay_apart(course):
    price = GradedAssignment("price", [graded("Ann"), graded("ann")], {"Ann": Origin(), "ann": Origin()}, None)
    bases = GradedAssignment("bases", [graded("ann")], {"ann": Origin()}, None)
    export_term(course, [price, bases], course.root / "term.csv")
    assert {student: row["total"] for student, row in csv_rows(course.root / "term.csv").items()} == {
        "Ann": "",
        "ann": "14",
    }


def test_each_member_of_a_group_has_its_grade_in_the_terms_table(course):
    header = "Identifier,Full name,Email address,Group,Grade,Maximum Grade\n"
    sheets = {"price": header + "Participant 1,Ann Lee,a@x.org,Red,,10\nParticipant 2,Bo Ng,b@x.org,Red,,10\n"}
    downloads = {
        "price": {"Red_9_assignsubmission_file/p.ipynb": "work"},
        "bases": {"Ann Lee_5_assignsubmission_file/p.ipynb": "work"},
    }
    rows, said = term(course, downloads, sheets)
    assert rows == [("Ann Lee", "7", "7", "14"), ("Bo Ng", "7", "", "")] and "joined by name" in said


@pytest.mark.parametrize(
    ("names", "groups"),
    [
        (["Team-1-Ann Lee_1", "Team-1-Bo Ng_2", "Team-2-Cy Oh_3"], ["Team-1", "Team-1", "Team-2"]),
        (["Anne-Marie Lee_1", "Anne-Sophie Ng_2", "Cy Oh_3"], []),
    ],
)
def test_groups_are_read_from_an_older_moodles_folders(course, tmp_path, names, groups):
    collect(
        course, "price", write(tmp_path / "in.zip", {f"{name}_assignsubmission_file_/p.ipynb": "" for name in names})
    )
    assert list(known_groups(origins_of_all(course, "price"), None).values()) == groups


def test_groups_are_read_from_the_sheet(course, tmp_path):
    collect(course, "price", write(tmp_path / "in.zip", {"ann.ipynb": "", "bo.ipynb": ""}))
    text = "Identifier,Username,Group,Grade,Maximum Grade\nParticipant 1,ann,Red,,10\nParticipant 2,bo,Red,,10\n"
    remember_sheet(course, "price", read_sheet(write(tmp_path, {"sheet.csv": text}) / "sheet.csv"))
    students = origins_of_all(course, "price")
    assert known_groups(students, remembered_roster(course, "price", students)) == {"ann": "Red", "bo": "Red"}
