"""What the cells of a lesson are, read from notebook JSON without any heavy import."""

import ast
import hashlib
import json
import re
import threading
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

Cell = dict[str, Any]
Notebook = dict[str, Any]
Role = Literal["answer", "test", "question", "demo", "prose"]

TASK_HEADING = re.compile(
    r"^### (?P<label>(?:Exercise|Question)[^·\n]*) · (?P<title>.+) "
    r"\((?P<points>\d+(?:\.\d+)?) points?\)$",
    re.MULTILINE,
)
_PARSING = threading.Lock()  # In Python 3.11, two threads that parse at once can both fail.
DERIVED_ID = re.compile(r"ek-[0-9a-f]{12}(-\d+)?")


def read(path: Path) -> Notebook:
    """A notebook that is known to be well formed, with each source as one string."""
    notebook = json.loads(path.read_bytes())
    for cell in notebook["cells"]:
        cell["source"] = "".join(cell["source"])
    return notebook


def grading(cell: Cell) -> dict[str, Any]:
    """The cell's nbgrader metadata."""
    return cell["metadata"].get("nbgrader") or {}


def role(cell: Cell) -> Role:
    """A question is any cell that a person marks."""
    meta = grading(cell)
    if meta.get("task") or (meta.get("grade") and meta.get("solution")):
        return "question"
    if meta.get("grade"):
        return "test"
    if meta.get("solution"):
        return "answer"
    return "demo" if cell["cell_type"] == "code" else "prose"


def derived_id(lesson: str, cell: Cell) -> str:
    """An id that depends only on the lesson and the cell's grade id or, failing that, its text."""
    key = grading(cell).get("grade_id") or cell["source"]
    return "ek-" + hashlib.sha256(f"{lesson}/{key}".encode()).hexdigest()[:12]


@lru_cache(maxsize=256)
def statements(source: str) -> list[ast.stmt]:
    """The top-level statements of plain Python; none if it is enormous or does not parse."""
    try:
        with _PARSING:
            return ast.parse(source).body if len(source) < 100_000 else []
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []


def check_call(statement: ast.stmt) -> tuple[str, str, bool] | None:
    """The exercise, the function and whether it is hidden, if this is a call of `check`."""
    match statement:
        case ast.Expr(ast.Call(ast.Name("check"), [ast.Constant(str(name)), function], keywords)):
            hidden = any(k.arg == "hidden" and ast.unparse(k.value) == "True" for k in keywords)
            return name, ast.unparse(function), hidden
    return None


def checked(source: str) -> str | None:
    """The exercise that a cell checks."""
    return next((call[0] for s in statements(source) if (call := check_call(s))), None)


def functions(source: str) -> list[ast.FunctionDef]:
    return [s for s in statements(source) if isinstance(s, ast.FunctionDef)]


def is_blank(function: ast.FunctionDef) -> bool:
    """Whether a function is still only its docstring and the `raise` that it came with."""
    body = function.body[ast.get_docstring(function, clean=False) is not None :]
    return len(body) == 1 and isinstance(body[0], ast.Raise) and "NotImpl" in ast.dump(body[0])


def describe(lesson: str, number: int, cell: Cell) -> str:
    """A cell's name in an error message."""
    return f"{lesson}, cell {number + 1} ({cell['source'].strip().partition(chr(10))[0][:50]!r})"


def dumps(notebook: Notebook) -> str:
    return json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False) + "\n"
