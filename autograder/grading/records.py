"""One assignment's records: what each student handed in, and the result, grade and feedback kept for it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from ..course.settings import Course
from ..gradebook.autograded import RECEIPTS, write_autograded
from ..gradebook.store import Gradebook
from ..lms.collecting.origin import Origin, origins
from ..lms.collecting.reading import read_submission
from ..lms.lateness import LatePolicy
from ..lms.timestamps import TIMESTAMP_FILE, read_timestamp
from ..model.digests import digest_of
from ..model.grade import Grade
from ..model.result import Note, Result
from ..model.submission import Submission
from ..reports.feedback import refresh_feedback
from .setup import Setup


@dataclass(frozen=True)
class Ticket:
    """What the coordinator remembers about a submission while it is being graded."""

    student: str
    fingerprint: str
    receipts: dict[str, bytes]


class Records:
    """Only the coordinator holds one, so workers write nothing."""

    def __init__(self, course: Course, setup: Setup, gradebook: Gradebook) -> None:
        self.course, self.setup, self.gradebook, self.name = course, setup, gradebook, setup.assignment.name
        self.origins = origins(course, self.name)
        self.late_policy = LatePolicy(course, self.name, gradebook.due_dates())
        self.keep_remarks("Deadlines", self.late_policy.faults())
        self.fingerprints = gradebook.fingerprints()
        self.changed: list[tuple[str, float | None, float | None]] = []

    def keep_remarks(self, topic: str, lines: Iterable[str]) -> None:
        """Store sentences about the whole batch, in place of this topic's earlier ones. No lines clear the topic.

        The terminal and the class report show them, the report under the topic as a heading. Students never do.
        """
        self.gradebook.keep_remarks(topic, list(lines))

    def read(self, student: str) -> tuple[Ticket, Submission]:
        submission = read_submission(self.course.submitted(student, self.name), self.course.limits)
        if set(student) & set('<>"'):  # formgrader puts a student's id into its pages as it is
            submission = Submission({}, ('The name of its folder holds <, > or ". Rename it, and grade again.',))
        receipts = {name: submission.files.pop(name) for name in RECEIPTS if name in submission.files}
        fingerprint = digest_of(self.setup.digest, list(submission.files.items()), submission.refused, receipts)
        return Ticket(student, fingerprint, receipts), submission

    def settled(self, ticket: Ticket) -> Grade | None:
        """The student's grade, if neither their files nor the assignment have changed since it was saved."""
        grade = self.grade(ticket.student) if self.fingerprints.get(ticket.student) == ticket.fingerprint else None
        folder = self.course.autograded(ticket.student, self.name)
        whole = all((folder / f"{notebook.name}.ipynb").exists() for notebook in self.setup.assignment.notebooks)
        return grade if grade and (whole or not grade.result.graded) else None

    def save(self, ticket: Ticket, result: Result) -> Grade:
        """The gradebook comes last, so a run that is killed before then does this student again."""
        stamp = ticket.receipts.get(TIMESTAMP_FILE, b"").strip()
        submitted = read_timestamp(stamp)
        if stamp and not submitted:
            note = Note("timestamp.txt does not hold a date, so lateness is unknown.", attention=True)
            result = replace(result, notes=(*result.notes, note))
            del ticket.receipts[TIMESTAMP_FILE]
        if result.graded:
            write_autograded(self.course, self.setup.assignment, result, ticket.receipts)
        self.fingerprints[ticket.student] = ticket.fingerprint
        before = self.gradebook.save(result, ticket.fingerprint, submitted and submitted.replace(tzinfo=None))
        if before and before.score != result.score:
            self.changed.append((ticket.student, before.score, result.score))
        grade = self.grade(ticket.student)
        assert grade
        return grade

    def grade(self, student: str) -> Grade | None:
        grade, origin = self.gradebook.grade(student), self.origins.get(student, Origin())
        if grade is None:
            return None
        result = replace(grade.result, notes=(*origin.notes, *grade.result.notes))
        return self.late_policy.apply(replace(grade, result=result, name=origin.name), origin)

    def publish(self, grade: Grade) -> Grade:
        refresh_feedback(self.course, self.setup.assignment, grade, self.fingerprints[grade.result.student])
        return grade
