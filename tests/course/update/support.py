"""A small lesson, and ways to revise it and to work in it. All of it is model-written."""

import copy
import json
from functools import cache

from evalkit.course import cells
from evalkit.course.masters import annotate
from evalkit.course.student_copy import for_students
from evalkit.course.update import merging
from tests import notebooks as nb

NAME = "01-sums"


def prose(text):
    return (("markdown", text),)


def demo(code):
    return (("code", code),)


def exercise(name, points=2, parameters="a, b", task="Combine the two numbers."):
    return (
        ("markdown", f"### Exercise · Write {name} ({points} points)\n\n{task}"),
        (
            "code",
            f"def {name}({parameters}):\n"
            "    ### BEGIN SOLUTION\n    return a + b\n    ### END SOLUTION",
        ),
        (
            "code",
            f"assert {name}(1, 2)\n"
            f"### BEGIN HIDDEN TESTS\nassert {name}(3, 4) == 7\n### END HIDDEN TESTS",
        ),
    )


def question(title, points=2, task="Explain it in a sentence."):
    return (
        ("markdown", f"### Question · {title} ({points} points)\n\n{task}"),
        ("markdown", "=== BEGIN SOLUTION ===\nBecause.\n=== END SOLUTION ==="),
    )


PARTS = {
    "opening": prose("# Sums\n\nAdding numbers is useful.\nThis lesson shows several methods."),
    "imports": demo("import math"),
    "data": demo("values = [1, 2, 3]\nscale = 10"),
    "total": demo("print(sum(values) * scale)"),
    "other": demo("print(math.pi)"),
    "plus": exercise("plus"),
    "middle": prose("## Order\n\nSwapping the terms changes nothing.\nMathematicians say commute."),
    "why": question("Why"),
    "aside": prose("Calculators round their results.\nExpect tiny errors with fractions."),
    "more": exercise("more"),
    "how": question("How"),
    "closing": prose("## Summary\n\nYou have finished, well done."),
}


def revised(order=None, **changes):
    """The lesson's parts with some replaced, or with None removed. `order` names them all."""
    parts = PARTS | changes
    return tuple(cell for key in order or parts for cell in parts[key] or ())


@cache
def _built(parts):
    made = [nb.code(text) if kind == "code" else nb.markdown(text) for kind, text in parts]
    source = {"cells": made, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}
    annotate(source, NAME)
    return json.dumps([source, for_students(source, NAME)])


def built(parts=None):
    """The source notebook and the students' one."""
    return json.loads(_built(parts or revised()))


def at(notebook, text):
    """The position of the first cell that holds this text."""
    return next(i for i, cell in enumerate(notebook["cells"]) if text in cell["source"])


def cell(notebook, text):
    return notebook["cells"][at(notebook, text)]


def add(notebook, below, *new):
    position = at(notebook, below) + 1
    notebook["cells"][position:position] = new


def texts(notebook):
    return [cell["source"] for cell in notebook["cells"]]


def stripped(notebook):
    """Without ids and metadata, as some platforms save a notebook."""
    notebook = copy.deepcopy(notebook) | {"metadata": {}, "nbformat_minor": 0}
    for each in notebook["cells"]:
        each.pop("id", None)
        each["metadata"] = {}
    return notebook


def saved(notebook):
    return merging.parse(cells.dumps(notebook).encode())
