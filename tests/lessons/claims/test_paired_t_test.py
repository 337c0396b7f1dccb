"""What the prose of lesson 10 says about its outputs."""

import numpy as np
import pytest
from scipy import stats

import evalkit
from evalkit import datasets

CARS = datasets.cars()
X, MPG = CARS["horsepower"].to_numpy(), CARS["mpg"].to_numpy()
each_seed = pytest.mark.parametrize("seed", range(6))


def validate(degree, seed=4, rows=slice(None)):
    folds = evalkit.kfold(len(MPG[rows]), 10, seed=seed)
    learner = evalkit.PolynomialRegression(degree)
    return evalkit.cross_validate(learner, X[rows], MPG[rows], folds, evalkit.rmse)


def scores(*args, **kwargs):
    return validate(*args, **kwargs).scores


def test_the_opening_shuffle_favours_the_wiggle():
    curve, wiggle = scores(2), scores(5)
    assert (round(curve.mean(), 2), round(wiggle.mean(), 2)) == (4.35, 4.33)
    assert np.sum(wiggle < curve) > 5


@each_seed
def test_only_the_curves_lead_holds_in_random_halves(seed):
    squared = np.array([(MPG - validate(degree, seed).predictions) ** 2 for degree in (1, 2, 5)])
    rng = np.random.default_rng(seed)
    halves = [rng.choice(len(MPG), size=196, replace=False) for _ in range(1000)]
    line, curve, wiggle = squared[:, halves].mean(axis=2)
    assert np.mean(curve < line) > 0.99
    assert 0.1 < np.mean(wiggle < curve) < 0.9


@each_seed
def test_pairing_shows_the_curves_lead_and_none_for_the_wiggle(seed):
    line, curve, wiggle = (scores(degree, seed) for degree in (1, 2, 5))
    assert 0.5 < np.mean(line - curve) / line.std(ddof=1) < 2
    assert np.sum(curve < line) >= 9
    assert np.std(line - curve) < max(line.std(), curve.std())
    large, small = evalkit.paired_t_test(line, curve), evalkit.paired_t_test(curve, wiggle)
    assert large.pvalue < 0.01 and large.interval.low > 0.2
    assert small.pvalue > 0.2 and np.abs(small.interval).max() < 0.2


@each_seed
def test_t_has_heavier_tails_than_the_normal(seed):
    t = stats.ttest_1samp(np.random.default_rng(seed).normal(size=(10, 20_000)), 0).statistic
    assert np.mean(np.abs(t) > 1.96) > 0.07
    assert np.mean(np.abs(t) > 2.26) == pytest.approx(0.05, abs=0.005)


def test_the_sleep_data_need_pairing():
    a, b = datasets.sleep()
    t, p = evalkit.paired_t_test(a, b)
    assert (round(t, 4), round(p, 6)) == (-4.0621, 0.002833)
    assert (a <= b).all() and stats.ttest_ind(a, b).pvalue > 0.05


@each_seed
def test_coverage_and_power(seed):
    def rejected(pairs, value):
        d = np.random.default_rng(seed).normal(0.5, 1, size=(pairs, 4000))
        return np.mean(stats.ttest_1samp(d, value).pvalue < 0.05)

    assert rejected(10, 0.5) == pytest.approx(0.05, abs=0.015)
    assert rejected(10, 0) < 0.35
    assert rejected(30, 0) < 0.8 < rejected(40, 0)


@each_seed
def test_the_nudged_line_is_more_significant_and_negligible(seed):
    line, curve = validate(1, seed), validate(2, seed)
    blend = 0.99 * line.predictions + 0.01 * curve.predictions
    nudged = [evalkit.rmse(MPG[test], blend[test]) for _, test in line.folds]
    result = evalkit.paired_t_test(line.scores, nudged)
    assert round(result.mean_difference, 2) == 0.01 and result.interval.high < 0.2
    assert result.pvalue < evalkit.paired_t_test(line.scores, curve.scores).pvalue


@each_seed
def test_small_studies_miss_a_real_difference(seed):
    rng, results, better = np.random.default_rng(seed), [], []
    for _ in range(30):
        rows = rng.choice(len(MPG), size=40, replace=False)
        results.append(evalkit.paired_t_test(scores(1, rows=rows), scores(2, rows=rows)))
        rest = np.setdiff1d(np.arange(len(MPG)), rows)
        fits = [evalkit.fit_polynomial(X[rows], MPG[rows], degree) for degree in (1, 2)]
        line, curve = (evalkit.rmse(MPG[rest], fit(X[rest])) for fit in fits)
        better.append(curve < line)
    assert sum(result.pvalue < 0.05 for result in results) < 15
    assert sum(better) >= 27
    missed = np.array([result.interval for result in results if result.pvalue >= 0.05])
    assert np.mean(missed[:, 1] > 0.2) > 0.5
    assert np.abs(max(results, key=lambda result: result.pvalue).interval).max() > 0.2


def test_study_twenty_is_confident_and_wrong():
    rng = np.random.default_rng(0)
    rows = [rng.choice(len(MPG), size=40, replace=False) for _ in range(20)][-1]
    result = evalkit.paired_t_test(scores(1, rows=rows), scores(2, rows=rows))
    assert np.abs(result.interval).max() < 0.2
    bend = [np.polyfit(X[cars], MPG[cars], 2)[0] for cars in (rows, slice(None))]
    assert abs(bend[0]) < bend[1] / 4


def test_the_numbers_of_the_question():
    result = evalkit.paired_t_test(-1.5 + 3.2 * stats.zscore(np.arange(10), ddof=1), np.zeros(10))
    assert round(result.pvalue, 2) == 0.17
    assert np.round(result.interval, 1).tolist() == [-3.8, 0.8]
