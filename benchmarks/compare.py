"""`lenses grade` beside the floor, stock nbgrader and otter-grader, on the same submissions."""

import json
import shutil
import statistics
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import click
import nbformat
from nbgrader.api import Gradebook

from . import notebooks
from .measure import CORES, print_table, run, seconds
from .notebooks import NAME, NOTEBOOK
from .styles import STYLES, Style

OTTER = "otter-grader==7.0.0"


@dataclass(frozen=True)
class Timing:
    seconds: float
    scores: dict[str, dict[str, float]]  # by student, then by question

    @property
    def each(self) -> float:
        return self.seconds / len(self.scores)


def compare(scratch: Path, letters: list[str], size: int, slow_size: int, otter_env: Path) -> None:
    _install_otter(scratch, otter_env)
    for letter in letters:
        style, folder = STYLES[letter], scratch / letter
        header = ["Tool", "Submissions", "Wall time", "Per submission", "Times `lenses`", "Times the floor"]
        print_table(f"{letter}: {style.description}", header, _rows(style, folder, size, slow_size, otter_env))
    if slow_size < size:
        print(f"\nnbgrader and otter ran on a subset, so nbgrader's start-up is shared among {slow_size}, not {size}.")


def _rows(style: Style, folder: Path, size: int, slow_size: int, otter_env: Path) -> Iterator[list[str]]:
    students = [f"generated-{number:04}" for number in range(size)]
    ours, stock, subset = folder / "lenses", folder / "nbgrader", students[:slow_size]
    _write_courses(style, ours, stock, students, subset)
    # Untimed, so that neither of the first two pays for compiling modules or reading them from a cold disk.
    _lenses(shutil.copytree(stock, folder / "rehearsal", ignore=shutil.ignore_patterns("*.db", *students[1:])))
    lenses = _lenses(ours)
    floor, work = _floor(ours, students)

    def row(tool: str, timing: Timing, expected: list[str]) -> list[str]:
        for student in expected:
            if (theirs := timing.scores.get(student)) != lenses.scores.get(student):
                raise click.ClickException(
                    f"The scores of {student} differ.\n{tool}: {theirs}\nlenses: {lenses.scores.get(student)}"
                )
        count, label = (f"{size}", "") if expected == students else (f"first {slow_size} of {size}", " (subset)")
        ratios = [f"{timing.each / other.each:.2f}{label}" for other in (lenses, floor)]
        return [tool, count, seconds(timing.seconds), seconds(timing.each) + label, *ratios]

    yield row(f"Floor ({seconds(work)} of CPU in each fork)", floor, students)
    yield row("`lenses grade`", lenses, students)
    yield row("nbgrader `autograde` and `generate_feedback`", _nbgrader(stock), subset)
    otter = _otter(style, folder / "otter", ours, subset, otter_env)
    yield row(f"`otter run` ({OTTER.partition('==')[2]}), {CORES} at a time", otter, subset)


def _submission(course: Path, student: str) -> Path:
    return course / "submitted" / student / NAME / NOTEBOOK


def _write_courses(style: Style, ours: Path, stock: Path, students: list[str], subset: list[str]) -> None:
    """Neither has a configuration file. nbgrader's release is untimed; `lenses` starts without a gradebook."""
    notebooks.write_source(style, stock)
    shutil.copytree(stock, ours)
    run(stock, "nbgrader", "generate_assignment", NAME)
    for number, student in enumerate(students):
        notebook = notebooks.fill_in(style, stock / "release" / NAME / NOTEBOOK, number)
        for course in [ours, stock] if student in subset else [ours]:
            notebooks.write(notebook, _submission(course, student))


def _lenses(course: Path) -> Timing:
    taken = run(course, "lenses", "grade", NAME).seconds
    return Timing(taken, _recorded_scores(course))


def _nbgrader(course: Path) -> Timing:
    taken = sum(run(course, "nbgrader", step, NAME).seconds for step in ("autograde", "generate_feedback"))
    return Timing(taken, _recorded_scores(course))


def _recorded_scores(course: Path) -> dict[str, dict[str, float]]:
    """The gradebook's scores, for the students who also have a feedback page."""
    with Gradebook(f"sqlite:///{course}/gradebook.db") as gradebook:
        return {
            notebook.student.id: {grade.name: grade.auto_score for grade in notebook.grades}
            for notebook in gradebook.notebook_submissions(NAME, NAME)
            if any((course / "feedback" / notebook.student.id / NAME).glob("*.html"))
        }


def _floor(course: Path, students: list[str]) -> tuple[Timing, float]:
    """Also returns the mean CPU time of a fork, which is the real work in a submission."""
    paths = {str(_submission(course, student)): student for student in students}
    done = run(course, sys.executable, "-P", Path(__file__).with_name("floor.py"), f"source/{NAME}/{NOTEBOOK}", *paths)
    records = {paths[record["path"]]: record for record in map(json.loads, done.output.splitlines())}
    for student, record in records.items():
        kept = (course / "autograded" / student / NAME / NOTEBOOK).read_text().count('"image/png"')
        if record["figures"] != kept:
            raise click.ClickException(f"For {student} the floor drew {record['figures']} figures, and lenses {kept}.")
    scores = {student: record["scores"] for student, record in records.items()}
    return Timing(done.seconds, scores), statistics.mean(record["cpu"] for record in records.values())


def _install_otter(scratch: Path, env: Path) -> None:
    """In an environment of its own, with the same versions of whatever runs the cells."""
    folder = scratch / "install"
    folder.mkdir()
    if not env.exists():
        run(folder, sys.executable, "-m", "venv", env)
    same = [f"{package}=={version(package)}" for package in ("numpy", "matplotlib", "ipython", "ipykernel")]
    run(folder, env / "bin" / "python", "-m", "pip", "install", OTTER, *same)


def _otter(style: Style, folder: Path, course: Path, students: list[str], env: Path) -> Timing:
    """Without Docker, otter grades one submission per command. It is given every core."""
    (folder / "tests").mkdir(parents=True)
    for exercise in style.exercises:
        (folder / "tests" / f"{exercise.name}.py").write_text(notebooks.otter_test(exercise))
    run(folder, "otter", "generate", programs=env / "bin")
    for student in students:
        notebook = nbformat.read(_submission(course, student), as_version=4)
        notebooks.write(notebooks.without_tests(notebook), folder / student / NOTEBOOK)

    def grade(student: str) -> dict[str, float]:
        run(folder / student, "otter", "run", "--autograder", "../autograder.zip", NOTEBOOK, programs=env / "bin")
        tests = json.loads((folder / student / "results.json").read_bytes())["tests"]
        return {test["name"]: test["score"] for test in tests if "score" in test}

    start = time.perf_counter()
    with ThreadPoolExecutor(CORES) as threads:
        scores = dict(zip(students, threads.map(grade, students), strict=True))
    return Timing(time.perf_counter() - start, scores)
