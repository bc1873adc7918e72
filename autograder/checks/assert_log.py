"""How a notebook's ordinary test cells ended when they were last run.

They are watched and not run again, since later cells may have changed the variables that they test.
"""

from typing import Any

from .libraries import notebook_shell
from .panel import FAILED, PASSED, WAITING, Look

PASSED_LAST_TIME = PASSED._replace(words="passed when its test cell was last run")
FAILED_LAST_TIME = FAILED._replace(words="failed when its test cell was last run")
NOT_RUN = WAITING._replace(words="has a test cell that you have not run yet")
EVENT = "post_run_cell"


class AssertLog:
    """IPython calls it after each cell."""

    def __init__(self, cells: list[str]) -> None:
        self._looks = {_words(code): NOT_RUN for code in cells}

    def __call__(self, result: Any) -> None:
        code = _words(result.info.raw_cell) if result else ()
        if code in self._looks:
            self._looks[code] = PASSED_LAST_TIME if result.success else FAILED_LAST_TIME

    def look_of(self, code: str) -> Look:
        return self._looks[_words(code)]

    def watch(self) -> None:
        """Take over from the log of an earlier run of the folded cell."""
        if shell := notebook_shell():
            for earlier in [watcher for watcher in shell.events.callbacks[EVENT] if watcher.__module__ == __name__]:
                shell.events.unregister(EVENT, earlier)
            shell.events.register(EVENT, self)


def _words(code: str) -> tuple[str, ...]:
    return tuple(code.split())
