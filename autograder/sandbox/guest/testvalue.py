"""What the end of a test cell says about its score."""

import numbers
import sys
import unittest
from typing import Any

import numpy as np


class LastValueReader:
    """Reads a cell's last value, and remembers a run of `unittest` whose result the cell did not look at."""

    def __init__(self) -> None:
        self.unittest_failed = False
        run = unittest.TextTestRunner.run

        def watched_run(runner: Any, test: Any) -> Any:
            result = run(runner, test)
            # A test that expects failures sends their report elsewhere, as nbgrader gives 0 for anything on stderr.
            self.unittest_failed |= runner.stream.stream is sys.stderr and not result.wasSuccessful()
            return result

        unittest.TextTestRunner.run = watched_run  # type: ignore[method-assign,assignment]

    def read(self, value: Any) -> Any:
        """A number, a truth value, or None if the cell ended in neither."""
        failed, self.unittest_failed = self.unittest_failed, False
        if isinstance(value, unittest.TestProgram):
            value = value.result
        if isinstance(value, unittest.TestResult):
            return value.wasSuccessful()
        if type(value).__name__ == "TestResults":  # doctest's
            return not value.failed
        if type(value).__name__ == "ExitCode":  # pytest's, where 0 means success
            return value == 0
        if isinstance(value, numbers.Real | np.bool_):
            return value
        return False if failed else None
