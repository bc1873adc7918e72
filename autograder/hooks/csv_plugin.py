"""`nbgrader export`: its own columns, with the scores that `lenses export` gives."""

import csv
import io
from pathlib import Path
from typing import Any

import sqlalchemy as sql
from nbgrader.plugins import CsvExportPlugin

from ..course.course import Course
from ..course.writing import write_atomically
from ..gradebook.tables import RESULTS
from ..lms.exporting.plain_csv import never_a_formula
from ..model.errors import LensesError
from ..model.grade import Grade
from ..reports.terminal import printable
from .access import course_of, current_grades

Row = dict[str, object]

COLUMNS = (
    *("assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email"),
    *("raw_score", "late_submission_penalty", "score", "max_score"),
)


class ExportWithoutFalseZeros(CsvExportPlugin):  # type: ignore[misc]
    """nbgrader's CSV, with the score left empty where something was handed in and has none."""

    def export(self, gradebook: Any) -> None:
        path = Path(self.to or "grades.csv")
        try:
            rows = self._rows(course_of(self.config, self.parent.coursedir.root), gradebook)
            write_atomically(path, _as_csv(rows))
        except (LensesError, OSError) as error:
            self.parent.fail("%s", printable(str(error)))
        self.log.info("Exported grades to %s", path)

    def _rows(self, course: Course, gradebook: Any) -> list[Row]:
        names = _chosen([assignment.name for assignment in gradebook.assignments], self.assignment)
        ours = _graded_here(gradebook) & set(course.assignments())
        grades = {name: current_grades(course, name) if name in ours else {} for name in names}
        gradebook.db.expire_all()  # those may have changed its rows
        enrolled = {student.id: student for student in gradebook.students}
        rows = []
        for name in names:
            assignment = gradebook.find_assignment(name)
            submissions = {submission.student_id: submission for submission in assignment.submissions}
            handed_in = set(course.students(name))
            for student in _chosen([*enrolled, *sorted(handed_in - enrolled.keys())], self.student):
                row = _description(assignment, student, enrolled.get(student), submissions.get(student))
                if grade := grades[name].get(student):
                    row |= _our_scores(grade)
                    self._warn_of_flags(name, grade)
                elif name in ours and student in handed_in:
                    self.log.warning("%s", printable(f"{student} has no score yet. Run `lenses grade {name}`."))
                elif student in submissions:  # graded by stock nbgrader
                    row |= _nbgraders_scores(submissions[student])
                elif student not in handed_in:  # nbgrader's 0 for missing work
                    row |= _scores(raw=0.0, penalty=0.0, final=0.0)
                rows.append(row)
        return rows

    def _warn_of_flags(self, name: str, grade: Grade) -> None:
        if flags := [note.text for note in grade.result.notes if note.attention]:
            self.log.warning("%s", printable(f"{name}, {grade.result.student}: {' '.join(flags)}"))


def _graded_here(gradebook: Any) -> set[str]:
    """The assignments of which this engine has stored results."""
    if not sql.inspect(gradebook.engine).has_table(RESULTS.name):
        return set()
    return set(gradebook.db.scalars(sql.select(RESULTS.c.assignment).distinct()))


def _chosen(names: list[str], asked_for: list[object]) -> list[str]:
    wanted = set(map(str, asked_for))
    return [name for name in names if not wanted or name in wanted]


def _description(assignment: Any, student: str, enrolled: Any, submission: Any) -> Row:
    """All of a row but its scores."""
    row = {"assignment": assignment.name, "duedate": assignment.duedate, "max_score": assignment.max_score}
    row["student_id"] = student
    if enrolled:
        row |= {"last_name": enrolled.last_name, "first_name": enrolled.first_name, "email": enrolled.email}
    if submission:
        row["timestamp"] = submission.timestamp
    return row


def _our_scores(grade: Grade) -> Row:
    if grade.total is None or grade.final is None:
        return {}
    return _scores(grade.total, grade.lateness.penalty, grade.final)


def _nbgraders_scores(submission: Any) -> Row:
    penalty = submission.late_submission_penalty
    return _scores(submission.score, penalty, max(0.0, submission.score - penalty))


def _scores(raw: float, penalty: float, final: float) -> Row:
    return {"raw_score": float(raw), "late_submission_penalty": float(penalty), "score": float(final)}


def _as_csv(rows: list[Row]) -> bytes:
    text = io.StringIO()
    writer = csv.DictWriter(text, COLUMNS, lineterminator="\n")
    writer.writeheader()
    for row in rows:
        writer.writerow({column: never_a_formula(value) for column, value in row.items()})
    return text.getvalue().encode(errors="replace")
