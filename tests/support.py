"""Small real courses for the tests, and the notebooks that are handed in to them."""

import atexit
import contextlib
import io
import json
import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path
from unittest import mock

from autograder.cli import main
from autograder.grading.pool import local_pool

REPO = Path(__file__).parents[1]
BIN = Path(sys.executable).parent
EXAMPLE = REPO / "docs" / "example" / "travel"
# The same questions as an .ipynb source with nbgrader's metadata, which tests can edit cell by cell.
TRAVEL_NOTEBOOK = REPO / "tests" / "travel.ipynb"
# travel has 6 automatic points (travel_time 2, average_speed 3, to_miles 1) and a written answer, "why", worth 2.
RIGHT = {
    "travel_time_answer": "def travel_time(distances, speeds):\n    return np.sum(distances / speeds)",
    "average_speed_answer": "def average_speed(d, s):\n    return d.sum() / travel_time(d, s)",
    "to_miles_answer": "def to_miles(distances):\n    return distances / 1.609344",
    "why": "More time is spent at the lower speed.",
}


def make_course(root, settings=""):
    """A course with the real configuration, then `settings`, and the authoring guide's assignment."""
    source = root / "solutions" / "travel"
    shutil.copytree(EXAMPLE, source, ignore=shutil.ignore_patterns("__pycache__", "travel.md"))
    shutil.copy(TRAVEL_NOTEBOOK, source)
    (root / "nbgrader_config.py").write_text((REPO / "nbgrader_config.py").read_text() + settings + "\n")
    return root


def run(root, *command, ok=True, env=None):
    """Run an installed command such as `lenses` or `nbgrader` in a folder."""
    environment = os.environ | (env or {})
    done = subprocess.run(list(map(str, command)), cwd=root, env=environment, capture_output=True, text=True)
    assert (done.returncode == 0) == ok, done.stdout + done.stderr
    assert "Traceback" not in done.stderr or command[0] == "nbgrader", done.stderr
    return done


@cache
def shared_pool():
    opened = contextlib.ExitStack()
    atexit.register(opened.close)
    return opened.enter_context(local_pool(1))


def lenses(root, *arguments, ok=True):
    """`run(root, "lenses", ...)` without its seconds of start-up: in this process, on a worker that stays warm."""
    stdout, stderr, status = io.StringIO(), io.StringIO(), 0
    with (
        contextlib.chdir(root),
        contextlib.redirect_stdout(stdout),
        contextlib.redirect_stderr(stderr),
        mock.patch("sys.argv", ["lenses", *map(str, arguments)]),
        mock.patch("autograder.grading.pool.local_pool", lambda workers: contextlib.nullcontext(shared_pool())),
    ):
        try:
            main()
        except SystemExit as leaving:
            status = int(bool(leaving.code))
            if isinstance(leaving.code, str):
                print(leaving.code, file=sys.stderr)
    assert (status == 0) == ok, stdout.getvalue() + stderr.getvalue()
    return subprocess.CompletedProcess(arguments, status, stdout.getvalue(), stderr.getvalue())


def grade(root, *arguments):
    """The records of `lenses grade --json`, by student."""
    lines = lenses(root, "grade", *arguments, "--json").stdout.splitlines()
    return {record["student"]: record for record in map(json.loads, lines)}


def travel_notebook(**answers):
    """A right submission of travel, as JSON data, with other text in the cells that are named."""
    notebook = json.loads(TRAVEL_NOTEBOOK.read_text())
    for cell in notebook["cells"]:
        cell["source"] = (RIGHT | answers).get(cell["id"], "".join(cell["source"]))
    return notebook


def hand_in(root, student, content, name="travel.ipynb", assignment="travel"):
    path = root / "submitted" / student / assignment / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return path


def mark(root, student, score, comment=None, question="why", assignment="travel"):
    """Give a mark as formgrader does."""
    from nbgrader.api import Gradebook

    with Gradebook(f"sqlite:///{root}/gradebook.db", "three-lenses") as gradebook:
        given = gradebook.find_grade(question, assignment, assignment, student)
        given.manual_score, given.needs_manual_grade = score, False
        if comment:
            gradebook.find_comment(question, assignment, assignment, student).manual_comment = comment
        gradebook.db.commit()


def new_cell(source, kind="code"):
    cell = {"cell_type": kind, "metadata": {}, "source": source}
    return cell | {"outputs": [], "execution_count": None} if kind == "code" else cell


def scores(record):
    return {question["id"]: question["score"] for question in record["questions"]}


def processes_of(marker):
    """The live processes that were started with this folder as TMPDIR, sandboxes and their children included."""
    import psutil

    found = psutil.process_iter(["environ", "status"])
    return [
        p for p in found if str(marker) in (p.info["environ"] or {}).get("TMPDIR", "") and p.info["status"] != "zombie"
    ]
