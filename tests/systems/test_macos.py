"""The code for macOS, against what is documented of that system. These run on Linux too, where it cannot be called.

The rules of a profile are those that published profiles rely on: the last rule that matches decides, a
`subpath` covers a folder and all in it, paths are compared with links followed, and `param` gives a string as it is.
"""

import contextlib
import ctypes
import os
import re
import signal
import subprocess
import sys
import time
from fnmatch import fnmatchcase
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from autograder.checks.calls import Call
from autograder.model.errors import LensesError
from autograder.model.limits import MB, Limits
from autograder.sandbox import policy as policies
from autograder.sandbox.guest import seatbelt
from autograder.sandbox.guest.launcher import kill_until_gone
from autograder.sandbox.host.nursery import start_nursery
from autograder.sandbox.host.process import Process
from autograder.sandbox.host.session import Session
from autograder.sandbox.host.template import Conditions, Templates
from autograder.sandbox.host.usage import METER, MacMeter
from autograder.sandbox.policy import Policy

# int sandbox_init_with_parameters(const char *profile, uint64_t flags, const char *const parameters[], char **error)
STRINGS = ctypes.POINTER(ctypes.c_char_p)
SANDBOX_INIT = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_char_p, ctypes.c_uint64, STRINGS, STRINGS)
ALLOWED_UNLESS_NAMED = ["process-info*", "nvram*", "iokit-get-properties", "file-link", "file-clone", "system-fcntl"]
AWKWARD_NAMES = ['a") (allow default) ("', "back\\slash", "new\nline", "; größe 旅"]


def parse(text):
    stack = [[]]
    for token in re.findall(r'[()]|"[^"]*"|[^\s()]+', re.sub(r";.*", "", text)):
        if token == "(":
            stack.append([])
        elif token == ")":
            finished = stack.pop()
            stack[-1].append(finished)
        else:
            stack[-1].append(token.strip('"'))
    [forms] = stack
    return forms


class Profile:
    """What Seatbelt was given, through a C function of the documented type."""

    def __init__(self, monkeypatch, policy, folder):
        monkeypatch.setattr(seatbelt, "libc", SimpleNamespace(sandbox_init_with_parameters=SANDBOX_INIT(self._take)))
        seatbelt.Seatbelt(policy, policy.readable_paths()).enter(folder)
        assert self.flags == 0
        version, default, *self.rules = parse(self.text)
        assert (version, default) == (["version", "1"], ["deny", "default"])

    def _take(self, text, flags, words, error):
        self.text, self.flags, self.parameters = text.decode(), flags, {}
        while name := words[2 * len(self.parameters)]:
            self.parameters[name.decode()] = os.fsdecode(words[2 * len(self.parameters) + 1])
        return 0

    def allows(self, operation, subject=""):
        subject = str(subject.resolve()) if isinstance(subject, Path) else subject
        allowed = any(fnmatchcase(operation, pattern) for pattern in ALLOWED_UNLESS_NAMED)
        for decision, *parts in self.rules:
            filters = [part for part in parts if isinstance(part, list)]
            is_named = any(fnmatchcase(operation, part) for part in parts if isinstance(part, str))
            if is_named and (not filters or any(self._matches(subject, *each) for each in filters)):
                allowed = {"allow": True, "deny": False}[decision]
        return allowed

    def _matches(self, subject, kind, *values):
        values = [self.parameters[value[1]] if isinstance(value, list) else value for value in values]
        if kind == "subpath":
            return Path(subject).is_relative_to(*values)
        if kind == "sysctl-name-prefix":
            return subject.startswith(*values)
        assert kind in ("literal", "target", "sysctl-name", "syscall-number", "fcntl-command")
        return subject in values


@pytest.fixture
def disk(tmp_path):
    """As on a Mac, the temporary folder is reached through a link."""
    for name in ("private/box/work", "private/box/home", "srv/data", "srv/course/.venv", "srv/course/solutions"):
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / "var").symlink_to(tmp_path / "private")
    return tmp_path


@pytest.fixture
def profile(disk, monkeypatch):
    monkeypatch.setattr(policies, "SYSTEM_PATHS", policies.MACOS_PATHS)
    readable = (str(disk / "srv"), str(disk / "srv/course/.venv"))
    return Profile(monkeypatch, Policy(secret=(str(disk / "srv/course"),), readable=readable), disk / "var/box")


@pytest.mark.parametrize(
    ("path", "may_read", "may_change"),
    [
        ("var/box/work/a/b", True, True),
        ("var/box/home/a", True, True),
        ("var/box/workshop", False, False),
        ("var/another-box/work/a", False, False),
        ("srv/data/a.csv", True, False),
        ("srv/course/.venv/a.py", True, False),
        ("srv/course/solutions/a.ipynb", False, False),
        ("srv/course/gradebook.db", False, False),
        (os.__file__, True, False),
        ("/Users/someone/.ssh/key", False, False),
        ("/System/Volumes/Data/Users/someone/.ssh/key", False, False),
    ],
)
def test_which_files_the_profile_opens(profile, disk, path, may_read, may_change):
    assert profile.allows("file-read-metadata", disk / path)
    assert profile.allows("file-read-data", disk / path) == may_read
    assert profile.allows("process-exec", disk / path) == may_read
    for change in ("file-write-data", "file-write-unlink", "file-write-mode", "file-link", "file-clone"):
        assert profile.allows(change, disk / path) == may_change


def test_a_sandbox_cannot_remove_its_own_folder(profile, disk):
    assert not profile.allows("file-write-unlink", disk / "var/box/work")


@pytest.mark.parametrize(
    ("operation", "allowed", "denied"),
    [
        ("signal", ["same-sandbox"], ["others"]),
        ("process-info-pidinfo", ["self"], ["others"]),
        ("sysctl-read", ["hw.ncpu", "kern.ostype", "kern.sysv.semmns"], ["kern.procargs2", "kern.proc.all"]),
        ("syscall-unix", ["SYS_fork", "SYS_read"], ["SYS_setsid", "SYS_setpgid"]),
        ("system-fcntl", ["1"], ["80", "110"]),
        ("network-outbound", [], ["localhost:80", "/private/var/run/a.sock"]),
        ("network-bind", [], ["localhost:80"]),
        ("mach-lookup", [], ["com.apple.coreservices.launchservicesd"]),
        ("appleevent-send", [], ["com.apple.Terminal"]),
    ],
)
def test_what_else_the_profile_allows(profile, operation, allowed, denied):
    assert [subject for subject in allowed + denied if profile.allows(operation, subject)] == allowed


@pytest.mark.parametrize("name", AWKWARD_NAMES)
def test_no_path_can_change_the_profile(tmp_path, monkeypatch, name):
    def profile_in(top):
        for folder in ("data", "course", "box"):
            (top / folder).mkdir(parents=True)
        return Profile(monkeypatch, Policy(secret=(str(top / "course"),), readable=(str(top / "data"),)), top / "box")

    awkward, plain = profile_in(tmp_path / name), profile_in(tmp_path / "plain")
    assert sorted(re.sub(r"PATH_\d+", "", awkward.text).split()) == sorted(re.sub(r"PATH_\d+", "", plain.text).split())
    assert awkward.allows("file-read-data", tmp_path / name / "data/a")
    assert awkward.allows("file-write-data", tmp_path / name / "box/work/a")
    assert not awkward.allows("file-read-data", tmp_path / name / "course/a")


def test_a_secret_stays_closed_even_if_the_folder_around_it_is_allowed_whole(disk, monkeypatch):
    """That is what comes of a readable folder that is spelt in another letter case than the course."""
    monkeypatch.setattr(Policy, "readable_paths", lambda policy: [disk / "srv/course/.venv", disk / "srv"])
    profile = Profile(monkeypatch, Policy(secret=(str(disk / "srv/course"),)), disk / "var/box")
    names = ["data/a", "course/.venv/a", "course/solutions/a"]
    assert [profile.allows("file-read-data", disk / "srv" / name) for name in names] == [True, True, False]


def test_seatbelts_own_complaint_is_the_reason(tmp_path, monkeypatch):
    complaint = b"unbound variable: nonsense\n"

    def refuse(text, flags, words, error):
        error[0] = complaint
        return -1

    monkeypatch.setattr(seatbelt, "libc", SimpleNamespace(sandbox_init_with_parameters=SANDBOX_INIT(refuse)))
    with pytest.raises(OSError, match=r"\(unbound variable: nonsense\)"):
        seatbelt.Seatbelt(Policy(), []).enter(tmp_path)


def fields(kind, names):
    return [(name, kind) for name in names.split()]


class RusageInfoV1(ctypes.Structure):
    """As in XNU's <sys/resource.h>."""

    _fields_ = fields(ctypes.c_uint8 * 16, "uuid") + fields(
        ctypes.c_uint64,
        """user_time system_time pkg_idle_wkups interrupt_wkups pageins wired_size resident_size phys_footprint
        proc_start_abstime proc_exit_abstime child_user_time child_system_time child_pkg_idle_wkups
        child_interrupt_wkups child_pageins child_elapsed_abstime""",
    )


class ProcTaskInfo(ctypes.Structure):
    """As in XNU's <sys/proc_info.h>."""

    _fields_ = fields(
        ctypes.c_uint64, "virtual_size resident_size total_user total_system threads_user threads_system"
    ) + fields(
        ctypes.c_int32,
        """policy faults pageins cow_faults messages_sent messages_received syscalls_mach syscalls_unix csw
        threadnum numrunning priority""",
    )


class Libproc:
    """Process 1 computes and process 2 sleeps, on an Apple processor, where a second has 24 million ticks."""

    def mach_timebase_info(self, fraction):
        fraction[:] = [125, 3]

    def proc_pid_rusage(self, pid, version, answer):
        assert (version, len(answer)) == (1, ctypes.sizeof(RusageInfoV1))
        usage = RusageInfoV1.from_buffer(answer)
        usage.user_time, usage.system_time = 24_000_000, 12_000_100
        usage.child_user_time, usage.child_system_time = 48_000_000, 6_000_000
        usage.resident_size, usage.phys_footprint = 1 * MB, 100 * MB
        return 0 if pid in (1, 2) else -1

    def proc_pidinfo(self, pid, flavour, argument, answer, size):
        assert (flavour, size) == (4, ctypes.sizeof(ProcTaskInfo))
        task = ProcTaskInfo.from_buffer(answer)
        task.threadnum, task.numrunning, task.priority = 3, int(pid == 1), 31
        return size if pid in (1, 2) else 0


def test_usage_is_read_from_the_structures_that_macos_fills():
    meter = MacMeter(Libproc())
    computing, sleeping, gone = group = [SimpleNamespace(pid=pid) for pid in (1, 2, 3)]
    assert meter.seconds(computing) == 3.75
    assert (meter.is_busy(computing), meter.is_busy(sleeping)) == (True, False)
    assert meter.use_more_memory_than(group, 199 * MB)
    assert not meter.use_more_memory_than(group, 200 * MB)
    for ask in (meter.seconds, meter.is_busy):
        with pytest.raises(psutil.NoSuchProcess):
            ask(gone)


def eventually(condition):
    """For what another process does in its own time. It gives up only after half a minute."""
    for _ in range(3000):
        if condition():
            return True
        time.sleep(0.01)
    return False


def test_this_systems_meter_sees_work_sleep_and_memory():
    code = "import time\nheld = b'x' * 10**8\nwhile time.process_time() < 0.2: pass\nprint(flush=True)\ninput()"
    with psutil.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        child.stdout.readline()
        assert eventually(lambda: not METER.is_busy(child))
        assert 0.15 < METER.seconds(child) < 2
        assert METER.use_more_memory_than([child], 90 * MB)
        assert not METER.use_more_memory_than([child], 200 * MB)
        child.communicate(b"\n")
    assert METER.is_busy(psutil.Process())


def test_a_group_is_killed_without_adopting_its_orphans():
    command = ["sh", "-c", "sleep 300 & echo started; wait"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, process_group=0) as shell:
        shell.stdout.readline()
        kill_until_gone(shell.pid)
        assert shell.stdout.read() == b""  # which comes only once `sleep` has gone too
    assert shell.returncode == -signal.SIGKILL


@pytest.fixture
def fresh(tmp_path, monkeypatch):
    """Templates whose sandboxes start fresh, and the process that launches them."""
    monkeypatch.setenv("LENSES_SANDBOX_START", "fresh")
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    nursery, launcher = start_nursery()
    with launcher, nursery.door, contextlib.closing(Templates(nursery)) as templates:
        yield templates, launcher


def test_a_fresh_reference_forgets_its_calls_without_ever_forking(fresh):
    templates, launcher = fresh
    tally = "import os\nseen = []\ndef tally():\n    seen.append(1)\n    return len(seen), os.getppid()"
    with Session(templates, 0, Conditions(Policy(), Limits()), {}) as session:
        session.run_cell(tally)
        session.freeze()
        replies = [session.call(Call("tally", (), {})).value for _ in range(2)]
        session.rewind()
        replies.append(session.call(Call("tally", (), {})).value)
    assert replies == [(count, launcher.pid) for count in (1, 2, 1)]


def test_a_fresh_sandbox_is_not_charged_for_loading_its_libraries(fresh):
    with contextlib.closing(Process(fresh[0], 0, Conditions(Policy(), Limits()), {})) as process:
        loading = process.watch.seconds
        process.watch.look()
        assert process.watch.cpu - loading < loading / 2


def test_a_sandbox_ends_even_if_its_launcher_is_killed(fresh):
    templates, launcher = fresh
    process = Process(templates, 0, Conditions(Policy(), Limits()), {})
    # As on macOS, nothing tells the sandbox that its parent has died. On Linux, prctl's option 1 undoes that.
    unbind = "import ctypes; getattr(ctypes.CDLL(None), 'prctl', max)(1, 0)"
    linger = "import os, time; os._exit = lambda status: time.sleep(60)"  # or it leaves once its socket closes
    process.request(("cell", (f"{unbind}\n{linger}",)), {}, print)
    sandbox = psutil.Process(process.pid)
    launcher.kill()
    launcher.wait()
    assert sandbox.status() != psutil.STATUS_ZOMBIE
    with pytest.raises(ConnectionError):
        process.close()
    assert eventually(lambda: not sandbox.is_running() or sandbox.status() == psutil.STATUS_ZOMBIE)


def test_an_unknown_way_to_start_is_refused(monkeypatch):
    monkeypatch.setenv("LENSES_SANDBOX_START", "spawn")
    with pytest.raises(LensesError, match="must be fork or fresh"):
        start_nursery()
