"""Edits of whole statements: their place, their order, and how they assign."""

import ast
import itertools
from collections.abc import Iterator
from typing import Any

from evalkit.exercises.repair.edits import (
    COMMON,
    LIKELY,
    POSSIBLE,
    RARE,
    Kind,
    Scope,
    Slip,
    changed,
)
from evalkit.exercises.repair.expressions import OPERATORS, SEEDED, swaps
from evalkit.exercises.repair.program import called_name
from evalkit.exercises.repair.variants import Changes, tool

#: The statement to point to, the changes, the slip that they undo, and their cost.
Options = Iterator[tuple[ast.stmt, Changes, Slip, float]]
_LOOPS = ast.For, ast.While
_IN_PLACE = ("append", "extend", "sort", "shuffle", "reverse", "remove", "add", "update")
_LARGER, _SMALLER = tool(max), tool(min)


def options(scope: Scope) -> Options:
    for owner in (scope.definition.node, *scope.definition.nodes):
        for field in ("body", "orelse"):
            if isinstance(block := getattr(owner, field, None), list):
                block = [statement for statement in block if not is_idle(statement)]
                yield from _in_block(block, scope)
                if block and isinstance(owner, (*_LOOPS, ast.If)):
                    yield from _out_of(owner, block, scope)


def is_idle(statement: ast.AST) -> bool:
    """Whether a statement has no part in the result, like a docstring or an import."""
    is_text = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return is_text or isinstance(statement, ast.Import | ast.ImportFrom | ast.Pass)


def _in_block(block: list[ast.stmt], scope: Scope) -> Options:
    for i, statement in enumerate(block):
        for new, slip, cost in _rewritten(statement, scope, is_last=i == len(block) - 1):
            yield statement, {statement: new}, slip, cost
        if following := block[i + 1 : i + 2]:
            exchange = {statement: changed(following[0]), following[0]: changed(statement)}
            yield statement, exchange, Slip.STATEMENT_ORDER, LIKELY + 0.5
            yield from _as_branches(block[i:])
        if isinstance(statement, (*_LOOPS, ast.If)):
            yield from _into(statement, block[:i], block[i + 1 :])
        if isinstance(statement, _LOOPS):
            yield from _missing_updates(statement, block[:i], scope)


def _copies(statements: list[ast.stmt]) -> list[ast.stmt]:
    return [changed(statement) for statement in statements]


def _removing(statements: list[ast.stmt]) -> dict[ast.AST, Any]:
    return {statement: [] for statement in statements}


def _out_of(owner: ast.stmt, block: list[ast.stmt], scope: Scope) -> Options:
    """Move statements from a loop or a branch to just outside it."""
    in_loop = isinstance(owner, _LOOPS)
    slip = Slip.OUT_OF_LOOP if in_loop else Slip.OUT_OF_BRANCH
    for start in range(len(block)):
        moved = block[start:]
        changes = _removing(moved) | {owner: [owner, *_copies(moved)]}
        # To empty a block is to drop its loop or test, which is no slip of indentation.
        yield moved[0], changes, slip, COMMON + 0.2 * len(moved) if start else POSSIBLE
    loop: ast.AST | None = owner
    while loop is not None and not isinstance(loop, ast.FunctionDef):
        if isinstance(loop, _LOOPS):
            for statement in block:
                if in_loop and isinstance(statement, ast.Assign | ast.Expr):
                    changes = {statement: [], loop: [changed(statement), loop]}
                    yield statement, changes, Slip.BEFORE_LOOP, COMMON + 0.3
                if loop is not owner and isinstance(statement, ast.Return):
                    changes = {statement: [], loop: [loop, changed(statement)]}
                    yield statement, changes, Slip.OUT_OF_LOOP, LIKELY
        loop = scope.parents.get(loop)


def _into(owner: Any, before: list[ast.stmt], after: list[ast.stmt]) -> Options:
    """Move neighbouring statements into a loop or a branch."""
    in_loop = isinstance(owner, _LOOPS)
    first, last = owner.body[0], owner.body[-1]
    for count in range(1, min(len(after), 3) + 1):
        moved = after[:count]
        changes = _removing(moved) | {last: [last, *_copies(moved)]}
        yield (
            moved[0],
            changes,
            Slip.INTO_LOOP if in_loop else Slip.INTO_BRANCH,
            COMMON + 0.2 * count,
        )
    if in_loop:
        runs = [[statement] for statement in before] + [before[-2:], before[-3:]]
        for moved in filter(None, runs):
            if any(map(_seeds, moved)):
                continue  # The same draws in every round only make up for a draw in the loop.
            changes = _removing(moved) | {first: [*_copies(moved), first]}
            yield moved[0], changes, Slip.INTO_LOOP, COMMON + 0.3 * len(moved)
            if isinstance(first, _LOOPS) or isinstance(last, _LOOPS):
                inner = (last if isinstance(last, _LOOPS) else first).body[0]
                changes = _removing(moved) | {inner: [*_copies(moved), inner]}
                yield moved[0], changes, Slip.INTO_LOOP, POSSIBLE


def _seeds(statement: ast.stmt) -> bool:
    calls = (node for node in ast.walk(statement) if isinstance(node, ast.Call))
    return any(called_name(call) in SEEDED for call in calls)


def _as_branches(statements: list[ast.stmt]) -> Options:
    """A run of separate `if` statements as one with `elif`."""
    run: list[Any] = list(itertools.takewhile(lambda s: isinstance(s, ast.If), statements))
    if len(run) > 1 and not any(statement.orelse for statement in run[:-1]):
        chain = changed(run[-1])
        for statement in reversed(run[:-1]):
            chain = changed(statement, orelse=[chain])
        yield run[-1], _removing(run[1:]) | {run[0]: chain}, Slip.BRANCH, LIKELY


def _initial_values(statement: ast.stmt) -> Iterator[tuple[ast.Name, ast.expr]]:
    """Each variable that `a = 0`, `a = b = 0` or `a, b = 0, 1` sets, with its value."""
    for target in statement.targets if isinstance(statement, ast.Assign) else ():
        match target, getattr(statement, "value", None):
            case ast.Name() as name, ast.expr() as value:
                yield name, value
            case ast.Tuple(names), ast.Tuple(values):
                pairs = zip(names, values, strict=False)
                yield from ((name, value) for name, value in pairs if isinstance(name, ast.Name))


def _missing_updates(loop: Any, before: list[ast.stmt], scope: Scope) -> Options:
    """A variable that is set before a loop, and is never reset or never updated in it."""
    inside = list(ast.walk(loop))
    names = [node for node in inside if isinstance(node, ast.Name)]
    assigned = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    blocks = [node.body for node in inside if isinstance(node, (*_LOOPS, ast.If))]
    for statement in before:
        initial = [
            pair for pair in _initial_values(statement) if pair[0].id in {n.id for n in names}
        ]
        for target, value in initial:
            if len(initial) > 1:
                reset = {loop.body[0]: [ast.Assign([target], value), loop.body[0]]}
                yield statement, reset, Slip.RESET, COMMON + 0.5
            if target.id not in assigned:
                others = scope.named((scope.variables[target.id] or Kind.ANY).family)
                for name, block in itertools.product(others, blocks):
                    if name.id in assigned:
                        update = {block[-1]: [block[-1], ast.Assign([target], name)]}
                        yield statement, update, Slip.UPDATE, LIKELY + 0.3


def _read(target: ast.expr) -> ast.expr:
    return changed(target, ctx=ast.Load())


def _rewritten(
    statement: ast.stmt, scope: Scope, *, is_last: bool
) -> Iterator[tuple[Any, Slip, float]]:
    if not isinstance(statement, ast.FunctionDef):
        yield [], Slip.STATEMENT, POSSIBLE if isinstance(statement, _LOOPS) else LIKELY + 0.15
    match statement:
        case ast.Assign([ast.Tuple(items) as target]):
            for order in swaps(items):
                yield changed(statement, targets=[changed(target, elts=order)]), Slip.ORDER, LIKELY
        case ast.Assign([target], value):
            yield from _assignments(statement, target, value, scope)
        case ast.Assign([_, _, *_] as targets, value):
            yield [ast.Assign([target], value) for target in targets], Slip.SHARED, COMMON
        case ast.AugAssign(target, op, value):
            yield ast.Assign([target], value), Slip.OVERWRITE, LIKELY
            for other, cost in OPERATORS.get(type(op), {}).items():
                yield changed(statement, op=other()), Slip.OPERATOR, cost
            anew = ast.Assign([target], ast.BinOp(_read(target), op, value))
            yield anew, Slip.COPY, LIKELY
            yield from _other_targets(statement, target, scope)
        case ast.For(ast.Tuple(items) as target):
            for order in swaps(items):
                yield changed(statement, target=changed(target, elts=order)), Slip.ORDER, LIKELY
        case ast.Expr(value):
            yield from _discarded(value, is_last=is_last)
        case ast.If(_, body, [ast.If() as branch]):
            yield [changed(statement, orelse=[]), branch], Slip.BRANCH, POSSIBLE
            later = changed(statement, orelse=branch.orelse)
            yield changed(branch, orelse=[later]), Slip.STATEMENT_ORDER, LIKELY + 0.5
        case ast.If(_, body, orelse):
            yield body, Slip.UNCONDITIONAL, POSSIBLE
            yield changed(statement, body=[*body, ast.Break()]), Slip.EXIT, POSSIBLE
            if orelse:
                yield changed(statement, body=orelse, orelse=body), Slip.CONDITION, LIKELY
        case ast.Break():
            yield ast.Continue(), Slip.EXIT, LIKELY
        case ast.Continue():
            yield ast.Break(), Slip.EXIT, LIKELY


def _assignments(
    statement: ast.stmt, target: Any, value: ast.expr, scope: Scope
) -> Iterator[tuple[Any, Slip, float]]:
    if getattr(value, "value", None) == 0:
        return  # To add 0 would only remove the statement.
    yield ast.AugAssign(target, ast.Add(), value), Slip.ACCUMULATE, COMMON
    yield ast.AugAssign(target, ast.Sub(), value), Slip.ACCUMULATE, POSSIBLE
    if scope.kind(value) & Kind.NUMBER:
        for extreme in (_LARGER, _SMALLER):
            kept = extreme(_read(target), value)
            yield changed(statement, value=kept), Slip.ACCUMULATE, POSSIBLE
    appended = ast.Call(ast.Attribute(_read(target), "append", ast.Load()), [value], [])
    yield ast.Expr(appended), Slip.ACCUMULATE, LIKELY
    if isinstance(value, ast.Call) and called_name(value) in _IN_PLACE:
        yield ast.Expr(value), Slip.IN_PLACE, COMMON
    yield from _other_targets(statement, target, scope)


def _other_targets(
    statement: ast.stmt, target: ast.expr, scope: Scope
) -> Iterator[tuple[Any, Slip, float]]:
    others: list[tuple[ast.expr, Slip]] = []
    match target:
        case ast.Name(own):
            names = scope.named((scope.variables.get(own) or Kind.ANY).family)
            others = [(changed(target, id=name.id), Slip.VARIABLE) for name in names]
        case ast.Subscript(table, ast.Tuple([row, column]) as index):
            others = [(changed(target, slice=changed(index, elts=[column, row])), Slip.AXIS)]
        case ast.Subscript(ast.Subscript(table, row), column):
            exchanged = changed(target, value=ast.Subscript(table, column, ast.Load()), slice=row)
            others = [(exchanged, Slip.AXIS)]
    for other, slip in others:
        field = {"targets": [other]} if isinstance(statement, ast.Assign) else {"target": other}
        yield changed(statement, **field), slip, LIKELY if slip is Slip.AXIS else RARE


def _discarded(value: ast.expr, *, is_last: bool) -> Iterator[tuple[Any, Slip, float]]:
    """An expression on a line of its own, whose result may have been meant for something."""
    if is_last:
        yield ast.Return(value), Slip.RETURN, COMMON
    match value:
        case ast.Call(ast.Name("print"), [*_, printed]):
            yield ast.Return(printed), Slip.RETURN, COMMON
        case ast.Compare(ast.Name() | ast.Subscript() as target, [ast.Eq()], [right]):
            yield ast.Assign([changed(target, ctx=ast.Store())], right), Slip.OPERATOR, COMMON
        case _:
            names = {node.id: node for node in ast.walk(value) if isinstance(node, ast.Name)}
            for name in names.values():
                yield ast.Assign([changed(name, ctx=ast.Store())], value), Slip.DISCARDED, LIKELY
