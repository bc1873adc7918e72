"""Before a batch the sandbox proves itself. Here each wall is weakened on purpose, and the proof must notice."""

import os
import sys
import tempfile
from types import SimpleNamespace
from unittest import mock

import pytest
from support import hand_in, lenses, make_course, run, travel_notebook

from autograder.course.course import Course
from autograder.grading import worker
from autograder.grading.setup import Setup
from autograder.sandbox import probes
from autograder.sandbox.host.nursery import start_nursery
from autograder.sandbox.host.process import IsolationError
from autograder.sandbox.host.proof import prove_isolation
from autograder.sandbox.host.template import Templates
from autograder.sandbox.policy import Policy

pytestmark = pytest.mark.xdist_group("proof")
# Python runs a sitecustomize.py on PYTHONPATH as it starts. This one runs weakness.py just before a process is shut in.
SITECUSTOMIZE = """
import os
from pathlib import Path
from autograder.sandbox.guest import confine, landlock, seatbelt

apply = confine.Confinement.apply

def weakened(confinement, folder, limits):
    walls, outside = confinement.walls, folder.parent
    exec(Path(__file__).with_name("weakness.py").read_text(), globals() | locals())
    apply(confinement, folder, limits)

confine.Confinement.apply = weakened
"""
READ, WRITE = "read a file outside its folder", "write to a file outside its folder"
CONNECT, SIGNAL = "connect to a socket on this machine", "signal the grader"
EVERYTHING = ", and ".join([READ, WRITE, CONNECT, SIGNAL])
ON_LINUX = {
    READ: "walls.allowed[outside] = landlock.READ_A_FOLDER",
    WRITE: "walls.allowed[outside] = landlock.Access.WRITE_FILE | landlock.Access.TRUNCATE",
    CONNECT: "walls.seccomp_filter = b''",
    SIGNAL: "landlock.FIRST_VERSION_WITH_SCOPES = 0; landlock.ABSTRACT_SOCKETS_AND_SIGNALS = 0",
}
ON_MACOS = {
    READ: "walls.path_rules.append((seatbelt.READ, outside.resolve()))",
    WRITE: "walls.path_rules.append(('allow file-write*', outside.resolve()))",
    CONNECT: "seatbelt.LAST_RULE += '(allow network* system-socket)'",
    SIGNAL: "seatbelt.LAST_RULE += '(allow signal)'",
}
WEAKNESSES = ON_MACOS if sys.platform == "darwin" else ON_LINUX
SEATBELT_THAT_RETURNS = """
from types import SimpleNamespace
seatbelt.libc = SimpleNamespace(sandbox_init_with_parameters=lambda *arguments: {status})
confinement.walls = seatbelt.Seatbelt(confinement.policy, [])
"""


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    folder = tmp_path_factory.mktemp("weakened")
    (folder / "sitecustomize.py").write_text(SITECUSTOMIZE)
    environment = {"PYTHONPATH": str(folder)}
    with mock.patch.dict(os.environ, environment):
        nursery, process = start_nursery()
    templates = Templates(nursery)
    yield SimpleNamespace(templates=templates, environment=environment, weaken=(folder / "weakness.py").write_text)
    templates.close()
    nursery.door.close()
    process.wait()


@pytest.fixture
def sandbox(started, monkeypatch):
    """Whole to begin with, and the one that a worker in this process uses."""
    started.weaken("")
    monkeypatch.setattr(worker, "templates", lambda: started.templates)
    monkeypatch.setattr(worker, "_graders", {})
    return started


def failure(sandbox, readable=()):
    with pytest.raises(IsolationError) as raised:
        prove_isolation(sandbox.templates, Policy(readable=readable))
    return raised.value.reason


def course_whose_student_leaves_a_trace(root):
    hand_in(make_course(root), "a", travel_notebook(summary=f"open({str(root / 'ran')!r}, 'w')"))
    return root


@pytest.mark.parametrize("breach", WEAKNESSES)
def test_each_weakened_wall_is_found_and_named_alone(sandbox, breach):
    prove_isolation(sandbox.templates, Policy())
    sandbox.weaken(WEAKNESSES[breach])
    assert failure(sandbox) == f"in a test, the sandbox could {breach}"


def test_a_seatbelt_that_reports_success_and_does_nothing_is_found(sandbox):
    sandbox.weaken(SEATBELT_THAT_RETURNS.format(status=0))
    assert failure(sandbox) == f"in a test, the sandbox could {EVERYTHING}"


def test_a_profile_that_is_refused_stops_all_but_trusted_notebooks(sandbox, tmp_path):
    sandbox.weaken(SEATBELT_THAT_RETURNS.format(status=-1))
    assert "Seatbelt refused the profile" in failure(sandbox)
    trusted = Setup.of(Course.open(make_course(tmp_path)), "travel", trust=True)
    assert EVERYTHING in worker.lack_of_isolation(trusted)


@pytest.mark.linux
@pytest.mark.parametrize("version", [1, 3, 5])
def test_an_older_landlock_passes_only_with_the_help_of_seccomp(sandbox, version):
    older = f"walls.landlock_version = min(walls.landlock_version, {version})\n"
    sandbox.weaken(older)
    prove_isolation(sandbox.templates, Policy())
    sandbox.weaken(older + "from autograder.sandbox.guest import seccomp; seccomp.forbid_signals_to_others = int")
    assert failure(sandbox).endswith(f"could {SIGNAL}")


@pytest.mark.linux
def test_a_thread_that_would_stay_outside_is_refused(sandbox):
    sandbox.weaken("import threading; threading.Thread(target=threading.Event().wait).start()")
    assert "has started a thread" in failure(sandbox)


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("os._exit(1)", "could not be run"),
        ("os.kill = lambda *arguments: os._exit(1)", "did not finish its test"),
        ("os.kill = None", "did not finish its test"),
        ("(folder / 'work/own').unlink()", "the sandbox could not read its own file"),
        ("os.kill = lambda *arguments: open('/dev/zero', 'w')", "the sandbox could not signal itself"),
        ("[path.unlink() for path in outside.glob('planted*/file')]", f"trying to {READ} ended in"),
    ],
)
def test_attempts_that_fail_for_another_reason_prove_nothing(sandbox, fault, reason):
    sandbox.weaken(fault)
    assert reason in failure(sandbox)


def test_a_target_that_even_the_grader_cannot_reach_proves_nothing(sandbox):
    with mock.patch.object(probes, "_connect", side_effect=PermissionError):
        assert f"even the grader could not {CONNECT}" in failure(sandbox)


def test_a_readable_folder_that_holds_the_sandboxes_is_named(sandbox):
    reason = failure(sandbox, readable=(tempfile.gettempdir(),))
    assert READ in reason
    assert f"inside {tempfile.gettempdir()}" in reason


def test_a_worker_that_stays_up_proves_itself_again_for_each_batch(sandbox, tmp_path):
    course = Course.open(make_course(tmp_path))
    first, second = Setup.of(course, "travel"), Setup.of(course, "travel")
    grader = worker.grader_for(first)
    sandbox.weaken(WEAKNESSES[READ])
    assert worker.grader_for(first) is grader
    for _ in range(2):
        with pytest.raises(IsolationError, match=READ):
            worker.grader_for(second)


def test_grading_stops_with_the_reason_before_any_notebook_runs(sandbox, tmp_path):
    root = course_whose_student_leaves_a_trace(tmp_path)
    sandbox.weaken(SEATBELT_THAT_RETURNS.format(status=0))
    done = run(root, "lenses", "grade", "travel", "--json", ok=False, env=sandbox.environment)
    assert f"cannot isolate student code: in a test, the sandbox could {EVERYTHING}." in done.stderr
    assert not done.stdout
    assert not (root / "ran").exists()


@pytest.mark.slow
def test_a_dask_worker_stops_the_batch_with_the_reason(sandbox, tmp_path):
    from distributed import LocalCluster

    root = course_whose_student_leaves_a_trace(tmp_path)
    sandbox.weaken(SEATBELT_THAT_RETURNS.format(status=0))
    on_loopback = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": None}
    with LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **on_loopback) as cluster:
        done = lenses(root, "grade", "travel", "--scheduler", cluster.scheduler_address, ok=False)
    assert f"the sandbox could {EVERYTHING}." in done.stderr
    assert not (root / "ran").exists()


@pytest.mark.slow
def test_the_demo_runs_without_isolation_and_says_so(sandbox, tmp_path):
    sandbox.weaken(SEATBELT_THAT_RETURNS.format(status=-1))
    done = run(tmp_path, "lenses", "demo", "price", env=sandbox.environment | {"TMPDIR": str(tmp_path)})
    assert done.stderr.count("run without isolation") == 1
    assert len(list(tmp_path.glob("lenses-demo-*/feedback/*/price/price.html"))) == 30
