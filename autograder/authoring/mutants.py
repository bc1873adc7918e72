"""Mechanical changes to a reference solution, each of which the checks should notice."""

import ast
import copy
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from ..course.notebooks.text_format import read_utf8

Definition = ast.FunctionDef | ast.ClassDef
# What each operator is changed into.
OPERATORS: dict[type, type] = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Div,
    ast.Div: ast.Mult,
    ast.Pow: ast.Mult,
    ast.MatMult: ast.Mult,
    ast.FloorDiv: ast.Mult,
    ast.Mod: ast.FloorDiv,
    ast.And: ast.Or,
    ast.Or: ast.And,
    ast.BitAnd: ast.BitOr,
    ast.BitOr: ast.BitAnd,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
    ast.In: ast.NotIn,
    ast.NotIn: ast.In,
    ast.Lt: ast.GtE,
    ast.GtE: ast.Lt,
    ast.Gt: ast.LtE,
    ast.LtE: ast.Gt,
}


def mutants(function: Definition) -> Iterator[tuple[str, str]]:
    """Pairs of a label, such as "area: w * h -> w / h", and the changed function's code."""
    seen: Counter[str] = Counter()
    for index, (node, parent) in enumerate(_sites(function)):
        for variation in range(len(_changes(node))):
            mutant = copy.deepcopy(function)
            target, targets_parent = list(_sites(mutant))[index]
            changed = _changes(target)[variation]
            _Replace(target, changed).visit(mutant)
            # A bare number says little, so it is shown in the expression that holds it.
            before, after = (parent, targets_parent) if isinstance(node, ast.Constant) else (node, changed)
            label = f"{function.name}: {_one_line(before)} -> {_one_line(after)}"
            seen[label] += 1
            if seen[label] > 1:
                label += f" ({seen[label]})"
            yield label, ast.unparse(mutant)


def read_labels(path: Path) -> set[str]:
    """The labels in a file that has one on each line, followed by two spaces and a comment."""
    lines = read_utf8(path).splitlines() if path.exists() else []
    return {line.partition("  #")[0].strip() for line in lines if line.strip() and not line.startswith("#")}


def _one_line(node: ast.AST) -> str:
    return ast.unparse(node).partition("\n")[0]


def _sites(node: ast.AST) -> Iterator[tuple[ast.AST, ast.AST]]:
    """Each node that could be changed, with its parent."""
    children = node.body if isinstance(node, Definition) else ast.iter_child_nodes(node)
    for child in children:
        if not isinstance(child, ast.Raise | ast.JoinedStr):  # the wording of a message is not graded
            yield child, node
            yield from _sites(child)


def _changes(node: ast.AST) -> list[ast.AST]:
    """What could be put in this node's place."""

    def changed(**fields: object) -> ast.AST:
        twin = copy.copy(node)
        vars(twin).update(fields)
        return twin

    match node:
        case ast.BinOp(left, ast.Sub() | ast.Div() as op, right):
            return [changed(op=OPERATORS[type(op)]()), changed(left=right, right=left)]
        case ast.BinOp(op=op) | ast.AugAssign(op=op) | ast.BoolOp(op=op) if type(op) in OPERATORS:
            return [changed(op=OPERATORS[type(op)]())]
        case ast.Compare(ops=[first, *rest]) if type(first) in OPERATORS:
            return [changed(ops=[OPERATORS[type(first)](), *rest])]
        case ast.UnaryOp(operand=inner) | ast.Attribute(value=inner, attr="T"):
            return [inner]
        case ast.Constant(bool(value)):
            return [ast.Constant(not value)]
        case ast.Constant(int(0)):
            return [ast.Constant(1)]
        case ast.Constant(int(value)):  # this covers axes and indices
            return [ast.Constant(value + 1), ast.Constant(value - 1)]
        case ast.Constant(float(value)):
            return [ast.Constant(value * 2 or 1.0)]
        case ast.Call(args=[one, other, *others]) if ast.dump(one) != ast.dump(other):
            return [changed(args=[other, one, *others])]
        case ast.List([one, other, *others], ast.Load()) | ast.Tuple([one, other, *others], ast.Load()):
            if ast.dump(one) != ast.dump(other):
                return [changed(elts=[other, one, *others])]
    return []


class _Replace(ast.NodeTransformer):
    def __init__(self, old: ast.AST, new: ast.AST) -> None:
        self.old, self.new = old, new

    def visit(self, node: ast.AST) -> ast.AST:
        return self.new if node is self.old else self.generic_visit(node)
