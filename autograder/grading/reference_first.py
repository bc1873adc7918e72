"""The reference goes first: what the model answers cannot earn, no student can lose."""

from collections.abc import Iterator
from dataclasses import replace

from ..model.assignment import Assignment
from ..model.ipynb import filled_in
from ..model.result import QuestionResult, Result
from ..model.submission import Submission
from .flags import note_on_grader_error, notes_on_tampering
from .unsolved import tests_without_solution

REFERENCE = "reference"  # in the place of a student's id


def reference_submission(assignment: Assignment) -> Submission:
    """The handout with the reference answers typed in."""
    return Submission(filled_in(assignment.notebooks, lambda cell: cell.solution if cell.editable else cell.handout))


class ReferenceFindings:
    """What the result of the reference submission means for everyone else's."""

    def __init__(self, assignment: Assignment, result: Result) -> None:
        self.result = result
        self.unsolved = [
            (notebook.name, test.id) for notebook in assignment.notebooks for test in tests_without_solution(notebook)
        ]
        self.failed = {
            (question.notebook, question.id): question
            for question in result.questions
            if question.outcome != "passed" and (question.notebook, question.id) not in self.unsolved
        }

    @property
    def remarks(self) -> Iterator[str]:
        """For the instructor alone."""
        errors = {(name, cell.id): cell.for_marker for name, cells in self.result.notebooks.items() for cell in cells}
        for key, question in self.failed.items():
            why = errors.get(key) or question.message
            yield f"Nobody has a score for {question.id}, as the reference fails it: {why}"
        if self.unsolved:
            tests = ", ".join(test for _, test in self.unsolved)
            yield f"The source holds no solution for these tests, so nothing shows that they can be passed: {tests}."

    def applied_to(self, result: Result) -> Result:
        """A student's result, with no score where the reference fails, and no suspicion that it raises too."""
        suspected = {(one.notebook, one.id, one.suspicion) for one in self.result.questions}
        earlier_suspicions = list(notes_on_tampering(result.questions))
        notes = [note for note in result.notes if note not in earlier_suspicions]
        questions = []
        for question in result.questions:
            if question.outcome != "grader_error" and (question.notebook, question.id) in self.failed:
                question = _without_score(question)
                notes.append(note_on_grader_error(question))
            if (question.notebook, question.id, question.suspicion) in suspected:
                question = replace(question, suspicion="")
            questions.append(question)
        notes += notes_on_tampering(questions)
        retry = result.retry or (result.graded and bool(self.failed))
        return replace(result, questions=tuple(questions), notes=tuple(notes), retry=retry)


def _without_score(question: QuestionResult) -> QuestionResult:
    message = "The reference solution does not pass this test here, so it cannot judge yours."
    return QuestionResult(question.id, question.notebook, None, question.max_score, "grader_error", message)
