"""Counting right and wrong predictions: the tables that every classification measure reads."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from evalkit._validation import Indices, Values, as_codes, as_label_list, positive_label

if TYPE_CHECKING:
    import pandas as pd


class Counts(NamedTuple):
    """True positives, false positives, false negatives and true negatives."""

    tp: int
    fp: int
    fn: int
    tn: int


def confusion_matrix(
    y_true: Values, y_pred: Values, labels: Values | None = None
) -> "pd.DataFrame":
    """Count each pair of true and predicted label, with the truth in rows.

    `labels` picks the rows and columns and their order; the default is every label seen, sorted.
    Use `.T` for the layout with predictions in rows.

    >>> confusion_matrix(["de", "de", "nl"], ["de", "nl", "nl"])  # doctest: +NORMALIZE_WHITESPACE
    predicted  de  nl
    true
    de          1   1
    nl          0   1
    """
    import pandas as pd

    seen, (true, pred) = as_codes(y_true=y_true, y_pred=y_pred)
    k = len(seen)
    cells = np.bincount(true * k + pred, minlength=k * k).reshape(k, k)
    matrix = pd.DataFrame(cells, index=seen, columns=seen)
    if labels is not None:
        order = as_label_list(labels, seen)
        rows = _positions(order, seen)
        matrix = pd.DataFrame(np.pad(cells, (0, 1))[np.ix_(rows, rows)], order, order)
    return matrix.rename_axis(index="true", columns="predicted")


def class_counts(y_true: Values, y_pred: Values, labels: Values | None = None) -> "pd.DataFrame":
    """TP, FP, FN and TN of each class against the rest, with one row for each class.

    >>> class_counts(["de", "de", "nl"], ["de", "nl", "nl"])
        tp  fp  fn  tn
    de   1   0   1   1
    nl   1   1   0   1
    """
    import pandas as pd

    classes, table = count_by_class(y_true, y_pred, labels)
    return pd.DataFrame(table, index=classes, columns=Counts._fields)


def count_by_class(
    y_true: Values, y_pred: Values, labels: Values | None = None
) -> tuple[list[Any], Indices]:
    """The classes, and an array with a row of (TP, FP, FN, TN) for each."""
    seen, (true, pred) = as_codes(y_true=y_true, y_pred=y_pred)
    order = seen if labels is None else as_label_list(labels, seen)
    k = len(seen) + 1
    tp = np.bincount(true[true == pred], minlength=k)
    fp = np.bincount(pred, minlength=k) - tp
    fn = np.bincount(true, minlength=k) - tp
    tn = len(true) - tp - fp - fn
    return order, np.column_stack([tp, fp, fn, tn])[_positions(order, seen)]


def binary_counts(y_true: Values, y_pred: Values, *, positive: Any = None) -> Counts:
    """TP, FP, FN and TN when `positive` is the class looked for and all others are negative.

    >>> binary_counts(["spam", "spam", "ham"], ["spam", "ham", "ham"], positive="spam")
    Counts(tp=1, fp=0, fn=1, tn=1)
    """
    return positive_counts(*count_by_class(y_true, y_pred), positive)


def positive_counts(classes: list[Any], table: Indices, positive: Any, advice: str = "") -> Counts:
    """Pick the positive class's row from the result of `count_by_class`."""
    positive = positive_label(positive, classes, advice)
    if positive not in classes:
        return Counts(tp=0, fp=0, fn=0, tn=int(table[0].sum()))
    return Counts(*table[classes.index(positive)].tolist())


def _positions(order: list[Any], seen: list[Any]) -> list[int]:
    """Where each label stands in `seen`. One never seen points just past the end."""
    position = {label: i for i, label in enumerate(seen)}
    return [position.get(label, len(seen)) for label in order]
