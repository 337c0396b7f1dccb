"""Scoring a model on data that it was not fitted on, fold by fold."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evalkit._fitting import Folds, Metric, Model, as_data, as_folds, fit_copy, rows, shortfall
from evalkit._validation import Floats, Indices, Values, as_targets
from evalkit.splits import Split


@dataclass(frozen=True, eq=False)
class CrossValidation:
    """For each fold: its score, its split, its fitted model and its test predictions."""

    scores: Floats
    folds: list[Split] = field(repr=False)
    models: list[Model] = field(repr=False)
    fold_predictions: list[NDArray[Any]] = field(repr=False)

    @property
    def mean(self) -> float:
        """The mean of the folds' scores."""
        return float(self.scores.mean())

    @property
    def std(self) -> float:
        """The standard deviation (`ddof=1`) of the folds' scores. It is not a standard error."""
        return float(self.scores.std(ddof=1)) if len(self.scores) > 1 else math.nan

    @property
    def predictions(self) -> NDArray[Any]:
        """Each item's prediction from the fold that tested it, in the order of the data.

        `metric(y, result.predictions)` is the pooled score.
        """
        tested = np.concatenate([test for _, test in self.folds])
        n = 1 + max(part.max() for split in self.folds for part in split)
        if not np.array_equal(np.sort(tested), np.arange(n)):
            raise ValueError(
                "these folds do not test every item exactly once: see fold_predictions"
            )
        return np.concatenate(self.fold_predictions)[np.argsort(tested)]


@dataclass(frozen=True, eq=False)
class NestedCrossValidation(CrossValidation):
    """A `CrossValidation` with each outer fold's chosen candidate and its mean inner score."""

    chosen: list[Any]
    inner_scores: Floats


def cross_validate(
    model: Model,
    X: Any,
    y: Values,
    folds: Folds,
    metric: Metric,
    *,
    predict: Callable[[Any, Any], Values] = lambda model, X: model.predict(X),
) -> CrossValidation:
    """For each fold, fit a fresh copy of the model on the training items and score the test items.

    X is an array, DataFrame, sparse matrix or list. `folds` is a list of (train, test) positions,
    or a number k for `kfold(n, k)`. `metric(y_true, y_pred)` is any measure. For a measure of
    scores, pass `predict=lambda model, X: model.predict_proba(X)[:, 1]`.

    >>> from evalkit import PolynomialRegression, leave_one_out, mae
    >>> x, y = [1, 2, 3], [2, 4, 9]
    >>> result = cross_validate(PolynomialRegression(1), x, y, leave_one_out(3), mae)
    >>> result.scores.round(1), result.predictions.round(1)
    (array([3. , 1.5, 3. ]), array([-1. ,  5.5,  6. ]))
    """
    X, y = as_data(X, y)
    splits = as_folds(folds, len(y))
    scores, models, predictions = [], [], []
    for train, test in splits:
        fitted = fit_copy(model, rows(X, train), y[train])
        (y_pred,) = as_targets(y_pred=predict(fitted, rows(X, test)))
        scores.append(metric(y[test], y_pred))
        models.append(fitted)
        predictions.append(y_pred)
    return CrossValidation(np.array(scores, dtype=float), splits, models, predictions)


def nested_cross_validate(
    candidates: Mapping[Any, Model],
    X: Any,
    y: Values,
    folds: Folds,
    metric: Metric,
    *,
    inner: int | Callable[[Indices], Folds] = 5,
) -> NestedCrossValidation:
    """Score the whole procedure "choose a candidate by cross-validation, then fit it".

    `candidates` maps names to models. Each outer fold chooses on its training items alone, so its
    test items play no part in the choice. The best candidate is the one whose mean is nearest to
    the perfect score, so errors and accuracies both work; a tie goes to the first.

    `inner` is a number of folds, or a function from an outer fold's training positions to folds
    of those items, such as `lambda train: stratified_kfold(y[train], 5)`.

    >>> from evalkit import PolynomialRegression, rmse
    >>> x = np.arange(12.0)
    >>> candidates = {degree: PolynomialRegression(degree) for degree in (0, 1, 2)}
    >>> nested_cross_validate(candidates, x, x**2, 3, rmse).chosen
    [2, 2, 2]
    """
    X, y = as_data(X, y)
    splits = as_folds(folds, len(y))
    if not isinstance(candidates, Mapping) or not candidates:
        raise ValueError("candidates must be a dict from names to models, with at least one")
    chosen, inner_scores, outer = [], [], []
    for train, test in splits:
        inner_folds = as_folds(inner(train) if callable(inner) else inner, len(train))
        means = {
            name: cross_validate(model, rows(X, train), y[train], inner_folds, metric).mean
            for name, model in candidates.items()
        }
        best = _best(means, metric, y[train])
        chosen.append(best)
        inner_scores.append(means[best])
        outer.append(cross_validate(candidates[best], X, y, [(train, test)], metric))
    return NestedCrossValidation(
        scores=np.array([fold.scores[0] for fold in outer]),
        folds=splits,
        models=[fold.models[0] for fold in outer],
        fold_predictions=[fold.fold_predictions[0] for fold in outer],
        chosen=chosen,
        inner_scores=np.array(inner_scores),
    )


def _best(means: dict[Any, float], metric: Metric, y: NDArray[Any]) -> Any:
    gaps = shortfall(list(means.values()), metric, y)
    if np.isnan(gaps).any():
        name = list(means)[np.isnan(gaps).argmax()]
        raise ValueError(f"the metric is undefined (NaN) on an inner fold for candidate {name!r}")
    return list(means)[gaps.argmin()]
