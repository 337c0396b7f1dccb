"""The students' version of a source notebook, and the proof that nothing private is left in it."""

import ast
import copy
import difflib
import re
from typing import Any

import nbformat
from nbgrader import preprocessors as steps
from nbgrader.utils import compute_checksum

from evalkit.course import cells
from evalkit.course.cells import Cell, Notebook
from evalkit.course.errors import CourseError

_MARKERS = [
    f"{edge} {region}"
    for edge in ("BEGIN", "END")
    for region in ("SOLUTION", "HIDDEN TESTS", "MARK SCHEME")
]


def _apply(notebook: Notebook, lesson: str, *kinds: Any) -> Notebook:
    result = nbformat.from_dict(copy.deepcopy(notebook))
    for step in (kind() for kind in kinds):
        for number, cell in enumerate(result.cells):
            try:
                step.preprocess_cell(cell, {"language": "python"}, number)
            except RuntimeError as error:
                raise CourseError(f"{cells.describe(lesson, number, cell)}: {error}") from None
    return result


def without_solutions(source: Notebook, lesson: str) -> Notebook:
    """What nbgrader keeps in its gradebook: blank answers, but all tests."""
    kinds = steps.LockCells, steps.ClearSolutions, steps.ClearOutput, steps.ComputeChecksums
    return _apply(source, lesson, *kinds)


def for_students(source: Notebook, lesson: str) -> Notebook:
    """The same steps as `nbgrader generate_assignment`, which lets a misspelt marker through."""
    kinds = steps.ClearHiddenTests, steps.ClearMarkScheme, steps.ComputeChecksums
    notebook = _apply(without_solutions(source, lesson), lesson, *kinds)
    notebook["metadata"].pop("widgets", None)
    stubs: set[str] = set()
    for number, cell in enumerate(notebook["cells"]):
        if cells.role(cell) == "answer":
            stubs |= {f.name for f in cells.functions(cell["source"]) if _is_stub(f)}
        if leak := _leak(cell, stubs):
            raise CourseError(f"{cells.describe(lesson, number, cell)} would show students {leak}.")
    return notebook


def _is_stub(function: ast.FunctionDef) -> bool:
    return ast.unparse(function.body[-1]) == "raise NotImplementedError()"


def _leak(cell: Cell, stubs: set[str]) -> str | None:
    source = cell["source"]
    for line in source.splitlines():
        words = line.strip("#=*<!->/ \t")
        marked = words.isupper() or line.lstrip().startswith(("###", "==="))
        if marked and difflib.get_close_matches(words.upper(), _MARKERS, cutoff=0.8):
            return f"what follows the misspelt marker {line.strip()!r}"
    if re.search(r"(?im)^\W*rubric\W*$", source):
        return "a rubric: put it between the solution markers"
    for call in filter(None, map(cells.check_call, cells.statements(source))):
        _, function, hidden = call
        if hidden:
            return "a hidden check: put it between the hidden-test markers"
        if function not in stubs:
            return f"the solution of `{function}`: its body must end between solution markers"
    return None


def is_untouched(notebook: Notebook, lesson: str) -> bool:
    """Whether every cell still says what some build wrote. Outputs do not count."""
    for cell in nbformat.from_dict(notebook).cells:
        if checksum := cells.grading(cell).get("checksum"):
            if checksum != compute_checksum(cell):
                return False
        elif cell.source and not cell.get("id", "").startswith(cells.derived_id(lesson, cell)):
            return False
    return True
