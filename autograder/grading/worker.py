"""What an executor runs: `grade_submission`, in a process that stays warm from one submission to the next."""

import signal
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, lru_cache

from ..model.errors import LensesError
from ..model.result import Result
from ..model.submission import Submission
from ..reports.terminal import say
from ..sandbox.host.nursery import Nursery, start_nursery
from ..sandbox.host.process import IsolationError
from ..sandbox.host.proof import prove_isolation
from ..sandbox.host.template import Templates
from ..sandbox.policy import Policy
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
    _prove_once.cache_clear()
    _shared_nurseries.append(nursery)


@cache
def templates() -> Templates:
    return Templates(_shared_nurseries.pop() if _shared_nurseries else start_nursery()[0])


def _drop_templates() -> None:
    _graders.clear()
    templates().close()
    templates.cache_clear()


@lru_cache(maxsize=1)
def _prove_once(batch: str, policy: Policy) -> None:
    """A failure is not remembered, so every job of that batch meets it again."""
    try:
        prove_isolation(templates(), policy)
    except IsolationError as error:
        if error.__cause__:  # the templates may have died, and a Dask worker needs new ones for its next batch
            _drop_templates()
        raise


def lack_of_isolation(setup: Setup) -> str:
    """Why student code is not shut in on this worker, as part of a sentence. Empty if it is."""
    with _one_at_a_time:
        try:
            prove_isolation(templates(), setup.conditions.policy)
        except IsolationError as error:
            return error.reason
    return ""


def grader_for(setup: Setup) -> Grader:
    """Unless the submissions are trusted, the sandbox first has to prove itself."""
    if setup.conditions.policy.isolation != "trusted":
        _prove_once(setup.batch, setup.conditions.policy)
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
            _drop_templates()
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
