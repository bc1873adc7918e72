"""Paying once, in a template, for what every notebook would pay for on its first use."""

import contextlib
import gc
import importlib
import sys
from collections.abc import Iterable

from ..messages import CellRequest
from .shell import Shell

# It takes the paths that showing a value, watching a test and describing an error take.
A_FAILING_TEST = "def one(): return 1\ndisplay(0.5, [1])\nassert abs(one() - 2) == 0"
# Libraries that start no threads on import, so that a fork of the template is sound.
FORK_SAFE = {"numpy", "matplotlib", "mpl_toolkits", "pandas", "scipy", "sklearn", "seaborn", "statsmodels", "sympy"}


def warm_up(shell: Shell, first_uses: str) -> None:
    """Run this code as a cell, then forget it, apart from the modules and caches that it filled."""
    before = set(shell.user_ns)
    shell.run(CellRequest(first_uses))  # a part may fail, as a library need not be installed
    shell.run(CellRequest(A_FAILING_TEST, is_test=True, trusted_names=("abs",)))
    for name in ("last_type", "last_value", "last_exc", "last_traceback"):
        delattr(sys, name)
    shell.outputs.figures = 0
    shell.execution_count = 1
    shell.history_manager.reset(new_session=False)  # type: ignore[union-attr]
    for name in set(shell.user_ns) - before:
        del shell.user_ns[name]
    gc.freeze()  # a fork's collector would otherwise touch, and so copy, every page


def preload(modules: Iterable[str]) -> None:
    """Import what the handout itself does."""
    for module in modules:
        if module.partition(".")[0] in FORK_SAFE:
            with contextlib.suppress(ImportError):  # it may name a function, or be missing
                importlib.import_module(module)
    gc.freeze()
