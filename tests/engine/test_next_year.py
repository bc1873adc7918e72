"""`lenses init NEW --from OLD` takes the teaching material and the settings, and nothing about a student."""

import json
import re
import shutil

import pytest
from lms.kit import snapshot
from lms.samples import SAMPLES, write, zipped
from ordinary import make_ordinary_course
from support import REPO, grade, hand_in, lenses, make_course, travel_notebook

from autograder.course.course import Course
from autograder.next_year.strays import why_students_data

STUDENT = "zelda"  # in everything that must stay behind
SETTINGS = f"""
from pathlib import Path
HERE = Path(__file__).parent
ILL = ["{STUDENT}"]  # {STUDENT} has a doctor's note
c.Deadlines.timezone = "Europe/London"
c.Deadlines.percent_per_day = 5 * 2
c.Deadlines.due = {{"travel": "2026-01-15 23:59"}}
c.Deadlines.extensions = {{"travel": {{name: "2026-01-18" for name in ILL}}}}
c.CourseDirectory.student_id_exclude = "{STUDENT}2"
c.CourseDirectory.db_url = f"sqlite:///{{HERE}}/marks.db"
c.CourseDirectory.feedback_directory = "../shared-feedback"
c.Lenses.readable = [str(HERE / "data")]
c.Autograde.Execute.timeout = 45
c.GenerateAssignment.post_convert_hook = lambda **_: print("{STUDENT}")
"""


def files_in(root):
    return {path.relative_to(root).as_posix() for path in root.rglob("*") if path.is_file()}


def test_nothing_about_a_student_reaches_the_new_course(tmp_path):
    old, new = make_course(tmp_path / "old", SETTINGS), tmp_path / "new"
    for name in ("price", "rbf"):
        shutil.copytree(REPO / "solutions" / name, old / "solutions" / name)
        shutil.copytree(REPO / "exercises" / name, old / "exercises" / name)
    write(old, {"book/index.md": "# Hello", "data/users.csv": "username,age\nx,1\n", "_config.yml": "title: Mine"})
    material = {name for name in files_in(old) if "__pycache__" not in name and not name.startswith("exercises/rbf")}

    hand_in(old, STUDENT, travel_notebook(why=STUDENT))
    grade(old, "travel")
    lenses(old, "export", "travel", "--allow-unmarked")
    worked_on = json.loads((old / "exercises/rbf/rbf.ipynb").read_text())
    answer = next(cell for cell in worked_on["cells"] if cell["metadata"].get("nbgrader", {}).get("solution"))
    answer["source"] = f"# by {STUDENT}"
    strays = {
        "exercises/rbf/rbf.ipynb": json.dumps(worked_on),
        "book/an example.ipynb": json.dumps(worked_on),
        "book/data/marks.csv": (old / "reports/travel.csv").read_bytes(),
        "book/download.zip": zipped({f"{STUDENT}.ipynb": "{}"}),
        f"book/{STUDENT}_101_9001_travel.ipynb": "{}",
        "solutions/sheet.csv": SAMPLES["Canvas"].unfilled().replace("Twin", STUDENT),
        "solutions/.git/HEAD": STUDENT,
        "notes.txt": STUDENT,
        "book/to do.md": f"Ask {STUDENT.title()} about the doctor's note.",
        "exercises/notes.txt": STUDENT,
    }
    write(old, strays | {".git/HEAD": STUDENT, "book/assignments/rbf.ipynb": json.dumps(worked_on)})
    (old / "book/work").symlink_to(old / "submitted")
    (old / "book/up").symlink_to(old)
    before = snapshot(old)

    said = lenses(tmp_path, "init", "new", "--from", "old").stdout
    assert snapshot(old) == before
    assert {name for name in files_in(new) if not name.startswith(".github/")} == material
    for name in material:
        content = (new / name).read_bytes()
        assert STUDENT.encode() not in content and (old / ".lenses/seed").read_bytes() not in content
    mentioned = [name.removesuffix("/HEAD").removesuffix("/rbf.ipynb") for name in strays]
    for name in [*mentioned, "submitted", "marks.db", ".lenses", "reports", "book/work", "c.Deadlines.extensions"]:
        assert name in said
    assert "for the handouts of rbf, travel." in said and "book/assignments" not in said

    course = Course.open(new)
    assert dict(course.config.Deadlines) == {"timezone": "Europe/London", "percent_per_day": 10}
    assert (course.limits.cell_seconds, course.config.Autograde.Execute.timeout) == (10, 45)
    assert re.fullmatch(r"three-lenses-20\d\d", course.id) and course.id in said
    assert course.settings.readable == ("data",) and course.feedback("a", "travel").is_relative_to(new)
    hand_in(new, "a", travel_notebook())
    assert {student: record["score"] for student, record in grade(new, "travel").items()} == {"a": 6}
    assert (new / "gradebook.db").exists() and course.seed() != Course.open(old).seed()
    assert "autograder.hooks" in course.config.Autograde.exporter_class


def test_material_that_names_a_student_is_kept_and_the_id_moves_on_a_year(tmp_path):
    old = make_course(tmp_path / "old", 'c.CourseDirectory.course_id = "stats-2098"')
    hand_in(old, "jordan", travel_notebook())
    write(old, {"_toc.yml": "root: book/index", "book/index.md": "Thanks to Jordan."})
    shutil.copytree(REPO / "solutions/inference", old / "solutions/inference")
    assert "Jordan" in (old / "solutions/inference/gapminder.csv").read_text()
    lenses(tmp_path, "init", "new", "--from", "old")
    assert {"book/index.md", "solutions/inference/gapminder.csv"} <= files_in(tmp_path / "new")
    assert Course.open(tmp_path / "new").id == "stats-2099"


def test_an_ordinary_nbgrader_course_stays_one(tmp_path):
    old = make_ordinary_course(tmp_path / "old")
    settings = f'c.CourseDirectory.root = {str(old)!r}\nc.CourseDirectory.ignore.append("*.tmp")\n'
    settings += 'c.IncludeHeaderFooter.header = "head.ipynb"\nc.Exchange.root = "/srv/last-year"\n'
    write(old, {"nbgrader_config.py": settings, "head.ipynb": "{}", "release/basics/basics.ipynb": STUDENT})
    (tmp_path / "large").mkdir()
    (old / "source/basics/large").symlink_to("../../../large")
    new = tmp_path / "years" / "new"
    said = lenses(tmp_path, "init", new, "--from", old).stdout
    assert files_in(new) == {
        "nbgrader_config.py",
        "head.ipynb",
        "source/basics/basics.ipynb",
        "source/basics/factor.txt",
    }
    assert (new / "source/basics/large").resolve() == tmp_path / "large"
    course = Course.open(new)
    assert course.root == new and "*.tmp" in course.directory.ignore and "exporter_class" not in course.config.Autograde
    assert "Settings left behind: c.CourseDirectory.root, c.Exchange.root." in said


def test_sources_outside_the_course_are_shared_and_not_copied(tmp_path):
    make_ordinary_course(tmp_path / "shared")
    write(tmp_path / "old", {"nbgrader_config.py": 'c.CourseDirectory.source_directory = "../shared/source"'})
    lenses(tmp_path, "init", "years/new", "--from", "old")
    assert [path.name for path in (tmp_path / "years").rglob("*")] == ["new", "nbgrader_config.py"]
    assert Course.open(tmp_path / "years/new").assignments() == ["basics"]


@pytest.mark.parametrize(
    ("new", "old", "cause"),
    [
        ("new", "missing", "is not a folder"),
        ("new", "full", "is not a course"),
        ("full", "old", "is not an empty folder"),
        ("old", "old", "is not an empty folder"),
        ("old/book/new", "old", "is inside"),
    ],
)
def test_a_wrong_folder_is_refused_and_nothing_changes(tmp_path, new, old, cause):
    make_course(tmp_path / "old")
    write(tmp_path, {"full/gradebook.db": "marks"})
    before = set(tmp_path.rglob("*"))
    assert cause in lenses(tmp_path, "init", new, "--from", old, ok=False).stderr
    assert set(tmp_path.rglob("*")) == before


@pytest.mark.parametrize(
    "header", ["student;name;lms_id", '"student","name","lms_id"', "Week 1\nStudent\tName\tLMS_id"]
)
def test_an_export_is_recognised_after_a_spreadsheet_has_saved_it(tmp_path, header):
    write(tmp_path, {"marks.csv": header, "data.csv": "student,name,height"})
    assert why_students_data(tmp_path / "marks.csv") == "is a sheet of students or grades"
    assert why_students_data(tmp_path / "data.csv") is None
