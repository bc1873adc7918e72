"""Marks whose question has left the assignment. They wait in a file, and count again if the question comes back."""

import json
from collections import defaultdict
from typing import Any

import sqlalchemy as sql

from ..course.course import Course
from ..course.writing import write_atomically
from ..model.assignment import Assignment
from ..model.errors import LensesError
from .saved import decode
from .tables import CELLS, COMMENTS, NOTEBOOKS, RESULTS, SCORES, SUBMISSIONS, SUBMITTED_NOTEBOOKS

FILE = "removed-marks.jsonl"
SET_BY_PEOPLE = ("manual_score", "extra_credit", "manual_comment")


class RemovedMarks:
    """One assignment's lines of the file. Each holds the columns that people had set in one of nbgrader's rows."""

    def __init__(self, course: Course, assignment: Assignment) -> None:
        self.assignment = assignment
        self.path = course.state / FILE
        self._marks: dict[str, dict[str, dict[str, Any]]] = defaultdict(dict)  # by question, then by student
        for number, line in enumerate(self._stored().splitlines(), start=1):
            try:
                self._remember(json.loads(line))
            except (ValueError, KeyError, TypeError) as error:
                raise LensesError(f"Line {number} of {self.path} is damaged. Mend it or delete it.") from error

    def set_aside(self, db: sql.Connection, cell_ids: list[str]) -> None:
        """Keep what people wrote in the rows of these cells, which are about to be deleted."""
        results = db.execute(RESULTS.select().filter_by(assignment=self.assignment.name)).mappings()
        answers = {row["student"]: decode(row).result.answers for row in results}
        text = ""
        for row in [*_rows(db, SCORES, cell_ids), *_rows(db, COMMENTS, cell_ids)]:
            given = {column: row.get(column) for column in SET_BY_PEOPLE}
            if all(value is None for value in given.values()):
                continue
            student, question = row["student_id"], row["question"]
            place = {"assignment": self.assignment.name, "question": question, "student": student}
            answer = answers.get(student, {}).get(f"{row['notebook']}/{question}")
            line = place | given | {"answer": answer}
            self._remember(line)
            text += json.dumps(line) + "\n"
        if text:
            write_atomically(self.path, self._stored() + text.encode())

    def of(self, student: str, key: str) -> dict[str, Any]:
        """The columns that people had set for "notebook/id" and, as "answer", the digest of what they had read."""
        question = key.partition("/")[2]  # so that marks outlast a new name for their notebook
        return self._marks.get(question, {}).get(student, {})

    def remarks(self) -> list[str]:
        """A sentence for each question whose marks are waiting."""
        present = {cell.id for notebook in self.assignment.notebooks for cell in notebook.cells}
        return [
            f"{question} is no longer in the source, so its marks and comments do not count. Students who had any: "
            f"{len(marks)}. To get them back, put the question back under that name and grade again."
            for question, marks in self._marks.items()
            if question not in present
        ]

    def _stored(self) -> bytes:
        return self.path.read_bytes() if self.path.exists() else b""

    def _remember(self, line: dict[str, Any]) -> None:
        if line["assignment"] == self.assignment.name:
            mark = self._marks[line["question"]].setdefault(line["student"], {})
            mark.update({name: value for name, value in line.items() if value is not None})


def _rows(db: sql.Connection, table: sql.Table, cell_ids: list[str]) -> sql.MappingResult:
    names = [CELLS.c.name.label("question"), NOTEBOOKS.c.name.label("notebook"), SUBMISSIONS.c.student_id]
    query = (
        sql.select(table, *names)
        .join_from(table, CELLS)
        .join_from(CELLS, NOTEBOOKS)
        .join_from(table, SUBMITTED_NOTEBOOKS)
        .join_from(SUBMITTED_NOTEBOOKS, SUBMISSIONS)
        .where(CELLS.c.id.in_(cell_ids))
    )
    return db.execute(query).mappings()
