"""Systems with less isolation, and what an endless loop costs."""

import sys

from support import BIN, hand_in, make_course, run, travel_notebook

from autograder.authoring.generated import submission
from autograder.course.settings import Course
from autograder.grading.grader import Grader
from autograder.grading.setup import Setup
from autograder.grading.worker import template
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
from autograder.sandbox.guest import syscalls
rules = syscalls.build_filter()
syscalls.forbid_signals_to_others(rules)
rules.load()
os.kill(os.getpid(), 0)
try:
    os.kill(os.getppid(), 0)
except PermissionError:
    print("refused")
"""


def test_without_isolation_grading_stops_unless_the_submissions_are_trusted(tmp_path):
    root = make_course(tmp_path)
    hand_in(root, "a", travel_notebook(summary=f"ran = open({str(root / 'ran')!r}, 'w')"))
    command = [sys.executable, "-c", WITHOUT_LANDLOCK, BIN / "lenses", "grade", "travel", "--json"]
    refusal = run(root, *command, ok=False).stderr
    assert "cannot isolate" in refusal
    assert "--trust-submissions" in refusal
    assert not (root / "ran").exists()
    assert '"score": 6.0' in run(root, *command, "--trust-submissions").stdout
    assert (root / "ran").exists()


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
        def session(self, files):
            sessions.append(super().session(files))
            return sessions[-1]

    grader = Watched(setup, template())
    loop = "def travel_time(d, s):\n    while True: pass"
    result = grader.grade("a", submission(setup.assignment, instead={"travel_time": loop}))
    grader.close()
    assert [question.outcome for question in result.questions] == ["timeout", "passed", "passed"]
    assert 3 < setup.conditions.limits.submission_seconds - sessions[0].seconds_left < 4.5
