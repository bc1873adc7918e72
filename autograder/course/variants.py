"""Reading mistakes.py and right_answers.py without running them."""

import ast
from collections import Counter
from pathlib import Path

from ..checks.explaining.recognise import Likeness
from ..model.assignment import Variant, Variants
from ..model.errors import LensesError


def read_variants(path: Path, marker: str) -> Variants:
    """The functions and classes that carry the decorator called `marker`, and the file's code without it."""
    if not path.exists():
        return Variants()
    try:
        tree = ast.parse(path.read_bytes())
        functions = [node for node in tree.body if isinstance(node, ast.FunctionDef | ast.ClassDef)]
        items = tuple(variant for function in functions if (variant := _take_marker(function, marker)))
    except (SyntaxError, ValueError, TypeError, IndexError) as error:
        raise LensesError(f"{path} could not be read: {error}. Arguments of @{marker} are plain literals.") from error
    for name, count in Counter(function.name for function in functions).items():
        if count > 1:
            raise LensesError(f"{path} defines {name} twice.")
    # The code runs in a sandbox, where the decorators are not needed.
    tree.body = [node for node in tree.body if not ast.unparse(node).startswith("from autograder")]
    return Variants(ast.unparse(tree), items)


def _take_marker(function: ast.FunctionDef | ast.ClassDef, marker: str) -> Variant | None:
    """Remove the marker from a function, and return what it said. A helper has none."""
    for decorator in function.decorator_list:
        if isinstance(decorator, ast.Call) and ast.unparse(decorator.func) == marker:
            function.decorator_list.remove(decorator)
            options = {str(keyword.arg): ast.literal_eval(keyword.value) for keyword in decorator.keywords}
            return Variant(
                question=ast.literal_eval(decorator.args[0]),
                name=function.name,
                docstring=" ".join((ast.get_docstring(function) or "").split()),
                see=options.pop("see", ""),
                judged_on=tuple(options.pop("judged_on", ())),
                likeness=Likeness(**options),
            )
    return None
