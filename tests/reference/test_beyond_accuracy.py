"""Efficiency, scalability, robustness and importance."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn import inspection, model_selection
from sklearn.linear_model import LinearRegression

import evalkit

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal(size=(200, 3)), columns=list("abc"), index=np.arange(200)[::-1])
Y = 3 * X["a"] + X["b"] + RNG.normal(size=200)
FITTED = LinearRegression().fit(X, Y)


def test_time_call_reads_the_clock_round_each_call():
    calls, ticks = [], iter([0, 5, 10, 11, 20, 22])
    timing = evalkit.time_call(calls.append, "x", repeats=3, clock=lambda: next(ticks))
    assert (timing.best, timing.median, timing.times.tolist()) == (1, 2, [5, 1, 2])
    assert calls == ["x"] * 3


def test_peak_memory_counts_what_was_freed_and_can_be_nested():
    def inner():
        held = np.ones(500_000)
        assert evalkit.peak_memory(lambda: np.ones(100_000).sum()) == approx(800_000, rel=0.05)
        assert tracemalloc.is_tracing()
        return held

    assert evalkit.peak_memory(inner) == approx(4_800_000, rel=0.05)


def test_peak_memory_stops_tracing_after_an_error():
    with pytest.raises(ZeroDivisionError):
        evalkit.peak_memory(lambda: 1 / 0)
    assert not tracemalloc.is_tracing()


def test_growth_exponent_is_the_log_log_slope():
    sizes, times = [10, 30, 100, 1000], [0.2, 0.5, 4, 90]
    slope, _ = np.polyfit(np.log(sizes), np.log(times), 1)
    assert evalkit.growth_exponent(sizes, times) == approx(slope)


def test_learning_curve_ends_at_the_cross_validated_score():
    folds = evalkit.kfold(200, 4)
    curve = evalkit.learning_curve(FITTED, X, Y, folds, evalkit.r2, sizes=[4, 150])
    theirs = model_selection.cross_validate(FITTED, X, Y, cv=folds, return_train_score=True)
    train, test = theirs["train_score"], theirs["test_score"]
    assert curve.loc[150].tolist() == approx([train.mean(), test.mean(), test.std(ddof=1)])
    assert curve.loc[4, "train"] == approx(1)
    assert curve.loc[4, "test"] < curve.loc[150, "test"]


def test_typos_come_at_the_given_rate_in_three_kinds():
    typed = pd.Series(evalkit.add_typos(["A"] * 6000, 0.3))
    dropped, doubled = (typed == "").mean(), (typed == "AA").mean()
    replaced = typed.str.fullmatch("[B-Z]").mean()
    assert [dropped, doubled, replaced] == approx([0.1] * 3, abs=0.015)
    assert evalkit.add_typos(["1, 2 – 3", ""], 1) == ["1, 2 – 3", ""]


def test_noise_follows_each_columns_spread_and_keeps_labels():
    table = pd.DataFrame(np.random.default_rng(1).normal(size=(5000, 2)) * [1, 100]).add_prefix("x")
    added = evalkit.add_noise(table, 0.5) - table
    assert added.std().to_dict() == approx({"x0": 0.5, "x1": 50}, rel=0.05)
    assert evalkit.add_noise(table, 0).equals(table)


@pytest.mark.parametrize(
    ("corrupt", "data"), [(evalkit.add_typos, ["Frankreich"] * 5), (evalkit.add_noise, [1, 2, 3])]
)
def test_the_seed_fixes_the_damage(corrupt, data):
    assert list(corrupt(data, 0.5)) == list(corrupt(data, 0.5)) != list(corrupt(data, 0.5, seed=1))


def test_robustness_curve_adds_the_error_that_theory_predicts():
    curve = evalkit.robustness_curve(
        FITTED, X, Y, evalkit.mse, corrupt=evalkit.add_noise, levels=[0, 1], repeats=30
    )
    intact = evalkit.mse(Y, FITTED.predict(X))
    assert curve.loc[0].tolist() == approx([intact, 0])
    added = np.sum(FITTED.coef_**2 * X.var(ddof=0))
    assert curve.loc[1, "mean"] == approx(intact + added, rel=0.06)
    assert curve.loc[1, "std"] > 0


@pytest.mark.parametrize("data", [X, X.to_numpy()])
@pytest.mark.parametrize(
    ("metric", "scoring"), [(evalkit.r2, "r2"), (evalkit.mse, "neg_mean_squared_error")]
)
def test_permutation_importance_agrees_with_scikit_learn(data, metric, scoring):
    model, before = LinearRegression().fit(data, Y), data.copy()
    ours = evalkit.permutation_importance(model, data, Y, metric, repeats=25)
    theirs = inspection.permutation_importance(
        model, data, Y, scoring=scoring, n_repeats=25, random_state=0
    )
    assert ours["mean"].tolist() == approx(theirs.importances_mean, rel=0.1, abs=0.01)
    assert ours.index.tolist() == (list("abc") if data is X else [0, 1, 2])
    assert np.array_equal(data, before)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: evalkit.growth_exponent([1, 2], [0, 1]), "above 0"),
        (lambda: evalkit.growth_exponent([2, 2], [1, 3]), "2 different sizes"),
        (lambda: evalkit.time_call(list, repeats=0), "repeats must be"),
        (lambda: evalkit.learning_curve(FITTED, X, Y, 2, evalkit.r2, sizes=[101]), "100 training"),
        (lambda: evalkit.learning_curve(FITTED, X, Y, 2, evalkit.r2, sizes=[0.5]), "whole number"),
        (lambda: evalkit.add_typos("one text", 0.1), "not str"),
        (lambda: evalkit.add_typos(["a", None], 0.1), "must hold strings"),
        (lambda: evalkit.add_typos(["a"], 10), "probability"),
        (lambda: evalkit.add_noise([["a"]], 1), "must hold numbers"),
        (lambda: evalkit.add_noise([1, 2], -1), "level must be"),
        (lambda: evalkit.permutation_importance(FITTED, ["a"], [1], evalkit.r2), "each feature"),
    ],
)
def test_bad_arguments(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
