"""Keeping the feedback and the class report in step with the marks."""

from threading import Event, Thread

from ..course.course import Course
from ..gradebook.sync import would_remove_cells
from ..grading.records import records_of
from ..model.errors import LensesError
from ..reports.terminal import say
from .desk import Desk

PAUSE_SECONDS = 3  # marking has to rest for this long before everything is written again
MOST_PAUSES_AWAITED = 20  # so a marker who never rests still gets a new report each minute


def publish(desk: Desk) -> None:
    """Write the feedback that has changed, and the class report. It waits for a regrade to end."""
    course = Course.open(desk.course.root)  # a deadline may have moved since marking began
    assignment = course.assignment(desk.name)
    with desk.reader.begin() as db:
        loses_marks = would_remove_cells(db, assignment)
    if loses_marks:  # perhaps only for a moment, while someone edits the source
        raise LensesError(
            "The marks are saved, but the feedback and the class report were not written again, because a question "
            f"has left the source. Put it back, or run `lenses grade {desk.name}`."
        )
    with records_of(course, desk.name) as records:
        records.publish_everyone()


class Publisher:
    """Publishes in the background after each pause in the marking, and once more when its `with` block ends."""

    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._marked = Event()
        self._stopping = Event()
        self._thread = Thread(target=self._run, daemon=True)
        self.problem = ""  # why the last attempt failed

    def __enter__(self) -> "Publisher":
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stopping.set()
        self._marked.set()
        self._thread.join()
        publish(self._desk)

    def marks_changed(self) -> None:
        self._marked.set()

    def _run(self) -> None:
        while self._wait_for_a_pause():
            try:
                publish(self._desk)
                self.problem = ""
            except (LensesError, OSError) as error:
                self.problem = str(error)
                say(self.problem, stderr=True)

    def _wait_for_a_pause(self) -> bool:
        """False when it is time to stop."""
        self._marked.wait()
        for _ in range(MOST_PAUSES_AWAITED):
            self._marked.clear()
            if self._stopping.wait(PAUSE_SECONDS):
                return False
            if not self._marked.is_set():
                break
        return True
