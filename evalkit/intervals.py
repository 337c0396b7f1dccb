"""Confidence intervals for one model's score on one test set.

They allow for the sampling variation of the test items, but not for that of the training set.
Give `groups` when items are related, such as the visits of one patient.
"""

import math
from statistics import NormalDist
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from evalkit._fitting import Metric, unwrap
from evalkit._resamples import (
    UNKNOWN,
    as_units,
    count_units,
    expanded_percentiles,
    percentiles,
    resamples,
)
from evalkit._validation import (
    Floats,
    Indices,
    Values,
    as_codes,
    as_predictions,
    check_count,
    check_fraction,
    check_lengths,
    check_spelling,
)
from evalkit.classification import accuracy, error_rate, precision, recall, sensitivity, specificity
from evalkit.generation import chrf, exact_match
from evalkit.significance import Interval

if TYPE_CHECKING:
    import pandas as pd


def wilson_interval(successes: int, n: int, *, confidence: float = 0.95) -> Interval:
    """The interval for a share, such as an accuracy, from n independent items.

    It holds every true share p from which the observed one is at most z standard errors away,
    where the standard error is √(p(1 − p) / n), and z is 1.96 for 95%. So it stays within 0 and 1,
    and never has width 0.

    >>> low, high = wilson_interval(20, 20)
    >>> round(low, 3), high
    (0.839, 1.0)
    """
    check_count(successes, "successes", 0)
    check_count(n, "n", 1)
    check_fraction(confidence, "confidence")
    if successes > n:
        raise ValueError(f"successes={successes} is more than n={n}")
    return _wilson(successes / n, n, NormalDist().inv_cdf((1 + confidence) / 2))


def _wilson(share: float, n: float, z: float) -> Interval:
    centre = (share + z**2 / (2 * n)) / (1 + z**2 / n)
    half = z * math.sqrt(share * (1 - share) / n + z**2 / (4 * n**2)) / (1 + z**2 / n)
    low, high = float(centre - half), float(centre + half)
    return Interval(0.0 if share == 0 else low, 1.0 if share == 1 else high)


def bootstrap_interval(
    y_true: Values,
    y_pred: Values,
    metric: Metric = accuracy,
    *,
    groups: Values | None = None,
    n_resamples: int = 2000,
    confidence: float = 0.95,
    seed: int = 0,
) -> Interval:
    """The percentile bootstrap: the middle `confidence` of the scores on resampled test sets.

    With `groups`, whole groups are drawn. The interval is too narrow for few items or groups, and
    has width 0 for a perfect score. `score_interval` reduces the first fault, and avoids the
    second. NaN if the metric is undefined on some resample.

    >>> bootstrap_interval([1] * 20, [1] * 15 + [0] * 5)
    Interval(low=0.55, high=0.9)
    """
    y, pred = as_test_set(metric, y_true, y_pred=y_pred)
    check_fraction(confidence, "confidence")
    scores = _resampled(y, pred, metric, as_units(groups, y), n_resamples, seed)
    return percentiles(scores, confidence) if np.isfinite(scores).all() else UNKNOWN


def score_interval(
    y_true: Values,
    y_pred: Values,
    metric: Metric = accuracy,
    *,
    groups: Values | None = None,
    n_resamples: int = 2000,
    confidence: float = 0.95,
    seed: int = 0,
) -> Interval:
    """The interval that suits the metric.

    Accuracy, the error rate, and one class's precision, recall or specificity are shares, and get
    Wilson's interval. With `groups`, it uses the effective number of items, which is smaller when
    a group's items tend to be right or wrong together. Any other metric gets a percentile
    bootstrap that is widened for few items or groups. The interval is still too narrow if a few
    items or groups decide the score, as with ten positives or with rare, very large errors.

    NaN where the data cannot give an interval: there is only one group, or the resampled score
    never varies or is sometimes undefined.

    >>> round(score_interval([1] * 20, [1] * 20).low, 2)
    0.84
    >>> round(score_interval([1] * 20, [1] * 20, groups=list("abcde") * 4).low, 2)
    0.39
    """
    y, pred = as_test_set(metric, y_true, y_pred=y_pred)
    return interval_of_checked(y, pred, metric, groups, n_resamples, confidence, seed)


def as_test_set(metric: Metric | None, y_true: Values, **predictions: Values) -> list[NDArray[Any]]:
    """Return the truth and the predictions of a whole test set, whose labels are spelled alike."""
    arrays = as_predictions(y_true, **predictions)
    if unwrap(metric) in (exact_match, chrf):  # Spelling is what these measure.
        return arrays
    named = zip(["y_true", *predictions], arrays, strict=True)
    check_spelling(**{name: a.tolist() for name, a in named if a.dtype.kind in "OU"})
    return arrays


def interval_of_checked(
    y: NDArray[Any],
    pred: NDArray[Any],
    metric: Metric,
    groups: Values | None,
    n_resamples: int,
    confidence: float,
    seed: int,
) -> Interval:
    """`score_interval`, for labels that `as_test_set` has already checked."""
    check_fraction(confidence, "confidence")
    units = as_units(groups, y)
    if not math.isfinite(metric(y, pred)):
        return UNKNOWN
    if (share := _as_share(metric, y, pred)) is None:
        scores = _resampled(y, pred, metric, units, n_resamples, seed)
        return expanded_percentiles(scores, confidence, count_units(units))
    counted, success = share
    if not counted.any():  # The score is the metric's `zero_division`.
        return UNKNOWN
    if groups is None:
        return wilson_interval(success[counted].sum(), counted.sum(), confidence=confidence)
    return _grouped_wilson(success[counted], units[counted], confidence)


def slice_scores(
    y_true: Values,
    y_pred: Values,
    slices: Values,
    metric: Metric = accuracy,
    *,
    groups: Values | None = None,
    n_resamples: int = 2000,
    confidence: float = 0.95,
    seed: int = 0,
) -> "pd.DataFrame":
    """The number of items, the score and its `score_interval`, for each value of `slices`.

    `n` counts the whole slice, although a recall, say, rests only on its positives. Each interval
    holds for its own slice. Among many slices, expect a few to miss by chance.

    >>> table = slice_scores([1, 1, 0, 0], [1, 1, 0, 1], ["old", "old", "young", "young"])
    >>> table.round(2).loc["young"].to_dict()
    {'n': 2.0, 'score': 0.5, 'low': 0.09, 'high': 0.91}
    """
    import pandas as pd

    y, pred = as_test_set(metric, y_true, y_pred=y_pred)
    units = as_units(groups, y)
    names, (codes,) = as_codes(slices=slices)
    check_lengths(y_true=y, slices=codes)
    check_spelling(slices=names)
    rows = []
    for number in range(len(names)):
        i = np.flatnonzero(codes == number)
        related = None if groups is None else units[i]
        interval = interval_of_checked(
            y[i], pred[i], metric, related, n_resamples, confidence, seed
        )
        rows.append((len(i), metric(y[i], pred[i]), *interval))
    index = pd.Index(names, name=getattr(slices, "name", None), tupleize_cols=False)
    return pd.DataFrame(rows, index=index, columns=["n", "score", "low", "high"])


def _resampled(
    y: NDArray[Any], pred: NDArray[Any], metric: Metric, units: Indices, n_resamples: int, seed: int
) -> Floats:
    return np.array([metric(y[i], pred[i]) for i in resamples(units, n_resamples, seed)])


def _as_share(
    metric: Metric, y: NDArray[Any], pred: NDArray[Any]
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]] | None:
    """If the metric is a share of items: which items it counts, and which of all are successes."""
    function, keywords = unwrap(metric), getattr(metric, "keywords", {})
    if function in (accuracy, error_rate):
        return np.full(len(y), True), (y == pred) if function is accuracy else (y != pred)
    if function not in (precision, recall, sensitivity, specificity) or keywords.get("average"):
        return None
    positive = 1 if keywords.get("positive") is None else keywords["positive"]
    is_positive, flagged = y == positive, pred == positive
    if function is precision:
        return flagged, is_positive
    return (~is_positive, ~flagged) if function is specificity else (is_positive, flagged)


def _grouped_wilson(success: NDArray[np.bool_], units: Indices, confidence: float) -> Interval:
    """Wilson's interval for the number of independent items that would vary as much as these."""
    from scipy.special import stdtrit

    _, units, sizes = np.unique(units, return_inverse=True, return_counts=True)
    n, n_groups, share = len(success), len(sizes), float(success.mean())
    if n_groups < 2:
        return UNKNOWN
    excess = np.bincount(units, weights=success) - share * sizes
    variance = n_groups / (n_groups - 1) * np.sum(excess**2) / n**2
    if share in (0, 1):  # Nothing shows how alike a group's items are, so each group counts once.
        effective = float(n**2 / np.sum(sizes**2))
    else:
        effective = min(n, share * (1 - share) / variance) if variance else n
    return _wilson(share, effective, stdtrit(n_groups - 1, (1 + confidence) / 2))
