"""The tests of significance agree with SciPy, and with their formulas where SciPy has none."""

import math
from functools import partial

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

import evalkit

seeded = settings(derandomize=True, deadline=None, max_examples=40, database=None)
score_pairs = st.lists(st.tuples(*[st.integers(0, 100)] * 2), min_size=2, max_size=20)
T_TESTS = [
    evalkit.paired_t_test,
    partial(evalkit.corrected_t_test, n_train=90, n_test=10),
    evalkit.five_by_two_t_test,
]
SCORES = np.array([0.71, 0.83, 0.62, 0.9, 0.77, 0.3, 0.68, 0.55, 0.81, 0.74])


def disagreeing(only_a, only_b, both=3, neither=2):
    counts = [only_a, only_b, both, neither]
    return [1] * sum(counts), np.repeat([1, 0, 1, 0], counts), np.repeat([0, 1, 1, 0], counts)


@seeded
@given(score_pairs, st.sampled_from([0.8, 0.95]))
def test_t_tests(pairs, confidence):
    assume(len({a - b for a, b in pairs}) > 1)
    a, b = np.transpose(pairs) / 100
    ours, theirs = evalkit.paired_t_test(a, b, confidence=confidence), stats.ttest_rel(a, b)
    assert (*ours, ours.df) == approx((*theirs, theirs.df))
    assert ours.interval == approx(tuple(theirs.confidence_interval(confidence)))
    assert ours.mean_difference == approx(np.mean(a - b))

    corrected = evalkit.corrected_t_test(a, b, n_train=80, n_test=20, confidence=confidence)
    widening = math.sqrt(1 + len(a) / 4)
    t = theirs.statistic / widening
    assert tuple(corrected) == approx((t, 2 * stats.t.sf(abs(t), theirs.df)))
    assert np.ptp(corrected.interval) == approx(np.ptp(ours.interval) * widening)


def test_five_by_two_by_hand():
    d = np.array([[4, 2], [3, 1], [2, 6], [1, 1], [3, 1]])
    t = 4 / math.sqrt((2 + 2 + 8 + 0 + 2) / 5)
    result = evalkit.five_by_two_t_test(d + 7, np.full(10, 7))
    assert tuple(result) == approx((t, 2 * stats.t.sf(t, 5)))
    assert result.interval == approx(stats.t.interval(0.95, 5, loc=4, scale=4 / t))
    assert result.mean_difference == approx(2.4)


@pytest.mark.parametrize("test", T_TESTS)
def test_no_difference_gives_p_one(test):
    assert tuple(test(SCORES, SCORES)) == (0, 1)
    assert tuple(test(SCORES + 0.1 + 0.2, SCORES + 0.3)) == (0, 1)
    assert tuple(test([0] * 10, [0] * 10)) == (0, 1)


@pytest.mark.parametrize("test", T_TESTS)
@pytest.mark.parametrize("a", [SCORES, SCORES * 1e6, SCORES.astype(np.float32)])
def test_a_constant_difference_gives_nan(test, a):
    result = test(a, a - a.max() / 7)
    assert np.isnan([*result, *result.interval]).all()
    assert result.mean_difference == approx(a.max() / 7, rel=1e-5)


@pytest.mark.parametrize("test", T_TESTS)
def test_tiny_units_are_not_mistaken_for_rounding(test):
    a, b = SCORES, SCORES[::-1] ** 2
    assert tuple(test(a * 1e-20, b * 1e-20)) == approx(tuple(test(a, b)))


@seeded
@given(st.integers(1, 300), st.integers(0, 300))
def test_mcnemar(only_a, only_b):
    result = evalkit.mcnemar_test(*disagreeing(only_a, only_b))
    assert (result.only_a, result.only_b, result[0]) == (only_a, only_b, min(only_a, only_b))
    assert result.pvalue == approx(stats.binomtest(only_a, only_a + only_b).pvalue, rel=1e-9, abs=0)


def test_mcnemar_ignores_items_that_both_get_wrong_differently():
    assert tuple(evalkit.mcnemar_test(["a"] * 9, ["b"] * 9, ["c"] * 9)) == (0, 1)


@pytest.mark.parametrize(
    "test", [evalkit.mcnemar_test, evalkit.permutation_test, evalkit.paired_bootstrap]
)
def test_identical_predictions_give_p_one(test):
    assert tuple(test(*disagreeing(0, 0))) == (0, 1)


def test_permuting_accuracy_is_mcnemars_test():
    few, many = disagreeing(7, 2), disagreeing(30, 18)
    exact, sampled = evalkit.permutation_test(*few), evalkit.permutation_test(*many)
    assert (exact.exact, sampled.exact) == (True, False)
    assert exact.pvalue == approx(evalkit.mcnemar_test(*few).pvalue)
    assert sampled.pvalue == approx(evalkit.mcnemar_test(*many).pvalue, abs=0.025)


def test_permuting_f1_agrees_with_scipy():
    y, a, b = [1, 1, 1, 1, 0, 0, 0], [1, 1, 1, 0, 0, 0, 1], [0, 0, 1, 1, 1, 0, 0]
    theirs = stats.permutation_test(
        (a, b),
        lambda a, b: evalkit.f_score(y, a) - evalkit.f_score(y, b),
        permutation_type="samples",
    )
    ours = evalkit.permutation_test(y, a, b, evalkit.f_score)
    assert tuple(ours) == approx((theirs.statistic, theirs.pvalue))


def test_a_sampled_p_is_never_zero():
    assert evalkit.permutation_test(*disagreeing(60, 0), n_resamples=99).pvalue == 0.01
    assert evalkit.paired_bootstrap(*disagreeing(60, 0), n_resamples=99).pvalue == 0.01


def test_bootstrap_agrees_with_scipy():
    rng = np.random.default_rng(0)
    y, shared, own = rng.normal(size=(3, 200))
    a, b = y + shared, y + shared + 0.3 * own
    ours = evalkit.paired_bootstrap(y, a, b, evalkit.mse, confidence=0.9)
    d = (y - a) ** 2 - (y - b) ** 2
    theirs = stats.bootstrap(
        (d,), np.mean, method="percentile", confidence_level=0.9, random_state=rng
    )
    assert ours.statistic == approx(d.mean())
    assert ours.interval == approx(tuple(theirs.confidence_interval), abs=0.01)
    assert ours.pvalue == approx(stats.ttest_1samp(d, 0).pvalue, abs=0.03)


def test_a_bootstrap_that_cannot_vary_gives_nan():
    result = evalkit.paired_bootstrap([1, 1], [1, 1], [0, 0], n_resamples=20)
    assert result.statistic == 1
    assert np.isnan([result.pvalue, *result.interval]).all()


@pytest.mark.parametrize("test", [evalkit.permutation_test, evalkit.paired_bootstrap])
def test_the_seed_fixes_the_resamples(test):
    run = partial(test, *disagreeing(20, 15), n_resamples=30)
    assert list(run().differences) == list(run().differences) != list(run(seed=1).differences)


@seeded
@given(st.lists(st.floats(0, 1) | st.sampled_from([0.001, 0.011, 0.021]), min_size=1, max_size=8))
def test_holm_rejects_what_the_step_down_procedure_rejects(pvalues):
    rejected = []
    for p in sorted(pvalues):
        if p * (len(pvalues) - len(rejected)) > 0.05:
            break
        rejected.append(p)
    adjusted = evalkit.holm(pvalues)
    assert (adjusted <= 0.05).tolist() == [p in rejected for p in pvalues]
    assert (pvalues <= adjusted).all() and adjusted.max() <= 1


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: evalkit.paired_t_test([1], [2]), "at least 2 pairs"),
        (lambda: evalkit.paired_t_test([1, 2], [2, 5], confidence=95), "confidence must be"),
        (lambda: evalkit.corrected_t_test([1, 2], [2, 5], n_train=0, n_test=1), "n_train must be"),
        (lambda: evalkit.five_by_two_t_test(np.ones((2, 5)), SCORES), "5 repeats of 2 folds"),
        (lambda: evalkit.mcnemar_test([1], [1], [1, 0]), "pred_b has 2"),
        (lambda: evalkit.permutation_test([1], [1], ["1"]), "one kind"),
        (lambda: evalkit.permutation_test([1], [1], [1], n_resamples=0), "n_resamples must be"),
        (lambda: evalkit.paired_bootstrap([1, 0], [1, 0], [1, 1], evalkit.precision), "undefined"),
        (lambda: evalkit.holm([0.5, 1.2]), "between 0 and 1"),
    ],
)
def test_bad_arguments(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
