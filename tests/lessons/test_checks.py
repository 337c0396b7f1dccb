"""The same demands on the check of every exercise. Select a lesson with `-k 03-`."""

import itertools
import warnings
from functools import cache, partial

import pytest

from evalkit.course.student_copy import for_students
from evalkit.exercises import registry
from evalkit.exercises.diagnosis import POSSIBLY
from evalkit.exercises.judge import UNUSABLE, Judge
from evalkit.exercises.plots import Plot
from evalkit.exercises.verdict import Cause
from tests.lessons import support

ALL = [(lesson, exercise) for lesson in support.LESSONS for exercise in support.exercises(lesson)]
each_exercise = pytest.mark.parametrize(
    ("lesson", "exercise"), ALL, ids=[f"{lesson}:{exercise.name}" for lesson, exercise in ALL]
)


def tier(lesson, exercise):
    """The project and the practice tasks fit models or draw plots, which is slow."""
    is_slow = lesson == support.PROJECT or support.is_practice(exercise.name)
    return [pytest.mark.slow] if is_slow else []


#: For tests that run many answers.
each_exercise_run = pytest.mark.parametrize(
    ("lesson", "exercise"),
    [
        pytest.param(lesson, exercise, id=f"{lesson}:{exercise.name}", marks=tier(lesson, exercise))
        for lesson, exercise in ALL
    ],
)
MISTAKES = [
    pytest.param(
        exercise,
        mistake,
        id=f"{lesson}:{exercise.name}:{mistake.name}",
        marks=tier(lesson, exercise),
    )
    for lesson, exercise in ALL
    for mistake in exercise.mistakes
    if lesson != support.PROJECT  # Each of its traps shows only on a table that has it.
]
judge = cache(partial(Judge, keep_arguments=True))


@cache
def blank_answers(lesson):
    return support.answers_in(for_students(support.master(lesson), lesson))


def master_answer(lesson, exercise):
    return support.answers_in(support.master(lesson))[exercise.name]


@each_exercise
def test_is_complete(lesson, exercise):
    assert registry.find(exercise.name) is exercise, "another lesson uses this name"
    assert len(set(exercise.hints)) == 3
    assert len(exercise.mistakes) >= 2
    assert len({m.name for m in exercise.mistakes}) == len(exercise.mistakes)
    assert len({m.explanation for m in exercise.mistakes}) == len(exercise.mistakes)
    assert not judge(exercise).visible[0].about, "the first case is an ordinary one"


@each_exercise_run
def test_right_answers_pass(lesson, exercise):
    answers = support.right_answers(lesson, exercise.name)
    assert len(answers.keys() - {"master", "blind"}) >= 2
    for (source, answer), seed in itertools.product(answers.items(), "ab"):
        is_current = not support.is_right_only_in_first_release(source)
        verdict = judge(exercise, seed, keep_arguments=is_current).check(answer, hidden=True)
        assert verdict.passed, f"{source}, seed {seed}:\n{verdict}"


@each_exercise
def test_blank_is_not_attempted(lesson, exercise):
    verdict = judge(exercise).check(blank_answers(lesson)[exercise.name], hidden=False)
    assert verdict.state == "not attempted"


@pytest.mark.parametrize(("exercise", "mistake"), MISTAKES)
def test_misconception_gets_its_own_message(exercise, mistake):
    for seed, hidden in [("practice", False), ("a", True)]:
        verdict = judge(exercise, seed).check(mistake.function, hidden=hidden)
        assert (verdict.state, verdict.mistake) == ("not yet", mistake.name), str(verdict)
        assert verdict.explanation.removeprefix(POSSIBLY) == mistake.explanation
        assert verdict.explanation.startswith(POSSIBLY) or not mistake.is_guess
        assert UNUSABLE not in verdict.findings


@each_exercise_run
def test_replaying_the_visible_results_fails_the_hidden_check(lesson, exercise):
    if exercise.name == "build_model":
        pytest.skip("A model that is good on one table is rightly good on another like it.")
    answer, calls, results = master_answer(lesson, exercise), [], []

    def recorder(*args, **kwargs):
        calls.append((args, kwargs))
        results.append(answer(*args, **kwargs))
        return results[-1]

    assert judge(exercise).check(recorder, hidden=False).passed
    is_plot = isinstance(exercise.returns, Plot)
    redrawn = (answer(*args, **kwargs) for args, kwargs in itertools.cycle(calls))
    replay = redrawn if is_plot else itertools.cycle(results)
    verdict = judge(exercise, "a").check(lambda *args, **kwargs: next(replay), hidden=True)
    assert verdict.state == "not yet"


@each_exercise_run
def test_accidents_get_a_plain_explanation(lesson, exercise, capsys):
    answer = master_answer(lesson, exercise)

    def says(function):
        verdict = judge(exercise).check(function, hidden=False)
        assert verdict.state == "not yet"
        return verdict

    def raises(*args, **kwargs):
        warnings.warn("noise", stacklevel=1)
        return {}["no such key"]

    verdict = says(raises)
    assert (verdict.raised, verdict.cause) == ("KeyError: 'no such key'", Cause.EXCEPTION)
    assert verdict.source.marked_line == 'return {}["no such key"]'
    if isinstance(exercise.returns, Plot):
        assert "drew no points" in says(lambda *args, **kwargs: print("a plot")).explanation
    else:
        assert_a_missing_result_is_explained(says, answer)
    assert capsys.readouterr() == ("", "")


def assert_a_missing_result_is_explained(says, answer):
    assert "returned None" in says(lambda *args, **kwargs: None).explanation
    assert (
        "printed something"
        in says(lambda *args, **kwargs: print(answer(*args, **kwargs))).explanation
    )
    assert (
        "the task asks for"
        in says(lambda *args, **kwargs: [[answer(*args, **kwargs)]] * 7).explanation
    )
