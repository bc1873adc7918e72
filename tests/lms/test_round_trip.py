"""From a zip in each LMS's layout to its filled sheet, through the installed commands."""

import json
import zipfile

import pytest
from lms.samples import SAMPLES, read_csv, write
from support import grade, make_course, mark, run, travel_notebook

from autograder.course.settings import Course
from autograder.lms.collecting.download import collect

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
RETURNED = {"Canvas": "ä李student_LATE_103_9010_", "Moodle": "Student Twin_102_assignsubmission_file_/"}


def download(path, files):
    return write(path, {name: WORK.get(content, content) for name, content in files.items()})


@pytest.mark.parametrize("lms", SAMPLES)
def test_from_the_download_to_the_sheet(tmp_path, lms):
    sample, root = SAMPLES[lms], make_course(tmp_path / "course", POLICY)
    collect(Course.open(root), "travel", download(tmp_path / "first.zip", sample.first))
    records = grade(root, "travel", download(tmp_path / "download.zip", sample.download))
    assert [records.pop(student)["score"] for student in sample.students] == [6, 5, 6, 6, 6] and not records
    for student in sample.students:
        mark(root, student, 2, comment=f"For {student}.")

    blank = sample.filled().replace("Price", "Travel")
    sheet = write(tmp_path, {"sheet.csv": blank}) / "sheet.csv"
    said = run(root, "lenses", "export", "travel", "--into", sheet).stdout
    grades, remark = EXPECTED[lms]
    filled = root / "reports" / f"travel-{lms.lower()}.csv"
    assert filled.read_bytes() == sample.filled(*grades).replace("Price", "Travel").encode()
    assert sheet.read_bytes() == blank.encode()
    assert remark in said and "no submission matches" in said

    feedback = root / "reports" / "travel-feedback.zip"
    assert feedback.exists() == (lms in RETURNED)
    if lms in RETURNED:
        with zipfile.ZipFile(feedback) as archive:
            page = archive.read(f"{RETURNED[lms]}travel-feedback.html").decode()
        assert f"For {sample.students[2 if lms == 'Canvas' else 1]}." in page


def test_work_from_nbgraders_exchange_is_exported_and_an_extension_lifts_its_penalty(tmp_path):
    exchange = f"c.Exchange.root = {str(tmp_path / 'exchange')!r}\n"
    root = make_course(tmp_path / "course", POLICY + exchange)
    handed_in = {"travel.ipynb": WORK["right"], "timestamp.txt": "2027-01-16 10:00:00.000000 UTC"}
    write(tmp_path / "exchange/three-lenses/inbound/s_a+travel+2027-01-16 10:00:00.000000 UTC+x", handed_in)
    run(root, "nbgrader", "collect", "travel", "--ExchangeCollect.check_owner=False")
    grade(root, "travel")
    assert "s_a: why" in run(root, "lenses", "export", "travel", ok=False).stderr
    mark(root, "s_a", 2)
    run(root, "lenses", "export", "travel")
    row = dict(zip(*read_csv(root / "reports" / "travel.csv"), strict=True))
    assert [row[heading] for heading in ("student", "score", "days_late", "average_speed")] == ["s_a", "7.2", "1", "3"]

    with (root / "nbgrader_config.py").open("a") as config:
        config.write('c.Deadlines.extensions = {"travel": {"s_a": "2027-01-16"}}\n')
    sample, out = SAMPLES["Canvas"], tmp_path / "out.csv"
    sheet = write(tmp_path, {"sheet.csv": sample.filled()}) / "sheet.csv"
    run(root, "lenses", "export", "travel", "--into", sheet, "--column", "HW 1: Price", "--out", out)
    assert out.read_bytes() == sample.filled("", "", "25", "").encode()
