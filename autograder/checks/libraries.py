"""The libraries that grading has, and those that a running notebook uses."""

import dis
import inspect
import sys
from collections.abc import Collection, Iterator
from types import CodeType
from typing import Any

# By the names under which they are imported. They are installed with Three Lenses, and on Gradescope.
ALWAYS_INSTALLED = (
    *("numpy", "scipy", "pandas", "sklearn", "statsmodels", "matplotlib", "seaborn", "IPython", "pytest"),
    *("mpl_toolkits", "pylab", "patsy", "joblib", "dateutil", "PIL"),  # which those bring with them
)
# Those of them that pip knows by another name.
PACKAGE_NAMES = {
    "sklearn": "scikit-learn",
    "mpl_toolkits": "matplotlib",
    "pylab": "matplotlib",
    "dateutil": "python-dateutil",
    "PIL": "pillow",
}
NOTEBOOK_MODULES = {"__main__", "selfcheck"}


def notebook_shell() -> Any:
    """IPython's shell, or None in plain Python."""
    ipython = sys.modules.get("IPython")
    return ipython and ipython.get_ipython()


def package_of(module: str) -> str:
    """What to ask pip for. It is "" for a module that we do not know, as a guess could install a stranger's code."""
    return PACKAGE_NAMES.get(module, module) if module in ALWAYS_INSTALLED else ""


def lacking_in_grading(namespace: dict[str, Any], available: Collection[str]) -> list[str]:
    """The packages that a notebook uses and grading may not have.

    It goes by the notebook's variables, since the kernel's history also holds cells that have been deleted.
    """
    from_the_kernel = getattr(notebook_shell(), "user_ns_hidden", {})
    used: set[str] = set()
    for name, value in list(namespace.items()):
        if not name.startswith("_") and name not in from_the_kernel:
            used.update(module.partition(".")[0] for module in _modules_behind(value, namespace))
    return sorted(used - sys.stdlib_module_names - NOTEBOOK_MODULES - set(available))


def _modules_behind(value: Any, namespace: dict[str, Any]) -> Iterator[str]:
    if inspect.ismodule(value):
        yield value.__name__
    elif inspect.isfunction(value) and value.__globals__ is namespace:
        yield from _imported_inside(value.__code__)
    elif inspect.isclass(value) or inspect.isfunction(value) or inspect.isbuiltin(value):
        yield value.__module__ or "builtins"


def _imported_inside(code: CodeType) -> Iterator[str]:
    for instruction in dis.get_instructions(code):
        if instruction.opname == "IMPORT_NAME" and instruction.argval:
            yield instruction.argval
    for inner in filter(inspect.iscode, code.co_consts):
        yield from _imported_inside(inner)
