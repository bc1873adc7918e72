"""What an executor runs: `grade_job`, in a process that keeps its template and grader from one job to the next."""

import threading
import traceback
from functools import cache

from ..collect.files import Submission
from ..errors import LensesError
from ..run.template import Template
from .grader import Graded, Grader, Task, ungraded

_graders: dict[tuple[object, ...], Grader] = {}
_one_at_a_time = threading.Lock()  # a Dask worker may have several threads, and pytest is not made for them


@cache
def template() -> Template:
    return Template()


def grader_for(task: Task) -> Grader:
    key = (task.digest, task.conditions)
    if key not in _graders:
        while _graders:
            _graders.popitem()[1].close()
        _graders[key] = Grader(task, template())
    return _graders[key]


def grade_job(task: Task, student: str, submission: Submission) -> Graded:
    with _one_at_a_time:
        try:
            return grader_for(task).grade(student, submission)
        except LensesError:
            raise
        except Exception as error:  # one submission must not end the batch, even through a fault of ours
            traceback.print_exc()
            _graders.clear()
            template().close()
            template.cache_clear()
            graded = ungraded(student, task.assignment, f"The grader failed with {type(error).__name__}. Grade again.")
            return Graded(graded.result, retry=True)
