"""The masters' answers, and the other right answers, for the tests and benchmarks of the checks."""

import ast
import importlib
import linecache
from functools import cache
from pathlib import Path

from evalkit.course import cells
from evalkit.course.masters import read_master
from evalkit.exercises import registry

ROOT = Path(__file__).resolve().parents[2]
LESSONS = [path.stem for path in sorted(ROOT.glob("solutions/[0-9]*.md"))]
#: Its tasks are open and depend on a table, so tests/project has the tests that only it needs.
PROJECT = "14-project"


@cache
def master(lesson):
    return read_master(ROOT / "solutions" / f"{lesson}.md")


def is_practice(name):
    """Whether the exercise is a practice task, whose check fits models or draws plots."""
    return ".practice." in str(registry.module_of(name))


def exercises(lesson):
    return list(registry.packaged(lesson))


def answer_source(notebook, name):
    return next(
        cell["source"]
        for cell in notebook["cells"]
        if cells.grading(cell).get("grade_id") == f"{name}-answer"
    )


def run(source, namespace):
    """Run code as a notebook cell would, with its lines available to tracebacks."""
    filename = f"<cell {hash(source)}>"
    linecache.cache[filename] = (len(source), None, source.splitlines(True), filename)
    exec(compile(source, filename, "exec"), namespace)
    return namespace


def answers_in(notebook):
    """What a notebook's imports and answer cells define. No demonstration is run."""
    namespace = {"__name__": "__main__"}
    for cell in notebook["cells"]:
        if cells.role(cell) == "answer":
            run(cell["source"], namespace)
        elif cells.role(cell) == "demo":
            for statement in cells.statements(cell["source"]):
                if isinstance(statement, ast.Import | ast.ImportFrom):
                    run(ast.unparse(statement), namespace)
    return namespace


def other_answers(lesson, kind):
    """The contents of a lesson's file in `answers` or `blind`."""
    module = registry.module_name(lesson)
    if not (ROOT / "tests" / "lessons" / kind / f"{module}.py").exists():
        return {}
    return vars(importlib.import_module(f"tests.lessons.{kind}.{module}"))


def is_right_only_in_first_release(source):
    """Such an answer passes the checks in courses made then, which lack `keep_arguments=True`."""
    return source.endswith(("__in_place", "__zero_spread"))


def right_answers(lesson, name):
    """Every known right answer to an exercise, by where it comes from."""
    found = {"master": answers_in(master(lesson))[name]}
    found |= {
        key: function
        for key, function in other_answers(lesson, "answers").items()
        if key.startswith(f"{name}__")
    }
    if blind := other_answers(lesson, "blind").get(name):
        found["blind"] = blind
    return found
