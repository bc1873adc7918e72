"""Files and folders are written whole or not at all, and text reaches the terminal as text."""

import random
import resource
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from support import lenses, make_course

from autograder.course.writing import PARTIAL_FILE, PARTIAL_FOLDER, REPLACED_FOLDER, replacing_folder, write_atomically
from autograder.reports.terminal import say


@contextmanager
def room_for(size):
    """As on a disk that is nearly full, a file cannot grow past this size."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_wherever_the_disk_fills_the_old_file_stands_alone(tmp_path):
    rng, path = random.Random(0), tmp_path / "grades.csv"
    write_atomically(path, b"old")
    for _ in range(20):
        size = rng.randrange(1, 100_000)
        with pytest.raises(OSError, match="grades.csv"), room_for(rng.randrange(size)):
            write_atomically(path, b"x" * size)
        assert contents(tmp_path) == {"grades.csv": b"old"}


def test_writers_at_once_never_mix_their_files(tmp_path):
    def write(number):
        content = bytes([number]) * 200_000
        write_atomically(tmp_path / "shared", content, durable=False)
        write_atomically(tmp_path / str(number), content, durable=False)
        assert len(set((tmp_path / "shared").read_bytes())) == 1
        assert (tmp_path / str(number)).read_bytes() == content

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(write, range(40)))
    assert len(contents(tmp_path)) == 41


def test_a_link_a_private_file_and_a_long_name_stay_what_they_are(tmp_path):
    private = tmp_path / ("n" * 255)
    private.touch(mode=0o600)
    (tmp_path / "link").symlink_to(private)
    (tmp_path / PARTIAL_FILE).write_text("left by a run that was killed")
    write_atomically(tmp_path / "link", b"new")
    assert contents(tmp_path) == {"link": b"new", private.name: b"new"}
    assert private.stat().st_mode & 0o777 == 0o600


def test_a_folder_is_replaced_whole_or_not_at_all(tmp_path):
    write_atomically(tmp_path / "handout/old", b"1")
    with pytest.raises(ZeroDivisionError), replacing_folder(tmp_path / "handout") as fresh:
        write_atomically(fresh / "half", bytes(1))
        raise ZeroDivisionError
    assert contents(tmp_path) == {"handout/old": b"1"}
    with replacing_folder(tmp_path / "handout") as fresh:
        write_atomically(fresh / "new", b"2")
    assert contents(tmp_path) == {"handout/new": b"2"}


def test_a_folder_that_a_killed_run_had_moved_aside_comes_back(tmp_path):
    write_atomically(tmp_path / REPLACED_FOLDER.format("handout") / "old", b"1")
    write_atomically(tmp_path / PARTIAL_FOLDER / "half", b"2")
    with pytest.raises(ZeroDivisionError), replacing_folder(tmp_path / "handout"):
        raise ZeroDivisionError
    assert contents(tmp_path) == {"handout/old": b"1"}


def test_no_control_character_is_printed(capsys):
    say("".join(map(chr, range(0xE000))))
    printed = capsys.readouterr().out
    controls = {*map(chr, range(0x20)), *map(chr, range(0x7F, 0xA0)), "\u202e"}
    assert controls & set(printed) == {"\n"}
    assert set("aé名\u200c") <= set(printed)


@pytest.mark.parametrize("arguments", [["grade", "travel", "{}.zip"], ["grade", "travel", "a", "{}"], ["init", "{}"]])
def test_messages_and_errors_hold_no_escape_code(tmp_path, arguments):
    name = "a\x1b]0;title\x07b"
    (tmp_path / name).write_text("in the way")
    done = lenses(make_course(tmp_path), *(argument.format(name) for argument in arguments), ok=False)
    assert "title" in done.stderr
    assert "\x1b" not in done.stdout + done.stderr
