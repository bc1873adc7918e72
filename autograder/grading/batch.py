"""The coordinator's loop: hand submissions to the workers, and record what comes back."""

from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, replace

from ..model.errors import LensesError
from ..model.grade import Grade
from ..model.result import Result
from ..model.submission import Submission
from .pool import Pool
from .records import Records, Ticket
from .reference_first import REFERENCE, ReferenceFindings, reference_submission
from .worker import grade_submission, grader_failed

WAITING_PER_WORKER = 2  # enough to keep them busy; more would only fill the memory


@dataclass(frozen=True)
class _Job:
    submission: Submission
    ticket: Ticket | None = None  # the reference has none

    @property
    def student(self) -> str:
        return self.ticket.student if self.ticket else REFERENCE


def grade_batch(records: Records, students: Iterable[str], pool: Pool, force: bool) -> Iterator[Grade]:
    """Each student's grade, with its feedback written, as it becomes known."""
    queue = _Queue(records, pool)
    for student in students:
        ticket, submission = records.read(student)
        grade = None if force else records.settled(ticket)
        if grade and not grade.result.retry:
            yield records.publish(ticket, grade)
            continue
        queue.add(_Job(submission, ticket))
        while len(queue.running) > WAITING_PER_WORKER * pool.workers():
            yield from queue.finish_some()
    while queue.running:
        yield from queue.finish_some()


class _Queue:
    """The jobs that are out. The first is the reference's, and no student's result is recorded before its own."""

    def __init__(self, records: Records, pool: Pool) -> None:
        self.records = records
        self.pool = pool
        self.running: dict[Future[Result], _Job] = {}
        self._reference: ReferenceFindings | None = None
        self._held: list[tuple[Ticket, Result]] = []

    def add(self, job: _Job) -> None:
        if not self.running and not self._reference:
            reference = _Job(reference_submission(self.records.setup.assignment))
            self.running[self._submit(reference)] = reference
        self.running[self._submit(job)] = job

    def finish_some(self) -> Iterator[Grade]:
        for job, result in self._results():
            if not job.ticket:
                self._reference = self._read_reference(result)
            elif earlier_files := self.records.files_that_stand(job.ticket, result):
                self.add(_Job(earlier_files, replace(job.ticket, rejected=result)))
            else:
                self.records.keep_files(job.ticket, job.submission, result)
                self._held.append((job.ticket, result))
            while self._reference and self._held:
                ticket, held = self._held.pop(0)
                yield self.records.save(ticket, self._reference.applied_to(held))

    def _read_reference(self, result: Result) -> ReferenceFindings:
        if not result.graded:
            raise LensesError(f"The reference solution could not be graded, so nobody was. {result.notes[0].text}")
        findings = ReferenceFindings(self.records.setup.assignment, result)
        self.records.keep_remarks("The reference solution", findings.remarks)
        return findings

    def _submit(self, job: _Job) -> Future[Result]:
        try:
            return self.pool.executor.submit(grade_submission, self.records.setup, job.student, job.submission)
        except self.pool.death as error:  # a worker has just died, which `_results` deals with
            failed: Future[Result] = Future()
            failed.set_exception(error)
            return failed

    def _results(self) -> Iterator[tuple[_Job, Result]]:
        """At least one result. A worker's death takes other jobs with it, so each is then tried alone."""
        done = wait(self.running, return_when=FIRST_COMPLETED).done
        if not any(isinstance(future.exception(), self.pool.death) for future in done):
            yield from ((self.running.pop(future), future.result()) for future in done)
            return
        wait(self.running)
        self.pool.recover()
        for future in list(self.running):
            job = self.running.pop(future)
            yield job, self._alone(job) if isinstance(future.exception(), self.pool.death) else future.result()

    def _alone(self, job: _Job) -> Result:
        try:
            return self._submit(job).result()
        except self.pool.death:
            self.pool.recover()
            return grader_failed(self.records.setup, job.student, "The grader died twice on this submission.")
