"""A real Dask scheduler and two workers on loopback, started by the commands in docs/cluster.md."""

import contextlib
import os
import re
import shutil
import signal
import socket
import string
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import psutil
import pytest
from distributed import Client
from nbgrader.api import Gradebook
from support import BIN, REPO, RIGHT, hand_in, make_course, run, travel_notebook

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("cluster")]

HOST = "127.0.0.1"
SCHEDULER, WORKER, GRADE = re.findall(r"```sh\n(.*)\n```", (REPO / "docs" / "cluster.md").read_text())
CANARY = "only the worker's owner may read this"
ANSWERS = {
    "right": {},
    "mean-of-speeds": {"average_speed_answer": "def average_speed(d, s):\n    return s.mean()"},
    "wrong-time": {"travel_time_answer": "def travel_time(d, s):\n    return np.sum(d * s)"},
    "blank": {"to_miles_answer": "def to_miles(d):\n    raise NotImplementedError"},
    "crash": {"to_miles_answer": "import os\nos._exit(1)"},
    # Long enough for its worker to be caught in the act.
    "slow": {"to_miles_answer": "import time\ntime.sleep(1.5)\n" + RIGHT["to_miles_answer"]},
}


def documented(command, port):
    return string.Template(command).substitute(HOST=HOST, PORT=port, CORES=2, NAME="travel").split()


@contextlib.contextmanager
def reserved_port():
    """Bound, so that nothing else is given it, but not listening. A server that is told the number can share it."""
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind((HOST, 0))
        yield holder.getsockname()[1]


@contextlib.contextmanager
def started(command, folder):
    program, *arguments = command
    environment = os.environ | {"TMPDIR": str(folder)}
    with subprocess.Popen([BIN / program, *arguments], cwd=folder, env=environment, start_new_session=True) as process:
        try:
            yield process
        finally:
            os.killpg(process.pid, signal.SIGKILL)


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """One class, graded locally, on the cluster, and on the cluster while a worker is killed."""
    base, home = tmp_path_factory.mktemp("courses"), tmp_path_factory.mktemp("workers")
    (home / "canary.txt").write_text(CANARY)
    local, whole, wounded = make_course(base / "local"), base / "whole", base / "wounded"
    reader = {"to_miles_answer": f"print(open({str(home / 'canary.txt')!r}).read())\n" + RIGHT["to_miles_answer"]}
    for student, answers in (ANSWERS | {"reader": reader}).items():
        hand_in(local, student, travel_notebook(**answers))
    (local / ".lenses").mkdir()
    (local / ".lenses" / "seed").write_text("the same in all three")
    for copy in (whole, wounded):
        shutil.copytree(local, copy)

    with (
        ThreadPoolExecutor() as background,
        reserved_port() as port,
        reserved_port() as silent_port,
        started(documented(SCHEDULER, port), home),
        started(documented(WORKER, port), home) as workers,
    ):
        # It mostly waits, so it runs beside the rest.
        nobody_home = make_course(base / "nobody-home")
        refused = background.submit(run, nobody_home, *documented(GRADE, silent_port), ok=False)
        run(local, "lenses", "grade", "travel")
        with Client(f"tcp://{HOST}:{port}", timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
            run(whole, *documented(GRADE, port))
            ran_sandboxes = [bool(psutil.Process(pid).children()) for pid in client.run(os.getpid).values()]
            grading = background.submit(run, wounded, *documented(GRADE, port))
            killed = kill_a_busy_worker(client, workers, wounded, grading)
            grading.result(timeout=120)
    return SimpleNamespace(
        local=local,
        whole=whole,
        wounded=wounded,
        ran_sandboxes=ran_sandboxes,
        killed=killed,
        refused=refused.result(),
        silent_address=f"tcp://{HOST}:{silent_port}",
    )


def kill_a_busy_worker(client, workers, course, grading):
    """Once some results are in and others are not. Returns whether that moment came."""
    pids = client.run(os.getpid)
    ours = {process.pid: process for process in psutil.Process(workers.pid).children(recursive=True)}
    while not grading.done():
        if any(course.glob("feedback/*")):
            for address, running in client.call_stack().items():
                if running:
                    ours[pids[address]].kill()
                    return True
        time.sleep(0.05)
    return False


def gradebook(course):
    with Gradebook(f"sqlite:///{course}/gradebook.db", "three-lenses") as book:
        return {
            notebook.student.id: (
                {grade.name: (grade.auto_score, grade.needs_manual_grade) for grade in notebook.grades},
                {comment.name: comment.auto_comment for comment in notebook.comments},
            )
            for notebook in book.notebook_submissions("travel", "travel")
        }


def feedback(course):
    return {page.parts[-3]: page.read_text() for page in course.glob("feedback/*/travel/*.html")}


def test_two_workers_give_the_local_gradebook_and_feedback(runs):
    expected = gradebook(runs.local)
    assert expected.keys() == {*ANSWERS, "reader"}
    assert [expected[student][0]["to_miles"][0] for student in ("right", "slow", "blank")] == [1, 1, 0]
    assert runs.ran_sandboxes == [True, True]
    assert gradebook(runs.whole) == expected
    assert feedback(runs.whole) == feedback(runs.local)


def test_killing_a_worker_part_way_changes_nothing(runs):
    assert runs.killed
    assert gradebook(runs.wounded) == gradebook(runs.local)
    assert feedback(runs.wounded) == feedback(runs.local)


def test_a_submission_cannot_read_the_workers_files(runs):
    notebook = (runs.whole / "autograded" / "reader" / "travel" / "travel.ipynb").read_text()
    assert "PermissionError" in notebook
    assert CANARY not in notebook


def test_an_address_where_nothing_listens_is_named(runs):
    assert f"No Dask scheduler with a worker answers at {runs.silent_address}" in runs.refused.stderr
