"""Paying once, in the template, for what every notebook would pay for on its first use."""

import contextlib
import gc
import importlib

from .shell import Shell

FIRST_USES = """
import asyncio, csv, numpy.linalg, numpy.random, numpy.testing, matplotlib.pyplot
matplotlib.pyplot.subplots()[1].plot([0, 1], "o-", label="a")[0].axes.legend()
"""
# Libraries that start no threads on import, so that a fork of the template is sound.
FORK_SAFE = {"numpy", "matplotlib", "mpl_toolkits", "pandas", "scipy", "sklearn", "seaborn", "statsmodels", "sympy"}


def warm_shell() -> Shell:
    shell = Shell.create()
    before = set(shell.user_ns)
    shell.trail = 1
    shell.run(FIRST_USES, keep_output=True, keep_going=False, statements=None)
    for name in ("asyncio", "csv", "numpy", "matplotlib"):
        if name not in before:
            del shell.user_ns[name]
    shell.outputs.figures = 0
    return shell


def preload(modules: list[str]) -> None:
    for module in modules:
        if module.partition(".")[0] in FORK_SAFE:
            with contextlib.suppress(ImportError):  # it may name a function, or be missing
                importlib.import_module(module)
    gc.freeze()  # a fork's collector would otherwise touch, and so copy, every page
