"""Collecting and exporting without a grader: a "notebook" is a word that says what it stands for."""

import resource
from contextlib import contextmanager
from datetime import datetime

from lms.samples import read_csv, write

from autograder.lms.collecting import download
from autograder.lms.collecting.origin import Origin, origins
from autograder.lms.collecting.reading import read_submission
from autograder.lms.exporting.export import ExportOptions, export
from autograder.lms.exporting.matching import remember_times
from autograder.lms.exporting.sheet import read_sheet
from autograder.lms.lateness import LatePolicy
from autograder.model.grade import DueDates, Grade, Mark
from autograder.model.result import Result

FIT = Mark("fit", "price", written=False, score=5, max_score=8)
WHY = Mark("why", "price", written=True, score=2, max_score=2)
POLICY = {"timezone": "Europe/Berlin", "due": {"price": "2027-01-15 23:59"}, "percent_per_day": 10}
CANVAS = "Student,ID,SIS Login ID,{}\nPoints Possible,,,{}\nStudent A,1,a,{}\nStudent B,2,b,\n"


def contents_by_word(submission):
    """Any notebook holds work, unless its first word says otherwise."""
    words = {data.split(b" ")[0] for path, data in submission.files.items() if path.endswith(".ipynb")}
    if words - {b"blank", b"foreign", b"unreadable"}:
        return "work"
    return next((kind for kind in ("blank", "foreign") if kind.encode() in words), "unreadable")


def collect(course, name, source):
    return download.collect(course, name, source, contents_by_word)


def files(course, student):
    return read_submission(course.submitted(student, "price"), course.limits).files


def held(course):
    """Each student's notebooks, from oldest to newest."""
    return {
        student: [data.decode() for path, data in files(course, student).items() if path.endswith(".ipynb")]
        for student in course.students("price")
    }


def flags(course, student):
    return [note.text for note in origins(course, "price")[student].all_notes if note.attention]


def snapshot(folder):
    return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in folder.rglob("*") if path.is_file()}


def graded(student, marks=(FIT, WHY), submitted=None):
    """A grade of 7 out of 10, unless other marks are given."""
    result = Result(student, 8, contents="work" if marks else "unreadable")
    return Grade(result, marks, 10, submitted and datetime.fromisoformat(submitted))


def exported(course, grades=None, sheet=None, due_dates=None, **options):
    """What `lenses export` does once it has the grades. Returns what it would print."""
    sheet = sheet and read_sheet(sheet)
    lines = remember_times(course, "price", sheet) if sheet else []
    policy = LatePolicy(course, "price", due_dates or DueDates())
    known = origins(course, "price")
    grades = grades or [graded(student) for student in course.students("price") or ["a"]]
    grades = [policy.apply(grade, known.get(grade.result.student, Origin())) for grade in grades]

    def page_of(student):
        return course.feedback(student, "price") / "price.html"

    return "\n".join(export(course, "price", grades, policy, page_of, ExportOptions(sheet, **options)) + lines)


def into(course, sheet, grades=None, **options):
    """The filled sheet, and what was printed."""
    path = write(course.root, {"sheet.csv": sheet}) / "sheet.csv"
    said = exported(course, grades, path, out=course.root / "out.csv", **options)
    return (course.root / "out.csv").read_bytes(), said


def plain(course, grades=None, **options):
    """The rows of the plain CSV, and what was printed."""
    said = exported(course, grades, **options)
    header, *rows = read_csv(course.root / "reports" / "price.csv")
    return [dict(zip(header, row, strict=True)) for row in rows], said


@contextmanager
def room_for(size):
    """The kernel refuses to let any file grow past this size, as it would on a full disk."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
