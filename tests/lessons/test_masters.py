"""What every master must have. Select a lesson with `-k 03-`."""

import ast
import doctest
import itertools
import re
import subprocess
import sys

import numpy as np
import pytest

from evalkit.course import cells, scopes
from evalkit.exercises.plots import Plot
from tests.lessons import support

pytestmark = pytest.mark.parametrize("lesson", support.LESSONS)


def sources(lesson, *roles):
    return [cell.source for cell in support.master(lesson).cells if cells.role(cell) in roles]


def test_exercises_match_their_file(lesson):
    declared = {exercise.name: exercise for exercise in support.exercises(lesson)}
    assert sorted(map(cells.checked, sources(lesson, "test"))) == sorted(declared)
    for source in sources(lesson, "test"):
        exercise = declared[cells.checked(source)]
        calls = [call for call in map(cells.check_call, cells.statements(source)) if call]
        assert calls == [(exercise.name, exercise.name, hidden) for hidden in (False, True)]
        assert source.count("keep_arguments=True") == 2


def test_the_rule_on_arguments_is_stated_once_above_the_first_exercise(lesson):
    prose = sources(lesson, "prose")
    (position,) = (i for i, text in enumerate(prose) if "must not change its arguments" in text)
    assert prose[position + 1].startswith(f"### Exercise {int(lesson[:2])}.1 ")


def test_a_lesson_that_takes_predictions_takes_all_of_them(lesson):
    everything, words = support.master(lesson).cells, ("**Predict.**", "**Conclude.**")
    if any(map(cells.is_prediction, everything)):
        for cell, below in itertools.pairwise(everything):
            asks = cell.source.rpartition("\n\n")[2].startswith(words)
            assert sum(map(cell.source.count, words)) == asks, cell.source
            if not cells.is_prediction(cell):
                assert asks == cells.is_prediction(below), cell.source


def test_no_wrapped_sentence_becomes_a_list(lesson):
    """A line that begins with "1. " or "- " starts a list, even in the middle of a sentence."""
    marker = r"(?:1[.)]|[-+*]) "
    text = "\n\n".join(sources(lesson, "prose"))
    assert re.findall(rf"(?m)^(?!{marker}|[ #]).*[\w,]\n{marker}.*", text) == []


def test_tasks_are_numbered_in_order(lesson):
    text = "\n".join(sources(lesson, "prose"))
    labels = [heading["label"].split() for heading in cells.TASK_HEADING.finditer(text)]
    for kinds, role in [(["Exercise", "Challenge"], "test"), (["Question"], "question")]:
        numbers = range(1, len(sources(lesson, role)) + 1)
        expected = [f"{int(lesson[:2])}.{number}" for number in numbers]
        assert [number for kind, number in labels if kind in kinds] == expected


def test_questions_have_rubrics_that_add_up(lesson):
    questions = [cell for cell in support.master(lesson).cells if cells.role(cell) == "question"]
    assert 1 <= len(questions) <= 3
    for cell in questions:
        assert cell.source.startswith("=== BEGIN SOLUTION ===")
        assert cell.source.endswith("=== END SOLUTION ===")
        points = re.findall(r"(?m)^- (\d+) points?:", cell.source.partition("**Rubric**")[2])
        assert sum(map(int, points)) == cells.grading(cell)["points"]


def test_docstring_examples_are_true(lesson):
    namespace = support.answers_in(support.master(lesson))
    for exercise in support.exercises(lesson):
        text = namespace[exercise.name].__doc__
        if isinstance(exercise.returns, Plot) or lesson == support.PROJECT:
            continue
        example = doctest.DocTestParser().get_doctest(text, dict(namespace), exercise.name, "", 0)
        with np.printoptions(legacy="1.25"):
            failed, tried = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(
                example
            )
        assert tried and not failed, exercise.name


def test_demonstrations_leave_the_students_names_alone(lesson):
    theirs = {f.name for source in sources(lesson, "answer") for f in cells.functions(source)}
    everything = support.master(lesson).cells
    uses = cells.answer_uses(everything)
    may_be_missing = set()  # What a cell binds that stops while an answer is blank.
    for position, cell in enumerate(everything):
        if cell.cell_type != "code":
            continue
        own = set()
        for statement in cells.statements(cell.source):
            bound, read = scopes.bound_names(statement), scopes.free_names(statement)
            if isinstance(statement, ast.For | ast.With):
                read -= bound
            assert not (read - own) & may_be_missing, cell.source
            if cells.role(cell) == "demo":
                assert not bound & theirs, cell.source
                assert position in uses or not read & theirs, cell.source
            own |= bound
        may_be_missing = may_be_missing | own if position in uses else may_be_missing - own


def test_code_is_short_and_clean(lesson):
    for source in sources(lesson, "demo"):
        assert len(source.splitlines()) <= 14, source
    code = "\n".join(sources(lesson, "demo", "answer", "test"))
    rules = ["--isolated", "--select=F,E501,E7,E9", "--ignore=F401", "--line-length=92"]
    command = [sys.executable, "-m", "ruff", "check", *rules, "-"]
    result = subprocess.run(command, input=code, capture_output=True, encoding="utf-8")
    assert result.returncode == 0, result.stdout + result.stderr
