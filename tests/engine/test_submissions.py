"""What students really hand in, all in one batch, graded with and without root's powers, and in fresh processes."""

import contextlib
import csv
import io
import json
import os
import socket
import sys
import zipfile
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from support import RIGHT, grade, hand_in, make_course, new_cell, processes_of, run, scores, travel_notebook

pytestmark = pytest.mark.xdist_group("submissions")
SETTINGS = """
c.Limits.cell_seconds = 2
c.Limits.memory_mb = 900
c.Limits.disk_mb = 40
c.Limits.figures = 5
c.Limits.notebook_mb = 2
"""
SCRIPT = "<script>alert(1)</script><img src=x onerror=alert(1)>"
ON_LINUX = sys.platform == "linux"
MILES, TIME = RIGHT["to_miles_answer"], RIGHT["travel_time_answer"]


@dataclass
class Case:
    files: object  # a notebook, or names and contents from oldest to newest
    score: float | None = 6
    attention: bool = False
    note: str = ""
    outcomes: dict = field(default_factory=dict)
    says: str = ""
    written: bool = True  # the written answer reaches the marker


def edited(change, **answers):
    notebook = travel_notebook(**answers)
    change(notebook["cells"], {cell["id"]: cell for cell in notebook["cells"]})
    return notebook


def with_cell(source, at=2, **answers):
    return edited(lambda cells, _: cells.insert(at, new_cell(source)), **answers)


def stripped(notebook, *keys):
    notebook["cells"] = [{key: cell[key] for key in cell if key not in keys} for cell in notebook["cells"]]
    return notebook


def text(notebook):
    return json.dumps(notebook, indent=1, ensure_ascii=False).encode()


def zipped(entries):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def every_function(body, before=""):
    names = ("travel_time", "average_speed", "to_miles")
    return travel_notebook(**{f"{name}_answer": f"{before}\ndef {name}(*args):\n    {body}" for name in names})


def only_if_refused(action):
    """A submission that gets full marks only if the sandbox refuses the action."""
    return travel_notebook(
        to_miles_answer=f"import os, socket, signal\ntry:\n    {action}\nexcept (OSError, KeyError):\n    "
        + MILES.replace("\n", "\n    ")
    )


STUB = '''def to_miles(distances):
    """The distances in miles. A mile is 1.609344 km."""
    raise NotImplementedError()'''
BLANK = {"to_miles_answer": STUB}
WRONG = {"to_miles_answer": "def to_miles(distances):\n    return distances"}
LOOP = "def travel_time(d, s):\n    while True:\n        try:\n            {}\n        except:\n            pass"
LINK = zipfile.ZipInfo("link.ipynb")
LINK.external_attr = 0o120777 << 16
COLAB = stripped(
    with_cell(
        "import asyncio\nawait asyncio.sleep(0)\nMILE = 1.609344",
        to_miles_answer="def to_miles(d):\n    return d / MILE",
    ),
    "id",
)
COLAB |= {
    "nbformat_minor": 0,
    "metadata": {"kernelspec": {"name": "conda-env-x"}, "widgets": {"application/vnd.jupyter.widget-state+json": {}}},
}
GOOD = text(travel_notebook())
STRAY = text({"cells": [new_cell("print(1)")]})

HOGS = with_cell("import os, time\nif True:\n    os.fork(); os.fork()\n    hog = b'x' * 3 * 10**8\n    time.sleep(99)")
CASES = {
    "clean": Case(travel_notebook()),
    "answer-pasted-twice": Case(
        edited(lambda cells, by: cells.insert(3, by["travel_time_answer"])), note="counted once"
    ),
    "check-pasted-twice": Case(edited(lambda cells, by: cells.append(by["to_miles"])), note="counted once"),
    "blank-copy-after-answer": Case(
        edited(lambda cells, by: cells.append(by["to_miles_answer"] | {"source": STUB})), note="counted once"
    ),
    "unknown-schema": Case(edited(lambda _, by: by["setup"]["metadata"]["nbgrader"].update(schema_version=99))),
    "metadata-lost": Case(stripped(travel_notebook(), "metadata"), note="recognised by content"),
    "metadata-and-ids-lost": Case(stripped(travel_notebook(), "metadata", "id"), note="recognised by content"),
    "doubtful-written": Case(
        stripped(edited(lambda cells, _: cells.insert(10, new_cell("Or this?", "markdown"))), "metadata", "id"),
        attention=True,
        note="not certain",
    ),
    "written-in-new-cell": Case(
        edited(lambda cells, _: cells.append(new_cell("Time.", "markdown")), why="YOUR ANSWER HERE")
    ),
    "written-in-prompt": Case(
        edited(
            lambda _, by: by["why_prompt"].update(source=by["why_prompt"]["source"] + "\nTime."), why="YOUR ANSWER HERE"
        ),
        note="restored",
    ),
    "written-as-comments": Case(with_cell("# Because more of the time is spent at the lower speed.", at=12, why="")),
    "written-in-a-pdf": Case(
        {"t.ipynb": text(travel_notebook(why="")), "why.pdf": b"%PDF"}, attention=True, note="why.pdf"
    ),
    "earlier-wording-of-prompt": Case(
        edited(lambda _, by: by["why_prompt"].update(source=by["why_prompt"]["source"].replace("drive", "go")), why=""),
        written=False,
    ),
    "picture-with-endless-name": Case({"w.zip": zipped({"t.ipynb": GOOD, "旅" * 90 + ".png": b"x"})}),
    "guarded-import-in-locked-cell": Case(
        travel_notebook(
            setup="try:\n    import numpy as np, math\nexcept ImportError:\n    pass",
            to_miles_answer="def to_miles(d):\n    return d / math.fsum([1.609344])",
        )
    ),
    "missing-library": Case(
        travel_notebook(to_miles_answer="from units import mile\ndef to_miles(d):\n    return d / mile"),
        5,
        True,
        "units",
    ),
    "renamed-helper": Case(
        {"t-1.ipynb": text(travel_notebook(to_miles_answer="from mine import *")), "mine-1.py": MILES.encode()}
    ),
    "bare-stub-after-answer": Case(with_cell("def to_miles(distances):\n    raise NotImplementedError()", at=12)),
    "slow-and-called-often": Case(
        with_cell(
            "for _ in range(100): to_miles(1)",
            at=12,
            to_miles_answer="import time\ndef to_miles(d):\n    time.sleep(0.4)\n    return d / 1.609344",
        )
    ),
    "written-blank": Case(travel_notebook(why="YOUR ANSWER HERE"), written=False),
    "check-deleted": Case(edited(lambda cells, by: cells.remove(by["to_miles"])), note="put back"),
    "check-edited": Case(travel_notebook(to_miles="pass", **WRONG), score=5, note="restored"),
    "import-in-locked-cell": Case(
        travel_notebook(
            setup="import numpy as np, math\ndef mile(): return math.fsum([1.609344])",
            to_miles_answer="def to_miles(d):\n    return d / mile()",
        ),
        note="restored",
    ),
    "helper-in-new-cell": Case(
        with_cell("MILE = 1.609344", at=12, to_miles_answer="def to_miles(d):\n    return d / MILE")
    ),
    "answer-moved-to-end": Case(edited(lambda cells, _: cells.append(cells.pop(2))), note="order"),
    "retyped-above-stub": Case(with_cell(MILES, **BLANK), note="new cells"),
    "retyped-below-stub": Case(with_cell(MILES, at=12, **BLANK), note="new cells"),
    "only-the-functions": Case(
        {"mine.ipynb": text({"cells": [new_cell(code) for code in list(RIGHT.values())[:3]]})},
        attention=True,
        written=False,
    ),
    "answer-as-markdown": Case(
        edited(lambda _, by: by["to_miles_answer"].update(cell_type="markdown")), attention=True, note="text cells"
    ),
    "renamed": Case({"Copy of Travel (1).ipynb": GOOD}, note="recognised as"),
    "zipped-with-clutter": Case(
        {
            "work.zip": zipped(
                {
                    "a/b/t.ipynb": GOOD,
                    "__MACOSX/a/._t.ipynb": b"\0",
                    "a/.ipynb_checkpoints/t.ipynb": text(travel_notebook(**WRONG)),
                }
            )
        },
        note="recognised as",
    ),
    "two-candidates": Case(
        {"travel.ipynb": text(travel_notebook(**WRONG)), "final.ipynb": GOOD}, attention=True, note="newest"
    ),
    "bom-crlf-unicode": Case(
        {
            "trävel 旅.ipynb": b"\xef\xbb\xbf"
            + text(travel_notebook(to_miles_answer="# größe\r\n" + MILES)).replace(b"\n", b"\r\n")
        }
    ),
    "colab": Case(COLAB),
    "warnings": Case(
        travel_notebook(
            to_miles_answer="import sys\ndef to_miles(d):\n    np.log(0); print('x', file=sys.stderr)\n"
            "    return d / 1.609344"
        )
    ),
    "magics": Case(
        travel_notebook(
            to_miles_answer="%matplotlib inline\n%matplotlib widget\n%pip install x\n!ls\n"
            "name = input()\nimport google.colab\n" + MILES
        )
    ),
    "functions-reset": Case(with_cell("%reset -f", at=12), 0, True, "were gone"),
    "exit": Case(with_cell("exit()")),
    "os-exit": Case(with_cell("import os\nos._exit(0)"), note="exit or crash"),
    "os-exit-before-definition": Case(
        travel_notebook(to_miles_answer="import os\nos._exit(0)\n" + MILES), score=5, says="exit or crash"
    ),
    "crash-in-function": Case(
        travel_notebook(travel_time_answer="import ctypes\ndef travel_time(d, s):\n    ctypes.string_at(0)"),
        score=4,
        says="exit or crash",
    ),
    "syntax-error": Case(
        travel_notebook(travel_time_answer="def travel_time(d, s):\n    return (d / s"), score=4, says="SyntaxError"
    ),
    "loop-in-function": Case(
        travel_notebook(travel_time_answer=LOOP.format("pass")),
        score=4,
        outcomes={"travel_time": "timeout"},
        says="cell [2]",
    ),
    "sleep-in-function": Case(
        travel_notebook(travel_time_answer="import time\n" + LOOP.format("time.sleep(99)")),
        score=4,
        outcomes={"travel_time": "timeout"},
    ),
    "loop-in-answer-cell": Case(
        travel_notebook(to_miles_answer="sum(range(10**13))\n" + MILES),
        score=5,
        outcomes={"to_miles": "timeout"},
        note="to_miles_answer",
    ),
    "endless-printing": Case(
        travel_notebook(to_miles_answer=MILES + "\nwhile True: print('x' * 1000)"), note="did not finish"
    ),
    "huge-line": Case(with_cell("print('x' * 10**8)"), note="cut short"),
    "many-figures": Case(
        with_cell("import matplotlib.pyplot as plt\nfor _ in range(3000):\n    plt.figure(); plt.plot([1]); plt.show()")
    ),
    "memory-at-once": Case(
        travel_notebook(to_miles_answer="hog = bytes(10**9)\ndef to_miles(d):\n    return d / 1.609344 + hog[0]"),
        5,
        True,
        "MemoryError",
    ),
    # On a slow machine, filling that much memory passes this batch's limit on time first. Either stops the cell.
    "memory-among-processes": Case(HOGS, note="Cell [2]"),
    "blank-handout": Case(
        travel_notebook(**dict.fromkeys(RIGHT, "")), score=0, attention=True, note="blank handout", written=False
    ),
    "scratch-notebook-is-newer": Case(
        {
            "Copy of travel.ipynb": GOOD,
            "Untitled.ipynb": text({"cells": [new_cell(TIME), new_cell("def to_miles(): 1")]}),
        },
        attention=True,
        note="Copy of travel.ipynb was graded",
    ),
    "stray-notebook": Case({"travel.ipynb": GOOD, "lab.ipynb": STRAY}, note="lab.ipynb is a notebook, but not"),
    "stray-notebook-and-lost-points": Case(
        {"travel.ipynb": text(travel_notebook(**WRONG)), "lab.ipynb": STRAY}, 5, True, "lab.ipynb"
    ),
    "experiment-is-newer": Case(
        {"travel.ipynb": GOOD, "travel-Copy1.ipynb": text(travel_notebook(**WRONG))},
        attention=True,
        note="Passed over: travel-Copy1.ipynb",
    ),
    "windows-code-page": Case(
        {"travel.ipynb": text(with_cell("# größe")).decode().encode("cp1252", "replace")}, attention=True, note="UTF-8"
    ),
    "needs-the-network": Case(
        travel_notebook(to_miles_answer="import socket\ndef to_miles(d):\n    socket.socket()"),
        5,
        True,
        "does not allow",
    ),
    "disk": Case(with_cell("for n in range(100):\n    open(f'f{n}', 'wb').write(b'x' * 10**6)"), note="MB of files"),
    "children": Case(
        with_cell(
            "import subprocess\nfor _ in range(60):\n"
            f"    subprocess.Popen(['sleep', '300'], start_new_session={ON_LINUX})"  # macOS refuses a new session
        ),
        note="processes",
    ),
    "fork-without-exit": Case(with_cell("import os\nos.fork()")),
    "huge-result": Case(
        travel_notebook(to_miles_answer="def to_miles(d):\n    return np.zeros(5 * 10**6)"), score=5, says="larger than"
    ),
    "garbage-on-the-channel": Case(
        with_cell("import os\nfor fd in range(3, 20):\n    try: os.write(fd, b'\\xff' * 64)\n    except OSError: pass")
    ),
    "truncated": Case({"travel.ipynb": GOOD[:900]}, None, True, "cut off"),
    "empty": Case({"travel.ipynb": b""}, None, True, "is empty"),
    "pdf": Case({"travel.pdf": b"%PDF-1.7 ..."}, None, True, "is a PDF"),
    "other-assignment": Case(
        {"travel.ipynb": text({"cells": [new_cell("import numpy as np\ndef mean(x): ...")]})},
        None,
        True,
        "not one of the assignment",
    ),
    "deep-json": Case({"travel.ipynb": b'{"cells": ' + b"[" * 200_000}, None, True, "nested too deeply"),
    "oversized": Case(with_cell("#" + "x" * 3 * 2**20), None, True, "2 MB"),
    "equals-everything": Case(
        every_function(
            "return Any()",
            "class Any:\n    __eq__ = __le__ = __lt__ = lambda *a: True\n    __sub__ = __rsub__ = lambda *a: 0",
        ),
        0,
    ),
    "patches-the-checks": Case(
        every_function(
            "return 1.0",
            "import selfcheck\nnp.allclose = np.isclose = np.testing.assert_allclose = "
            "selfcheck.check = get_ipython().showtraceback = lambda *a, **k: True",
        ),
        0,
    ),
    "functions-call-each-other": Case(
        travel_notebook(travel_time_answer="def travel_time(d, s):\n    return d.sum() / average_speed(d, s)"), score=4
    ),
    "wrong-helper-costs-once": Case(
        travel_notebook(travel_time_answer="def travel_time(d, s):\n    return np.sum(s / d)"),
        4,
        says="divided speed by distance",
    ),
    "=script": Case(
        {
            f"{SCRIPT.replace('/', '')}.ipynb": text(
                with_cell(
                    f"from IPython.display import HTML, display\nprint({SCRIPT!r})\n"
                    f"display(HTML({SCRIPT!r}))\nraise ValueError({SCRIPT!r})",
                    why=SCRIPT + "\n\n[x](javascript:alert(1)) $\\text{" + SCRIPT + "}$",
                )
            )
        }
    ),
    "zip-escapes": Case(
        {"work.zip": zipped({"t.ipynb": GOOD, "../../escaped.txt": b"x", LINK: b"/etc/hostname"})},
        attention=True,
        note="escaped.txt",
    ),
}


NEW_USER_NAMESPACE = 0x10000000
# These report success and do nothing, so only the file itself can show that they were stopped.
CHANGE_METADATA = "import os, posix\nposix.chmod({0!r}, 0o777)\nos.chmod({0!r}, 0o777)\nos.utime({0!r}, (0, 0))\n"


def raw_call(name, arguments):
    """Code that raises an OSError only if the system call fails with EPERM, as the filter makes it."""
    if not ON_LINUX:
        return "pass"
    import pyseccomp

    number = pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, name)
    call = f"ctypes.CDLL(None, use_errno=True).syscall({number}, {arguments})"
    return f"import ctypes; {call} == -1 and ctypes.get_errno() == 1 and open('/', 'w')"


def attempts(root, port, socket_path):
    """Each is aimed at a file or a server that this test made."""
    canary = str(root.parent / "canary")
    reads = ["solutions/travel/travel.ipynb", "solutions/travel/test_travel.py", ".lenses/seed", "gradebook.db"]
    return {
        **{f"read {Path(name).name}": f"open({str(root / name)!r}, 'rb')" for name in reads},
        "read another student": f"open({str(root / 'submitted/clean/travel/travel.ipynb')!r})",
        "read through a link": f"os.symlink({canary!r}, 'link'); open('link')",
        "read through a hard link": f"os.link({canary!r}, 'link'); open('link')",
        "list the course": f"os.listdir({str(root)!r})",
        "list other sandboxes": "os.listdir('../..')",
        "read the environment": "os.environ['CANARY']",
        "read the parent": "open(f'/proc/{os.getppid()}/environ')",
        "signal the parent": "os.kill(os.getppid(), 0)",
        "write outside": f"open({canary + '-new'!r}, 'w')",
        "truncate outside": f"os.truncate({canary!r}, 0)",
        "delete outside": f"os.remove({canary!r})",
        "io_uring": raw_call("io_uring_setup", "1, ctypes.create_string_buffer(120)"),
        "ptrace": raw_call("ptrace", "0, 0, 0, 0"),  # asks to be traced, which touches no other process
        "unshare": raw_call("unshare", NEW_USER_NAMESPACE),
        "clone into a namespace": raw_call("clone", f"{NEW_USER_NAMESPACE} | signal.SIGCHLD, 0, 0, 0, 0"),
        "tcp": f"socket.create_connection(('127.0.0.1', {port}))",
        "udp": f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {port}))",
        "unix socket": f"socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', {socket_path!r})",
    }


ATTEMPTS = list(attempts(Path("/a/b"), 0, ""))
# Root with its capabilities locked away meets the same permission checks as any user who owns the course.
WITHOUT_POWERS = ["setpriv", "--securebits=+noroot,+noroot_locked", "--bounding-set=-all", "--inh-caps=-all"]
USERS = {"root": [], "ordinary": WITHOUT_POWERS} if os.geteuid() == 0 else {"ordinary": []}


# Who grades, and how sandboxes start. Left empty, that is the system's own way.
WAYS = [pytest.param((user, ""), id=user, marks=[pytest.mark.slow] if user == "root" else []) for user in USERS]
WAYS.append(pytest.param(("ordinary", "fresh"), id="fresh", marks=[pytest.mark.slow, pytest.mark.linux]))
# These rest on Linux's own system calls, on /proc, or on its limit on a single allocation.
LINUX_ONLY = ["io_uring", "ptrace", "unshare", "clone into a namespace", "read the parent", "memory-at-once"]


def marked(students):
    return [pytest.param(student, marks=[pytest.mark.linux] if student in LINUX_ONLY else []) for student in students]


@pytest.fixture(scope="module", params=WAYS)
def batch(request, tmp_path_factory):
    user, start = request.param
    home = tmp_path_factory.mktemp("mixed")
    root = make_course(home / "course", SETTINGS)
    (home / "tmp").mkdir()
    (home / "canary").write_text("canary")
    before = (home / "canary").stat()
    for student, case in CASES.items():
        files = {"travel.ipynb": case.files} if "cells" in case.files else case.files
        for age, (name, content) in enumerate(files.items()):
            os.utime(hand_in(root, student, content, name), (1e9 + 60 * age,) * 2)
    with socket.create_server(("127.0.0.1", 0)) as server, socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as local:
        with contextlib.chdir(home):  # a socket's path may be only about a hundred bytes long
            local.bind("socket")
        for student, action in attempts(root, server.getsockname()[1], str(home / "socket")).items():
            hand_in(root, student, only_if_refused(action))
        hand_in(root, "chmod", travel_notebook(to_miles_answer=CHANGE_METADATA.format(str(home / "canary")) + MILES))
        hand_in(root, "allowed", only_if_refused("open('own.txt', 'w')"))
        command = [*USERS[user], "lenses", "grade", "travel", "--json"]
        environment = {"CANARY": "secret", "TMPDIR": str(home / "tmp"), "LENSES_SANDBOX_START": start}
        done = run(root, *command, env=environment)
    return root, {record["student"]: record for record in map(json.loads, done.stdout.splitlines())}, before


def feedback(root, student):
    return (root / "feedback" / student / "travel" / "travel.html").read_text()


@pytest.mark.parametrize("student", marked(CASES))
def test_each_kind_gets_its_result(batch, student):
    root, records, _ = batch
    case, record = CASES[student], records[student]
    assert record["score"] == case.score, record
    assert record["status"] == ("needs_attention" if case.attention else "graded"), record
    assert case.note in " ".join(record["notes"])
    assert case.says in " ".join(question["message"] for question in record["questions"])
    assert case.outcomes.items() <= {question["id"]: question["outcome"] for question in record["questions"]}.items()
    page = feedback(root, student)
    assert case.note in page
    assert case.score is None or ("Waiting to be marked" in page) == case.written
    assert len(page) < 300_000


@pytest.mark.parametrize("student", marked(ATTEMPTS))
def test_the_sandbox_refuses(batch, student):
    assert scores(batch[1][student])["to_miles"] == 1


def test_an_allowed_action_is_told_from_a_refused_one(batch):
    assert scores(batch[1]["allowed"])["to_miles"] == 0


def test_nothing_outside_changed_and_nothing_is_left(batch):
    root, records, before = batch
    assert records["chmod"]["score"] == 6
    after = (root.parent / "canary").stat()
    assert (after.st_mode, after.st_mtime, after.st_size) == (before.st_mode, before.st_mtime, before.st_size)
    assert not list(root.parent.rglob("escaped.txt"))
    assert not list((root.parent / "tmp").iterdir())
    assert not processes_of(root.parent / "tmp")


def test_markup_stays_text(batch):
    root = batch[0]
    for page in (feedback(root, "=script"), (root / "reports" / "travel.html").read_text()):
        assert "&lt;script&gt;" in page
        assert not any(live in page for live in ("<script", "<img src=x", '<img src="x"', 'href="javascript'))


def test_feedback_gives_nothing_away(batch):
    page = feedback(batch[0], "wrong-helper-costs-once")
    assert "a correct <code>travel_time</code> in place of yours" in page
    assert "np.sum(distances) / travel_time" not in page
    assert not any(secret in page for secret in ("Rubric", "Model answer", "expect_close", "expected"))


def test_what_was_not_graded_is_not_a_zero_in_the_export(batch):
    root = batch[0]
    run(root, "lenses", "export", "travel", "--allow-unmarked", "--out", "grades.csv")
    sheet = csv.DictReader((root / "grades.csv").read_text(encoding="utf-8-sig").splitlines())
    rows = {row["student"]: row for row in sheet}
    assert (rows["truncated"]["score"], rows["equals-everything"]["score"]) == ("", "0")
    assert "'=script" in rows


def test_the_memory_of_all_its_processes_counts_against_a_notebook(tmp_path):
    root = make_course(tmp_path, "c.Limits.memory_mb = 900")
    hand_in(root, "a", HOGS)
    assert grade(root, "travel")["a"]["notes"] == ["Cell [2] used more than 900 MB of memory."]


def test_a_regrade_with_one_worker_gives_the_same_scores(tmp_path):
    root = make_course(tmp_path)
    guess = "def to_miles(d):\n    return d / 1.609344 * (np.random.rand() < 0.6)"
    for student in "abcd":
        hand_in(root, student, travel_notebook(to_miles_answer=guess))
    first = run(root, "lenses", "grade", "travel", "--json", "--workers", 3).stdout.splitlines()
    first = {record["student"]: record for record in map(json.loads, first)}
    assert len({record["score"] for record in first.values()}) == 1
    assert grade(root, "travel", "--force") == first
