"""What a cell's code says, found without running it."""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator
from functools import lru_cache

# `%magic`, `!command` and `name = !command` are IPython's, not Python's.
MAGIC_LINE = re.compile(r"^([ \t]*)[%!].*$", re.MULTILINE)
ASSIGNED_MAGIC = re.compile(r"^([ \t]*\w+[ \t]*=[ \t]*)[%!].*$", re.MULTILINE)
DEFINITION = re.compile(r"^(?:async\s+def|def|class)\s+(\w+)|^(\w+)\s*=\s*lambda\b", re.MULTILINE)
PLACEHOLDER = re.compile(r"^(\w+) = \.\.\.[ \t]*(?:#.*)?$", re.MULTILINE)
LINK_TO_PAGE = re.compile(r"\]\([^()\s]{0,300}\.html[^()\s]{0,300}\)")
# The name of a function that decides whether two values agree, or of a built-in one that tests lean on to do so.
COMPARING = re.compile(
    r"assert|close|equal|approx|compare|^fail|^eq_$|^(abs|absolute|fabs|all|any|isinstance|len|round|max|min)$",
    re.IGNORECASE,
)
DEFINITIONS = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
LONGEST_CODE = 200_000  # characters; a longer cell still runs, but is not looked into
CELLS_REMEMBERED = 512  # most cells are the same for the whole class


def statements(text: str) -> list[ast.stmt]:
    """The top-level statements, or none at all if the text is not Python."""
    return parsed(text) or []


def parsed(text: str) -> list[ast.stmt] | None:
    """The top-level statements, with IPython's magics blanked out. None if the text is not Python."""
    if len(text) > LONGEST_CODE:
        return None
    without_magics = ASSIGNED_MAGIC.sub(r"\1None", MAGIC_LINE.sub(r"\1pass", text))
    for attempt in (text, without_magics):
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse(attempt).body
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            continue
    return None


def has_magic(text: str) -> bool:
    return bool(MAGIC_LINE.search(text) or ASSIGNED_MAGIC.search(text))


def walk(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """These nodes and all that they hold."""
    for node in nodes:
        yield from ast.walk(node)


def as_code(node: ast.AST) -> str:
    """A statement in standard spelling, so that two can be compared whatever their spacing and comments."""
    try:
        return ast.unparse(node)
    except (RecursionError, ValueError):
        return "pass"


def imported_modules(text: str) -> set[str]:
    """What the code imports, anywhere in it. `from a.b import c` gives "a.b.c", since c may be a module."""
    modules = set()
    for node in walk(statements(text)):
        if isinstance(node, ast.Import):
            modules |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and not node.level:
            modules |= {f"{node.module}.{alias.name}" for alias in node.names}
    return modules


@lru_cache(CELLS_REMEMBERED)
def words(text: str) -> tuple[str, ...]:
    """The form in which texts are compared. Links to pages differ between handouts, with the book's address."""
    return tuple(LINK_TO_PAGE.sub("]", text).split())


def defined_names(text: str) -> set[str]:
    """The functions and classes that a cell defines. It works on code with a syntax error too."""
    return {function or assigned for function, assigned in DEFINITION.findall(text)}


def placeholders(stub: str) -> set[str]:
    """The variables that a stub leaves as `name = ...`."""
    return set(PLACEHOLDER.findall(stub))


def asked_names(stub: str) -> set[str]:
    """The functions, classes and variables that a stub asks for."""
    return defined_names(stub) | placeholders(stub)


def answered_names(stub: str, text: str) -> set[str]:
    """Those of the names that a stub asks for to which some code gives a value."""
    variables = placeholders(stub)
    assigned = variables & (names_bound_in(text) | defined_names(text)) if variables else set()
    return (defined_names(stub) & defined_names(text)) | assigned


def bound_names(node: ast.stmt) -> set[str]:
    """The names to which a top-level statement gives a value."""
    if isinstance(node, DEFINITIONS):
        return {node.name}
    names = [part for part in ast.walk(node) if isinstance(part, ast.Name)]
    return {name.id for name in names if isinstance(name.ctx, ast.Store)} | imported_names(node)


def imported_names(node: ast.stmt) -> set[str]:
    """The names that a top-level statement binds by importing. What a function imports stays inside it."""
    if isinstance(node, DEFINITIONS | ast.Assign | ast.Expr):
        return set()
    aliases = [part for part in ast.walk(node) if isinstance(part, ast.alias)]
    return {alias.asname or alias.name.partition(".")[0] for alias in aliases}


def free_names(node: ast.stmt) -> frozenset[str]:
    """The notebook's names that a top-level statement uses, as opposed to its own local ones."""
    parts = list(ast.walk(node))
    read = {part.id for part in parts if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Load)}
    declared = {name for part in parts if isinstance(part, ast.Global) for name in part.names}
    if isinstance(node, ast.AugAssign):
        return frozenset(read | bound_names(node))
    return frozenset((read - set(_local_names(node, parts))) | declared)


def _local_names(node: ast.stmt, parts: list[ast.AST]) -> Iterator[str]:
    """The names that a statement binds before it reads them: a function's own, and the variables of loops."""
    for part in parts:
        if isinstance(part, ast.arg):
            yield part.arg
        elif isinstance(part, ast.For | ast.comprehension):
            yield from (name.id for name in ast.walk(part.target) if isinstance(name, ast.Name))
        elif isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store) and isinstance(node, ast.FunctionDef):
            yield part.id


@lru_cache(CELLS_REMEMBERED)
def names_bound_in(text: str) -> frozenset[str]:
    """The variables, functions and imports that a cell leaves behind."""
    return frozenset(name for node in statements(text) for name in bound_names(node))


@lru_cache(CELLS_REMEMBERED)
def names_read_in(text: str) -> frozenset[str]:
    return frozenset(name for node in statements(text) for name in free_names(node))


def is_untouched(text: str, handout: str, kind: str) -> bool:
    """Whether an answer cell is empty or as it was handed out, apart from spacing, comments and docstrings."""
    if words(text) in ((), words(handout)):
        return True
    if kind != "code" or ("NotImplementedError" not in text and "..." not in text):
        return False
    stub = _code_without_docstrings(handout)
    return bool(stub) and stub == _code_without_docstrings(text)


@lru_cache(CELLS_REMEMBERED)
def _code_without_docstrings(text: str) -> tuple[str, ...]:
    nodes = statements(text)
    for node in nodes:
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(node):
            del node.body[0]
    return tuple(map(as_code, nodes))


def needed_for(names: set[str], module: list[ast.stmt]) -> list[ast.stmt]:
    """The statements of a module that define these names, and whatever they use in turn, fixtures included."""
    kept: list[ast.stmt] = []
    names = names | {"*"}  # `from module import *` may define any of them
    while more := [node for node in module if node not in kept and bound_names(node) & names]:
        kept += more
        names = names | {part.id for part in walk(more) if isinstance(part, ast.Name)}
        names |= {part.arg for part in walk(more) if isinstance(part, ast.arg)}
    return sorted(kept, key=module.index)
