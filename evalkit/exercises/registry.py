"""Finding an exercise by its name."""

import importlib
import pkgutil
import re
import runpy
from collections.abc import Iterator, Mapping
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from evalkit.exercises import lessons
from evalkit.exercises.spec import Exercise

#: Set by a course's nbgrader_config.py, so that the seed need not stand in any notebook.
COURSE_VARIABLE = "EVALKIT_COURSE"
SEED_FILE = "seed.txt"
PRIVATE_FOLDER = "exercises"


class UnknownExercise(LookupError):
    """Neither the package nor the course defines an exercise of this name."""


def _defined_in(namespace: Mapping[str, Any]) -> list[Exercise]:
    return [value for value in namespace.values() if isinstance(value, Exercise)]


def module_name(lesson: str) -> str:
    """The module that holds the exercises of a lesson such as "04-averaging"."""
    return f"{lessons.__name__}.{lesson.partition('-')[2].replace('-', '_')}"


def packaged() -> Iterator[Exercise]:
    """The exercises of all lessons."""
    for module in pkgutil.iter_modules(lessons.__path__, lessons.__name__ + "."):
        yield from _defined_in(vars(importlib.import_module(module.name)))


@cache
def _modules_by_exercise() -> dict[str, str]:
    """Read from the modules' text, which is far quicker than importing them all."""
    return {
        name: f"{lessons.__name__}.{file.name.removesuffix('.py')}"
        for file in files(lessons).iterdir()
        if file.name.endswith(".py")
        for name in re.findall(r'Exercise\(\s*"(\w+)"', file.read_text(encoding="utf-8"))
    }


def _likely(name: str) -> Iterator[Exercise]:
    if module := _modules_by_exercise().get(name):
        yield from _defined_in(vars(importlib.import_module(module)))


def private_files(course: Path) -> list[Path]:
    return sorted((course / PRIVATE_FOLDER).glob("*.py"))


def defined_by(path: Path) -> list[Exercise]:
    return _defined_in(runpy.run_path(str(path)))


def private(course: Path) -> Iterator[Exercise]:
    """The exercises that an instructor keeps in a course folder."""
    for path in private_files(course):
        yield from defined_by(path)


def find(name: str, course: Path | None = None) -> Exercise:
    """A course's own exercise takes the place of a packaged one of the same name."""
    for exercises in (private(course) if course else (), _likely(name), packaged()):
        for exercise in exercises:
            if exercise.name == name:
                return exercise
    raise UnknownExercise(f"There is no exercise called {name!r}. Use the name in its check cell.")


def course_seed(course: Path) -> str:
    return (course / SEED_FILE).read_text(encoding="utf-8-sig").strip()
