"""The source of an answer and of the student's functions that it calls."""

import ast
import linecache
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from types import FunctionType
from typing import Any

from evalkit.exercises.probe import reach
from evalkit.exercises.verdict import Source

_LONGEST_QUOTE = 60
_PURE = ("np.", "math.", "len", "sorted", "list", "sum")


@dataclass(eq=False)
class Definition:
    """One `def` at the top level of a cell."""

    function: FunctionType
    node: ast.FunctionDef
    cell: list[str]  #: The lines of the cell.

    @property
    def parameters(self) -> list[str]:
        given = self.node.args
        return [arg.arg for arg in (*given.posonlyargs, *given.args, *given.kwonlyargs)]

    @cached_property
    def nodes(self) -> list[ast.AST]:
        return [node for statement in self.node.body for node in ast.walk(statement)]

    @cached_property
    def variables(self) -> list[str]:
        """The parameters, and every name that the body binds."""
        bound = (n.id for n in self.names if not isinstance(n.ctx, ast.Load))
        inner = (node.arg for node in self.nodes if isinstance(node, ast.arg))
        return list(dict.fromkeys([*self.parameters, *bound, *inner]))

    @cached_property
    def names(self) -> list[ast.Name]:
        return [node for node in self.nodes if isinstance(node, ast.Name)]

    @cached_property
    def unread(self) -> list[str]:
        """The variables whose value has no effect on the result."""
        statements = [node for node in self.nodes if isinstance(node, ast.Assign | ast.Expr)]
        idle = {name for node in statements if _is_print(node) for name in ast.walk(node)}
        # In `x = np.sort(x)`, the old value matters only if the new one is read.
        for node in statements:
            idle |= {n for n in ast.walk(node) if getattr(n, "id", None) == _assigned(node)}
        while True:
            reads = (n for n in self.names if isinstance(n.ctx, ast.Load) and n not in idle)
            read = {name.id for name in reads}
            unused = (node for node in statements if _assigned(node) not in {"", *read})
            if (more := {name for node in unused for name in ast.walk(node)}) <= idle:
                return [name for name in self.variables if name not in read]
            idle |= more

    def source(self, marked: int) -> Source:
        first, last = self.node.lineno, self.node.end_lineno
        return Source(tuple(line.rstrip() for line in self.cell[first - 1 : last]), first, marked)

    def quote(self, node: ast.AST) -> str:
        """A piece of code as the student wrote it, or "" if it is too long to quote."""
        text = ast.get_source_segment("".join(self.cell), node) or ""
        return "" if len(text) > _LONGEST_QUOTE or "\n" in text or "`" in text else text


class Program:
    """An answer's definitions, its own first, and the notebook's names that they use."""

    def __init__(self, answer: Definition) -> None:
        home = answer.function.__globals__
        self.answer = answer
        self.names: dict[str, Any] = dict(sorted(reach(answer.function.__code__, home).items()))
        helpers = dict.fromkeys(filter(self.is_students_function, self.names.values()))
        others = (_definition(helper) for helper in helpers if helper is not answer.function)
        self.definitions = [answer, *filter(None, others)]
        #: The definitions that may hold the mistake.
        self.suspects = list(self.definitions)

    @classmethod
    def of(cls, function: Any) -> "Program | None":
        """None if the answer is not a plain function whose source is known."""
        answer = _definition(function) if isinstance(function, FunctionType) else None
        return cls(answer) if answer else None

    def trust(self, function: Any) -> None:
        """Note that a helper is a right answer to another exercise."""
        self.suspects = [d for d in self.suspects if d.function is not function]

    def is_students_function(self, value: Any) -> bool:
        home = self.answer.function.__globals__
        return isinstance(value, FunctionType) and value.__globals__ is home

    def holding(self, number: int, line: str) -> Definition | None:
        """The definition in which a line with this number and text stands."""
        for definition in self.definitions:
            inside = definition.node.lineno <= number <= (definition.node.end_lineno or 0)
            if inside and definition.cell[number - 1].strip().startswith(line):
                return definition
        return None

    def place(self, definition: Definition, number: int) -> str:
        """Such as "line 3", or "line 3 of `helper`"."""
        where = "" if definition is self.answer else f" of `{definition.node.name}`"
        return f"line {number}{where}"

    def nodes(self) -> Iterator[ast.AST]:
        for definition in self.definitions:
            yield from definition.nodes


def _definition(function: FunctionType) -> Definition | None:
    code = function.__code__
    cell = linecache.getlines(code.co_filename)
    try:
        statements = ast.parse("".join(cell)).body
    except SyntaxError:
        return None
    for node in statements:
        is_it = isinstance(node, ast.FunctionDef) and node.lineno == code.co_firstlineno
        if is_it and isinstance(node, ast.FunctionDef) and node.name == code.co_name:
            return Definition(function, node, cell)
    return None


def _is_print(statement: ast.Assign | ast.Expr) -> bool:
    return isinstance(statement.value, ast.Call) and called_name(statement.value) == "print"


def _assigned(statement: ast.AST) -> str:
    """The variable that a statement sets, if it does nothing else, such as fit a model."""
    match statement:
        case ast.Assign([ast.Name(name)], value):
            calls = (node for node in ast.walk(value) if isinstance(node, ast.Call))
            return name if all(ast.unparse(c.func).startswith(_PURE) for c in calls) else ""
    return ""


def called_name(call: ast.Call) -> str:
    """The last name of what a call calls: "mean" for `np.mean(x)` and for `x.mean()`."""
    return getattr(call.func, "attr", None) or getattr(call.func, "id", "")
