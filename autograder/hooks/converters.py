"""`nbgrader autograde`, `generate_assignment` and `generate_feedback`, and formgrader's buttons for them.

Each is a converter that deletes its output first, and again if it fails; its hooks are called in between. The one
setting that acts earlier is the class of its exporter. So each exporter here, on being made, gives its converter a
`convert_notebooks` that deletes nothing.
"""

from concurrent.futures import Executor, Future
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from nbconvert.exporters import HTMLExporter, NotebookExporter
from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.preprocessors import NbGraderPreprocessor

from ..authoring.handout import write_handout
from ..checks.suite import BrokenChecksError
from ..course.course import Course
from ..course.writing import write_atomically
from ..grading.batch import grade_batch
from ..grading.pool import Pool
from ..grading.records import records_of, update_class_report
from ..grading.setup import Setup
from ..grading.worker import grader_for
from ..model.errors import LensesError
from ..reports.autograded import for_students
from ..reports.terminal import printable
from .access import course_of, current_grades


class _TakesOver:
    """Makes an exporter's converter call `convert` for each assignment, in place of its own loop."""

    def __init__(self, parent: Any, **options: Any) -> None:
        super().__init__(parent=parent, **options)  # type: ignore[call-arg]
        self.converter = parent
        self.converter.convert_notebooks = self._convert_all

    def convert(self, course: Course, name: str) -> None:
        """Do the command's work for one assignment."""
        raise NotImplementedError

    def tell(self, text: str) -> None:
        """Write to the terminal, or to the log that formgrader shows."""
        self.converter.log.warning("%s", printable(text))

    def students(self, course: Course, name: str) -> list[str]:
        """Those whom the command was asked about."""
        return _matching(course.students(name), self.converter.coursedir.student_id)

    def _convert_all(self) -> None:
        directory = self.converter.coursedir
        try:
            course = course_of(self.converter.config, directory.root)
            for name in _matching(course.assignments(), directory.assignment_id) or [directory.assignment_id]:
                self.convert(course, name)
        except (LensesError, OSError) as error:
            message = printable(str(error))
            self.converter.log.error("%s", message)
            raise NbGraderException(message) from error


def _matching(names: list[str], pattern: str) -> list[str]:
    """nbgrader takes a pattern such as * in place of a name."""
    return [pattern] if pattern in names else [name for name in names if fnmatchcase(name, pattern)]


class _ThisProcess(Executor):
    """Runs each job at once. A new process would run a script that calls nbgrader's API again from its top."""

    def submit(self, job: Any, /, *arguments: Any, **options: Any) -> Future[Any]:
        future: Future[Any] = Future()
        future.set_result(job(*arguments, **options))
        return future


class AutogradeExporter(_TakesOver, NotebookExporter):
    """Grades as `lenses grade` does."""

    def convert(self, course: Course, name: str) -> None:
        ungraded = []
        pool = Pool(_ThisProcess(), workers=lambda: 1)
        with records_of(course, name) as records:
            for grade in grade_batch(records, self.students(course, name), pool, self.converter.force):
                for note in grade.result.notes:
                    self.tell(f"{grade.result.student}: {note.text}")
                if not grade.result.graded:
                    ungraded.append(grade.result.student)
        for lines in records.tally.remarks.values():
            self.tell("\n".join(lines))
        if ungraded:
            raise LensesError(f"These could not be graded, and have no score: {', '.join(ungraded)}.")


class HandoutExporter(_TakesOver, NotebookExporter):
    """Writes the handout as `lenses release` does, but without testing the checks."""

    def convert(self, course: Course, name: str) -> None:
        if course.release(name).exists() and not self.converter.force:
            self.tell(f"Skipping existing assignment: {course.release(name)}. Use --force to write it again.")
            return
        self.converter.run_pre_convert_hook()
        try:
            notes = write_handout(course, grader_for(Setup.of(course, name)))
        except BrokenChecksError as error:
            raise LensesError(f"The checks of {name} could not be loaded. {error}") from error
        for note in notes:
            self.tell(note)
        if not self.converter.no_database:
            update_class_report(course, name)  # this first enters the assignment's questions in the gradebook
        self.converter.run_post_convert_hook()


def _find_source_notebooks(converter: Any) -> None:
    """nbgrader gives up on a folder with no .ipynb before it makes the exporter, which can read text sources too."""
    if issubclass(converter.exporter_class, HandoutExporter):
        converter.assignments, converter.notebooks = {}, []
    else:
        super(GenerateAssignment, converter).init_notebooks()


# No setting reaches that step. This module is imported when the converter is made, which is early enough.
GenerateAssignment.init_notebooks = _find_source_notebooks


class FeedbackExporter(_TakesOver, HTMLExporter):
    """Writes nbgrader's own feedback pages. One that cannot be made leaves the page that was there."""

    def convert(self, course: Course, name: str) -> None:
        grades = current_grades(course, name)  # this also enters today's late penalties, which the page subtracts
        without_score = {student for student, grade in grades.items() if grade.final is None}
        failed = []
        for student in self._with_notebooks(course, name):
            if student in without_score:
                self.tell(f"Skipping {student}, who has no final score. The class report says why.")
            elif course.feedback(student, name).exists() and not self.converter.force:
                self.tell(f"Skipping existing feedback: {course.feedback(student, name)}. Use --force to replace it.")
            else:
                try:
                    self._write_pages(course, name, student)
                except Exception as error:  # nbconvert raises many kinds, and one student must not stop the rest
                    self.tell(f"{student}: {type(error).__name__}: {error}")
                    failed.append(student)
        if failed:
            raise LensesError(f"No new feedback could be made for {', '.join(failed)}. Run `lenses grade {name}`.")

    def _with_notebooks(self, course: Course, name: str) -> list[str]:
        """The students whose autograded notebooks nbgrader has found."""
        found = (self._about(notebooks[0]) for notebooks in self.converter.assignments.values())
        students = {about["student"] for about in found if about["assignment"] == name}
        return sorted(students - set(course.directory.student_id_exclude.split(",")))

    def _about(self, notebook: str) -> Any:
        return self.converter.init_single_notebook_resources(notebook)["nbgrader"]

    def _write_pages(self, course: Course, name: str, student: str) -> None:
        converter = self.converter
        converter.notebooks = converter.assignments[converter._format_source(name, student)]
        converter.run_pre_convert_hook()
        pages = {}
        for notebook in converter.notebooks:
            page, _ = self.from_filename(notebook, converter.init_single_notebook_resources(notebook))
            pages[f"{Path(notebook).stem}.html"] = page.encode()
        converter.init_assignment(name, student)  # copies the files that lie beside the notebooks
        for file, content in pages.items():
            write_atomically(course.feedback(student, name) / file, content)
        converter.set_permissions(name, student)
        converter.run_post_convert_hook()


class HideMarkingNotes(NbGraderPreprocessor):  # type: ignore[misc]
    """Leaves model answers, rubrics and hidden tests out of nbgrader's own feedback."""

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        nb.cells = for_students(nb.cells)
        return nb, resources
