"""From a master to nbgrader's source notebook: grading metadata and ids are derived here."""

import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from evalkit.course import cells
from evalkit.course.cells import Cell, Notebook
from evalkit.course.errors import CourseError
from evalkit.course.headings import Heading, headings

_METADATA = {
    "kernelspec": {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}
_EXAMPLES = "'### Exercise 3.1 · Recall (2 points)' or '### Question 3.1 · Why? (2 points)'"
_RULE = """\
**A rule for all exercises:** your function must not change its arguments, and the checks test this.
For example, `y -= 1` and `y.sort()` change the array `y` that the caller passed in. `y = y - 1` and
`np.sort(y)` make a new array, so they are safe."""
_REMINDER = "In every exercise, your function must not change its arguments."
_CLOSING = """\
## Check, download, hand in

1. **Check.** Choose *Kernel → Restart Kernel and Run All Cells*. The run continues after a check
   that does not pass, so read the result of every check. Then save. The
   [course index](../index.ipynb) lists what is left to do.
2. **Download.** *File → Download* gives you this notebook. If you work online on Binder,
   download before every break: Binder keeps nothing once you leave.
3. **Hand in** the `.ipynb` file itself, not a PDF or HTML export. Grading repeats the checks on
   further inputs, and a person marks the written questions.

Studying alone? Compare your written answers with `model_answer("{number}.1")`, and your code with
`solution("{exercise}")`."""
_OPTIONAL = """

A task whose heading shows **0 points** is optional. The lesson is complete without it, and its
check may say *not attempted*."""


def read_master(path: Path) -> Notebook:
    """The source notebook of a Jupytext MyST master."""
    import jupytext
    import nbformat

    notebook = nbformat.v4.new_notebook(metadata=_METADATA)
    for cell in jupytext.reads(path.read_text(encoding="utf-8-sig"), fmt="md:myst").cells:
        cell.metadata.pop("lines_to_next_cell", None)
        cell.source = cell.source.strip("\n")
        notebook.cells.append(cell)
    exercise = next(filter(None, (cells.checked(cell.source) for cell in notebook.cells)), None)
    if exercise:
        number = path.stem.partition("-")[0].lstrip("0")
        rule = nbformat.v4.new_markdown_cell(_RULE if number == "1" else _REMINDER)
        notebook.cells.insert(_first_exercise(notebook.cells), rule)
        closing = _CLOSING.format(number=number, exercise=exercise)
        closing += _OPTIONAL * any(h.task and not h.points for h in headings(notebook.cells))
        _end_main_path(notebook.cells, closing)
    annotate(notebook, path.stem)
    return notebook


def _end_main_path(everything: list[Cell], closing: str) -> None:
    """Put the closing section above the optional ones that follow the last task with points."""
    from nbformat.v4 import new_markdown_cell

    found = list(headings(everything))
    last = max((i for i, heading in enumerate(found) if heading.task and heading.points), default=0)
    optional = next((heading for heading in found[last:] if heading.starts_optional_section), None)
    if optional is None:
        everything.append(new_markdown_cell(closing))
        return
    above, line, below = everything[optional.position]["source"].partition(optional.line)
    texts = filter(None, [above.strip(), closing, line + below])
    everything[optional.position : optional.position + 1] = map(new_markdown_cell, texts)


def _first_exercise(everything: list[Cell]) -> int:
    """The position of the last task heading above the first check."""
    check = next(i for i, cell in enumerate(everything) if cells.checked(cell["source"]))
    return max((h.position for h in headings(everything[:check]) if h.task), default=check)


def annotate(notebook: Notebook, lesson: str) -> None:
    """Give metadata to the answer, test and question cells that have none, and ids to all.

    Raises CourseError unless the cells carry all the points that the headings show.
    """
    everything: list[Cell] = notebook["cells"]
    found = list(headings(everything))
    tasks = {h: _below(h, found, everything, _ends_task) for h in found if h.task}
    for heading, task in tasks.items():
        _derive_task(task, heading)
    for number, cell in enumerate(everything):
        if _needs_metadata(cell):
            where = cells.describe(lesson, number, cell)
            raise CourseError(f"{where} needs a heading of its own above it, such as {_EXAMPLES}.")
    # A section's total is checked last, because a task's heading can change its cell's points.
    unsettled = [h for h in found if h not in tasks or not _settle_points(tasks[h], h)]
    for heading in unsettled:
        if any(map(_is_graded, tasks.get(heading, []))):
            _check_total(tasks[heading], heading, lesson)
        elif heading.shows_points:
            _check_total(_below(heading, found, everything, _ends_section), heading, lesson)
    _give_ids(everything, lesson)
    notebook["nbformat_minor"] = 5


def _below(
    heading: Heading,
    found: list[Heading],
    everything: list[Cell],
    ends: Callable[[Heading, Heading], bool],
) -> list[Cell]:
    """The cells from the heading's own to that of the first later heading that `ends` it."""
    later = found[found.index(heading) + 1 :]
    end = next((other.position for other in later if ends(other, heading)), None)
    return everything[heading.position : end]


def _ends_section(later: Heading, heading: Heading) -> bool:
    return later.level <= heading.level


def _ends_task(later: Heading, heading: Heading) -> bool:
    """Only another task ends a task. A heading such as "### Hint" does not."""
    looks_like_a_task = later.names_task or later.shows_points
    return later.task is not None or (looks_like_a_task and _ends_section(later, heading))


def _is_graded(cell: Cell) -> bool:
    return cells.role(cell) in ("test", "question")


def _total(section: list[Cell]) -> float:
    points = (cells.grading(cell).get("points", 0) for cell in section if _is_graded(cell))
    return round(sum(map(float, points)), 6)


def _needs_metadata(cell: Cell) -> bool:
    source = cell["source"]
    is_test = cell["cell_type"] == "code" and (cells.checked(source) or "BEGIN HIDDEN" in source)
    return not cells.grading(cell) and bool("BEGIN SOLUTION" in source or is_test)


def _derive_task(task: list[Cell], heading: Heading) -> None:
    """Give metadata to a task's cells, up to the first one that carries points."""
    assert heading.task is not None
    slug = _slug(heading.task["title"]) or _slug(heading.task["label"])
    for cell in task:
        if _needs_metadata(cell):
            cell["metadata"]["nbgrader"] = _metadata(cell, slug, heading.points)
        if _is_graded(cell):
            return
    # A question whose answer is one code cell, with no test, is marked by a person.
    answers = [cell for cell in task if cells.role(cell) == "answer"]
    if heading.task["label"].lower().startswith("question") and len(answers) == 1:
        cells.grading(answers[0]).update(grade=True, points=heading.points)


def _slug(text: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", text.lower()))


def _metadata(cell: Cell, slug: str, points: float | None) -> dict[str, object]:
    source = cell["source"]
    is_solution = "BEGIN SOLUTION" in source
    meta = {"schema_version": 3, "task": False, "solution": is_solution, "locked": not is_solution}
    if is_solution and cell["cell_type"] == "code":
        name = next((function.name for function in reversed(cells.functions(source))), slug)
        return {**meta, "grade": False, "grade_id": f"{name}-answer"}
    grade_id = slug if is_solution else cells.checked(source) or f"{slug}-test"
    return {**meta, "grade": True, "grade_id": grade_id, "points": points}


def _settle_points(task: list[Cell], heading: Heading) -> bool:
    """Make the heading and the task's cell agree. False if no single cell carries its points.

    The cell remembers the points that they last agreed on, which shows which one was edited.
    """
    graded = [cell for cell in task if _is_graded(cell)]
    if not graded or (len(graded) > 1 and "points" not in graded[0]["metadata"]):
        return False
    meta, memory = cells.grading(graded[0]), graded[0]["metadata"]
    points = float(meta["points"]) if heading.points == memory.get("points") else heading.points
    assert points is not None
    meta["points"] = memory["points"] = points
    if points != heading.points:
        task[0]["source"] = task[0]["source"].replace(heading.line, heading.with_points(points))
    return True


def _check_total(section: list[Cell], heading: Heading, lesson: str) -> None:
    """Any other heading that shows points must show the total of the cells below it."""
    total = _total(section)
    if heading.points == total:
        return
    where = f"{lesson}, cell {heading.position + 1}: the heading {heading.line.strip()!r}"
    if heading.points is None:
        raise CourseError(f"{where} has points that evalkit cannot read. Write it as {_EXAMPLES}.")
    if total:
        raise CourseError(
            f"{where} shows {heading.points:g} points, but the cells below it carry {total:g}. "
            f"Correct the heading, or give each of these cells a heading such as {_EXAMPLES}."
        )
    raise CourseError(
        f"{where} shows points, but no cell below it carries them. An Exercise or a Challenge "
        "needs a test cell that calls `check` or has hidden-test markers. A Question needs one "
        "answer cell with solution markers. Add that cell, or take the points out of the heading."
    )


def _give_ids(everything: list[Cell], lesson: str) -> None:
    seen: Counter[str] = Counter()
    for number, cell in enumerate(everything):
        identifier = cells.derived_id(lesson, cell)
        if seen[identifier] and cells.grading(cell).get("grade_id"):
            raise CourseError(f"{cells.describe(lesson, number, cell)} repeats a grade id.")
        cell["id"] = f"{identifier}-{seen[identifier]}" if seen[identifier] else identifier
        seen[identifier] += 1
