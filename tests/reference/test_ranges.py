"""Rounding never carries a measure beyond its range, and the ends are reached exactly."""

import itertools
from functools import partial

import numpy as np
import pytest

import evalkit

CORRELATIONS = [evalkit.mcc, evalkit.cohen_kappa]
SHARES = [
    evalkit.accuracy,
    evalkit.balanced_accuracy,
    *(
        partial(measure, average=average, zero_division=1)
        for measure in (evalkit.precision, evalkit.recall, evalkit.specificity, evalkit.f_score)
        for average in ("macro", "micro", "weighted")
    ),
    partial(evalkit.f_score, average="macro", beta=np.int64(3 * 10**9)),
]
TWO_CLASSES = [np.repeat([0, 1], sizes) for sizes in itertools.product(range(1, 25), repeat=2)]


def test_mcc_of_all_wrong_and_all_right():
    assert {evalkit.mcc(y, 1 - y) for y in TWO_CLASSES} == {-1}
    assert {evalkit.mcc(y, y) for y in TWO_CLASSES} == {1}


def test_mcc_does_not_overflow():
    y = np.arange(300_001) % 3 == 0
    assert (evalkit.mcc(y, y), evalkit.mcc(y, ~y)) == (1, -1)


@pytest.mark.parametrize("measure", CORRELATIONS + SHARES)
def test_measures_of_labels(measure):
    rng = np.random.default_rng(0)
    lowest = -1 if measure in CORRELATIONS else 0
    for _ in range(40):
        y = np.append([0, 1], rng.integers(rng.integers(2, 9), size=rng.integers(40)))
        assert measure(y, y) == 1
        for predicted in (y.max() - y, rng.permutation(y)):
            assert lowest <= measure(y, predicted) <= 1


def test_areas():
    for y in TWO_CLASSES:
        perfect = np.arange(len(y))
        assert evalkit.roc_auc(y, perfect) == evalkit.average_precision(y, perfect) == 1
        assert evalkit.roc_auc(y, -perfect) == 0
