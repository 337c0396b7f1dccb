"""Tests for any measure, such as F1, on one test set. The statistic is metric(A) − metric(B).

They allow for the sampling variation of the test items, but not for that of the training set. The
same `seed` gives the same result. The predictions are whatever the metric takes: labels, numbers,
or scores for a metric such as `functools.partial(roc_auc, positive="spam")`. With `groups`, related
items are drawn or swapped together.
"""

import itertools
import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evalkit._fitting import Metric
from evalkit._resamples import ROUNDING, UNKNOWN, as_units, count_units, percentiles, resamples
from evalkit._validation import Floats, Values, as_predictions, check_count, check_fraction
from evalkit.classification import accuracy
from evalkit.significance import Interval, Significance


@dataclass(frozen=True)
class Bootstrap(Significance):
    """A test's result, which unpacks as `statistic, pvalue`.

    It also holds the percentile interval, and the difference in every resample.
    """

    interval: Interval
    differences: Floats = field(repr=False, compare=False)


@dataclass(frozen=True)
class Permutation(Significance):
    """A test's result, which unpacks as `statistic, pvalue`.

    It also holds the difference after every set of swaps, and whether all sets were tried.
    """

    exact: bool
    differences: Floats = field(repr=False, compare=False)


def paired_bootstrap(
    y_true: Values,
    pred_a: Values,
    pred_b: Values,
    metric: Metric = accuracy,
    *,
    groups: Values | None = None,
    n_resamples: int = 2000,
    confidence: float = 0.95,
    seed: int = 0,
) -> Bootstrap:
    """Draw new test sets from the one you have, with replacement, and score both models on each.

    The interval holds the middle `confidence` of the resampled differences d*. With d the observed
    difference, p = (1 + #{|d* − d| ≥ |d|}) / (1 + n_resamples). If d is not 0 and d* never varies,
    p and the interval are NaN.

    >>> y, a, b = [1] * 40, [1] * 36 + [0] * 4, [0] * 20 + [1] * 20
    >>> result = paired_bootstrap(y, a, b, n_resamples=200)
    >>> round(result.statistic, 2), result.interval.low > 0
    (0.4, True)
    """
    y, a, b = as_predictions(y_true, pred_a=pred_a, pred_b=pred_b)
    check_fraction(confidence, "confidence")
    observed, rounding = _difference(metric, y, a, b), ROUNDING * abs(metric(y, a))
    draws = resamples(as_units(groups, y), n_resamples, seed)
    differences = np.array([_difference(metric, y[i], a[i], b[i]) for i in draws])
    if np.ptp(differences) <= rounding < abs(observed):
        return Bootstrap(observed, math.nan, UNKNOWN, differences)
    extreme = int(np.sum(np.abs(differences - observed) >= abs(observed) - rounding))
    pvalue = (1 + extreme) / (1 + n_resamples)
    return Bootstrap(observed, pvalue, percentiles(differences, confidence), differences)


def permutation_test(
    y_true: Values,
    pred_a: Values,
    pred_b: Values,
    metric: Metric = accuracy,
    *,
    groups: Values | None = None,
    n_resamples: int = 2000,
    seed: int = 0,
) -> Permutation:
    """Swap the two models' answers on random items: if they are alike, that changes little.

    With d the observed difference and d* one after swapping,
    p = (1 + #{|d*| ≥ |d|}) / (1 + n_resamples). When the models disagree on so few items that
    `n_resamples` covers every set of swaps, all are tried and p is the exact share.

    >>> permutation_test([1, 1, 1, 1, 1], [1, 1, 1, 1, 1], [0, 0, 0, 0, 1])
    Permutation(statistic=0.8, pvalue=0.125, exact=True)
    """
    y, a, b = as_predictions(y_true, pred_a=pred_a, pred_b=pred_b)
    check_count(n_resamples, "n_resamples", 1)
    rng = np.random.default_rng(seed)
    observed, rounding = _difference(metric, y, a, b), ROUNDING * abs(metric(y, a))
    units = as_units(groups, y)
    disagree = np.unique(units[a != b])

    def after_swapping(coins: Any) -> float:
        swapped_units = np.zeros(count_units(units), dtype=bool)
        swapped_units[disagree] = coins
        swap = swapped_units[units]
        return _difference(metric, y, np.where(swap, b, a), np.where(swap, a, b))

    exact = bool(len(disagree) <= math.log2(n_resamples))
    tosses = (
        itertools.product([False, True], repeat=len(disagree))
        if exact
        else (rng.random(len(disagree)) < 0.5 for _ in range(n_resamples))
    )
    differences = np.array([after_swapping(coins) for coins in tosses])
    extreme = int(np.sum(np.abs(differences) >= abs(observed) - rounding))
    pvalue = extreme / len(differences) if exact else (1 + extreme) / (1 + n_resamples)
    return Permutation(observed, pvalue, exact, differences)


def _difference(metric: Metric, y: NDArray[Any], a: NDArray[Any], b: NDArray[Any]) -> float:
    difference = float(metric(y, a) - metric(y, b))
    if math.isnan(difference):
        raise ValueError(
            "the metric is undefined (NaN) on the test set or a resample of it, as when a "
            "class is missing; use a larger test set, or give 0/0 a value with zero_division="
        )
    return difference
