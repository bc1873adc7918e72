"""What an executor runs: `grade_submission`, in a process that keeps its template and grader between jobs."""

import threading
import traceback
from dataclasses import replace
from functools import cache

from ..model.errors import LensesError
from ..model.result import Result
from ..model.submission import Submission
from ..sandbox.host.template import Template
from .grader import Grader, ungraded
from .setup import Setup

_graders: dict[tuple[object, ...], Grader] = {}
_one_at_a_time = threading.Lock()  # a Dask worker may have several threads, and pytest is not made for them


@cache
def template() -> Template:
    return Template()


def grader_for(setup: Setup) -> Grader:
    key = (setup.digest, setup.conditions)
    if key not in _graders:
        while _graders:
            _graders.popitem()[1].close()
        _graders[key] = Grader(setup, template())
    return _graders[key]


def grade_submission(setup: Setup, student: str, submission: Submission) -> Result:
    with _one_at_a_time:
        try:
            return grader_for(setup).grade(student, submission)
        except LensesError:
            raise
        except Exception as error:  # one submission must not end the batch, even through a fault of ours
            traceback.print_exc()
            _graders.clear()
            template().close()
            template.cache_clear()
            graded = ungraded(student, setup.assignment, f"The grader failed with {type(error).__name__}. Grade again.")
            return replace(graded, retry=True)
