"""An assignment's checks: collected by pytest once, then run for one student after another."""

import hashlib
import os
from collections.abc import Generator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import pytest

from .proxy import Proxy

# These plugins take over the output, signals or files of the process, which here may be a student's own kernel.
UNWANTED_PLUGINS = [
    *("terminal", "terminalprogress", "capture", "logging", "warnings", "cacheprovider", "stepwise"),
    *("faulthandler", "unraisableexception", "threadexception", "junitxml", "pastebin", "subtests"),
]


class BrokenChecksError(Exception):
    """The file of checks cannot be used."""


@dataclass(frozen=True)
class Check:
    name: str
    title: str
    question: str
    weight: float
    visible: bool
    item: pytest.Function


class Suite:
    """Also the pytest plugin that gives the checks their fixtures."""

    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self.checks: list[Check] = []
        self._problems: list[str] = []
        self._raised: BaseException | None = None
        options = ["-c", os.devnull, f"--rootdir={self.path.parent}", "--noconftest", "--assert=plain"]
        options += ["--import-mode=append", *(f"-pno:{plugin}" for plugin in UNWANTED_PLUGINS)]
        own_settings = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_ADDOPTS": "", "PYTEST_PLUGINS": ""}
        with mock.patch.dict(os.environ, own_settings):
            pytest.main([str(self.path), *options], plugins=[self])
        if self._problems or not self.checks:
            raise BrokenChecksError(" ".join(self._problems) or "It holds no checks.")

    def of(self, question: str) -> list[Check]:
        return [check for check in self.checks if check.question == question]

    def run(self, check: Check, student: Proxy, reference: Proxy, seed: str) -> BaseException | None:
        """What the check raised, or None if it ran to its end."""
        digest = hashlib.sha256(f"{seed}:{check.name}".encode()).digest()
        self._fixtures: dict[str, Any] = {"student": student, "reference": reference, "seed": list(digest)}
        self._raised = RuntimeError("the check was skipped")  # points need an explicit pass
        with np.errstate(all="ignore"):
            check.item.ihook.pytest_runtest_protocol(item=check.item, nextitem=None)
        return self._raised

    @pytest.fixture
    def student(self) -> Any:
        return self._fixtures["student"]

    @pytest.fixture
    def reference(self) -> Any:
        return self._fixtures["reference"]

    @pytest.fixture
    def rng(self) -> np.random.Generator:
        return np.random.default_rng(self._fixtures["seed"])

    def pytest_configure(self, config: pytest.Config) -> None:
        config.addinivalue_line("markers", "question(function, weight=1): the question that a check grades")
        config.addinivalue_line("markers", "visible: the check is copied into the handout")

    def pytest_exception_interact(self, call: pytest.CallInfo[Any]) -> None:
        if call.excinfo:
            self._raised = error = call.excinfo.value.__cause__ or call.excinfo.value
            self._problems.append(f"{type(error).__name__}: {error}")

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        for item in session.items:
            mark = item.get_closest_marker("question")
            if mark is None or not mark.args or not isinstance(item, pytest.Function):
                self._problems.append(f"{item.name} needs a mark such as @pytest.mark.question('my_function').")
                continue
            title = " ".join((item.function.__doc__ or item.name).split("\n\n")[0].split())
            visible = item.get_closest_marker("visible") is not None
            self.checks.append(Check(item.name, title, mark.args[0], mark.kwargs.get("weight", 1), visible, item))
        return True

    @pytest.hookimpl(hookwrapper=True)
    def pytest_pyfunc_call(self) -> Generator[None, Any, None]:
        outcome = yield
        self._raised = outcome.excinfo and outcome.excinfo[1]
        outcome.force_result(True)  # pytest would spend longer describing a failure than the check took
