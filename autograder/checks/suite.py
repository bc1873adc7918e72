"""An assignment's checks: collected by pytest once, then run for one student after another.

pytest takes tens of milliseconds to start, and checks run thousands of times. So a check is simply
called where that does the same (see direct.py), and only the others get a pytest session each.
"""

import hashlib
import os
import random
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import pytest

from .direct import DirectCall
from .reaching.proxy import Proxy
from .steady import SteadyGenerator

PUBLIC_SEED = "visible"  # of the self-check
# These plugins take over the output, signals or files of the process, which here may be a student's own kernel.
UNWANTED_PLUGINS = [
    *("terminal", "terminalprogress", "capture", "logging", "warnings", "cacheprovider", "stepwise"),
    *("faulthandler", "unraisableexception", "threadexception", "junitxml", "pastebin", "subtests"),
]
# Whatever else is installed or configured on this machine must not change a check.
OWN_ENVIRONMENT = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_ADDOPTS": "", "PYTEST_PLUGINS": ""}


class BrokenChecksError(Exception):
    """The file of checks cannot be used."""


@dataclass(frozen=True)
class Check:
    name: str  # pytest's, such as "test_area[square]"
    title: str
    question: str
    weight: float
    visible: bool
    is_hint: bool  # it has no points, and is run only to explain a failure
    node: str  # how pytest finds it in the file
    direct: DirectCall | None  # None if only pytest can run it


class Suite:
    """The checks in one file. `private` is the folder of data that only the hidden ones may read."""

    def __init__(self, path: Path, private: Path | None = None) -> None:
        self.path = path.resolve()
        self.private = private
        collector = _Collector()
        self._pytest(collector)
        self.checks = [check for check in collector.checks if not check.is_hint]
        self.hints = [check for check in collector.checks if check.is_hint]
        if collector.problems:
            raise BrokenChecksError(" ".join(collector.problems))

    def of(self, question: str) -> list[Check]:
        return [check for check in self.checks if check.question == question]

    def run(self, check: Check, student: Proxy, reference: Proxy, seed: str) -> BaseException | None:
        """What the check raised, or None if it ran to its end. Its inputs depend on its name and the seed alone."""
        if check.is_hint:  # its inputs are shown, so they must owe nothing to a secret
            seed = PUBLIC_SEED
        digest = hashlib.sha256(f"{seed}:{check.name}".encode()).digest()
        fixtures = {
            "student": student,
            "reference": reference,
            "rng": SteadyGenerator(list(digest)) if seed == PUBLIC_SEED else np.random.default_rng(list(digest)),
            "private": None if check.visible or check.is_hint else self.private,
        }
        with np.errstate(all="ignore"), restoring_random_state():
            random.seed(digest)
            np.random.seed(list(digest))
            if check.direct is None:
                runner = _Runner(check, fixtures)
                self._pytest(runner)
                return runner.raised
            try:
                check.direct.run(fixtures)
            except BaseException as error:
                return error
        return None

    def _pytest(self, plugin: "_Plugin") -> None:
        options = ["-c", os.devnull, f"--rootdir={self.path.parent}", f"--confcutdir={self.path.parent}"]
        options += ["--noconftest", "--assert=plain", "--import-mode=append"]
        options += [f"-pno:{name}" for name in UNWANTED_PLUGINS]
        with mock.patch.dict(os.environ, OWN_ENVIRONMENT):
            pytest.main([str(self.path), *options], plugins=[plugin])


@contextmanager
def restoring_random_state() -> Iterator[None]:
    """Put the global generators of `random` and numpy back afterwards, as a student's own cells draw from them."""
    python_state, numpy_state = random.getstate(), np.random.get_state(legacy=False)
    try:
        yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)


class _Plugin:
    def pytest_configure(self, config: pytest.Config) -> None:
        config.addinivalue_line("markers", "question(function, weight=1): the question that a check grades")
        config.addinivalue_line("markers", "hint(function): the question whose wrong answers it explains")
        config.addinivalue_line("markers", "visible: the check is copied into the handout")


class _Collector(_Plugin):
    """Lists the checks, and runs none of them."""

    def __init__(self) -> None:
        self.checks: list[Check] = []
        self.problems: list[str] = []

    def pytest_exception_interact(self, call: pytest.CallInfo[Any]) -> None:
        if call.excinfo:
            error = call.excinfo.value.__cause__ or call.excinfo.value
            self.problems.append(f"{type(error).__name__}: {error}")

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        for item in session.items:
            mark = item.get_closest_marker("hint") or item.get_closest_marker("question")
            if mark and mark.args and isinstance(item, pytest.Function):
                self.checks.append(_as_check(item, mark))
            else:
                self.problems.append(f"{item.name} needs a mark such as @pytest.mark.question('my_function').")
            if item.get_closest_marker("visible") and _uses_private_data(item):
                self.problems.append(
                    f"{item.name} is visible and uses the fixture `private`. A visible check runs on the student's "
                    "computer, which must not have that data. Take its `visible` mark off."
                )
        return True


class _Runner(_Plugin):
    """Runs one check, and gives it our fixtures."""

    def __init__(self, check: Check, fixtures: dict[str, Any]) -> None:
        self._check, self._fixtures = check, fixtures
        self.raised: BaseException | None = RuntimeError("the check was skipped")  # points need an explicit pass

    @pytest.fixture
    def student(self) -> Any:
        return self._fixtures["student"]

    @pytest.fixture
    def reference(self) -> Any:
        return self._fixtures["reference"]

    @pytest.fixture
    def rng(self) -> Any:
        return self._fixtures["rng"]

    @pytest.fixture
    def private(self) -> Any:
        return self._fixtures["private"]

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        items[:] = [item for item in items if item.nodeid == self._check.node]

    def pytest_exception_interact(self, call: pytest.CallInfo[Any]) -> None:
        if call.excinfo:  # from a fixture
            self.raised = call.excinfo.value

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        self.raised = excinfo.value

    @pytest.hookimpl(wrapper=True)
    def pytest_pyfunc_call(self) -> Generator[None, Any, bool]:
        try:
            yield
            self.raised = None
        except BaseException as error:  # pytest would spend longer describing a failure than the check took
            self.raised = error
        return True


def _uses_private_data(item: pytest.Item) -> bool:
    """Whether a check asks for our fixture `private`, itself or through another. The author may have their own."""
    if not isinstance(item, pytest.Function) or "private" not in item.fixturenames:
        return False
    parameters = item.callspec.params if hasattr(item, "callspec") else {}
    return "private" not in parameters and "private" not in vars(item.module)


def _as_check(item: pytest.Function, question: pytest.Mark) -> Check:
    first_paragraph = (item.function.__doc__ or item.name).split("\n\n")[0]
    return Check(
        name=item.name,
        title=" ".join(first_paragraph.split()),
        question=question.args[0],
        weight=question.kwargs.get("weight", 1),
        visible=item.get_closest_marker("visible") is not None,
        is_hint=question.name == "hint",
        node=item.nodeid,
        direct=DirectCall.of(item),
    )
