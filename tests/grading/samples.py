"""Results to give to the pages, the tables, the workbook and the gradebooks."""

import base64
import io

from PIL import Image

from evalkit.grading.model import Item, Question, Result, Student
from tests.grading.platforms import FORMATS, GRADE_CELL, read_rows

LESSON = "03-precision-recall"
QUESTION = Question(
    LESSON,
    "which_measure",
    "Which measure matters?",
    "A clinic screens for a rare disease. Which measure should it watch, and why?",
    "Recall, since a missed case costs more than a second test.",
    "1 point: names recall.\n1 point: compares the costs of the two errors.",
    2,
)


def exercise(name="recall", state="passed", **fields):
    score = 4 if state == "passed" else 0
    return Item(
        name, "exercise", f"Write `{name}`", "Two kinds of error", 4, score, state, **fields
    )


def essay(answer="Recall.", score=None, state="answered", **fields):
    name, title = QUESTION.name, QUESTION.title
    return Item(name, "question", title, "Costs", 2, score, state, answer, **fields)


def picture(width=40, height=30):
    """A PNG image as a `data:` URI."""
    png = io.BytesIO()
    Image.new("RGB", (width, height), "teal").save(png, "PNG")
    return "data:image/png;base64," + base64.b64encode(png.getvalue()).decode()


def result(student, *items, status=None, lesson=LESSON, **fields):
    """A result out of 10, with the status that its items imply."""
    if isinstance(student, str):
        student = Student(student, student)
    waiting = any(item.score is None for item in items)
    status = status or ("needs-marking" if waiting else "graded" if items else "needs-review")
    return Result(student, lesson, status, 8, 10, list(items), **fields)


def scored(student, total, **fields):
    """A final grade of `total` out of 10 or, for None, one that awaits marking."""
    return result(student, essay(score=total), **fields)


def after_import(platform, gradebook, filled, **form):
    """Each student's cell in the lesson's column, once the platform has imported `filled`.

    `gradebook` is a file from `platforms.gradebook`, which `filled` was made from.
    """
    top, column = GRADE_CELL[platform]
    old, new = (read_rows(path, **form or FORMATS[platform]) for path in (gradebook, filled))
    key = {"canvas": "ID", "moodle": old[0][0]}.get(platform, "Username")
    grades = {row[new[0].index(key)]: row[new[0].index(old[0][column])] for row in new[top:]}
    return [grades.get(row[old[0].index(key)], row[column]) for row in old[top:]]
