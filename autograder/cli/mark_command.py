"""`lenses mark`, from end to end."""

import getpass
import os
import signal
import sys
import webbrowser
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from threading import Thread

from ..course.course import Course
from ..marking.desk import Desk
from ..marking.merging import merge, what_is_left
from ..marking.publishing import Publisher, publish
from ..marking.server import Server
from ..marking.splitting import marker_names, split
from ..model.errors import LensesError
from ..model.marking import LONGEST_NAME
from ..reports.terminal import say


def run_marking(
    root: Path, name: str, marker: str | None = None, port: int | None = None, browser: bool = True
) -> None:
    """Serve the page until Ctrl+C."""
    with _open_desk(root, name) as desk:
        desk.exchange([], cursor="")  # puts the answers in order now, so that the page opens at once
        publisher = Publisher(desk)
        server = Server(desk, publisher, (marker or _login_name())[:LONGEST_NAME], port)
        with publisher:
            signal.signal(signal.SIGTERM, signal.default_int_handler)  # being told to stop is like Ctrl+C
            say(f"Mark {name} at {server.address}\nEach mark is saved as you give it. Press Ctrl+C here to stop.")
            if browser and _has_a_screen():
                Thread(target=webbrowser.open, args=[server.address_for_one_use], daemon=True).start()
            server.run()
            say("\nBringing the feedback and the class report up to date.")
        say(f"The class report is {desk.course.report(name)}. When all is marked, run `lenses export {name}`.")


def run_split(root: Path, name: str, markers: str) -> None:
    """Write a file for each marker."""
    names = marker_names(markers)
    with _open_desk(root, name) as desk:
        for line in split(desk, names):
            say(line)
        publish(desk)


def run_merge(root: Path, name: str, paths: Sequence[Path]) -> None:
    """Take in markers' files, or folders of them. One that cannot be read does not hold up the others."""
    files = [file for path in paths for file in (sorted(path.glob("[!.]*.json")) if path.is_dir() else [path])]
    if not files:
        raise LensesError("--merge needs the .json files that the markers sent back, or a folder that holds them.")
    problems = []
    with _open_desk(root, name) as desk:
        for file in files:
            try:
                say("\n".join(merge(desk, file)))
            except (LensesError, OSError) as error:
                problems.append(str(error))
        for line in what_is_left(desk):
            say(line)
        publish(desk)
    if problems:
        raise LensesError("\n".join(problems))


def _open_desk(root: Path, name: str) -> closing[Desk]:
    desk = Desk(Course.open(root), name)
    for line in desk.source_changes:
        say(line)
    return closing(desk)


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # as in a container whose user has no name
        return "marker"


def _has_a_screen() -> bool:
    """Without one, Python would start a text browser in this very terminal."""
    return sys.platform != "linux" or any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"))
