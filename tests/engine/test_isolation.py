"""Systems with less isolation, and what an endless loop costs."""

import sys

import pytest
from support import BIN, hand_in, make_course, run, travel_notebook

from autograder.authoring.generated import submission
from autograder.course.course import Course
from autograder.grading.grader import Grader
from autograder.grading.setup import Setup
from autograder.grading.worker import templates
from autograder.sandbox.policy import Policy

WITHOUT_LANDLOCK = """
import errno, os, sys, pyseccomp
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), 444)
rules.load()
os.execv(sys.argv[1], sys.argv[1:])
"""
SIGNALS_ON_OLD_KERNELS = """
import os
from autograder.sandbox.guest import seccomp
seccomp.forbid_signals_to_others()
os.kill(os.getpid(), 0)
try:
    os.kill(os.getppid(), 0)
except PermissionError:
    print("refused")
"""
UNDER_THE_FIRST_LANDLOCK = """
import os, posix
from pathlib import Path
from autograder.sandbox.guest import landlock, libc, substitutes
substitutes.write_tools(Path("../tools"))
substitutes.install_substitutes(Path("../tools").resolve())
libc.prctl(libc.NO_NEW_PRIVILEGES, 1)
landlock.restrict({{Path("/"): landlock.READ_A_FOLDER, Path(): landlock.OWN_A_FOLDER}}, version=1)
try:
    posix.rename("folder/data", "target/data")
except OSError:
    ({rename})("folder/data", "target/data")
    ({rename})("folder", "target/folder")
"""


@pytest.mark.linux
def test_without_isolation_grading_stops_unless_the_submissions_are_trusted(tmp_path):
    root = make_course(tmp_path)
    hand_in(root, "a", travel_notebook(summary=f"ran = open({str(root / 'ran')!r}, 'w')"))
    command = [sys.executable, "-c", WITHOUT_LANDLOCK, BIN / "lenses", "grade", "travel", "--json"]
    refusal = run(root, *command, ok=False).stderr
    assert "cannot isolate" in refusal
    assert "--trust-submissions" in refusal
    assert not (root / "ran").exists()
    trusted = run(root, *command, "--trust-submissions")
    assert '"score": 6.0' in trusted.stdout
    assert "run without isolation" in trusted.stderr
    assert (root / "ran").exists()


@pytest.mark.linux
def test_seccomp_keeps_signals_in_where_landlock_cannot(tmp_path):
    assert run(tmp_path, sys.executable, "-c", SIGNALS_ON_OLD_KERNELS).stdout == "refused\n"


def test_a_readable_folder_is_allowed_around_the_course(tmp_path):
    for name in ("data", "course/.venv", "course/solutions"):
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / "link").symlink_to(tmp_path / "course")
    policy = Policy(secret=(str(tmp_path / "course"),), readable=(str(tmp_path), str(tmp_path / "course/.venv")))
    allowed = {path for path in policy.readable_paths() if path.is_relative_to(tmp_path)}
    assert allowed == {tmp_path / "data", tmp_path / "course/.venv"}


def test_an_endless_loop_is_charged_about_one_time_limit(tmp_path):
    """The charge is the grader's own count of processor time, so a busy machine does not change it."""
    setup, sessions = Setup.of(Course.open(make_course(tmp_path, "c.Limits.cell_seconds = 3")), "travel"), []

    class Watched(Grader):
        def session(self, *arguments):
            sessions.append(super().session(*arguments))
            return sessions[-1]

    grader = Watched(setup, templates())
    loop = "def travel_time(d, s):\n    while True: pass"
    result = grader.grade("a", submission(setup.assignment, instead={"travel_time": loop}))
    grader.close()
    assert [question.outcome for question in result.questions] == ["timeout", "passed", "passed"]
    assert 3 < setup.conditions.limits.submission_seconds - sessions[0].seconds_left < 4.5


@pytest.mark.linux
@pytest.mark.parametrize("rename", ["os.rename", "os.replace", "lambda old, new: Path(old).rename(new)"])
def test_files_move_between_folders_under_the_first_landlock(tmp_path, rename):
    (tmp_path / "work" / "folder").mkdir(parents=True)
    (tmp_path / "work" / "target").mkdir()
    (tmp_path / "work" / "folder" / "data").write_text("kept")
    run(tmp_path / "work", sys.executable, "-c", UNDER_THE_FIRST_LANDLOCK.format(rename=rename))
    assert [path.name for path in (tmp_path / "work").iterdir()] == ["target"]
    assert (tmp_path / "work" / "target" / "data").read_text() == "kept"
    assert (tmp_path / "work" / "target" / "folder").is_dir()
