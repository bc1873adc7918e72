"""`lenses grade`, from end to end."""

import json
from pathlib import Path

from rich.progress import track

from ..course.settings import Course
from ..gradebook.store import open_gradebook
from ..grading.batch import grade_batch
from ..grading.pool import Pool
from ..grading.records import Records
from ..grading.setup import Setup
from ..lms.collecting.download import collect
from ..model.errors import LensesError
from ..reports import summary
from ..reports.class_report import write_class_report
from ..reports.tally import Tally


def run_grade(root: Path, name: str, source: Path | None, pool: Pool, as_json: bool, force: bool, trust: bool) -> None:
    course, tally = Course.open(root), Tally()
    setup = Setup.of(course, name, trust, source)
    with open_gradebook(course, setup.assignment) as gradebook:
        not_collected = collect(course, name, source) if source else []
        students = course.students(name)
        if not students:
            where = f"in {source}" if source else f"in {course.submitted('STUDENT', name)}. Give a zip or a folder"
            raise LensesError("\n  ".join([f"There are no submissions of {name} {where}.", *not_collected]))
        records, progress = Records(course, setup, gradebook), summary.console(stderr=True)
        if source:
            records.keep_remarks("Not collected from the download", not_collected)
        grades, early = grade_batch(records, students, pool, force), {}
        for grade in track(
            grades, f"Grading {name}", len(students), console=progress, disable=not progress.is_terminal
        ):
            early[grade.result.student] = grade
            # They finish in any order, and are reported in the order of their names.
            while early and (due := early.pop(students[len(tally.rows)], None)):
                tally.add(due)
                if as_json:
                    print(json.dumps(due.result.record()))
        tally.changed = records.changed
        tally.remarks = gradebook.remarks()
        report = write_class_report(course, setup.assignment, tally)
    out = summary.console(stderr=as_json)
    if not as_json:
        summary.print_table(out, setup.assignment, tally)
    summary.print_summary(out, setup.assignment, tally, report)
