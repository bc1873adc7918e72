"""The parts that use the course's own assignments, each in a fresh copy of the course."""

import json
import statistics
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from autograder.authoring.classroom import write_class
from autograder.course.bundled import copy_course
from autograder.course.course import Course

from .measure import Run, megabytes, print_table, run, seconds


def each_assignment(scratch: Path, names: list[str], size: int) -> None:
    def row(name: str) -> list[object]:
        done, records = _grade(_course_with_class(scratch, name, size), name, size)
        share = statistics.mean(one["score"] / one["max_score"] for one in records if one["score"] is not None)
        flagged = sum(one["status"] == "needs_attention" for one in records)
        return [name, seconds(done.seconds), seconds(done.seconds / size), f"{share:.0%}", flagged]

    header = ["Assignment", "Wall time", "Per submission", "Mean score", "Flagged for a look"]
    print_table(f"The course: {size} generated submissions of each assignment", header, map(row, names))


def scale(scratch: Path, name: str, sizes: tuple[int, int]) -> None:
    def figures(folder: str, size: int) -> list[float]:
        root = _course_with_class(scratch / folder, name, size)
        done, _ = _grade(root, name, size, watch_memory=True)
        report = Course.open(root).report(name).stat().st_size
        return [done.seconds, done.seconds / size, done.own_peak, done.tree_peak, _export(root, name), report]

    measures = {
        "Wall time": seconds,
        "Per submission": seconds,
        "Coordinator's peak (RSS)": megabytes,
        "Process tree's peak (PSS)": megabytes,
        "Export": seconds,
        "Class report": megabytes,
    }
    pairs = zip(measures.items(), figures("small", sizes[0]), figures("large", sizes[1]), strict=True)
    rows = ([label, show(small), show(large), f"{large / small - 1:+.0%}"] for (label, show), small, large in pairs)
    print_table(f"Scale: {name}", ["", *(f"{size:,} submissions" for size in sizes), "Change"], rows)


def commands(scratch: Path, names: list[str], large: int) -> None:
    def by_class_size(size: int) -> list[str]:
        root, name = _course_with_class(scratch / "sizes", names[0], size), names[0]
        first, again = (_grade(root, name, size)[0].seconds for _ in range(2))
        return [f"{size}", *map(seconds, [first, again, _export(root, name)])]

    def by_assignment(name: str) -> list[str]:
        root = _course_with_class(scratch / "assignments", name, 1)
        one = _grade(root, name, 1)[0].seconds
        others = [run(root, "lenses", command, name).seconds for command in ("release", "gradescope", "demo")]
        return [name, *map(seconds, [one, *others])]

    def without_a_course() -> Iterator[list[str]]:
        (scratch / "empty").mkdir()
        for command in ("--help", "init course"):
            yield [f"`lenses {command}`", seconds(run(scratch / "empty", "lenses", *command.split()).seconds)]

    print_table("Commands that need no course", ["Command", "Wall time"], without_a_course())
    header = ["Submissions", "`grade`", "`grade` again, nothing changed", "`export`"]
    print_table(f"Commands by size of class: {names[0]}", header, map(by_class_size, sorted({1, large})))
    header = ["Assignment", "`grade`, one submission", "`release`", "`gradescope`", "`demo`"]
    print_table("Commands by assignment", header, map(by_assignment, names))


def _course_with_class(scratch: Path, name: str, size: int) -> Path:
    root = scratch / f"{name}-{size}"
    copy_course(root)
    write_class(Course.open(root).assignment(name), root / "download", size)
    return root


def _grade(root: Path, name: str, size: int, watch_memory: bool = False) -> tuple[Run, list[Any]]:
    """From the download to the class report. A run that skipped students or checks would be no measurement."""
    done = run(root, "lenses", "grade", name, "download", "--json", watch_memory=watch_memory)
    records = [json.loads(line) for line in done.output.splitlines()]
    if len(records) != size or not any(record["questions"] for record in records):
        raise click.ClickException(f"Not all {size} submissions of {name} were graded.")
    for record in records:
        broken = [question["message"] for question in record["questions"] if question["outcome"] == "grader_error"]
        if broken := broken + [note for note in record["notes"] if "The grader failed" in note]:
            raise click.ClickException(f"Grading {name} broke for {record['student']}: {broken[0]}")
    return done, records


def _export(root: Path, name: str) -> float:
    return run(root, "lenses", "export", name, "--allow-unmarked").seconds
