"""`lenses grade`, from end to end."""

import json
import sys
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from ..course.course import Course
from ..gradebook.store import open_gradebook
from ..grading.batch import grade_batch
from ..grading.pool import Pool
from ..grading.records import Records
from ..grading.repair.choose import contents_of
from ..grading.setup import Setup
from ..grading.worker import lack_of_isolation
from ..lms.collecting.download import collect
from ..model.errors import LensesError
from ..model.grade import Grade
from ..reports.summary import print_students, summary_lines
from ..reports.terminal import say

NOT_COLLECTED = "Not collected from the download"


def run_grade(root: Path, name: str, source: Path | None, pool: Pool, as_json: bool, force: bool, trust: bool) -> None:
    """Collect the download if there is one, grade the class, and report on it."""
    course = Course.open(root)
    setup = Setup.of(course, name, trust, source)
    if trust and (reason := pool.executor.submit(lack_of_isolation, setup).result()):
        say(f"These notebooks run without isolation, which only trusted ones may: {reason}.", stderr=True)
    with open_gradebook(course, setup.assignment) as gradebook:
        not_collected = collect(course, name, source, partial(contents_of, setup.assignment)) if source else []
        students = course.students(name)
        if not students:
            where = f"in {source}" if source else f"in {course.submitted('STUDENT', name)}. Give a zip or a folder"
            raise LensesError("\n  ".join([f"There are no submissions of {name} {where}.", *not_collected]))
        records = Records(course, setup, gradebook)
        if source:
            records.keep_remarks(NOT_COLLECTED, not_collected)
        grades = _with_progress_bar(grade_batch(records, students, pool, force), name, len(students))
        try:
            for grade in _in_order_of(students, grades):
                if as_json:
                    say(json.dumps(grade.result.record()))
        finally:  # what was saved before an interruption belongs in the report too
            records.write_report()
    if not as_json:
        print_students(setup.assignment, records.tally)
    say("\n".join(summary_lines(setup.assignment, records.tally, course.report(name))), stderr=as_json)


def _with_progress_bar(grades: Iterable[Grade], name: str, total: int) -> Iterable[Grade]:
    if not sys.stderr.isatty():
        return grades
    from rich.console import Console
    from rich.progress import track

    return track(grades, f"Grading {name}", total, console=Console(stderr=True, markup=False))


def _in_order_of(students: list[str], grades: Iterable[Grade]) -> Iterator[Grade]:
    """Grades arrive in any order. Each is passed on as soon as all those before it have been."""
    waiting: dict[str, Grade] = {}
    position = 0
    for grade in grades:
        waiting[grade.result.student] = grade
        while waiting and students[position] in waiting:
            yield waiting.pop(students[position])
            position += 1
