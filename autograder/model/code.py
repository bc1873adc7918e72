"""What a cell's code says, found without running it."""

import ast
import re
import warnings

MAGIC_LINE = re.compile(r"^(\s*)[%!].*$", re.MULTILINE)
DEFINITION = re.compile(r"^(?:async\s+def|def|class)\s+(\w+)|^(\w+)\s*=\s*lambda\b", re.MULTILINE)
LINK_TO_PAGE = re.compile(r"\]\([^()\s]{0,300}\.html[^()\s]{0,300}\)")
LONGEST_CODE = 200_000


def statements(text: str) -> list[ast.stmt] | None:
    """The top-level statements, with IPython's magics blanked out. None if the text is not Python."""
    for attempt in (text, MAGIC_LINE.sub(r"\1pass", text)) if len(text) <= LONGEST_CODE else ():
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse(attempt).body
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            continue
    return None


def defined_names(text: str) -> set[str]:
    """The functions and classes that a cell defines. It works on code with a syntax error too."""
    return {function or assigned for function, assigned in DEFINITION.findall(text)}


def imported_modules(text: str) -> set[str]:
    """What the code imports, anywhere in it. `from a.b import c` gives "a.b.c", since c may be a module."""
    modules = set()
    for node in (node for statement in statements(text) or [] for node in ast.walk(statement)):
        if isinstance(node, ast.Import):
            modules |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and not node.level:
            modules |= {f"{node.module}.{alias.name}" for alias in node.names}
    return modules


def words(text: str) -> tuple[str, ...]:
    """The form in which texts are compared. Links to pages differ between handouts, with the book's address."""
    return tuple(LINK_TO_PAGE.sub("]", text).split())


def is_untouched(text: str, handout: str, kind: str) -> bool:
    """Whether an answer cell is empty or as it was handed out, apart from spacing, comments and docstrings."""
    if words(text) in ((), words(handout)):
        return True
    if kind != "code" or "NotImplementedError" not in text:
        return False
    ours, theirs = (_shapes(_without_docstrings(statements(code) or [])) for code in (handout, text))
    return bool(ours) and ours == theirs


def _without_docstrings(nodes: list[ast.stmt]) -> list[ast.stmt]:
    for node in nodes:
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(node):
            del node.body[0]
    return nodes


def additions(text: str, original: str, in_test: bool) -> str:
    """The statements that a student added to a locked cell, less those that would overrule the original's."""
    ours, theirs = statements(original) or [], statements(text) or []
    known, shapes, taken = set(_shapes(ours)), _shapes(theirs), set().union(*map(_bound_names, ours))
    # Beside a missing statement, one such as `np.random.seed(2)` may be its altered or outdated self.
    only_added = known <= set(shapes) and not in_test

    def counts(node: ast.stmt) -> bool:
        if (_bound_names(node) - _imported_names(node)) & taken:
            return False
        return bool(_bound_names(node)) or (only_added and not isinstance(node, ast.Pass))

    return "\n".join(shape for node, shape in zip(theirs, shapes, strict=True) if shape not in known and counts(node))


def needed_for(names: set[str], module: list[ast.stmt]) -> list[ast.stmt]:
    """The statements of a module that define these names, and whatever they use in turn, fixtures included."""
    kept: list[ast.stmt] = []
    while more := [node for node in module if node not in kept and _bound_names(node) & names]:
        kept += more
        parts = [part for node in more for part in ast.walk(node)]
        names = names | {part.id for part in parts if isinstance(part, ast.Name)}
        names |= {part.arg for part in parts if isinstance(part, ast.arg)}
    return sorted(kept, key=module.index)


def _shapes(nodes: list[ast.stmt]) -> list[str]:
    try:
        return [ast.unparse(node) for node in nodes]
    except (RecursionError, ValueError):
        return ["pass"] * len(nodes)


def _bound_names(node: ast.stmt) -> set[str]:
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return {node.name}
    names = {part.id for part in ast.walk(node) if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store)}
    return names | _imported_names(node)


def _imported_names(node: ast.stmt) -> set[str]:
    return {part.asname or part.name.partition(".")[0] for part in ast.walk(node) if isinstance(part, ast.alias)}
