"""The coordinator's loop: hand submissions to the workers, and record what comes back."""

from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait

from ..model.grade import Grade
from ..model.result import Result
from .pool import Pool
from .records import Records, Ticket
from .worker import grade_submission


def grade_batch(records: Records, students: Iterable[str], pool: Pool, force: bool) -> Iterator[Grade]:
    """Each student's grade, with its feedback written, as it becomes known."""
    running: dict[Future[Result], Ticket] = {}

    def finish_some() -> Iterator[Grade]:
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            yield records.publish(records.save(running.pop(future), future.result()))

    for student in students:
        ticket, submission = records.read(student)
        if not force and (grade := records.settled(ticket)) and not grade.result.retry:
            yield records.publish(grade)
            continue
        running[pool.executor.submit(grade_submission, records.setup, student, submission)] = ticket
        if len(running) > 2 * pool.workers():  # enough to keep them busy; more would only fill the memory
            yield from finish_some()
    while running:
        yield from finish_some()
