"""Stock nbgrader commands on this engine. A course turns that on with `connect_nbgrader(c)` in nbgrader_config.py."""

from pathlib import Path
from typing import Any

import nbformat
import sqlalchemy as sql
from nbgrader.converters import NbGraderException
from nbgrader.plugins import CsvExportPlugin
from nbgrader.preprocessors import NbGraderPreprocessor

from .authoring.handout import write_handout
from .course.settings import Course
from .course.source import PRIVATE_FILES
from .gradebook.autograded import for_students
from .gradebook.schema import RESULTS
from .gradebook.store import open_gradebook, read_result
from .grading.records import Records
from .grading.setup import Setup
from .grading.worker import grade_submission, grader_for
from .model.errors import LensesError

NBGRADER_IGNORES = [".ipynb_checkpoints", "*.pyc", "__pycache__", "feedback"]


def connect_nbgrader(c: Any) -> None:
    """Call it last, as it adds to the course's own settings."""
    own = c.CourseDirectory.ignore
    c.CourseDirectory.ignore = [*(own if isinstance(own, list) else own.get_value(NBGRADER_IGNORES)), *PRIVATE_FILES]
    c.Autograde.pre_convert_hook = _register_assignment
    c.Autograde.sanitize_preprocessors = []
    c.Autograde.autograde_preprocessors = [GradeInSandbox]
    c.GenerateAssignment.post_convert_hook = _add_selfcheck
    c.GenerateFeedback.preprocessors = [
        HideMarkingNotes,
        "nbgrader.preprocessors.GetGrades",
        "nbconvert.preprocessors.CSSHTMLHeaderPreprocessor",
    ]
    c.ExportApp.plugin_class = ExportWithoutFalseZeros


def _course_and_name(notebooks: list[str]) -> tuple[Course, str]:
    """nbgrader calls its hooks in the course's folder, and may have been given a pattern in place of a name."""
    course = Course.open(Path.cwd())
    return course, next(part for part in reversed(Path(notebooks[0]).parts) if part in course.assignments())


def _register_assignment(assignment: str, student: str, notebooks: list[str]) -> None:
    """nbgrader grades only what its gradebook already knows."""
    course, name = _course_and_name(notebooks)
    with open_gradebook(course, course.assignment(name)):
        pass


def _add_selfcheck(assignment: str, student: str, notebooks: list[str]) -> None:
    course, name = _course_and_name(notebooks)
    write_handout(course, grader_for(Setup.of(course, name)))


class GradeInSandbox(NbGraderPreprocessor):  # type: ignore[misc]
    """Grades the student's whole submission, as `lenses grade` does, and hands nbgrader the notebook it asked for."""

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        name, student, notebook = (resources["nbgrader"][key] for key in ("assignment", "student", "notebook"))
        try:
            course = Course(self.config)
            setup = Setup.of(course, name)
            with open_gradebook(course, setup.assignment) as gradebook:
                records = Records(course, setup, gradebook)
                ticket, submission = records.read(student)
                result = records.save(ticket, grade_submission(setup, student, submission)).result
        except LensesError as error:
            raise NbGraderException(str(error)) from error
        for note in result.notes:
            self.log.warning("%s: %s", student, note.text)
        if not result.graded:
            raise NbGraderException(f"{student} could not be graded.")
        return nbformat.read(course.autograded(student, name) / f"{notebook}.ipynb", as_version=4), resources


class HideMarkingNotes(NbGraderPreprocessor):  # type: ignore[misc]
    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        nb.cells = for_students(nb.cells)
        return nb, resources


class ExportWithoutFalseZeros(CsvExportPlugin):  # type: ignore[misc]
    """nbgrader's CSV, with the score left empty where something could not be graded."""

    def export(self, gradebook: Any) -> None:
        super().export(gradebook)
        course, path = Course(self.config), Path(self.to or "grades.csv")
        RESULTS.create(gradebook.engine, checkfirst=True)
        stored = gradebook.db.execute(sql.select(RESULTS))
        results = {(row.assignment, row.student): read_result(row.result) for row in stored}

        def is_unknown(name: str, student: str, score: str) -> bool:
            result = results.get((name, student))
            if result is None:  # nbgrader passes over a notebook that it cannot find or open
                return score == "0.0" and course.submitted(student, name).is_dir()
            broken = any(question.score is None for question in result.questions)
            return not result.graded or (broken and gradebook.find_submission(name, student).needs_manual_grade)

        # nbgrader quotes nothing, so a comma in a name shifts the columns. The scores are counted from the end.
        rows = [line.split(",") for line in path.read_text().splitlines()]
        for row in rows:
            if is_unknown(row[0], row[3], row[-4]):
                row[-4] = row[-2] = ""
        path.write_text("".join(",".join(row) + "\n" for row in rows))
