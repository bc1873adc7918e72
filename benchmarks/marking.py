"""How soon the marking page shows the next answer, in a real browser and with a large class."""

import re
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import click
from playwright.sync_api import Page, expect, sync_playwright

from autograder.authoring.classroom import write_class
from autograder.course.bundled import bundled_course
from autograder.course.course import Course
from autograder.marking.publishing import PAUSE_SECONDS
from autograder.model.ipynb import filled_in
from autograder.site.tools import find_chromium

from .measure import BIN, print_table, run, seconds

NAME = "written"
ANSWERS_MARKED = 200
READING_MILLISECONDS = 100  # far less than any person takes
PATIENCE_MILLISECONDS = 120_000
# From the key going down until the frame that shows another student's answer has been drawn.
TIME_THE_NEXT_ANSWER = """() => {
    const shown = () => document.getElementById("answer").dataset.student;
    const before = shown();
    window.timed = new Promise((resolve) => addEventListener("keydown", async (event) => {
        do await new Promise(requestAnimationFrame); while (!shown() || shown() === before);
        setTimeout(() => resolve(performance.now() - event.timeStamp));
    }, { once: true, capture: true }));
}"""


def marking(scratch: Path, name: str, size: int) -> None:
    root = _graded_class(scratch / "course", name, size)
    begun = time.perf_counter()
    with _server(root) as address, sync_playwright() as playwright:
        ready = time.perf_counter() - begun
        page = playwright.chromium.launch(executable_path=find_chromium(), args=["--disable-gpu"]).new_page()
        begun = time.perf_counter()
        page.goto(address)
        page.locator("#answer .text").first.wait_for(timeout=PATIENCE_MILLISECONDS)
        opened = time.perf_counter() - begun
        waits = _mark_answers(page, min(ANSWERS_MARKED, size // 2))
    percentile_95 = statistics.quantiles(waits, n=20, method="inclusive")[-1]
    rows = [
        ["`lenses mark`, until it listens", seconds(ready)],
        ["Opening the page", seconds(opened)],
        [f"The next answer, median of {len(waits)}", f"{statistics.median(waits):.0f} ms"],
        ["The next answer, 95th percentile", f"{percentile_95:.0f} ms"],
        ["The next answer, slowest", f"{max(waits):.0f} ms"],
    ]
    print_table(f"Marking: the written questions of {name}, {size:,} submissions", ["", "Time"], rows)


def _graded_class(root: Path, name: str, size: int) -> Path:
    """A course with the assignment's text and written questions. Its code is left out, only to be graded sooner."""
    notebook = Course.open(bundled_course()).assignment(name).notebooks[0]
    prose = replace(notebook, cells=tuple(cell for cell in notebook.cells if cell.kind == "markdown"))
    folder = root / "source" / NAME
    folder.mkdir(parents=True)
    [source] = filled_in([prose], lambda cell: cell.solution).values()
    (folder / f"{NAME}.ipynb").write_bytes(source)
    write_class(Course.open(root).assignment(NAME), root / "download", size)
    run(root, "lenses", "grade", NAME, "download")
    return root


@contextmanager
def _server(root: Path) -> Iterator[str]:
    command = [str(BIN / "lenses"), "mark", NAME, "--no-browser", "--port", "0"]
    with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout
        try:
            address = re.search(r"http\S+", server.stdout.readline())
            if not address:
                raise click.ClickException("`lenses mark` did not start.")
            yield address[0]
        finally:
            server.terminate()
            server.communicate()


def _mark_answers(page: Page, count: int) -> list[float]:
    """Two keys for each answer. Returns the milliseconds that each next one took."""
    waits = []
    for number in range(count):
        # A rest halfway sets the server writing the feedback, so the second half is marked while it does.
        page.wait_for_timeout(2000 * PAUSE_SECONDS if number == count // 2 else READING_MILLISECONDS)
        page.keyboard.press("f1s"[number % 3])
        page.evaluate(TIME_THE_NEXT_ANSWER)
        page.keyboard.press("Enter")
        waits.append(page.evaluate("window.timed"))
    expect(page.locator("#saving")).to_have_text("Saved", timeout=PATIENCE_MILLISECONDS)
    page.reload()
    progress = page.locator("#questions small").first.inner_text(timeout=PATIENCE_MILLISECONDS)
    if int(progress.partition("/")[0]) < count:
        raise click.ClickException(f"{count} answers were marked, but the gradebook has {progress}.")
    return waits
