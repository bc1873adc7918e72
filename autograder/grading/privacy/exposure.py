"""Whether a notebook's later cells could show something of the hidden tests that ran before them.

The answer only decides whether the notebook is run a second time, so every doubt counts as a yes.
"""

import ast
import builtins
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from ...model.assignment import Cell
from ...model.code import CELLS_REMEMBERED, DEFINITIONS, bound_names, free_names, imported_names, statements, walk
from .introspection import looks_around

STORING_METHODS = re.compile(r"(append|extend|insert|add|update|setdefault|put|push|heap|fill|write|send|set|seed).*")
SHORTEST_TELLING_LITERAL = 4  # characters
FUNCTIONS = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda | ast.GeneratorExp


@dataclass(frozen=True)
class HiddenPart:
    """What the hidden lines of one cell do."""

    changes: frozenset[str]  # names that they bind, or call a method of
    mentions: frozenset[str]
    literals: frozenset[str]


@dataclass(frozen=True)
class Statement:
    """One top-level statement of code that the student can see."""

    reads: frozenset[str]  # the notebook's names, as opposed to its own local ones
    binds: frozenset[str]
    imports: frozenset[str]
    defines: bool  # it is a function or a class
    stores: bool  # it holds a function that puts a value somewhere
    remembers: bool  # that place may be the function itself, its class or a module


def may_expose(cells: Sequence[Cell], later_text: str) -> bool:
    """`later_text` is what the cells after the first hidden test printed or raised."""
    if any(cell.by_student and looks_around(cell.text) for cell in cells):
        return True
    public = "\n".join(cell.public_text for cell in cells)
    hidden = [_hidden_part(cell.text, cell.handout) for cell in cells if cell.hides_code]
    if any(literal in later_text and literal not in public for part in hidden for literal in part.literals):
        return True
    touched = touched_names(cells)
    first = next(at for at, cell in enumerate(cells) if cell.hides_code)
    return any(_reads_any(cell.text, touched) for cell in cells[first:] if not cell.hides_code)


def touched_names(cells: Sequence[Cell]) -> set[str]:
    """The notebook's names whose values may hold something of a hidden test."""
    hidden = [_hidden_part(cell.text, cell.handout) for cell in cells if cell.hides_code]
    code = [statement for cell in cells for statement in _statements_of(cell.public_text)]
    modules = {name for statement in code for name in statement.imports}
    touched = {name for part in hidden for name in part.changes}
    storing = [statement for statement in code if statement.stores]
    if storing:  # such a function may have put a hidden value into its arguments, or into any variable that it uses
        definitions = {name for statement in code if statement.defines for name in statement.binds}
        mentioned = {name for part in hidden for name in part.mentions}
        touched |= mentioned.union(*(statement.reads for statement in storing)) - definitions
    touched -= modules | (set(vars(builtins)) - {name for statement in code for name in statement.binds})
    for statement in storing:
        if statement.remembers:
            touched |= statement.binds | statement.reads
    while more := {name for statement in code if statement.reads & touched for name in statement.binds} - touched:
        touched |= more
    return touched


def _reads_any(text: str, touched: set[str]) -> bool:
    renewed: set[str] = set()
    for statement in _statements_of(text):
        if (statement.reads - renewed) & touched:
            return True
        renewed |= statement.binds
    return False


@lru_cache(CELLS_REMEMBERED)
def _statements_of(text: str) -> tuple[Statement, ...]:
    described = []
    for node in statements(text):
        functions = [part for part in ast.walk(node) if isinstance(part, FUNCTIONS)]
        inside = list(walk(functions))
        described.append(
            Statement(
                reads=free_names(node),
                binds=frozenset(bound_names(node)),
                imports=frozenset(imported_names(node)),
                defines=isinstance(node, DEFINITIONS),
                stores=any(map(_stores, inside)),
                remembers=not isinstance(node, ast.FunctionDef) or any(_remembers(part, node) for part in inside),
            )
        )
    return tuple(described)


def _stores(node: ast.AST) -> bool:
    match node:
        case ast.Global() | ast.Nonlocal() | ast.AugAssign() | ast.keyword(arg="out"):
            return True
        case ast.Attribute(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store()):
            return True
        case ast.Attribute(attr=name) | ast.Name(id=name):
            return bool(STORING_METHODS.fullmatch(name))
    return False


def _remembers(node: ast.AST, function: ast.FunctionDef) -> bool:
    match node:
        case ast.Attribute(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store(), value=ast.Attribute()) | ast.Nonlocal():
            return True
        case ast.arguments(defaults=defaults, kw_defaults=named):
            changeable = (value for value in [*defaults, *named] if value and not isinstance(value, ast.Constant))
            return any(changeable) or bool(function.decorator_list)
    return False


@lru_cache(CELLS_REMEMBERED)
def _hidden_part(text: str, handout: str) -> HiddenPart:
    visible = {line.strip() for line in handout.splitlines()}
    numbers = {number for number, line in enumerate(text.splitlines(), 1) if line.strip() not in visible}
    changes, mentions, literals = set(), set(), set()
    for node in walk(statements(text)):
        match node if getattr(node, "lineno", 0) in numbers else None:
            case ast.Name(id=name, ctx=ast.Store()) | ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                changes.add(name)
            case ast.Call(func=ast.Attribute(value=ast.Name(id=name))):
                changes.add(name)
            case ast.Attribute(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store()):
                changes |= {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}
            case ast.Name(id=name):
                mentions.add(name)
            case ast.Constant(value=str() | int() | float() as value) if not isinstance(value, bool):
                literals.add(str(value))
    telling = (literal for literal in literals if len(literal) >= SHORTEST_TELLING_LITERAL)
    return HiddenPart(frozenset(changes), frozenset(mentions), frozenset(telling))
