"""What a cell's code says, found without running it."""

import ast
import re
import warnings

MAGIC_LINE = re.compile(r"^(\s*)[%!].*$", re.MULTILINE)
DEFINITION = re.compile(r"^(?:async\s+def|def|class)\s+(\w+)|^(\w+)\s*=\s*lambda\b", re.MULTILINE)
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


def is_untouched(text: str, handout: str, kind: str) -> bool:
    """Whether an answer cell is empty or as it was handed out, apart from spacing and, in code, comments."""
    if text.split() in ([], handout.split()):
        return True
    if kind != "code" or "NotImplementedError" not in text:
        return False
    ours, theirs = statements(handout), statements(text)
    return bool(ours and theirs) and _shapes(ours or []) == _shapes(theirs or [])


def additions(text: str, original: str, in_test: bool) -> str:
    """The statements that a student added to a locked cell, less those that would overrule the original's."""
    ours, theirs = statements(original) or [], statements(text) or []
    known, taken = set(_shapes(ours)), set().union(*map(_bound_names, ours))

    def counts(node: ast.stmt) -> bool:
        names = _bound_names(node)
        if isinstance(node, ast.Import | ast.ImportFrom):
            return True
        return not names & taken if names else not in_test and not isinstance(node, ast.Pass)

    return "\n".join(
        shape for node, shape in zip(theirs, _shapes(theirs), strict=True) if shape not in known and counts(node)
    )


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
    return names | {
        part.asname or part.name.partition(".")[0] for part in ast.walk(node) if isinstance(part, ast.alias)
    }
