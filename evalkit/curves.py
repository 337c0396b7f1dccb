"""Measures of scores, over every threshold at once.

An item is predicted positive when its score is at least the threshold, so tied scores move
together. `positive` names the class that high scores point to; only 0/1 and boolean labels imply
one. A rate whose denominator is 0 is NaN, and so is its area.
"""

from typing import Any, NamedTuple

import numpy as np

from evalkit._validation import Floats, Indices, Values, as_scored


class PRCurve(NamedTuple):
    """Precision and recall at each threshold, strictest first."""

    precision: Floats
    recall: Floats
    thresholds: Floats


class ROCCurve(NamedTuple):
    """False and true positive rate at each threshold, strictest first."""

    fpr: Floats
    tpr: Floats
    thresholds: Floats


def pr_curve(y_true: Values, scores: Values, *, positive: Any = None) -> PRCurve:
    """Precision, TP / (TP + FP), and recall, TP / positives, at each distinct score.

    No point is added for a threshold above every score, where precision is undefined.

    >>> precision, recall, thresholds = pr_curve([1, 0, 1, 0], [0.9, 0.6, 0.6, 0.1])
    >>> precision.round(2), recall, thresholds
    (array([1.  , 0.67, 0.5 ]), array([0.5, 1. , 1. ]), array([0.9, 0.6, 0.1]))
    """
    tp, fp, thresholds = _sweep(y_true, scores, positive)
    return PRCurve(tp / (tp + fp), _rate(tp), thresholds)


def roc_curve(y_true: Values, scores: Values, *, positive: Any = None) -> ROCCurve:
    """The false positive rate, FP / negatives, and the true positive rate, TP / positives.

    The curve starts at (0, 0), with an infinite threshold, then has a point at each distinct score.

    >>> fpr, tpr, thresholds = roc_curve([1, 0, 1, 0], [0.9, 0.6, 0.6, 0.1])
    >>> fpr, tpr
    (array([0. , 0. , 0.5, 1. ]), array([0. , 0.5, 1. , 1. ]))
    """
    tp, fp, thresholds = _sweep(y_true, scores, positive)
    return ROCCurve(_rate(np.append(0, fp)), _rate(np.append(0, tp)), np.append(np.inf, thresholds))


def average_precision(y_true: Values, scores: Values, *, positive: Any = None) -> float:
    """The area under the PR curve, in steps: Σ (recallᵢ − recallᵢ₋₁) · precisionᵢ.

    Trapezoids would be wrong here, since precision is not linear between two points.

    >>> average_precision([1, 0, 0, 1], [0.9, 0.7, 0.4, 0.1])
    0.75
    """
    tp, fp, _ = _sweep(y_true, scores, positive)
    # Recall is TP / positives. Dividing last keeps rounding from carrying the area beyond 1.
    return float(np.sum(np.diff(tp, prepend=0) * (tp / (tp + fp))) / (tp[-1] or np.nan))


def roc_auc(y_true: Values, scores: Values, *, positive: Any = None) -> float:
    """The area under the ROC curve, in trapezoids.

    It equals the chance that a random positive outscores a random negative, a tie counting half.

    >>> roc_auc([1, 0, 1, 0], [0.9, 0.6, 0.6, 0.1])
    0.875
    """
    tp, fp, _ = _sweep(y_true, scores, positive)
    # The area under the counts is exact. Dividing by positives · negatives turns them into rates.
    return float(np.trapezoid(np.append(0, tp), np.append(0, fp)) / (tp[-1] * fp[-1] or np.nan))


def _sweep(y_true: Values, scores: Values, positive: Any) -> tuple[Indices, Indices, Floats]:
    """TP and FP with each distinct score as the threshold, from the highest down."""
    is_positive, score = as_scored(y_true, scores, positive)
    thresholds, n_tied = np.unique(score, return_counts=True)
    n_below = np.cumsum(n_tied) - n_tied
    positives = np.sort(score[is_positive])
    tp = len(positives) - np.searchsorted(positives, thresholds)
    fp = len(score) - n_below - tp
    return tp[::-1], fp[::-1], thresholds[::-1]


def _rate(count: Indices) -> Floats:
    """A running count as a share of its last value, the size of the class."""
    return count / (count[-1] or np.nan)
