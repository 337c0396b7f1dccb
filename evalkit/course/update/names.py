"""The global names that code cells define and use, which show what a changed cell affects."""

import ast
import builtins
import re
import symtable
import warnings
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from evalkit.course import cells
from evalkit.course.cells import Cell


class Names(NamedTuple):
    assigned: frozenset[str] = frozenset()
    imported: frozenset[str] = frozenset()
    used: frozenset[str] = frozenset()

    @property
    def defined(self) -> frozenset[str]:
        return self.assigned | self.imported


def of(cell: Cell) -> Names:
    """Empty for Markdown, and for code that does not compile."""
    return _names(cell["source"]) if cell["cell_type"] == "code" else Names()


@lru_cache(maxsize=256)
def _names(source: str) -> Names:
    try:
        with warnings.catch_warnings(action="ignore"):
            table = symtable.symtable(re.sub(r"(?m)^[%!].*", "", source), "cell", "exec")
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return Names()
    symbols = table.get_symbols()
    return Names(
        frozenset(symbol.get_name() for symbol in symbols if symbol.is_assigned()),
        frozenset(symbol.get_name() for symbol in symbols if symbol.is_imported()),
        frozenset(_used(table)).difference(dir(builtins)),
    )


def _used(table: symtable.SymbolTable) -> Iterator[str]:
    yield from (s.get_name() for s in table.get_symbols() if s.is_referenced() and s.is_global())
    for child in table.get_children():
        yield from _used(child)


def undefined(notebook_cells: Sequence[Cell]) -> dict[str, Cell]:
    """Each name that is used before any cell defines it, with the first cell that uses it."""
    defined: set[str] = set()
    found: dict[str, Cell] = {}
    for cell in notebook_cells:
        defined |= of(cell).defined
        for name in sorted(of(cell).used - defined):
            found.setdefault(name, cell)
    return found


def definition(source: str, name: str) -> ast.FunctionDef | None:
    """The last definition of a function in a cell."""
    return next((f for f in reversed(cells.functions(source)) if f.name == name), None)


def signature(source: str, name: str) -> str | None:
    """The function's name and parameters, such as `rmse(y_true, y_pred)`."""
    function = definition(source, name)
    return f"{name}({ast.unparse(function.args)})" if function else None
