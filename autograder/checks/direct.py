"""Calling a check without pytest. That covers parameters, our own fixtures and plain fixtures in the same file."""

import inspect
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, Self

import pytest

OUR_FIXTURES = {"student", "reference", "rng", "private"}
KNOWN_MARKS = {"question", "hint", "visible", "parametrize"}


@dataclass(frozen=True, eq=False)
class DirectCall:
    """A check with all that is needed to call it."""

    function: Callable[..., object]
    parameters: dict[str, Any]  # from `parametrize`
    authors_fixtures: dict[str, Callable[..., Any]]  # in the order in which pytest would set them up

    @classmethod
    def of(cls, item: pytest.Function) -> Self | None:
        """None if the check needs more of pytest, such as `request`, `tmp_path`, a class or a decorator."""
        if item.cls or _is_async(item.function) or hasattr(item.function, "__wrapped__"):
            return None
        if any(mark.name not in KNOWN_MARKS for mark in item.iter_markers()):
            return None
        parameters = item.callspec.params if hasattr(item, "callspec") else {}
        if parameters.keys() - _plain_parameters(item) or OUR_FIXTURES & vars(item.module).keys():
            return None
        fixtures = {}
        for name in item.fixturenames:
            if name not in OUR_FIXTURES and name not in parameters:
                # `pytest.fixture` wraps the author's function.
                function = getattr(vars(item.module).get(name), "__wrapped__", None)
                if function is None or _is_async(function):
                    return None
                fixtures[name] = function
        return cls(item.function, parameters, fixtures)

    def run(self, our_fixtures: dict[str, Any]) -> None:
        """Set up the fixtures, call the check, and tear them down."""
        values = our_fixtures | self.parameters

        def value_of(name: str) -> Any:
            if name not in values:
                fixture = self.authors_fixtures[name]
                values[name] = call(fixture)
                if inspect.isgeneratorfunction(fixture):
                    teardown.callback(next, values[name], None)
                    values[name] = next(values[name])
            return values[name]

        def call(function: Callable[..., Any]) -> Any:
            wanted = inspect.signature(function).parameters.values()
            return function(**{each.name: value_of(each.name) for each in wanted if _is_required(each)})

        with ExitStack() as teardown:
            for name in self.authors_fixtures:
                value_of(name)
            call(self.function)


def _plain_parameters(item: pytest.Function) -> set[str]:
    """The names to which `parametrize` gives values itself, and not through a fixture."""
    names: set[str] = set()
    for mark in item.iter_markers("parametrize"):
        if len(mark.args) == 2 and not mark.kwargs.get("indirect"):
            given = mark.args[0]
            names.update(given.replace(",", " ").split() if isinstance(given, str) else given)
    return names


def _is_required(parameter: inspect.Parameter) -> bool:
    is_named = parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
    return is_named and parameter.default is parameter.empty


def _is_async(function: Callable[..., object]) -> bool:
    return inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function)
