"""Noticing the two easy ways to fool an assert cell: replacing what compares, and a value that equals everything.

An assert cell has to run in the student's own process, so this is a watch and not a wall. Checks have the wall.
"""

import ast
import builtins
import contextlib
import re
import sys
from collections.abc import Hashable, Iterable, Iterator
from functools import cache
from itertools import islice
from types import FunctionType
from typing import Any

from ...model.code import COMPARING

SEEN = "__seen_by_test__"
# For one cell. These keep the watch from slowing a test that loops.
MOST_LOOKS, MOST_SUSPECTS, ITEMS_LOOKED_AT, DEPTH_LOOKED_AT = 10_000, 100, 8, 3
COMPARISONS = ("__eq__", "__ne__", "__lt__", "__le__", "__gt__", "__ge__", "__sub__", "__rsub__")
# Where the functions live that comparing functions call in turn. A colon leads to a class.
HOMES_OF_COMPARISONS = """
    math cmath numpy numpy._core.numeric numpy.testing numpy.testing._private.utils pandas.testing pytest
    unittest:TestCase pandas:DataFrame pandas:Series
"""
BELIEVED_PACKAGES = ("builtins", "numpy", "pandas", "scipy", "sympy", "matplotlib", "fractions", "decimal")
# Two numbers that no honest value is close to at once.
FAR_APART = (-123_456_789.25, 987_654_321.5)
NOT_FROM_A_FILE = re.compile(r"<(ipython-input|string|stdin)")


class TamperWatch(ast.NodeTransformer):
    """As a transformer of a test's code, it has each operand and argument pass through `see`."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.namespace = namespace
        self.instructors_cells: set[str] = set()  # by the file name that IPython gives their code
        self._suspects: list[object] = []
        self._looks = 0
        setattr(builtins, SEEN, self.see)

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        node.left = _seen(node.left)
        node.comparators = list(map(_seen, node.comparators))
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.op, ast.Sub):  # as in `abs(got - want) < 1e-6`
            node.left, node.right = _seen(node.left), _seen(node.right)
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        node.args = list(map(_seen, node.args))
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        """A decorator may compile its function, and would not know `see`."""
        return node if node.decorator_list else self.generic_visit(node)

    def see(self, value: Any, depth: int = 0) -> Any:
        """Keep the value for `met_agreeable_value` if it, or something in it, compares in a way of its own."""
        self._looks += 1
        if self._looks > MOST_LOOKS:
            return value
        kind: Any = type(value)
        if kind is list or kind is tuple or kind is dict:
            if depth < DEPTH_LOOKED_AT:
                for item in islice(value.values() if kind is dict else value, ITEMS_LOOKED_AT):
                    self.see(item, depth + 1)
        elif len(self._suspects) < MOST_SUSPECTS and (not isinstance(kind, Hashable) or _may_lie(kind)):
            self._suspects.append(value)
        return value

    def met_agreeable_value(self) -> bool:
        """Whether the test that has just run met one. They are tried only now, as that could disturb the test."""
        suspects, self._suspects = self._suspects, []
        self._looks = 0
        return any(_agrees_with_anything(value) for value in suspects if not self._is_instructors(type(value)))

    def replaced(self, trusted_names: Iterable[str]) -> tuple[str, ...]:
        """Those of the names, and of the libraries' comparing functions, that now lead somewhere else."""
        found = [name for name in trusted_names if self._is_impostor(name, self._resolve(name))]
        found += [name for name, function in _library_comparisons() if self._is_students(function)]
        return tuple(dict.fromkeys(found))

    def _resolve(self, dotted_name: str) -> object:
        first, *attributes = dotted_name.split(".")
        value = self.namespace.get(first, getattr(builtins, first, None))
        for attribute in attributes:
            value = getattr(value, attribute, None)
        return value

    def _is_impostor(self, dotted_name: str, value: object) -> bool:
        function = getattr(value, "__func__", value)
        if isinstance(function, FunctionType) and NOT_FROM_A_FILE.match(function.__code__.co_filename):
            return self._is_students(function)
        # A library's function of like name, as after `from numpy import *`, does the same job. `print` does not.
        stems = [found[0].lower() for found in COMPARING.finditer(dotted_name.rpartition(".")[2])]
        own_name = str(getattr(value, "__name__", "")).lower()
        return bool(stems) and callable(value) and not any(stem in own_name for stem in stems)

    def _is_students(self, function: FunctionType) -> bool:
        file = function.__code__.co_filename
        return bool(NOT_FROM_A_FILE.match(file)) and file not in self.instructors_cells

    def _is_instructors(self, kind: type) -> bool:
        """A test may have a lenient class of its own."""
        files = {method.__code__.co_filename for method in _own_comparisons(kind)}
        return bool(files) and files <= self.instructors_cells


def _seen(node: ast.expr) -> ast.expr:
    if isinstance(node, ast.Constant | ast.Starred):
        return node
    return ast.fix_missing_locations(ast.copy_location(ast.Call(ast.Name(SEEN, ast.Load()), [node], []), node))


def _own_comparisons(kind: type) -> list[FunctionType]:
    methods = (getattr(kind, name, None) for name in COMPARISONS)
    return [method for method in methods if isinstance(method, FunctionType)]


@cache
def _may_lie(kind: type) -> bool:
    """Whether a class is outside the libraries whose values can be believed."""
    package = str(kind.__module__).partition(".")[0]
    files = [method.__code__.co_filename for method in _own_comparisons(kind)]
    return package not in BELIEVED_PACKAGES or any(map(NOT_FROM_A_FILE.match, files))


def _agrees_with_anything(value: Any) -> bool:
    low, high = FAR_APART
    trials = [
        lambda: value == low and value == high,
        lambda: not (value != low) and not (value != high),  # noqa: SIM202
        lambda: value < low and value > high,
        lambda: value <= low and value >= high,
        lambda: abs(value - low) < 1 and abs(value - high) < 1,
        lambda: abs(low - value) < 1 and abs(high - value) < 1,
    ]
    for trial in trials:
        with contextlib.suppress(Exception):  # an honest class refuses most of these
            if trial():
                return True
    return False


def _library_comparisons() -> Iterator[tuple[str, FunctionType]]:
    for home in HOMES_OF_COMPARISONS.split():
        module, _, class_name = home.partition(":")
        if module in sys.modules:
            holder = getattr(sys.modules[module], class_name) if class_name else sys.modules[module]
            members = vars(holder)
            for name in _comparing_names(holder):
                if isinstance(members.get(name), FunctionType):
                    yield f"{class_name or module}.{name}", members[name]


@cache
def _comparing_names(holder: object) -> list[str]:
    return [name for name in vars(holder) if COMPARING.search(name)]
