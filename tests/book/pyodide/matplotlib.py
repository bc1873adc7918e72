"""Stands in for matplotlib under Pyodide. It accepts any drawing, so the arithmetic around it still runs."""

import sys

import numpy as np

SUBMODULES = ["pyplot", "artist", "axes", "backends", "backends.backend_svg", "figure", "rcsetup", "ticker"]


class Anything:
    def __init__(self, *args, **kwargs):
        pass

    def __getattr__(self, name):
        if name.startswith("__"):
            raise AttributeError(name)
        is_class = name[0].isupper()
        return type(name, (Anything,), {}) if is_class else self

    def __call__(self, *args, **kwargs):
        """Print the size of each array, so that what is drawn can be compared too."""
        for array in args:
            if isinstance(array, np.ndarray) and np.issubdtype(array.dtype, np.number):
                print(f"drawn: {np.abs(array, dtype=float).sum():.4g}")
        return self

    def __getitem__(self, index):
        return self

    def __iter__(self):
        yield self

    def subplots(self, nrows=1, ncols=1, **options):
        axes = np.empty((nrows, ncols), object)
        axes.fill(self)
        return self, self if axes.size == 1 else axes.squeeze()


rcParams = {}
sys.modules.update({f"matplotlib.{name}": Anything() for name in SUBMODULES})
pyplot = sys.modules["matplotlib.pyplot"]
