"""Whether a cell could look into its own process: its history, its stack, its files or other cells' variables."""

import ast
import re
from functools import lru_cache

from ...model.code import CELLS_REMEMBERED, free_names, parsed, walk

# Libraries for computing and drawing, as opposed to those for looking into a process.
PLAIN_LIBRARIES = {
    *("numpy", "scipy", "matplotlib", "mpl_toolkits", "pandas", "sklearn", "statsmodels", "seaborn", "sympy"),
    *("math", "cmath", "statistics", "random", "fractions", "decimal", "itertools", "functools", "collections"),
    *("re", "string", "heapq", "bisect", "copy", "time", "datetime", "typing", "dataclasses", "enum", "json", "csv"),
}
# Names, and attributes, through which code can reach what it was not given.
LOOKS_AROUND = re.compile(
    r"_.*|In|Out|get_ipython|globals|locals|vars|dir|eval|exec|compile|getattr|setattr|open|help|memoryview"
    r"|sys|os|gc|inspect|ctypes|ctypeslib|builtins|linecache|traceback|importlib|pickle|warnings|logging|IPython"
    r"|query|sympify|parse_expr|get_type_hints|as_strided|(f|tb|gi|cr|ag|co)_[a-z]+"
)
HARMLESS_DUNDERS = {"__init__", "__name__", "__doc__"}
# A magic other than those that choose how to draw, a shell command, or a request for help.
OTHER_MAGIC = re.compile(r"^\s*(\w+\s*=\s*)?(!|%(?!matplotlib|config Inline))|\?\s*$|^\s*\?", re.MULTILINE)
CODE_IN_A_STRING = re.compile(r"__|\b(In|Out|get_ipython|globals)[\[(]")


@lru_cache(CELLS_REMEMBERED)
def looks_around(text: str) -> bool:
    """Code that cannot be read here counts as if it did."""
    nodes = parsed(text)
    if nodes is None or OTHER_MAGIC.search(text):
        return True
    free = {name for node in nodes for name in free_names(node)}
    if any(LOOKS_AROUND.fullmatch(name) for name in free - HARMLESS_DUNDERS):
        return True
    return any(map(_reaches_out, walk(nodes)))


def _reaches_out(node: ast.AST) -> bool:
    match node:
        case ast.Attribute(attr=name):
            return name not in HARMLESS_DUNDERS and bool(LOOKS_AROUND.fullmatch(name))
        case ast.Import(names=aliases):
            return any(not _is_plain_module(alias.name) for alias in aliases)
        case ast.ImportFrom(module=module, names=aliases):
            return any(not _is_plain_module(f"{module}.{alias.name}") for alias in aliases)
        case ast.Constant(value=str(text)):
            return bool(CODE_IN_A_STRING.search(text)) and text != "__main__"
    return False


def _is_plain_module(dotted_name: str) -> bool:
    package, *parts = dotted_name.split(".")
    return package in PLAIN_LIBRARIES and not any(map(LOOKS_AROUND.fullmatch, parts))
