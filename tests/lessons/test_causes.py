"""How a check finds the cause of a failure. The wrong answers are model-written."""

import json
import pickle
import random
from dataclasses import replace
from textwrap import dedent

import numpy as np
import pytest

import evalkit
from evalkit.exercises import Case, Exercise, Number, Tuple, checking, registry
from evalkit.exercises.diagnosis import POSSIBLY
from evalkit.exercises.judge import Judge
from evalkit.exercises.repair.edits import Slip
from evalkit.exercises.verdict import Cause
from evalkit.grading.lesson import Lesson
from evalkit.grading.run import examiner
from tests import notebooks as nb
from tests.lessons.support import run


@pytest.fixture(autouse=True)
def time_to_spare(monkeypatch, caplog):
    monkeypatch.setattr(checking, "DIAGNOSIS_SECONDS", 60)
    yield
    assert not caplog.get_records("call"), "the diagnosis met an internal error"


def notebook(*cells):
    names = {"__name__": "__main__", "np": np, "evalkit": evalkit}
    for cell in cells:
        run(dedent(cell).strip(), names)
    return names


def check(name, *cells, **options):
    return checking.check_answer(name, notebook(*cells)[name], registry.find, **options)


def graded(name, cell, *, exercise=None):
    """The verdict from recorded results alone, as the grader has them."""
    judge = Judge(exercise or registry.find(name), "a")
    records = json.dumps(judge.probe(hidden=True).run(notebook(cell)[name]))
    return judge.verdict(json.loads(records), hidden=True)


MAE = """
def mae(y_true, y_pred):
    total = 0
    i = 0
    while i < len(y_true):
        error = y_true[i] - y_pred[i]
        total += abs(error)
        i += 1
    return total / len(y_true)
"""


@pytest.mark.parametrize(
    ("right", "wrong", "line", "slip"),
    [
        ("total +=", "total =", 6, Slip.ACCUMULATE),
        ("] - y", "] + y", 5, Slip.OPERATOR),
        ("y_pred[i]", "y_pred[0]", 5, Slip.PARAMETER),
        ("total / len", "error / len", 8, Slip.VARIABLE),
        ("i = 0", "i = 1", 3, Slip.START),
        ("len(y_true):", "len(y_true) - 1:", 4, Slip.OFF_BY_ONE),
        ("i < len", "i <= len", 4, Slip.BOUNDARY),
        ("    return", "        return", 8, Slip.OUT_OF_LOOP),
        ("        error =", "        total = 0\n        error =", 5, Slip.BEFORE_LOOP),
        ("abs(error)", "abs(round(error))", 6, Slip.ROUNDING),
        ("return total / len(y_true)", "print(total / len(y_true))", 8, Slip.RETURN),
        ("total / len(y_true)", "total / 3", 8, "the number of items"),
    ],
)
def test_a_slip_is_pointed_to(right, wrong, line, slip):
    verdict = check("mae", MAE.replace(right, wrong))
    assert slip in verdict.explanation, str(verdict)
    assert (verdict.source.marked, verdict.source.first, verdict.mistake) == (line, 1, "")


def test_two_slips_are_both_found():
    cell = """
        def tuned_differences(dev_a, test_a, dev_b, test_b):
            a = [test[dev.argmin()] for dev, test in zip(dev_a, test_a)]
            b = [test[dev.argmax()] for dev, test in zip(dev_b, test_b)]
            return np.array(a) + np.array(b)
    """
    verdict = check("tuned_differences", cell)
    assert "two changes" in verdict.explanation
    assert Slip.FUNCTION in verdict.explanation and Slip.OPERATOR in verdict.explanation


def test_a_variable_with_the_wrong_value_is_marked_where_it_is_computed():
    verdict = check("mae", MAE.replace("total +=", "total =").replace("] - y", "] + y"))
    assert "the sum of the errors' sizes" in verdict.explanation
    assert verdict.source.marked == 6


def test_a_slip_in_a_helper_is_marked_in_its_own_cell():
    helper = "# My helper\ndef mean(values):\n    return sum(values) / len(values) - 1 + 2"
    verdict = check("mae", helper, "def mae(a, b):\n    return mean(abs(np.subtract(a, b)))")
    assert "line 3 of `mean`" in verdict.explanation
    assert "either of two changes" in verdict.explanation  # The caller could subtract 1 too.
    assert (verdict.source.first, verdict.source.lines[0]) == (2, "def mean(values):")


def test_an_edit_that_passes_only_the_visible_cases_is_no_repair():
    exercise = Exercise(
        "double",
        Number(),
        [Case(2)],
        lambda rng: [Case(int(n)) for n in rng.integers(5, 99, 3)],
        ("a", "b", "c"),
        reference=lambda x: x**3 - x * x,
    )
    function = notebook("def double(x):\n    return x - x")["double"]
    verdict = checking.check_answer("double", function, {"double": exercise}.__getitem__)
    assert verdict.cause is not Cause.REPAIR


def test_the_search_leaves_the_notebook_as_it_was(capfd):
    names = notebook(
        """
        import random
        calls = []
        def mae(a, b):
            calls.append(random.random() + np.random.random())
            print("working")
            fit = np.polyfit(np.arange(1.0, 5), np.log(np.arange(1.0, 5)), 1)
            return np.mean(np.add(a, b)) + 0 * fit[0]
        """
    )
    visible = len(Judge(registry.find("mae")).visible)
    random.seed(0), np.random.seed(0)
    draws = [random.random() + np.random.random() for _ in range(visible + 1)]
    random.seed(0), np.random.seed(0)
    before = dict(names)
    checking.check_answer("mae", names["mae"], registry.find)
    assert names == before
    assert len(names["calls"]) == len(Judge(registry.find("mae")).cases)
    assert random.random() + np.random.random() == draws[-1]
    assert capfd.readouterr() == ("", "")


def test_code_that_writes_files_is_not_run_with_edits(tmp_path):
    log = tmp_path / "log"
    noting = f"    with open({str(log)!r}, 'a') as file:\n        file.write('x')\n    total = 0"
    check("mae", MAE.replace("total +=", "total =").replace("    total = 0", noting))
    assert len(log.read_text()) == len(Judge(registry.find("mae")).cases)


def test_ignored_parameters_and_the_notebooks_data_are_named():
    verdict = check("mae", "mpg = np.arange(50.0)", "def mae(a, b):\n    return mpg.var() + a[0]")
    assert verdict.cause is Cause.CODE
    assert "`mpg` in line 2 is not a parameter" in verdict.explanation
    assert "does not depend on the parameter `b`" in verdict.explanation


def test_an_answer_that_only_raises_is_not_blamed_for_its_parameters():
    verdict = check("mae", "def mae(a, b):\n    raise ValueError('x')")
    assert (verdict.source.marked, "parameter" in verdict.explanation) == (2, False)


@pytest.mark.parametrize("start", ["sizes = []\ndef mae(a, b):", "def mae(a, b, sizes=[]):"])
def test_a_list_that_outlives_the_call_is_named(start):
    cell = f"{start}\n    sizes.extend(abs(np.subtract(a, b)))\n    return np.mean(sizes)"
    assert "`sizes` is made only once" in check("mae", cell).explanation


def test_an_exception_in_a_right_helper_is_marked_where_it_is_called():
    cell = "def baseline_errors(past, new):\n    assert past.size\n    return rmse(new, past), 0"
    verdict = check("baseline_errors", "\n\n" + RIGHT_RMSE, cell)
    assert (verdict.cause, verdict.source.marked) == (Cause.EXCEPTION, 3)


def test_a_symptom_is_a_possibility_and_yields_to_a_repair():
    cell = """
        def kfold(n, k):
            folds = []
            for j in range(k):
                order = np.random.default_rng(j).permutation(n)
                folds.append((np.setdiff1d(order, order[j::k]), order[j::k]))
            return folds
    """
    assert graded("kfold", cell).explanation.startswith(POSSIBLY)
    verdict = check("kfold", cell.replace("rng(j)", "rng(0)").replace("j::k", "0::k"))
    assert (verdict.cause, verdict.mistake) == (Cause.REPAIR, "")
    assert POSSIBLY not in str(verdict)


@pytest.mark.parametrize(
    ("result", "says"),
    [
        ("-right", "the opposite sign"),
        ("1 / right", "1 divided by"),
        ("right * 100", "percentage"),
        ("right / len(a)", "divided by n, where n is the length of argument 1"),
        ("round(right, 2)", "rounded to 2 decimal places"),
        ("-1 - right**3", "can never be below 0"),
        ("7", "same result for every"),
        ("right + isinstance(a, list)", "when the arguments are lists"),
        ("np.mean(a.x)", "has nothing called `x`"),
        ("evalkit.r2(a, [1])", "refuses its arguments"),
    ],
)
def test_the_grader_finds_causes_in_the_results(result, says):
    cell = f"def mae(a, b):\n    right = np.abs(np.subtract(a, b)).mean()\n    return {result}"
    exercise = registry.find("mae")
    ordinary = replace(exercise, hidden=lambda rng: list(exercise.hidden(rng))[:4], mistakes=[])
    assert says in graded("mae", cell, exercise=ordinary).explanation


def test_the_parts_of_a_result_are_judged_apart():
    cell = "def paired_t(a, b):\n    return np.mean(d := np.subtract(a, b)) / {}, 0.3 * len(a)"
    verdict = graded("paired_t", cell.format("(d.std(ddof=1) / len(d) ** 0.5)"))
    assert verdict.explanation.startswith("`t` is right; `p` is not.")
    assert "right;" not in graded("paired_t", cell.format(7)).explanation


def test_a_failure_without_a_known_cause_has_no_explanation():
    verdict = graded("mae", "def mae(a, b):\n    return np.max(np.abs(np.subtract(a, b))) ** 0.7")
    assert (verdict.cause, verdict.explanation) == (Cause.UNKNOWN, "")
    assert verdict.gave and verdict.expected


@pytest.mark.parametrize(
    "failure",
    ["return x, 1", "return x", "print(x)", "raise NameError(f\"name '{x}' is not defined\")"],
)
def test_no_verdict_gives_a_hidden_case_away(failure):
    exercise = Exercise(
        "pair",
        Tuple(a=Number(0, 9), b=Number()),
        [Case(1), Case(2)],
        lambda rng: [Case(4711), Case(4712)],
        ("a", "b", "c"),
        reference=lambda x: (x % 7, 1),
    )
    cell = f"def pair(x):\n    if x < 7:\n        return x, 1\n    {failure}"
    verdict = graded("pair", cell, exercise=exercise)
    assert not verdict.passed and "471" not in repr(verdict)


RIGHT_RMSE = "def rmse(a, b):\n    return np.sqrt(np.mean(np.subtract(a, b) ** 2))"
BASELINE = """
def baseline_errors(past, new):
    guess = np.full(len(new), past.mean())
    return rmse(new, guess), evalkit.mae(new, np.full(len(new), np.median({})))
"""


def test_an_earlier_function_is_blamed_only_while_it_fails():
    wrong = "def rmse(a, b):\n    return 1.0"
    assert check("baseline_errors", wrong, BASELINE.format("past")).cause is Cause.EARLIER_FUNCTION
    verdict = check("baseline_errors", wrong, RIGHT_RMSE, BASELINE.format("new"))
    assert verdict.cause is Cause.REPAIR


def test_an_earlier_function_that_fails_only_on_other_inputs_is_not_blamed():
    fails_on_lists = RIGHT_RMSE.replace("np.subtract(a, b)", "(a - b)")
    verdict = check("baseline_errors", fails_on_lists, BASELINE.format("new"))
    assert verdict.cause is Cause.REPAIR


def test_a_helper_that_only_shares_an_exercises_name_is_not_blamed():
    helper = "def precision(errors):\n    return np.mean(errors)"
    verdict = check("mae", helper, "def mae(a, b):\n    return precision(np.abs(np.add(a, b)))")
    assert verdict.cause is not Cause.EARLIER_FUNCTION


def test_a_changed_argument_fails_only_where_the_check_forbids_it():
    cell = """
        def holm_adjust(p):
            order = np.argsort(p)
            scaled = p[order] * np.arange(len(p), 0, -1)
            p[order] = np.minimum(1, np.maximum.accumulate(scaled))
            return p
    """
    assert check("holm_adjust", cell).passed
    verdict = check("holm_adjust", cell, keep_arguments=True)
    assert (verdict.cause, verdict.source.marked) == (Cause.CHANGED_ARGUMENT, 4)
    assert "argument `p`" in verdict.explanation


def test_a_split_that_changes_when_python_restarts_fails():
    cell = """
        def split_without_twins(texts, n_held, seed):
            keys = [text.lower() for text in texts]
            held = set(np.random.default_rng(seed).permutation({}(set(keys)))[:n_held])
            in_test = np.array([key in held for key in keys])
            return np.flatnonzero(~in_test), np.flatnonzero(in_test)
    """
    assert graded("split_without_twins", cell.format("sorted")).passed
    assert not graded("split_without_twins", cell.format("list")).passed


def test_the_grader_reads_keep_arguments_from_the_check_call():
    source, released = nb.paths(nb.FIRST)
    lesson = Lesson(released, source)
    test = next(t for t in examiner.tests_of(lesson, None).values() if t.task.name == "mae")
    answer = notebook(MAE.replace("    return", "    y_true[0] += 1\n    return"))["mae"]

    def points(test):
        records = {n: pickle.loads(p.data).run(answer) for n, p in test.probes.items()}
        reply = {"errors": [], "records": records, "doubt": ""}
        return test.judge(json.dumps(reply).encode()).points

    assert points(test) == 0
    cell = lesson.source[test.task.cell]
    cell["source"] = cell["source"].replace(", keep_arguments=True", "")
    assert points(examiner.Test(lesson, test.task, None)) == test.task.points


def test_an_edit_that_only_makes_up_for_a_known_mistake_marks_no_line():
    cell = """
        def recall(y_true, y_pred, positive):
            tp, fn, fp, tn = binary_counts(y_true, y_pred, positive=positive)
            if tp + fn == 0:
                return np.nan
            return tp / (tp + fn)
    """
    verdict = check("recall", "from evalkit import binary_counts", cell)
    assert (verdict.cause, verdict.source) == (Cause.MISCONCEPTION, None)


def test_a_new_shuffle_in_each_round_is_not_blamed_on_the_seed():
    cell = """
        def kfold(n, k):
            rng = np.random.default_rng(1)
            folds = []
            for j in range(k):
                order = rng.permutation(n)
                folds.append((np.setdiff1d(order, order[j::k]), order[j::k]))
            return folds
    """
    verdict = check("kfold", cell)
    assert Slip.BEFORE_LOOP in verdict.explanation and verdict.source.marked == 5


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        (
            "error_rate",
            """
            def error_rate(y_true, y_pred):
                return sum(y_true[i] != y_pred[i] for i in range(1, len(y_true))) / len(y_true)
            """,
        ),
        (
            "recall",
            """
            def recall(y_true, y_pred, positive):
                actual, flagged = np.array(y_true) == positive, np.array(y_pred) == positive
                return (actual & flagged).sum() / actual.sum() if flagged.any() else np.nan
            """,
        ),
        (
            "weigh_inside",
            """
            def weigh_inside(weigher, model, X, y, folds):
                scores = []
                for train, test in folds:
                    X = weigher.fit(X[train], y[train]).transform(X)
                    scores.append(model.fit(X[train], y[train]).score(X[test], y[test]))
                return scores
            """,
        ),
        (
            "prove_a_winner",
            """
            def prove_a_winner(run_study, winner, level):
                for seed in range(1000):
                    t, p = evalkit.paired_t_test(*run_study(seed))
                    if winner == "A" and t > 0 or winner == "B" and t < 0 and p < level:
                        return seed
            """,
        ),
    ],
)
def test_a_slip_that_few_inputs_show_fails_the_visible_cases(name, cell):
    verdict = check(name, "import evalkit", cell, keep_arguments=True)
    assert not verdict.passed and not verdict.raised


def test_an_edit_does_not_pass_by_turning_a_python_number_into_numpys():
    cell = """
        def specificity(y_true, y_pred, positive):
            c = binary_counts(y_true, y_pred, positive=positive)
            try:
                return int(c.tn) / int(c.tn + c.fp)
            except ZeroDivisionError:
                return "nan"
    """
    verdict = check("specificity", "from evalkit import binary_counts", cell)
    assert "text 'nan'" in verdict.explanation and Slip.SIZE not in verdict.explanation


def test_a_seed_that_is_set_in_each_round_is_named():
    cell = """
        def best_by_luck(n, m):
            best = []
            for contest in range(500):
                best.append(np.random.default_rng(0).binomial(n, 0.5, m).max() / n)
            return np.mean(best)
    """
    assert Slip.SAME_SEED in check("best_by_luck", cell).explanation
