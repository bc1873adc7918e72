"""Paying once, in a template, for what every notebook would pay for on its first use."""

import contextlib
import gc
import importlib
from collections.abc import Iterable

from IPython.core.interactiveshell import InteractiveShell

# Libraries that start no threads on import, so that a fork of the template is sound.
FORK_SAFE = {"numpy", "matplotlib", "mpl_toolkits", "pandas", "scipy", "sklearn", "seaborn", "statsmodels", "sympy"}


def warm_up(shell: InteractiveShell, first_uses: str) -> None:
    """Run this code as a cell, then forget it, apart from the modules and caches that it filled."""
    before = set(shell.user_ns)
    shell.run_cell(first_uses)  # it may fail, as a library need not be installed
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
