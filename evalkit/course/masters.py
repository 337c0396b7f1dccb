"""From a master to nbgrader's source notebook: grading metadata and ids are derived here."""

import re
from collections import Counter
from pathlib import Path

import jupytext
import nbformat

from evalkit.course import cells
from evalkit.course.cells import Cell, Notebook
from evalkit.course.errors import CourseError

_METADATA = {
    "kernelspec": {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}
_CLOSING = """\
## Check, download, hand in

1. **Check.** Choose *Kernel → Restart Kernel and Run All Cells*. The run stops at the first check
   that does not pass. Then save. The [course index](../index.ipynb) shows where you stand.
2. **Download.** *File → Download* gives you this notebook. On Binder, do it before every break:
   Binder keeps nothing once you leave.
3. **Hand in** the `.ipynb` file itself, not a PDF or HTML export. Grading repeats the checks on
   further inputs, and a person marks the written questions.

Studying alone? Compare your written answers with `model_answer("{number}.1")`, and your code with
`solution("{exercise}")`."""


def read_master(path: Path) -> Notebook:
    """The source notebook of a Jupytext MyST master."""
    notebook = nbformat.v4.new_notebook(metadata=_METADATA)
    for cell in jupytext.reads(path.read_text(encoding="utf-8-sig"), fmt="md:myst").cells:
        cell.metadata.pop("lines_to_next_cell", None)
        cell.source = cell.source.strip("\n")
        notebook.cells.append(cell)
    exercise = next(filter(None, (cells.checked(cell.source) for cell in notebook.cells)), None)
    if exercise:
        number = path.stem.partition("-")[0].lstrip("0")
        closing = _CLOSING.format(number=number, exercise=exercise)
        notebook.cells.append(nbformat.v4.new_markdown_cell(closing))
    annotate(notebook, path.stem)
    return notebook


def annotate(notebook: Notebook, lesson: str) -> None:
    """Give metadata to the answer, test and question cells that have none, and ids to all."""
    task: Cell | None = None
    name = ""
    for number, cell in enumerate(notebook["cells"]):
        where = cells.describe(lesson, number, cell)
        if cell["cell_type"] == "markdown" and cells.TASK_HEADING.search(cell["source"]):
            task = cell
        if cell["cell_type"] == "code" and "BEGIN SOLUTION" in cell["source"]:
            name = next((f.name for f in reversed(cells.functions(cell["source"]))), "")
        if not cells.grading(cell):
            _derive(cell, task, name, where)
        if cells.role(cell) in ("test", "question") and task is not None:
            _settle_points(cell, task)
            task = None
    seen: Counter[str] = Counter()
    for number, cell in enumerate(notebook["cells"]):
        identifier = cells.derived_id(lesson, cell)
        if seen[identifier] and cells.grading(cell).get("grade_id"):
            raise CourseError(f"{cells.describe(lesson, number, cell)} repeats a grade id.")
        cell["id"] = f"{identifier}-{seen[identifier]}" if seen[identifier] else identifier
        seen[identifier] += 1
    notebook["nbformat_minor"] = 5


def _derive(cell: Cell, task: Cell | None, name: str, where: str) -> None:
    source, is_code = cell["source"], cell["cell_type"] == "code"
    solution = "BEGIN SOLUTION" in source
    test = is_code and not solution and bool(cells.checked(source) or "BEGIN HIDDEN" in source)
    if not (solution or test):
        return
    heading = task and cells.TASK_HEADING.search(task["source"])
    if not heading:
        raise CourseError(
            f"{where} needs a heading of its own above it, such as "
            "'### Exercise 3.1 · Recall (2 points)' or '### Question 3.1 · Why? (2 points)'."
        )
    slug = "-".join(re.findall(r"[a-z0-9]+", heading["title"].lower()))
    meta = {"schema_version": 3, "task": False, "solution": solution, "locked": test}
    if solution and is_code:
        meta |= {"grade": False, "grade_id": f"{name or slug}-answer"}
    else:
        grade_id = (cells.checked(source) or f"{slug}-test") if test else slug
        meta |= {"grade": True, "grade_id": grade_id, "points": float(heading["points"])}
    cell["metadata"]["nbgrader"] = nbformat.from_dict(meta)


def _settle_points(cell: Cell, task: Cell) -> None:
    """Points stand in the heading and in the metadata. Whichever was changed, the other follows."""
    heading = cells.TASK_HEADING.search(task["source"])
    assert heading is not None
    meta, written = cells.grading(cell), float(heading["points"])
    points = written if written != cell["metadata"].get("points") else float(meta["points"])
    meta["points"] = cell["metadata"]["points"] = points
    line = f"### {heading['label']} · {heading['title']} ({points:g} point{'s' * (points != 1)})"
    task["source"] = task["source"].replace(heading[0], line)
