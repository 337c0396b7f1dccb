"""All the edits of a program that are worth trying, the most plausible first."""

import ast
import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

from evalkit.exercises.repair import calls, expressions, statements
from evalkit.exercises.repair.edits import LIKELY, POSSIBLE, Edit, Kind, Scope
from evalkit.exercises.repair.program import Definition, called_name
from evalkit.exercises.repair.variants import call

#: The function through which a copy gets the value of a quantity.
QUANTITY = "<quantity>"
#: An edit in a helper is less plausible than the same edit in the answer.
HELPER_COST = 0.3
#: The cost of putting in a quantity. A fine grid makes a program slow, so replace that early.
_QUANTITY_COST, _GRID_COST = LIKELY + 0.55, LIKELY - 0.15


def sites(definition: Definition) -> Iterator[ast.expr]:
    """The expressions whose values can affect the result."""

    def visit(node: ast.AST, *, is_value: bool = True) -> Iterator[ast.expr]:
        is_print = isinstance(node, ast.Call) and called_name(node) == "print"
        if is_print or statements.is_idle(node) or isinstance(node, _LEFT_ALONE):
            return
        is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        if isinstance(node, ast.expr) and is_value and is_read and not _is_syntax(node):
            yield node
        for child in ast.iter_child_nodes(node):
            is_callee = child is getattr(node, "func", None)
            yield from visit(child, is_value=not is_callee and not isinstance(node, ast.Expr))

    for statement in definition.node.body:
        yield from visit(statement)


_LEFT_ALONE = ast.JoinedStr | ast.Raise | ast.Assert | ast.pattern | ast.arguments


def _is_syntax(node: ast.expr) -> bool:
    """Whether a node is valid only in the place where it stands."""
    parts = node.elts if isinstance(node, ast.Tuple) else [node]
    return isinstance(node, ast.Starred) or any(isinstance(part, ast.Slice) for part in parts)


def edits(scope: Scope, quantities: Mapping[str, Kind], *, only_evaluated: bool) -> Iterator[Edit]:
    """The edits of one definition. Code that never ran cannot have caused a wrong value."""
    definition = scope.definition
    nodes = [node for node in sites(definition) if node in scope.kinds or not only_evaluated]
    found = {node: list(_of_expression(node, scope, quantities)) for node in nodes}
    for line in definition.nodes:
        # A call on a line of its own has no value to edit, but it has a name and arguments.
        if isinstance(line, ast.Expr) and isinstance(alone := line.value, ast.Call):
            options = calls.of_call(alone, scope)
            found[alone] = [Edit(definition, alone, {alone: new}, s, c) for new, s, c in options]
    yield from itertools.chain.from_iterable(found.values())
    yield from _repeated(found, scope)
    for statement, changes, slip, cost in statements.options(scope):
        yield Edit(definition, statement, changes, slip, cost)


def _of_expression(node: ast.expr, scope: Scope, quantities: Mapping[str, Kind]) -> Iterator[Edit]:
    edit = partial(Edit, scope.definition, node, around=scope.parents[node])
    for module in (expressions, calls):
        yield from (
            edit({node: new}, slip, cost) for new, slip, cost in module.options(node, scope)
        )
    if _changes_in_a_loop(node, scope):
        return  # A quantity describes the whole input, not one round.
    # Of the places where a quantity fits, prefer the smallest, and a definition to a later use.
    size = sum(1 for _ in ast.walk(node))
    is_use = isinstance(node, ast.Name) and node.id in scope.variables
    is_grid = isinstance(node, ast.Call) and called_name(node) in ("linspace", "arange", "range")
    extra = 1.0 if is_use else min(size, 100) / 400
    for phrase, kind in quantities.items():
        if scope.kind(node) & kind.family:
            cost = extra + (_GRID_COST if is_grid else _QUANTITY_COST)
            yield edit({node: call(QUANTITY, ast.Constant(phrase))}, "", cost, quantity=phrase)


def _changes_in_a_loop(node: ast.expr, scope: Scope) -> bool:
    """Whether an expression reads a variable that a loop around it sets."""
    read = {name.id for name in ast.walk(node) if isinstance(name, ast.Name)}
    around: ast.AST | None = node
    while (around := around and scope.parents.get(around)) is not None:
        if isinstance(around, ast.For | ast.While | ast.ListComp | ast.GeneratorExp):
            names = (name for name in ast.walk(around) if isinstance(name, ast.Name))
            if read & {name.id for name in names if isinstance(name.ctx, ast.Store)}:
                return True
    return False


def _repeated(found: Mapping[ast.expr, list[Edit]], scope: Scope) -> Iterator[Edit]:
    """A slip is often repeated. Make the same edit in one line, in like places, or everywhere."""
    texts = {node: ast.dump(node) for node in found}
    counts = Counter(texts.values())
    groups: dict[object, list[Edit]] = defaultdict(list)
    for node, edits in found.items():
        for edit in (edit for edit in edits if edit.cost <= POSSIBLE):
            new = edit.changes[node]
            if difference := _difference(node, new):
                groups[difference].append(edit)
            elif counts[texts[node]] > 1:
                groups[texts[node], ast.dump(new)].append(edit)
    for group in (group for group in groups.values() if len(group) > 1):
        parts: dict[object, list[Edit]] = defaultdict(list)
        parts["everywhere"] = group
        for edit in group:
            parts[edit.at.lineno].append(edit)
            parts[type(scope.parents[edit.at])].append(edit)
        for first, *others in dict.fromkeys(map(tuple, parts.values())):
            changes = {edit.at: edit.changes[edit.at] for edit in (first, *others)}
            if len(changes) > 1:
                yield replace(first, changes=changes, cost=first.cost + 0.2, places=len(changes))


def _difference(old: ast.expr, new: ast.expr) -> object:
    """What an edit changes, if that is only an operator, the function called or its options."""
    if type(old) is not type(new) or not isinstance(old, ast.Call | ast.Compare | ast.BinOp):
        return None
    fields = [field for field in old._fields if getattr(old, field) is not getattr(new, field)]
    match fields, old, new:
        case ["func"], ast.Call() as before, ast.Call() as after:
            return called_name(before), called_name(after)
        case ["keywords"], ast.Call(), ast.Call(keywords=keywords):
            return tuple(map(ast.dump, keywords)) or None
        case ["op"], ast.BinOp(op=before_op), ast.BinOp(op=after_op):
            return type(before_op), type(after_op)
        case ["ops"], ast.Compare(ops=before_ops), ast.Compare(ops=after_ops):
            return *map(type, before_ops), *map(type, after_ops)
    return None
