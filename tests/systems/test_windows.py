"""The commands that run no notebook use nothing that Windows lacks. Elsewhere they run under a stand-in for it."""

import csv
import json
import os
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from sites import add_book
from support import REPO, hand_in, make_course, run, travel_notebook

from autograder.course.course import Course
from autograder.grading.records import records_of
from autograder.model.result import QuestionResult, Result, ShownCell

pytestmark = pytest.mark.windows
AS_ON_WINDOWS = {"PYTHONPATH": str(Path(__file__).with_name("windows")), "PYTHONWARNDEFAULTENCODING": "1"}
STUDENT = "Zoë 旅"
WRITERS_AT_ONCE = """
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from autograder.course.writing import write_atomically

def write(number):
    write_atomically(Path(str(number)), bytes([number]) * 200_000, durable=False)

with ThreadPoolExecutor(4) as threads:
    list(threads.map(write, range(40)))
"""
WRITING_WHAT_IS_OPEN = """
from pathlib import Path
from autograder.course.writing import write_atomically

with open("grades.csv", "rb"):
    try:
        write_atomically(Path("grades.csv"), b"new")
    except PermissionError as error:
        print(error)
"""


def on_windows(root, *command, ok=True):
    return run(root, *command, ok=ok, env=AS_ON_WINDOWS)


@pytest.fixture(autouse=True)
def own_temporary_folder(tmp_path_factory, monkeypatch):
    """The files that stand for locked folders go there."""
    monkeypatch.setenv("TMPDIR", str(tmp_path_factory.mktemp("locks")))


@pytest.fixture
def course(tmp_path):
    """With one result stored as grading stores it. The result is made up, since Windows cannot grade."""
    root = make_course(tmp_path / "Course 旅")
    hand_in(root, STUDENT, travel_notebook())
    with records_of(Course.open(root), "travel") as records:
        [notebook] = records.setup.assignment.notebooks
        tests = notebook.with_role("asserts", "check")
        result = Result(
            STUDENT,
            6,
            tuple(QuestionResult(cell.id, "travel", cell.points, cell.points, "passed", "") for cell in tests),
            answers={f"travel/{cell.id}": "a digest" for cell in notebook.cells if cell.points},
            notebooks={"travel": tuple(ShownCell(c.role, c.kind, "Slower ✓", c.id) for c in notebook.cells)},
        )
        records.save(records.read(STUDENT)[0], result)
    return root


@pytest.mark.slow
@pytest.mark.linux
@pytest.mark.parametrize(
    "code",
    [
        "import fcntl",
        "import os; os.O_NOFOLLOW",
        "from os import getuid",
        "import signal; signal.SIGKILL",
        "import socket; socket.AF_UNIX",
        "import sys; assert sys.platform != 'win32'",
        "import pathlib; pathlib.Path('a').write_text('text')",
        "print('\\u65c5')",
        "import os; os.symlink('a', 'b')",
        "open('aux.csv', 'wb')",
        "open('12:00', 'wb')",
        "import os; file = open('a', 'wb'); os.replace('a', 'b')",
        "import os; os.mkdir('a'); os.mkdir('b'); os.rename('a', 'b')",
    ],
)
def test_the_stand_in_refuses_what_windows_would(tmp_path, code):
    attempt = f"try: exec({code!r}, {{'__name__': 'autograder.example'}})\nexcept Exception: print('refused')"
    (tmp_path / "plain").mkdir()
    assert "refused" not in run(tmp_path / "plain", sys.executable, "-c", attempt).stdout
    assert on_windows(tmp_path, sys.executable, "-c", attempt).stdout == "refused\n"


def test_init(tmp_path):
    said = on_windows(tmp_path, "lenses", "init", "Course 旅").stdout
    assert "The course is in Course" in said
    root = tmp_path / "Course 旅"
    assert (root / "solutions/price").is_dir()
    assert [path.name for path in (root / ".github/workflows").iterdir()] == ["pages.yml"]


def test_new(tmp_path):
    on_windows(make_course(tmp_path), "lenses", "new", "week-3")
    assert Course.open(tmp_path).assignment("week-3").max_score > 0


def test_mark(course):
    command = ["lenses", "mark", "travel", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, cwd=course, env=os.environ | AS_ON_WINDOWS, stdout=subprocess.PIPE) as server:
        try:
            address = urlsplit(server.stdout.readline().split()[-1].decode())
            [token] = parse_qs(address.query)["token"]
            with closing(HTTPConnection(address.netloc)) as connection:

                def ask(method, path, body=None):
                    connection.request(method, path, body and json.dumps(body), {"X-Token": token})
                    reply = connection.getresponse()
                    assert reply.status == 200
                    return reply.read()

                assert b"<html" in ask("GET", f"/?{address.query}")
                [alias] = json.loads(ask("GET", "/api/outline"))["students"]
                assert b"Slower" in ask("GET", f"/api/answer?student={alias}&question=travel/why")
                change = {"kind": "mark", "question": "travel/why", "target": alias, "answer": "a digest"}
                change |= {"before": {}, "after": {"base": 2}}
                action = {"id": "1", "marker": "marker", "time": "2026-01-01T00:00:00Z", "changes": [change]}
                assert json.loads(ask("POST", "/api/exchange", {"actions": [action]}))["conflicts"] == []
        finally:
            server.terminate()
    with records_of(Course.open(course), "travel") as records:
        assert records.grade(STUDENT).final == 8


@pytest.mark.slow
def test_mark_for_a_team(course):
    on_windows(course, "lenses", "mark", "travel", "--split", "1")
    [page] = (course / "reports/travel-marking").iterdir()
    assert "Slower" in page.read_text("utf-8")


def test_export(course):
    (course / "reports/travel.html").unlink()
    on_windows(course, "lenses", "export", "travel", "--allow-unmarked", "--out", "grades.csv")
    [row] = csv.DictReader((course / "grades.csv").read_text("utf-8-sig").splitlines())
    assert (row["student"], row["score"]) == (STUDENT, "6")
    assert "../feedback/Zo%C3%AB%20%E6%97%85/travel/travel.html" in (course / "reports/travel.html").read_text("utf-8")


def test_the_terms_table_and_next_years_course(course, tmp_path):
    (course / "sheet.csv").write_text(f"Username,travel [Total Pts: 8 Score]\n{STUDENT},\nabsent,\n", "utf-8")
    on_windows(course, "lenses", "export", "travel", "--allow-unmarked", "--into", "sheet.csv")
    on_windows(course, "lenses", "export", "--allow-unmarked")
    rows = csv.DictReader((course / "reports/term-grades.csv").read_text("utf-8-sig").splitlines())
    assert {row["student"]: row["total"] for row in rows} == {STUDENT: "6", "absent": ""}
    on_windows(tmp_path, "lenses", "init", "next", "--from", course)
    assert sorted(path.name for path in (tmp_path / "next").iterdir()) == ["nbgrader_config.py", "solutions"]


@pytest.mark.slow
def test_book(tmp_path):
    on_windows(tmp_path, "lenses", "init", "whole")
    root = tmp_path / "Course 旅"
    add_book(root)
    for folder in ("solutions", "exercises"):
        (root / folder).mkdir()
        (tmp_path / "whole" / folder / "price").rename(root / folder / "price")
    (tmp_path / "whole/nbgrader_config.py").rename(root / "nbgrader_config.py")
    on_windows(root, "lenses", "book")
    assert "Welcome" in (root / "_build/html/book/index.html").read_text("utf-8")


@pytest.mark.parametrize("command", ["grade travel", "grade travel --scheduler inproc://nowhere", "demo", "release"])
def test_what_runs_notebooks_says_in_one_line_to_use_wsl(tmp_path, command):
    done = on_windows(tmp_path, "lenses", *command.split(), ok=False)
    [line] = done.stderr.splitlines()
    assert "WSL 2" in line


def test_writers_at_once_never_mix_their_files(tmp_path):
    on_windows(tmp_path, sys.executable, "-c", WRITERS_AT_ONCE)
    written = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    assert written == {str(number): bytes([number]) * 200_000 for number in range(40)}


def test_a_file_that_is_open_stays_whole_and_the_error_says_why(tmp_path):
    (tmp_path / "grades.csv").write_bytes(b"old")
    said = on_windows(tmp_path, sys.executable, "-c", WRITING_WHAT_IS_OPEN).stdout
    assert "open in another program" in said
    assert "grades.csv" in said
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"grades.csv": b"old"}


def test_every_file_of_the_project_can_be_checked_out_on_windows_and_macos():
    names = run(REPO, "git", "ls-files").stdout.splitlines()
    assert len({name.casefold() for name in names}) == len(names) > 100
    assert not [name for name in names if (REPO / name).is_symlink()]
