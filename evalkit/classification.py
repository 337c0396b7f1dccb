"""Measures of predicted labels.

`precision`, `recall`, `sensitivity`, `specificity` and `f_score` share four keywords:

positive
    The class looked for; all others are negative. Only 0/1 and boolean labels imply one.
average
    Score each class against the rest, then combine. "macro" is the plain mean of the scores,
    "weighted" weights them by the classes' true sizes, and "micro" adds up the counts first.
labels
    The classes to average over. The default is every label seen in the truth or the predictions.
zero_division
    The value of 0/0. The default, NaN, spreads into an average, so that it cannot go unnoticed.
"""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np

from evalkit._validation import Indices, Values, as_labels, check_size
from evalkit.confusion import count_by_class, positive_counts

if TYPE_CHECKING:
    import pandas as pd

Average: TypeAlias = Literal["macro", "micro", "weighted"]
# From the counts (tp, fp, fn, tn) to a (numerator, denominator) pair.
Formula: TypeAlias = Callable[[Any, Any, Any, Any], tuple[Any, Any]]


def accuracy(y_true: Values, y_pred: Values) -> float:
    """The share of items labelled correctly: correct / all.

    >>> accuracy(["de", "de", "nl", "sv"], ["de", "nl", "nl", "sv"])
    0.75
    """
    true, pred = as_labels(y_true=y_true, y_pred=y_pred)
    return float(np.mean(true == pred))


def error_rate(y_true: Values, y_pred: Values) -> float:
    """The share of items labelled wrongly: 1 − accuracy.

    >>> error_rate(["de", "de", "nl", "sv"], ["de", "nl", "nl", "sv"])
    0.25
    """
    true, pred = as_labels(y_true=y_true, y_pred=y_pred)
    return float(np.mean(true != pred))


def precision(
    y_true: Values,
    y_pred: Values,
    *,
    positive: Any = None,
    average: Average | None = None,
    labels: Values | None = None,
    zero_division: float = math.nan,
) -> float:
    """Of the items predicted positive, the share that are: TP / (TP + FP).

    NaN when nothing is predicted positive. Name the `positive` class or choose an `average`.

    >>> precision(["spam", "ham", "ham"], ["spam", "spam", "ham"], positive="spam")
    0.5
    >>> precision([1, 1, 0], [0, 0, 0])
    nan
    """
    return _score(_precision, y_true, y_pred, positive, average, labels, zero_division)


def _precision(tp: Any, fp: Any, fn: Any, tn: Any) -> tuple[Any, Any]:
    return tp, tp + fp


def recall(
    y_true: Values,
    y_pred: Values,
    *,
    positive: Any = None,
    average: Average | None = None,
    labels: Values | None = None,
    zero_division: float = math.nan,
) -> float:
    """Of the items that are positive, the share found: TP / (TP + FN).

    NaN when nothing is truly positive. Name the `positive` class or choose an `average`.

    >>> recall(["spam", "spam", "ham"], ["spam", "ham", "ham"], positive="spam")
    0.5
    >>> recall(["spam", "spam", "ham"], ["spam", "ham", "ham"], average="macro")
    0.75
    """
    return _score(_recall, y_true, y_pred, positive, average, labels, zero_division)


def _recall(tp: Any, fp: Any, fn: Any, tn: Any) -> tuple[Any, Any]:
    return tp, tp + fn


def sensitivity(
    y_true: Values,
    y_pred: Values,
    *,
    positive: Any = None,
    average: Average | None = None,
    labels: Values | None = None,
    zero_division: float = math.nan,
) -> float:
    """Medicine's name for recall: TP / (TP + FN).

    >>> sensitivity(["ill", "ill", "well"], ["ill", "well", "well"], positive="ill")
    0.5
    """
    return _score(_recall, y_true, y_pred, positive, average, labels, zero_division)


def specificity(
    y_true: Values,
    y_pred: Values,
    *,
    positive: Any = None,
    average: Average | None = None,
    labels: Values | None = None,
    zero_division: float = math.nan,
) -> float:
    """Of the items that are negative, the share left alone: TN / (TN + FP).

    NaN when nothing is truly negative. Name the `positive` class or choose an `average`.

    >>> specificity(["ill", "well", "well"], ["ill", "ill", "well"], positive="ill")
    0.5
    """
    return _score(_specificity, y_true, y_pred, positive, average, labels, zero_division)


def _specificity(tp: Any, fp: Any, fn: Any, tn: Any) -> tuple[Any, Any]:
    return tn, tn + fp


def f_score(
    y_true: Values,
    y_pred: Values,
    *,
    beta: float = 1.0,
    positive: Any = None,
    average: Average | None = None,
    labels: Values | None = None,
    zero_division: float = math.nan,
) -> float:
    """Fβ = (1 + β²)·TP / ((1 + β²)·TP + β²·FN + FP). The default, β = 1, is F1.

    This is the harmonic mean of precision and recall, in which recall has β² times the weight.
    Taken from the counts, it is defined even where precision is not. The macro average is the
    mean of the classes' F-scores, not the F-score of mean precision and mean recall.

    >>> f_score([1, 1, 1, 0], [1, 0, 0, 0])
    0.5
    >>> f_score([1, 1, 0], [0, 0, 0])
    0.0
    """
    return _score(_f(beta), y_true, y_pred, positive, average, labels, zero_division)


def _f(beta: float) -> Formula:
    check_size(beta, "beta")
    weight = float(beta) ** 2
    return lambda tp, fp, fn, tn: ((1 + weight) * tp, (1 + weight) * tp + weight * fn + fp)


def balanced_accuracy(y_true: Values, y_pred: Values) -> float:
    """The mean recall of the classes in the truth. Any constant answer scores 1 / classes.

    >>> balanced_accuracy([0, 0, 0, 1], [0, 0, 0, 0])
    0.5
    """
    _, table = count_by_class(y_true, y_pred)
    tp, _, fn, _ = table.T
    occurs = tp + fn > 0
    return float(np.mean(tp[occurs] / (tp + fn)[occurs]))


def mcc(y_true: Values, y_pred: Values) -> float:
    """Matthews correlation: (accuracy − Σ t·p) / √((1 − Σ t²)(1 − Σ p²)).

    t and p are each class's share of the truth and of the predictions. For two classes this is
    (TP·TN − FP·FN) / √((TP + FP)(TP + FN)(TN + FP)(TN + FN)). NaN when either side is constant.

    >>> mcc([1, 1, 0, 0], [0, 0, 1, 1])
    -1.0
    """
    n, correct, true, pred = _totals(y_true, y_pred)
    covariance = n * correct - true @ pred
    variances = (n * n - true @ true) * (n * n - pred @ pred)
    # Whole numbers are exact up to this one division, so rounding cannot carry it beyond 1.
    return (
        math.copysign(math.sqrt(covariance**2 / variances), covariance) if variances else math.nan
    )


def cohen_kappa(y_true: Values, y_pred: Values) -> float:
    """Agreement beyond chance: (accuracy − chance) / (1 − chance), where chance = Σ t·p.

    t and p are each class's share of the truth and of the predictions. NaN when chance is 1.

    >>> cohen_kappa([1, 1, 0, 0], [1, 0, 0, 0])
    0.5
    """
    n, correct, true, pred = _totals(y_true, y_pred)
    chance = true @ pred  # n² times the share, so that everything is a whole number.
    return (n * correct - chance) / (n * n - chance) if chance < n * n else math.nan


def classification_report(
    y_true: Values, y_pred: Values, *, labels: Values | None = None, zero_division: float = math.nan
) -> "pd.DataFrame":
    """Precision, recall, F1 and true size (support) of each class, then the three averages.

    >>> classification_report(["de", "de", "nl"], ["de", "nl", "nl"]).round(2)
                      precision  recall    f1  support
    de                     1.00    0.50  0.67        2
    nl                     0.50    1.00  0.67        1
    macro average          0.75    0.75  0.67        3
    weighted average       0.83    0.67  0.67        3
    micro average          0.67    0.67  0.67        3
    """
    import pandas as pd

    classes, table = count_by_class(y_true, y_pred, labels)
    averages: list[Average] = ["macro", "weighted", "micro"]
    report = pd.DataFrame(index=[*classes, *(f"{name} average" for name in averages)])
    for name, formula in {"precision": _precision, "recall": _recall, "f1": _f(1)}.items():
        by_class = _divide(*formula(*table.T), zero_division)
        report[name] = [*by_class, *(_average(formula, table, a, zero_division) for a in averages)]
    tp, _, fn, _ = table.T
    support = tp + fn
    report["support"] = [*support, *[support.sum()] * len(averages)]
    return report


def _score(
    formula: Formula,
    y_true: Values,
    y_pred: Values,
    positive: Any,
    average: Average | None,
    labels: Values | None,
    zero_division: float,
) -> float:
    """Apply a formula to the positive class's counts, or average it over the classes."""
    if positive is not None and average is not None:
        raise ValueError("pass positive= to score one class or average= to score all, not both")
    classes, table = count_by_class(y_true, y_pred, labels)
    if average is not None:
        return _average(formula, table, average, zero_division)
    if labels is not None and positive not in classes:
        raise ValueError("labels= needs average=, or a positive= that it lists")
    advice = ', or average="macro", "micro" or "weighted"'
    counts = positive_counts(classes, table, positive, advice)
    return float(_divide(*formula(*counts), zero_division))


def _average(formula: Formula, table: Indices, how: Average, zero_division: float) -> float:
    tp, fp, fn, tn = table.T
    if how == "micro":
        return float(_divide(*formula(tp.sum(), fp.sum(), fn.sum(), tn.sum()), zero_division))
    scores = _divide(*formula(tp, fp, fn, tn), zero_division)
    if how == "macro":
        return float(scores.mean())
    if how == "weighted":
        size = tp + fn  # A class that is never true has no weight, so not even its NaN counts.
        return float(_divide(np.sum(size * scores, where=size > 0), size.sum(), zero_division))
    raise ValueError(f'average must be "macro", "micro" or "weighted", not {how!r}')


def _divide(numerator: Any, denominator: Any, zero_division: float = math.nan) -> Any:
    """numerator / denominator, or `zero_division` wherever the denominator is 0."""
    if isinstance(zero_division, str) or zero_division is None:
        raise ValueError(f"zero_division must be a number, not {zero_division!r}")
    result = np.full(np.shape(denominator), zero_division, dtype=np.float64)
    return np.divide(numerator, denominator, out=result, where=denominator != 0)


def _totals(y_true: Values, y_pred: Values) -> tuple[int, int, Any, Any]:
    """The numbers of all items and of correct ones, and each class's true and predicted size."""
    _, table = count_by_class(y_true, y_pred)
    tp, fp, fn, _ = table.astype(object).T  # Python's integers cannot overflow.
    return sum(tp + fn), sum(tp), tp + fn, tp + fp
