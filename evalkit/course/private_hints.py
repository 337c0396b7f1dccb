"""Putting the hints of an instructor's own exercises into the students' notebook.

They go into the metadata of the exercise's check cell, so they reach students wherever the notebook
does. Nothing else of a private exercise leaves the course folder.
"""

from evalkit.course import cells, files
from evalkit.course.cells import Notebook
from evalkit.course.errors import CourseError
from evalkit.course.paths import Course
from evalkit.exercises import registry
from evalkit.kernel.outline import HINTS

Hints = dict[str, list[str]]


def of_course(course: Course) -> Hints:
    """The hints by exercise. If two files define an exercise, the first counts, as in grading."""
    hints: Hints = {}
    for path in registry.private_files(course.root):
        try:
            for exercise in registry.defined_by(path):
                hints.setdefault(exercise.name, list(exercise.hints))
        except Exception as error:  # The file is the instructor's own code.
            raise CourseError(
                f"{path} cannot be run: {type(error).__name__}: {error}. "
                f"Correct it, or move it out of {path.parent}."
            ) from error
    return hints


def refresh(course: Course) -> None:
    """Update the hints in the release. They can change while the source notebook does not."""
    hints = of_course(course)
    for lesson in course.lessons():
        try:
            if not hints and f'"{HINTS}": {{'.encode() not in course.release(lesson).read_bytes():
                continue
            released, source = cells.read(course.release(lesson)), cells.read(course.source(lesson))
        except (OSError, ValueError, KeyError):
            continue  # The release is about to be written, or the source to be reported.
        if attach(released, source, hints):
            files.write(course.release(lesson), cells.dumps(released))


def attach(released: Notebook, source: Notebook, hints: Hints) -> bool:
    """Give each check cell the hints of the exercises that it checks. True if any changed."""
    tests = (cell for cell in source["cells"] if cells.role(cell) == "test")
    checked = {cells.grading(cell).get("grade_id"): _checked(cell["source"]) for cell in tests}
    changed = False
    for cell in released["cells"]:
        names = checked.get(cells.grading(cell).get("grade_id"), [])
        wanted = {name: hints[name] for name in names if name in hints}
        changed |= cell["metadata"].pop(HINTS, {}) != wanted
        if wanted:
            cell["metadata"][HINTS] = wanted
    return changed


def _checked(code: str) -> list[str]:
    return [call[0] for call in map(cells.check_call, cells.statements(code)) if call]
