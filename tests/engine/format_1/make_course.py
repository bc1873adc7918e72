"""How course.tar.gz was made: a generated class, graded and marked with commit f6e69b8.

Run it with the Python of a checkout of that commit: `CHECKOUT/.venv/bin/python make_course.py CHECKOUT`.
The archive stands for what users have stored, so it is never made again with a later version.
"""

import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

from nbgrader.api import Gradebook

CHECKOUT = Path(sys.argv[1])
EXAMPLE = CHECKOUT / "docs" / "example" / "travel"
RIGHT = {
    "travel_time_answer": "def travel_time(distances, speeds):\n    return np.sum(distances / speeds)",
    "average_speed_answer": "def average_speed(d, s):\n    return d.sum() / travel_time(d, s)",
    "to_miles_answer": "def to_miles(distances):\n    return distances / 1.609344",
    "why": "More time is spent at the lower speed.",
}


def notebook(**answers):
    content = json.loads((EXAMPLE / "travel.ipynb").read_text())
    for cell in content["cells"]:
        cell["source"] = (RIGHT | answers).get(cell["id"], "".join(cell["source"]))
    return json.dumps(content)


def grade(root, work, day):
    """Grade a Blackboard download of this work, by student."""
    download = root.parent / "download.zip"
    with zipfile.ZipFile(download, "w") as archive:
        for student, content in work.items():
            stem = f"Travel_{student}_attempt_2027-01-{day}-10-00-00"
            archive.writestr(f"{stem}.txt", f"Name: Student {student.title()} ({student})\r\n")
            archive.writestr(f"{stem}_travel.ipynb", content)
    subprocess.run([CHECKOUT / ".venv/bin/lenses", "grade", "travel", download], cwd=root, check=True)


def mark(root, student, question, score, comment, extra_credit=None):
    with Gradebook(f"sqlite:///{root}/gradebook.db", "three-lenses") as gradebook:
        given = gradebook.find_grade(question, "travel", "travel", student)
        given.manual_score, given.extra_credit, given.needs_manual_grade = score, extra_credit, False
        cell = question if question == "why" else f"{question}_answer"
        gradebook.find_comment(cell, "travel", "travel", student).manual_comment = comment
        gradebook.db.commit()


def without_owner(entry):
    return entry.replace(uid=0, gid=0, uname="", gname="", deep=False)


with tempfile.TemporaryDirectory() as scratch:
    course = Path(scratch, "course")
    shutil.copytree(EXAMPLE, course / "solutions/travel", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(CHECKOUT / "nbgrader_config.py", course)
    rough = notebook(to_miles_answer="def to_miles(d):\n    return d / 1.6")
    first = {"marked": notebook(), "overruled": rough, "stale": notebook(), "unmarked": rough, "ungraded": "%PDF-1.7"}
    grade(course, first, day=10)
    mark(course, "marked", "why", 2, "Well put.", extra_credit=0.5)
    mark(course, "overruled", "why", 1, "Say why it takes longer.")
    mark(course, "overruled", "to_miles", 0.5, "Nearly the right factor.")
    mark(course, "stale", "why", 1.5, "About the first answer.")
    grade(course, {"stale": notebook(why="The slow leg counts for more.")}, day=11)
    with tarfile.open(Path(__file__).with_name("course.tar.gz"), "w:gz") as archive:
        archive.add(course, "course", filter=without_owner)
