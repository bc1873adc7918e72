"""`lenses grade` and `lenses export`: the pipeline from end to end."""

import json
from collections.abc import Iterator
from pathlib import Path

from rich.progress import track

from .batch import Batch
from .collect.download import collect
from .course.settings import Course
from .errors import LensesError
from .pool import Pool
from .record.gradebook import open_gradebook
from .report import terminal
from .report.class_report import write_class_report
from .report.tally import Tally
from .result import Standing
from .task import load_task


def grade(root: Path, name: str, source: Path | None, pool: Pool, as_json: bool, force: bool, trust: bool) -> None:
    course, tally = Course.open(root), Tally()
    task = load_task(course, name, trust, source)
    with open_gradebook(course, task.assignment) as gradebook:
        tally.unmatched = collect(course, name, source) if source else []
        students = course.students(name)
        if not students:
            where = f"in {source}" if source else f"in {course.submitted('STUDENT', name)}. Give a zip or a folder"
            raise LensesError("\n  ".join([f"There are no submissions of {name} {where}.", *tally.unmatched]))
        batch, progress = Batch(course, task, gradebook), terminal.console(stderr=True)
        standings, early = batch.grade(students, pool, force), {}
        for standing in track(
            standings, f"Grading {name}", len(students), console=progress, disable=not progress.is_terminal
        ):
            early[standing.result.student] = standing
            # They finish in any order, and are reported in the order of their names.
            while early and (due := early.pop(students[len(tally.rows)], None)):
                tally.add(due)
                if as_json:
                    print(json.dumps(due.result.record()))
        tally.changed = batch.changed
        report = write_class_report(course, task.assignment, tally)
    out = terminal.console(stderr=as_json)
    if not as_json:
        terminal.print_table(out, task.assignment, tally)
    terminal.print_summary(out, task.assignment, tally, report)


def export(
    root: Path, name: str, into: Path | None, out: Path | None, column: str | None, allow_unmarked: bool
) -> list[str]:
    from .export import export as write_sheet

    course = Course.open(root)
    task = load_task(course, name)
    with open_gradebook(course, task.assignment) as gradebook:
        standings = _current_standings(Batch(course, task, gradebook))
        return write_sheet(course, name, standings, into=into, out=out, allow_unmarked=allow_unmarked, column=column)


def _current_standings(batch: Batch) -> Iterator[Standing]:
    """With the marks given since grading, which also go into the feedback. An outdated grade is never exported."""
    students = batch.course.students(batch.name)
    if not students:
        raise LensesError(f"There are no submissions of {batch.name}. Run `lenses grade {batch.name} DOWNLOAD` first.")
    for student in students:
        standing = batch.settled(batch.read(student)[0])
        if standing is None:
            raise LensesError(
                f"{student} has not been graded since their files or the assignment last changed. "
                f"Run `lenses grade {batch.name}` first."
            )
        yield batch.publish(standing)
