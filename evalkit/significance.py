"""Could the difference between two models be chance? Every test is two-sided, for a − b.

In the t-tests, no difference at all gives t = 0 and p = 1. Differences that are constant up to
rounding leave no spread to judge them by, so t, p and the interval are NaN.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from evalkit._validation import (
    Floats,
    Values,
    as_array,
    as_labels,
    as_numbers,
    check_fraction,
    check_size,
)


class Interval(NamedTuple):
    """A confidence interval."""

    low: float
    high: float


@dataclass(frozen=True)
class Significance:
    """A test's result. Whatever else it holds, it unpacks as `statistic, pvalue`, as in SciPy."""

    statistic: float
    pvalue: float

    def __iter__(self) -> Iterator[float]:
        return iter((self.statistic, self.pvalue))

    def __getitem__(self, index: int) -> float:
        return (self.statistic, self.pvalue)[index]

    def __len__(self) -> int:
        return 2


@dataclass(frozen=True)
class TTest(Significance):
    """A test's result, which unpacks as `statistic, pvalue`.

    It also holds the mean of a − b, the degrees of freedom and the interval for the difference.
    """

    mean_difference: float
    df: int
    interval: Interval


@dataclass(frozen=True)
class McNemar(Significance):
    """A test's result, which unpacks as `statistic, pvalue`.

    It also holds the numbers of items that only A, and only B, got right.
    """

    only_a: int
    only_b: int


def paired_t_test(a: Values, b: Values, *, confidence: float = 0.95) -> TTest:
    """t = mean(d) / √(s² / k), with k − 1 degrees of freedom.

    d = a − b holds the k paired differences, and s² is their variance (`ddof=1`). The test assumes
    independent pairs, which folds are not: see `corrected_t_test`.

    >>> t, p = paired_t_test([3, 5, 7], [2, 3, 4])
    >>> round(t, 3), round(p, 3)
    (3.464, 0.074)
    """
    d, rounding = _differences(a, b)
    k = len(d)
    return _t_test(d, d.mean(), d.var(ddof=1), 1 / k, k - 1, rounding, confidence)


def corrected_t_test(
    a: Values, b: Values, *, n_train: float, n_test: float, confidence: float = 0.95
) -> TTest:
    """t = mean(d) / √((1/k + n_test/n_train) · s²), with k − 1 degrees of freedom.

    Folds share training data, so their k differences d = a − b vary less than independent ones
    would. Nadeau and Bengio (2003) add the term n_test/n_train, from the sizes of one split. It is
    a rule of thumb: false alarms become rarer, but need not fall to the stated level.

    >>> t, p = corrected_t_test([3, 5, 7], [2, 3, 4], n_train=20, n_test=10)
    >>> round(t, 3), round(p, 3)
    (2.191, 0.16)
    """
    d, rounding = _differences(a, b, n_train=n_train, n_test=n_test)
    k = len(d)
    factor = 1 / k + n_test / n_train
    return _t_test(d, d.mean(), d.var(ddof=1), factor, k - 1, rounding, confidence)


def five_by_two_t_test(a: Values, b: Values, *, confidence: float = 0.95) -> TTest:
    """Dietterich's (1998) 5×2cv test: t = d₁₁ / √(mean(sᵢ²)), with 5 degrees of freedom.

    a and b hold the scores of five repeats of 2-fold cross-validation, as 5 rows of 2 or flat in
    the order of `kfold(n, 2, repeats=5)`. sᵢ² is the variance of repeat i's two differences. The
    numerator is the very first difference alone, so the interval is centred on that, while
    `mean_difference` is the mean of all ten.

    >>> five_by_two_t_test([[4, 2], [3, 1], [2, 4], [1, 3], [3, 1]], np.zeros((5, 2))).df
    5
    """
    d, rounding = _differences(_ten_scores(a, "a"), _ten_scores(b, "b"))
    variance = d.reshape(5, 2).var(axis=1, ddof=1).mean()
    return _t_test(d, d[0], variance, 1, 5, rounding, confidence)


def mcnemar_test(y_true: Values, pred_a: Values, pred_b: Values) -> McNemar:
    """McNemar's exact test of two classifiers' accuracy on one test set.

    Only the m items that just one model gets right count. If the models are equally good, each is
    a coin toss: p = 2 · P(Binomial(m, ½) ≤ the smaller count), at most 1. The statistic is that
    smaller count.

    >>> result = mcnemar_test([1, 1, 1, 1, 1], [1, 1, 1, 1, 1], [0, 0, 0, 0, 1])
    >>> result.only_a, result.only_b, round(result.pvalue, 3)
    (4, 0, 0.125)
    """
    from scipy.special import bdtr as binomial_cdf

    true, a, b = as_labels(y_true=y_true, pred_a=pred_a, pred_b=pred_b)
    only_a = int(np.sum((a == true) & (b != true)))
    only_b = int(np.sum((b == true) & (a != true)))
    fewer = min(only_a, only_b)
    pvalue = min(1.0, 2 * float(binomial_cdf(fewer, only_a + only_b, 0.5)))
    return McNemar(fewer, pvalue, only_a, only_b)


def holm(pvalues: Values) -> Floats:
    """Adjust m p-values so that the chance of even one false alarm stays within the level.

    The smallest is multiplied by m, the next by m − 1, and so on; none may fall below the one
    before it or exceed 1. They come back in the order given.

    >>> holm([0.04, 0.01, 0.03])
    array([0.06, 0.03, 0.06])
    """
    (p,) = as_numbers(pvalues=pvalues)
    if p.min() < 0 or p.max() > 1:
        raise ValueError("pvalues must lie between 0 and 1")
    order = np.argsort(p)
    adjusted = np.empty_like(p)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)


def _t_test(
    d: Floats,
    estimate: float,
    variance: float,
    factor: float,
    df: int,
    rounding: float,
    confidence: float,
) -> TTest:
    """t = estimate / √(factor · variance), its p-value, and the interval round the estimate."""
    from scipy.special import stdtr as t_cdf
    from scipy.special import stdtrit as t_quantile

    check_fraction(confidence, "confidence")
    if np.abs(d).max() <= rounding:
        return TTest(0.0, 1.0, 0.0, df, Interval(0.0, 0.0))
    if math.sqrt(variance) <= rounding:
        return TTest(math.nan, math.nan, float(d.mean()), df, Interval(math.nan, math.nan))
    standard_error = math.sqrt(factor * variance)
    t = float(estimate / standard_error)
    margin = t_quantile(df, (1 + confidence) / 2) * standard_error
    interval = Interval(float(estimate - margin), float(estimate + margin))
    return TTest(t, float(2 * t_cdf(df, -abs(t))), float(d.mean()), df, interval)


def _differences(a: Values, b: Values, **sizes: float) -> tuple[Floats, float]:
    """a − b, and the size below which a difference is only floating-point rounding."""
    first, second = as_numbers(a=a, b=b)
    if len(first) < 2:
        raise ValueError("a t-test needs at least 2 pairs of scores")
    for name, size in sizes.items():
        check_size(size, name, zero=False)
    single_precision = np.float32 in (np.asarray(a).dtype, np.asarray(b).dtype)
    relative = 2e-7 if single_precision else 1e-13
    return first - second, relative * max(np.abs(first).max(), np.abs(second).max())


def _ten_scores(scores: Values, name: str) -> Values:
    array = as_array(scores, name)
    if array.shape not in [(5, 2), (10,)]:
        raise ValueError(f"{name} must hold 5 repeats of 2 folds, but has shape {array.shape}")
    return array.ravel()
