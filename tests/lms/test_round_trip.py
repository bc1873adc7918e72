"""From a zip in each LMS's layout to its filled sheet, through the commands and the real grader."""

import json
import zipfile
from urllib.parse import quote

import pytest
from lms.samples import SAMPLES, attempt, read_csv, tarred, write, zipped
from nbgrader.api import Gradebook
from readers import feedback_text, report_rows
from support import grade, lenses, make_course, mark, run, travel_notebook

POLICY = """
c.Deadlines.timezone = "Europe/Berlin"
c.Deadlines.due = {"travel": "2027-01-15 23:59"}
c.Deadlines.percent_per_day = 10
"""
WORK = {
    "right": json.dumps(travel_notebook()),
    "wrong": json.dumps(travel_notebook(to_miles_answer="def to_miles(distances):\n    return distances")),
}
# Out of 25: full marks, 7 points of 8, full marks two days late, and the resubmission's full marks.
EXPECTED = {
    "Canvas": (["25", "21.88", "25", "25"], "flags it as late but gives no time"),
    "Moodle": (["25", "21.88", "20", "25"], "2 days late"),
    "Blackboard": (["25", "21.88", "20", "25"], "2 days late"),
    "Brightspace": (["", "", "20", "25"], "cannot tell them from another student; their grade is 21.88"),
}
RETURNED = {
    "Canvas": "ä李student_LATE_103_9010_Copy of Price.ipynb",
    "Moodle": "Student Twin_102_assignsubmission_file_/travel-feedback.html",
}


def download(path, files):
    return write(path, {name: WORK.get(content, content) for name, content in files.items()})


@pytest.mark.parametrize("lms", SAMPLES)
def test_from_the_download_to_the_sheet(tmp_path, lms):
    sample, root = SAMPLES[lms], make_course(tmp_path / "course", POLICY)
    grade(root, "travel", download(tmp_path / "first.zip", sample.first))
    records = grade(root, "travel", download(tmp_path / "download.zip", sample.download))
    assert [records.pop(student)["score"] for student in sample.students] == [6, 5, 6, 6, 6] and not records
    for number, student in enumerate(sample.students):
        mark(root, student, 2, comment=f"For number {number}.")

    blank = sample.unfilled().replace("Price", "Travel")
    sheet = write(tmp_path, {"sheet.csv": blank}) / "sheet.csv"
    said = lenses(root, "export", "travel", "--into", sheet).stdout
    grades, remark = EXPECTED[lms]
    filled = root / "reports" / f"travel-{lms.lower()}.csv"
    assert filled.read_bytes() == sample.filled(*grades).replace("Price", "Travel").encode()
    assert sheet.read_bytes() == blank.encode()
    assert remark in said and "no submission matches" in said

    # Moodle's time came from the sheet, and a later run without the sheet must still know it.
    grade(root, "travel")
    late, final = sample.students[2], f"{float(grades[2]) / 25 * 8:g}"
    assert f" {final} of 8 points" in feedback_text(root, late)
    assert report_rows(root)[quote(late)]["Final"] == final

    feedback = root / "reports" / "travel-feedback.zip"
    assert feedback.exists() == (lms in RETURNED)
    if lms in RETURNED:
        with zipfile.ZipFile(feedback) as archive:
            page = archive.read(RETURNED[lms]).decode()
        assert f"For number {2 if lms == 'Canvas' else 1}." in page


@pytest.mark.slow
def test_work_from_nbgraders_exchange_is_exported_and_an_extension_lifts_its_penalty(tmp_path):
    exchange = f"c.Exchange.root = {str(tmp_path / 'exchange')!r}\n"
    root = make_course(tmp_path / "course", POLICY + exchange)
    handed_in = {"travel.ipynb": WORK["right"], "timestamp.txt": "2027-01-16 10:00:00.000000 UTC"}
    write(tmp_path / "exchange/three-lenses/inbound/s_a+travel+2027-01-16 10:00:00.000000 UTC+x", handed_in)
    run(root, "nbgrader", "collect", "travel", "--ExchangeCollect.check_owner=False")
    grade(root, "travel")
    assert "s_a: why" in lenses(root, "export", "travel", ok=False).stderr
    mark(root, "s_a", 2)
    lenses(root, "export", "travel")
    row = dict(zip(*read_csv(root / "reports" / "travel.csv"), strict=True))
    assert [row[heading] for heading in ("student", "score", "days_late", "average_speed")] == ["s_a", "7.2", "1", "3"]

    with (root / "nbgrader_config.py").open("a") as config:
        config.write('c.Deadlines.extensions = {"travel": {"s_a": "2027-01-16"}}\n')
    sample, out = SAMPLES["Canvas"], tmp_path / "out.csv"
    sheet = write(tmp_path, {"sheet.csv": sample.unfilled()}) / "sheet.csv"
    lenses(root, "export", "travel", "--into", sheet, "--column", "HW 1: Price", "--out", out)
    assert out.read_bytes() == sample.filled("", "", "25", "").encode()


def test_what_the_grader_finds_in_a_resubmission_decides_whether_it_stands(tmp_path):
    root = make_course(tmp_path / "course")
    other = json.dumps({"cells": [{"cell_type": "code", "source": "def cube(y):\n    return y ** 3"}]})
    later = {
        "cut": ("travel.ipynb", WORK["right"][:300]),
        "other": ("cubes.ipynb", other),
        "rar": ("travel.rar", "Rar!"),
        "tar": ("travel.tar.gz", tarred({"travel.ipynb": WORK["right"]})),
        "finder": ("travel.ipynb.zip", zipped({"travel.ipynb": WORK["right"]})),
    }
    uploads = {}
    for number, (who, (name, content)) in enumerate(later.items(), 1):
        uploads[f"{number}-7 - {who} - Jan 14, 2027 905 AM - travel.ipynb"] = WORK["wrong"]
        uploads[f"{number}-7 - {who} - Jan 15, 2027 905 AM - {name}"] = content
    records = grade(root, "travel", write(tmp_path / "in.zip", uploads))
    for student, record in records.items():
        who = student.partition("_")[0]
        stands = who in ("tar", "finder")
        assert (record["score"], record["status"]) == ((6, "graded") if stands else (5, "needs_attention"))
        assert later[who][0] in " ".join(record["notes"])
    assert len(records) == len(later)

    wrong = write(tmp_path / "wrong.zip", {"a_1_5_cubes.ipynb": other, "b_2_6_cubes.ipynb": other})
    assert "another assignment's download" in lenses(root, "grade", "travel", wrong, ok=False).stderr


def test_a_doubtful_deadline_stops_the_export_and_not_the_grading(tmp_path):
    root = make_course(tmp_path / "course", POLICY + 'c.Deadlines.timezone = "Berlin"')
    source = download(tmp_path / "in.zip", attempt("a", "A", "17-09-00-00", "right"))
    assert "c.Deadlines.timezone" in lenses(root, "grade", "travel", source).stdout
    mark(root, "a", 2)
    assert "c.Deadlines.timezone" in lenses(root, "export", "travel", ok=False).stderr

    with (root / "nbgrader_config.py").open("a") as config:
        config.write(POLICY)
    with Gradebook(f"sqlite:///{root}/gradebook.db", "three-lenses") as gradebook:
        gradebook.update_or_create_assignment("travel", duedate="2027-01-20 12:00:00 UTC")
    assert "2027-01-20 13:00 CET in formgrader" in lenses(root, "grade", "travel").stdout
    assert "2027-01-20 13:00 CET in formgrader" in lenses(root, "export", "travel", ok=False).stderr


def test_names_in_a_download_or_a_sheet_send_the_terminal_no_commands(tmp_path):
    root, command = make_course(tmp_path / "course"), "\x1b]0;title\x07"
    uploads = {f"A{command}_1_assignsubmission_file/travel.ipynb": "right", f"stray{command}.txt": ""}
    said = lenses(root, "grade", "travel", download(tmp_path / "in.zip", uploads)).stdout
    sheet = f"Identifier,Full name,Grade,Maximum Grade\nP 1,A{command},,5\nP 2,Absent{command},,5\n"
    path = write(tmp_path, {"sheet.csv": sheet}) / "sheet.csv"
    said += lenses(root, "export", "travel", "--into", path, "--allow-unmarked").stdout
    assert "stray" in said and "Absent" in said and "\x1b" not in said
