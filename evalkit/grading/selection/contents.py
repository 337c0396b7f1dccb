"""What a handed-in file holds, as far as that decides whether it counts."""

import re
from collections.abc import Mapping
from enum import Enum
from functools import cached_property
from typing import NamedTuple

from evalkit import content
from evalkit.course.paths import Course
from evalkit.grading.lesson import Lesson, normalise_code
from evalkit.grading.model import Limits, digest
from evalkit.grading.run import reading
from evalkit.grading.run.reading import Cause, StudentCell
from evalkit.grading.run.repair import repair
from evalkit.grading.selection.history import File

_NOTEBOOK_NAME = re.compile(r"\.(ipynb|zip)\b", re.IGNORECASE)


class Kind(Enum):
    """In the order in which they best explain why a student has no grade."""

    DAMAGED = "a notebook or zip that cannot be read"
    NOTEBOOK = "a notebook of a lesson"
    SOLUTION = "a solution notebook"
    EXPORT = "a PDF or HTML page"
    FOREIGN = "a notebook of no lesson"
    OTHER = "any other file"
    EMPTY_NOTEBOOK = "a notebook with nothing in its cells"


class Work(NamedTuple):
    """Digests of what a student wrote for one lesson. A blank notebook has no answers."""

    answers: frozenset[str]
    other_code: frozenset[str]


class Contents(NamedTuple):
    kind: Kind
    work: dict[str, Work]  #: By lesson. Empty unless the file can be graded.
    problem: str = ""  #: Why it cannot be graded. Completes "The file ...".
    meant_for: str = ""  #: The lesson that an unreadable file's beginning or name shows.
    loads_notebooks: bool = False  #: Its code names an .ipynb file.

    @property
    def attempted(self) -> list[str]:
        """The lessons that the file is an attempt at, whether or not it can be read."""
        if self.meant_for:
            return [self.meant_for]
        return [lesson for lesson, work in self.work.items() if work.answers]


class Reader:
    """Reads files. It also knows evalkit's lessons that the course does not have yet."""

    def __init__(self, course: Course, lessons: Mapping[str, Lesson], limits: Limits) -> None:
        self.course, self.lessons, self.limits = course, lessons, limits
        self._packaged = content.notebooks(content.root() / "notebooks")
        own = sorted(lessons.keys() - self._packaged.keys())
        self._shared_basis = digest([own, float(limits.notebook_mb)])

    def basis(self, contents: Contents) -> str:
        """What a reading depends on besides the file. It is repeated when this changes."""
        named = (self.lessons.get(name) for name in contents.work or [contents.meant_for])
        return self._shared_basis + "".join(lesson.layout if lesson else "" for lesson in named)

    @cached_property
    def _left_out(self) -> list[Lesson]:
        return [Lesson(path) for name, path in self._packaged.items() if name not in self.lessons]

    def examine(self, file: File) -> Contents:
        if file.problem:
            kind = Kind.DAMAGED if _NOTEBOOK_NAME.search(file.name) else Kind.OTHER
            return self._unreadable(file, kind, file.problem)
        try:
            cells = reading.read(self.course.root / file.kept, self.limits)
        except reading.Unreadable as error:
            return self._unreadable(file, _kind(error.cause, file.name), str(error))
        if not any(cell.source.strip() for cell in cells):
            return Contents(Kind.EMPTY_NOTEBOOK, {}, "is a notebook with nothing in it")
        try:
            lessons = self._recognise(cells)
        except reading.Unreadable as error:
            return Contents(Kind.FOREIGN, {}, str(error))
        code = "\n".join(cell.source for cell in cells if cell.is_code)
        is_solution = "### BEGIN HIDDEN TESTS" in code and "### BEGIN SOLUTION" in code
        work = {lesson.name: _work(lesson, cells) for lesson in lessons}
        kind = Kind.SOLUTION if is_solution else Kind.NOTEBOOK
        return Contents(kind, work, loads_notebooks=".ipynb" in code)

    def _recognise(self, cells: list[StudentCell]) -> list[Lesson]:
        try:
            found = reading.recognise(cells, self.lessons.values())
        except reading.Unreadable:
            found = reading.recognise(cells, self._left_out)
        return [lesson for lesson, _ in found]

    def _unreadable(self, file: File, kind: Kind, problem: str) -> Contents:
        lesson = None
        if file.kept and kind is not Kind.OTHER:
            known = [*self.lessons.values(), *self._left_out]
            lesson = reading.guess_lesson(self.course.root / file.kept, file.place, known)
        return Contents(kind, {}, problem, lesson.name if lesson else "")


def _kind(cause: Cause, name: str) -> Kind:
    if cause is Cause.EXPORT and not name.lower().endswith(".ipynb"):
        return Kind.EXPORT
    return Kind.DAMAGED if _NOTEBOOK_NAME.search(name) else Kind.OTHER


def _work(lesson: Lesson, cells: list[StudentCell]) -> Work:
    repaired = repair(lesson, cells)
    answers = (
        digest([lesson.grade_id(position), lesson.comparable(position, text)])
        for position, text in repaired.answers.items()
        if position not in repaired.elsewhere
    )
    scratch = (normalise_code(step.source) for step in repaired.steps if not step.answers)
    return Work(frozenset(answers), frozenset(map(digest, set(scratch) - lesson.given_code)))
