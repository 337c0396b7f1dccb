"""The points that a heading shows are the points that its cells carry."""

import copy

import pytest

from evalkit.course import cells
from evalkit.course.errors import CourseError
from evalkit.course.masters import annotate
from evalkit.course.student_copy import for_students
from tests import notebooks as nb
from tests.lessons.support import LESSONS

ANSWER = "def f():\n    ### BEGIN SOLUTION\n    return 1\n    ### END SOLUTION"
TEST = 'check("f", f)'
ESSAY = "=== BEGIN SOLUTION ===\nBecause.\n=== END SOLUTION ==="


def cell(text):
    if isinstance(text, dict):
        return text
    return nb.code(text) if text.startswith(("def ", "check", "assert")) else nb.markdown(text)


def annotated(*texts):
    notebook = {"cells": [cell(text) for text in texts], "metadata": {}, "nbformat": 4}
    annotate(notebook, "lesson")
    again = copy.deepcopy(notebook)
    annotate(again, "lesson")
    assert again == notebook
    return notebook


def points(notebook):
    metadata = map(cells.grading, notebook["cells"])
    return {meta["grade_id"]: meta["points"] for meta in metadata if meta.get("grade")}


def from_the_panel(name, worth):
    """A test cell as nbgrader's Create Assignment panel makes it."""
    meta = {"grade": True, "solution": False, "locked": True, "grade_id": name, "points": worth}
    return nb.code("assert True") | {"metadata": {"nbgrader": meta}}


@pytest.mark.parametrize(
    ("heading", "worth"),
    [
        ("### Exercise 3.4 · Specificity (5 points) ", 5),
        ("### Exercise 3.4 · Specificity (5 points)\r\nText", 5),
        ("### Exercise 3.4: Specificity (5 points)", 5),
        ("### Exercise 3.4 - Specificity (5 Points):", 5),
        ("## Exercise 3.4 — Specificity [5 pts]", 5),
        ("#### Exercise 3.4. Specificity (2,5 points)", 2.5),
        ("  ###  Exercise 3.4 Specificity ( .5 pt. ) ###", 0.5),
        ("### **Exercise 3.4: Specificity (5 marks)**", 5),
        ("### Exercise 3.4·Specificity\xa0(5\xa0points)", 5),
        ("### Exercise 3.4: Specificity – 5 points", 5),
        ("### Exercise 3.4: Specificity, 1,5 points", 1.5),
    ],
)
def test_spellings_that_are_read(heading, worth):
    notebook = annotated(heading, ANSWER, TEST)
    assert points(notebook) == {"f": worth}
    assert notebook["cells"][0]["source"] == heading
    found = cells.TASK_HEADING.search(heading)
    assert (found["label"], found["title"]) == ("Exercise 3.4", "Specificity")


@pytest.mark.parametrize(
    ("heading", "grade_id"),
    [
        ("### Question 2 (3 points)", "2"),
        ("### Question 2 · Почему? (3 points)", "question-2"),
        ("### Question 2: part · Fit 4 points (of 5) (3 points)", "fit-4-points-of-5"),
    ],
)
def test_a_question_always_gets_a_grade_id(heading, grade_id):
    assert points(annotated(heading, ESSAY)) == {grade_id: 3}


@pytest.mark.parametrize(
    "heading",
    [
        "### Exercise 1.1 · Mean (five points)",
        "### Exercise 1.1 · Mean (1/2 point)",
        "### Exercise 1.1 · Mean (2+3 points)",
        "### Exercise 1.1 · Mean (1,000 points)",
        "### Exercise 1.1 · Mean. Points: 5",
        "### Exercise 1.1 · Mean (5 bonus points)",
        "### Exercise 1.1 (5 points): Mean",
        "###Exercise 1.1 · Mean (5 points)",
        "### Excercise 1.1 · Mean (5 points)",
        "**Exercise 1.1 (5 points)** Write it.",
        "<h3>Exercise 1.1 · Mean (5 points)</h3>",
        "Exercise 1.1 · Mean (5 points)\n---",
    ],
)
def test_an_edit_that_cannot_be_read_is_refused_by_name(heading):
    notebook = annotated("### Exercise 1.1 · Mean (1 point)", ANSWER, TEST)
    notebook["cells"][0]["source"] = heading
    with pytest.raises(CourseError, match="lesson, cell 1: the heading") as refusal:
        annotate(notebook, "lesson")
    assert heading.splitlines()[0] in str(refusal.value)


@pytest.mark.parametrize(
    "texts",
    [
        ["### Question 1 · A (2 points)"],
        ["### Question 1 · A (2 points)", "### Question 2 · B (2 points)", ESSAY],
        ["### Question 1 · A (2 points)\n### Question 2 · B (2 points)", ESSAY],
        ["### Question 1 · A (2 points)", "### Exercise 2", from_the_panel("t", 2)],
        ["### Question 1 · A (2 points)", ANSWER, ANSWER.replace("f()", "g()")],
        ["### Exercise 1 · A (2 points)", ANSWER],
        ["### Exercise 1 · A (2 points)", ANSWER, "assert f() == 1"],
        ["## Part A (3 points)", "### Question 1 · A (2 points)", ESSAY],
        ["### Exercise 1 · A (4 points)", from_the_panel("a", 2), from_the_panel("b", 3)],
    ],
)
def test_points_that_no_cell_carries_are_refused(texts):
    with pytest.raises(CourseError, match=r"cell 1: the heading '#+ \w+ [1A].*' shows"):
        annotated(*texts)


def test_totals_and_headings_that_are_no_tasks_are_accepted():
    notebook = annotated(
        "## Exercise 1: Metrics (7 points)",
        "### Exercise 1a · A (5 points)\n### A curve through 5 points\n#### Fit (100 data points)",
        *(from_the_panel("x", 2), from_the_panel("y", 3)),
        "```python\n# Exercise 9 · Z (9 points)\n```\n<!--\n### Question 9 · Z (9 points)\n-->",
        "### Question 1b · B (2 points)",
        "### Hint",
        ESSAY.replace("Because.", "#### The first reason (1 point)"),
        "## Problem 2 (1 point)",
        from_the_panel("c", 1),
    )
    assert points(notebook) == {"x": 2, "y": 3, "b": 2, "c": 1}


def test_a_question_with_a_code_answer_is_marked_by_a_person():
    notebook = annotated("### Question 1 · Plot it (3 points)", ANSWER)
    assert points(notebook) == {"f-answer": 3}
    released = for_students(notebook, "lesson")["cells"][1]
    assert (cells.role(released), "return 1" in released["source"]) == ("question", False)
    assert points(annotated("### Question 1 · Tested (3 points)", ANSWER, TEST)) == {"f": 3}


def test_a_code_answer_of_an_earlier_version_gains_its_points_and_keeps_its_ids():
    meta = {"grade": False, "solution": True, "locked": False, "grade_id": "f-answer"}
    answer = nb.code(ANSWER) | {"metadata": {"nbgrader": meta}}
    identifier = cells.derived_id("lesson", answer)
    notebook = annotated("### Question 1 · Plot it (3 points)", answer)
    assert (points(notebook), notebook["cells"][1]["id"]) == ({"f-answer": 3}, identifier)


def test_the_heading_and_the_panel_follow_each_other():
    notebook = annotated("## Exercise 1: Mean (1 point) ", ANSWER, TEST)
    heading, _, test = notebook["cells"]
    cells.grading(test)["points"] = 2.5
    annotate(notebook, "lesson")
    assert heading["source"] == "## Exercise 1: Mean (2.5 points) "
    heading["source"] = "### Exercise 1 - Mean (4 pts)"
    annotate(notebook, "lesson")
    assert points(notebook) == {"f": 4}


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_source_notebook_opens_unchanged(lesson):
    notebook = cells.read(nb.paths(lesson)[0])
    annotate(notebook, lesson)
    assert notebook == cells.read(nb.paths(lesson)[0])
