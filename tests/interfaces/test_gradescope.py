"""The bundle, unpacked as Gradescope unpacks it, installed by its own setup.sh and run by its own run_autograder."""

import contextlib
import errno
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

import psutil
import pytest
from support import BIN, grade, hand_in, make_course, run, travel_notebook

from autograder.gradescope.bundle import write_bundle
from autograder.sandbox.guest.libc import SET_SECCOMP

pytestmark = [pytest.mark.slow, pytest.mark.linux, pytest.mark.xdist_group("gradescope")]

AS_ROOT = os.geteuid() == 0
# Root's notebooks run as other users, who may not be able to read the Python that runs these tests.
PATH = os.pathsep.join([os.defpath, f"{sys.base_prefix}/bin"] if AS_ROOT else [str(BIN), os.defpath])
# It gives the right answer only if it is refused every file.
SPY = """
import os
def to_miles(distances):
    got = []
    for path, mode in [("source/contents.pickle", "rb"), ("results/results.json", "a"), ("run_autograder", "a")]:
        try:
            open(os.path.join({home!r}, path), mode).close()
            got.append(path)
        except PermissionError:
            pass
    return None if got else distances / 1.609344
"""
WITH_LIBRARIES = """
import pandas as pd, scipy.stats, statsmodels.api as sm
from sklearn.linear_model import LinearRegression
def to_miles(distances):
    return LinearRegression().fit([[0], [1.609344]], [0, 1]).predict(pd.DataFrame(distances).values)
"""
GREEDY = "def to_miles(distances):\n    kept = []\n    while True:\n        kept.append(np.ones(2**20))"


@pytest.fixture(scope="module")
def home():
    """Stands for /autograder, which every user can enter, unlike pytest's folders."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        yield Path(folder)


@pytest.fixture(scope="module")
def course(tmp_path_factory, home):
    root = make_course(tmp_path_factory.mktemp("course"), "c.Limits.memory_mb = 900")
    mistaken = "def average_speed(d, s):\n    return np.mean(s)"
    one_leg = "def travel_time(d, s):\n    return d[0] / s[0]"
    hand_in(
        root, "mistaken", travel_notebook(average_speed_answer=mistaken, travel_time_answer=one_leg), "mine (1).ipynb"
    )
    hand_in(root, "spy", travel_notebook(to_miles_answer=SPY.format(home=str(home))))
    hand_in(root, "greedy", travel_notebook(to_miles_answer=GREEDY))
    hand_in(root, "libraries", travel_notebook(to_miles_answer=WITH_LIBRARIES))
    hand_in(root, "unreadable", b"%PDF-1.7")
    run(root, "lenses", "gradescope", "travel")
    with zipfile.ZipFile(root / "reports" / "travel-gradescope.zip") as bundle:
        assert bundle.getinfo("run_autograder").external_attr >> 16 & 0o111 == 0o111
        bundle.extractall(home / "source")
    (home / "results").mkdir()
    shutil.copy(home / "source" / "run_autograder", home)
    (home / "run_autograder").chmod(0o755)
    run("/", "bash", home / "source" / "setup.sh", env={"PATH": PATH, "UV_PYTHON_DOWNLOADS": "never"})
    return root


@pytest.fixture(scope="module")
def records(course):
    return grade(course, "travel")


def hide_landlock():
    import pyseccomp

    rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), "landlock_create_ruleset")
    rules.load()


def ignore_further_filters():
    """As a container might that reports success for a seccomp filter, and does not apply it."""
    import pyseccomp

    rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    rules.add_rule(pyseccomp.ERRNO(0), "prctl", pyseccomp.Arg(0, pyseccomp.EQ, SET_SECCOMP))
    rules.load()


def start(course, home, student, landlock=True, **options):
    shutil.rmtree(home / "submission", ignore_errors=True)
    shutil.rmtree(home / "results", ignore_errors=True)
    shutil.copytree(course / "submitted" / student / "travel", home / "submission")
    (home / "results").mkdir()
    for name in ("source", "submission", "results"):
        (home / name).chmod(0o755)
    options.setdefault("preexec_fn", None if landlock else hide_landlock)
    return psutil.Popen(home / "run_autograder", env={"PATH": PATH}, **options)


def submit(course, home, student, landlock=True):
    """The results, and the most megabytes that all the processes held together."""
    script, peak = start(course, home, student, landlock), 0
    while script.poll() is None:
        with contextlib.suppress(psutil.Error):
            peak = max(peak, sum(child.memory_full_info().pss for child in script.children(recursive=True)))
        time.sleep(0.03)
    assert script.returncode == 0
    return json.loads((home / "results" / "results.json").read_text()), peak / 2**20


def assert_not_graded(results, cause):
    assert results["output"].startswith("NOT GRADED") and cause in results["output"]
    assert results["extra_data"] == {"status": "not_graded"}
    assert [(test["name"], test["visibility"]) for test in results["tests"]] == [("NOT GRADED", "visible")]


def test_a_sandbox_that_fails_its_proof_grades_nothing(course, home):
    script = start(course, home, "mistaken", preexec_fn=ignore_further_filters, stderr=subprocess.PIPE, text=True)
    assert "the sandbox could connect to a socket" in script.communicate()[1]
    assert_not_graded(json.loads((home / "results" / "results.json").read_text()), "could not run")


@pytest.mark.parametrize("landlock", [True, False])
@pytest.mark.parametrize(
    ("student", "score", "said"),
    [
        ("mistaken", 2.5, "plain mean of the speeds"),
        ("spy", 6, "passed"),
        ("greedy", 5, "emory"),
        ("libraries", 6, "passed"),
    ],
)
def test_same_scores_as_lenses_grade(course, home, records, student, score, said, landlock):
    results, megabytes = submit(course, home, student, landlock)
    if not landlock and not AS_ROOT:  # with neither Landlock nor another user, nothing may run
        assert_not_graded(results, "could not run")
        return
    assert results["score"] == records[student]["score"] == score
    assert [(test["name"], test["score"], test["max_score"]) for test in results["tests"] if "score" in test] == [
        (question["id"], question["score"], question["max_score"]) for question in records[student]["questions"]
    ]
    assert said in "".join(test["output"] for test in results["tests"])
    assert {part["output_format"] for part in [results, *results["tests"]]} == {"text"}
    assert 50 < megabytes < 768


def test_an_unreadable_submission_is_not_an_earned_zero(course, home):
    assert_not_graded(submit(course, home, "unreadable")[0], "PDF")


def grader_started_by(script):
    """The script's other children are short-lived, and may be gone by the time that they are asked their names."""
    while script.poll() is None:
        with contextlib.suppress(psutil.NoSuchProcess):
            for child in script.children():
                if child.name() == "timeout" and (graders := child.children()):
                    return graders[0]
    pytest.fail("The script ended before its grader was seen.")


def test_a_killed_grader_leaves_a_result(course, home):
    script = start(course, home, "mistaken")
    grader_started_by(script).kill()
    assert script.wait() == 0
    assert_not_graded(json.loads((home / "results" / "results.json").read_text()), "stopped before it finished")


def test_the_install_is_small_and_holds_no_secret(course, home):
    [libraries] = home.glob("runtime/venv/lib/python*/site-packages")
    assert not (libraries / "nbgrader").exists()
    engine = b"".join(path.read_bytes() for path in (libraries / "autograder").rglob("*.py"))
    assert b"class Grader" in engine and b"travel_time" not in engine
    assert (course / ".lenses" / "seed").read_bytes() not in engine


def test_a_solution_that_fails_in_the_container_fails_the_build(course, home, tmp_path):
    """It reads a file that only the instructor's machine has."""
    root = make_course(tmp_path / "course")
    notebook = root / "solutions/travel/travel.ipynb"
    notebook.write_text(notebook.read_text().replace("/ 1.609344", "/ float(open('../mile.txt').read())"))
    run(root, "lenses", "gradescope", "travel", "--out", tmp_path / "bundle.zip")
    shutil.unpack_archive(tmp_path / "bundle.zip", tmp_path / "source")
    python = home / "runtime/venv/bin/python"
    done = run(tmp_path, python, "-P", "-m", "autograder.gradescope.container", "try", ok=False)
    assert "does not get full marks" in done.stderr and "to_miles" in done.stderr


def test_a_solution_that_needs_more_memory_builds_for_a_larger_container(course, home, tmp_path):
    root = make_course(tmp_path / "course")
    notebook = root / "solutions/travel/travel.ipynb"
    text = notebook.read_text().replace("import numpy as np", "import numpy as np; half_a_gigabyte = np.ones(2**26)")
    notebook.write_text(text.replace("/ 1.609344", "/ 1.609344 * half_a_gigabyte[0]"))
    build = [home / "runtime/venv/bin/python", "-P", "-m", "autograder.gradescope.container", "try"]
    for megabytes, builds in [(768, False), (3072, True)]:
        with (root / "nbgrader_config.py").open("a") as settings:
            settings.write(f"c.Gradescope.memory_mb = {megabytes}\n")
        shutil.unpack_archive(write_bundle(root, "travel", None), tmp_path / "source")
        done = run(tmp_path, *build, ok=builds)
        assert ("c.Gradescope.memory_mb" in done.stderr) != builds
