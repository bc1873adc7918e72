"""What an executor runs: `grade_submission`, in a process that stays warm from one submission to the next."""

import signal
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache

from ..model.errors import LensesError
from ..model.result import Result
from ..model.submission import Submission
from ..reports.terminal import say
from ..sandbox.host.nursery import Nursery, start_nursery
from ..sandbox.host.template import Templates
from .grader import Grader, ungraded
from .setup import Setup

LEAST_OWN_SECONDS = 60  # a course may give its notebooks less time than loading the checks takes
_graders: dict[tuple[object, ...], Grader] = {}  # only the latest is kept
_one_at_a_time = threading.Lock()  # a Dask worker may have several threads, and pytest is not made for them
_shared_nurseries: list[Nursery] = []  # the pool's, if it has one


def share(nursery: Nursery) -> None:
    """Use this nursery in place of starting one. A fork must not go on with its parent's templates."""
    _graders.clear()
    templates.cache_clear()
    _shared_nurseries.append(nursery)


@cache
def templates() -> Templates:
    return Templates(_shared_nurseries.pop() if _shared_nurseries else start_nursery()[0])


def grader_for(setup: Setup) -> Grader:
    key = (setup.digest, setup.conditions)
    if key not in _graders:
        while _graders:
            _graders.popitem()[1].close()
        _graders[key] = Grader(setup, templates())
    return _graders[key]


def grade_submission(setup: Setup, student: str, submission: Submission) -> Result:
    with _one_at_a_time, _killed_after(setup.conditions.limits.submission_seconds):
        try:
            return grader_for(setup).grade(student, submission)
        except LensesError:
            raise
        except Exception as error:  # one submission must not end the batch, even through a fault of ours
            say(traceback.format_exc(), stderr=True)
            _graders.clear()
            templates().close()
            templates.cache_clear()
            return grader_failed(setup, student, f"The grader failed with {type(error).__name__}.")


def grader_failed(setup: Setup, student: str, cause: str) -> Result:
    return replace(ungraded(student, setup.assignment, f"{cause} Grade again."), retry=True)


@contextmanager
def _killed_after(seconds: float) -> Iterator[None]:
    """End this process if its own work on one submission takes that much processor time. The batch replaces it."""
    signal.setitimer(signal.ITIMER_PROF, max(seconds, LEAST_OWN_SECONDS))
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
