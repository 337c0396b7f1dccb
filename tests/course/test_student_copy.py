"""What the students' notebook may hold, and the forms of `check`."""

import pytest

from evalkit.course import cells
from evalkit.course.errors import CourseError
from evalkit.course.masters import annotate
from evalkit.course.student_copy import for_students
from tests import notebooks as nb

ANSWER = "def f():\n    ### BEGIN SOLUTION\n    return 1\n    ### END SOLUTION"


def released(*own, **metadata):
    notebook = {"cells": list(own), "metadata": metadata, "nbformat": 4}
    annotate(notebook, "lesson")
    return for_students(notebook, "lesson")


def exercise(visible, hidden="pass"):
    test = f"{visible}\n### BEGIN HIDDEN TESTS\n{hidden}\n### END HIDDEN TESTS"
    return nb.markdown("### Exercise 1 · A (1 point)"), nb.code(ANSWER), nb.code(test)


@pytest.mark.parametrize(
    "call",
    [
        'check("x", f, hidden=True)',
        'check("x", function=f, hidden=True)',
        'check(name="x", function=f, hidden=True)',
        'check(hidden=1, function=f, name="x")',
        'evalkit.exercises.check(\n    "x", f, hidden=True,\n)',
    ],
)
def test_forms_of_a_hidden_check(call):
    assert cells.check_call(cells.statements(call)[0]) == ("x", "f", True)
    assert cells.grading(released(*exercise("", call))["cells"][2])["grade_id"] == "x"
    with pytest.raises(CourseError, match="would show students a hidden check"):
        released(*exercise(call))


@pytest.mark.parametrize("region", ["visible", "hidden"])
@pytest.mark.parametrize(
    "code",
    [
        'check("x", f, True)',
        'check("x", f, hidden=flag)',
        'check("x", f, hiden=True)',
        'check("x", f, name="y")',
        'check("x", f, **options)',
        'check("x", *rest)',
        'check("x")',
        "check(name, f, hidden=True)",
        'assert check("x", f, hidden=True) is None',
        'for g in [f]:\n    check("x", g, hidden=True)',
        'check("x", f); check("y", f)',
        '%time check("x", f, hidden=True)',
        "from evalkit.exercises import check as c",
    ],
)
def test_a_check_that_the_grader_cannot_read_is_refused(code, region):
    with pytest.raises(CourseError, match=r"lesson, cell 3 .*cannot read the check"):
        released(*exercise(**{"visible": "", region: code}))


def test_other_functions_called_check_are_left_alone():
    assert released(*exercise("model.check(f)"))["cells"][2]["source"] == "model.check(f)"
    own = nb.code("def check(value):\n    assert value")
    assert released(own, *exercise("check(f())"))["cells"][3]["source"] == "check(f())"


@pytest.mark.parametrize("region", ["SOLUTION", "MARK SCHEME"])
def test_only_pasted_images_that_students_see_go_out(region):
    shown = '![](attachment:plot.png.png) <img src="attachment:a%20b.png">'
    cell = nb.markdown(f"{shown}\n=== BEGIN {region} ===\n![](attachment:plot.png)\nEND {region}")
    names = ["plot.png", "plot.png.png", "a b.png", "deleted.png"]
    cell["attachments"] = {name: {"image/png": "AAAA"} for name in names}
    if region == "MARK SCHEME":
        meta = {"task": True, "grade": False, "solution": False, "locked": True}
        cell["metadata"]["nbgrader"] = {**meta, "grade_id": "t", "points": 1}
    notebook = released(nb.markdown("### Question 1 · A (1 point)"), cell)
    assert list(notebook["cells"][1]["attachments"]) == ["plot.png.png", "a b.png"]
    assert list(cell["attachments"]) == names


def test_outputs_and_unknown_metadata_stay_back():
    heading, answer, test = exercise('check("f", f)')
    answer["metadata"] |= {"history": ["SECRET"], "tags": ["mine"]}
    answer["outputs"] = [{"output_type": "stream", "name": "stdout", "text": "SECRET"}]
    kernel = {"name": "python3"}
    notebook = released(heading, answer, test, widgets="SECRET", colab="SECRET", kernelspec=kernel)
    assert "SECRET" not in cells.dumps(notebook)
    assert notebook["metadata"] == {"kernelspec": kernel}
    assert notebook["cells"][1]["metadata"]["tags"] == ["mine", "raises-exception"]
