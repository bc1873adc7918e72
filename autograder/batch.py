"""The coordinator: it hands submissions to the workers, and is the only one to write what comes back."""

import hashlib
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, replace
from datetime import datetime

from nbgrader.utils import parse_utc

from .collect.download import origins
from .collect.files import Submission, read_submission
from .course.settings import Course
from .judge.grader import Graded, Task
from .judge.worker import grade_job
from .pool import Pool
from .record.autograded import RECEIPTS, write_autograded
from .record.gradebook import Gradebook
from .report.feedback import refresh_feedback
from .result import Note, Standing


@dataclass(frozen=True)
class Ticket:
    """What the coordinator remembers about a submission while it is being graded."""

    student: str
    fingerprint: str
    receipts: dict[str, bytes]


class Batch:
    def __init__(self, course: Course, task: Task, gradebook: Gradebook) -> None:
        self.course, self.task, self.gradebook, self.name = course, task, gradebook, task.assignment.name
        self.origins = origins(course, self.name)
        self.fingerprints = gradebook.fingerprints()
        self.changed: list[tuple[str, float | None, float | None]] = []

    def read(self, student: str) -> tuple[Ticket, Submission]:
        submission = read_submission(self.course.submitted(student, self.name), self.course.limits)
        if set(student) & set('<>"'):  # formgrader puts a student's id into its pages as it is
            submission = Submission({}, ('The name of its folder holds <, > or ". Rename it, and grade again.',))
        receipts = {name: submission.files.pop(name) for name in RECEIPTS if name in submission.files}
        digest = hashlib.sha256(repr((self.task.digest, list(submission.files), submission.refused, receipts)).encode())
        for content in submission.files.values():
            digest.update(hashlib.sha256(content).digest())
        return Ticket(student, digest.hexdigest(), receipts), submission

    def settled(self, ticket: Ticket) -> Standing | None:
        """The student's standing, if neither their files nor the assignment have changed since it was saved."""
        standing = (
            self.standing(ticket.student) if self.fingerprints.get(ticket.student) == ticket.fingerprint else None
        )
        folder = self.course.autograded(ticket.student, self.name)
        whole = all((folder / f"{notebook.name}.ipynb").exists() for notebook in self.task.assignment.notebooks)
        return standing if standing and (whole or not standing.result.graded) else None

    def grade(self, students: Iterable[str], pool: Pool, force: bool) -> Iterator[Standing]:
        """Each student's standing, with its feedback written, as it becomes known."""
        running: dict[Future[Graded], Ticket] = {}

        def finish_some() -> Iterator[Standing]:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield self.publish(self.save(running.pop(future), future.result()))

        for student in students:
            ticket, submission = self.read(student)
            if not force and (standing := self.settled(ticket)):
                yield self.publish(standing)
                continue
            running[pool.executor.submit(grade_job, self.task, student, submission)] = ticket
            if len(running) > 2 * pool.workers():  # enough to keep them busy; more would only fill the memory
                yield from finish_some()
        while running:
            yield from finish_some()

    def save(self, ticket: Ticket, graded: Graded) -> Standing:
        """The gradebook comes last, so a run that is killed before then does this student again."""
        result, submitted = graded.result, None
        try:
            submitted = _timestamp(ticket.receipts)
        except (ValueError, OverflowError):
            note = Note("timestamp.txt does not hold a date, so lateness is unknown.", attention=True)
            result = replace(result, notes=(*result.notes, note))
            del ticket.receipts["timestamp.txt"]
        if result.graded:
            write_autograded(self.course, self.task, graded, ticket.receipts)
        self.fingerprints[ticket.student] = "" if graded.retry else ticket.fingerprint
        before = self.gradebook.save(result, self.fingerprints[ticket.student], submitted)
        if before and before.score != result.score:
            self.changed.append((ticket.student, before.score, result.score))
        standing = self.standing(ticket.student)
        assert standing
        return standing

    def standing(self, student: str) -> Standing | None:
        standing, origin = self.gradebook.standing(student), self.origins.get(student)
        if standing is None or origin is None:
            return standing
        result = replace(standing.result, notes=(*origin.notes, *standing.result.notes))
        return replace(standing, result=result, name=origin.name)

    def publish(self, standing: Standing) -> Standing:
        refresh_feedback(self.course, self.task.assignment, standing, self.fingerprints[standing.result.student])
        return standing


def _timestamp(receipts: dict[str, bytes]) -> datetime | None:
    text = receipts.get("timestamp.txt", b"").decode().strip()
    return parse_utc(text) if text else None
