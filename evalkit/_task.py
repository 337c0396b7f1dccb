"""Whether `compare` was given a classification or a regression, and which baseline suits it."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from evalkit._fitting import Metric, Model, shortfall, unwrap
from evalkit._validation import as_codes
from evalkit.polynomial import PolynomialRegression
from evalkit.regression import mae

Task: TypeAlias = Literal["classification", "regression"]

_TASK_OF_MODULE: dict[str, Task] = {
    "evalkit.regression": "regression",
    "evalkit.classification": "classification",
    "evalkit.curves": "classification",
    "sklearn.metrics._regression": "regression",
    "sklearn.metrics._classification": "classification",
    "sklearn.metrics._ranking": "classification",
}


def find_task(y: NDArray[Any], metric: Metric | None, models: list[Model]) -> Task:
    """The answer of the first rule that has one. If no rule has, the caller must say."""
    answers = (
        _task_of_metric(metric),
        _task_of_values(y),
        _task_of_models(models),
        _default_task(y, metric),
    )
    for task in answers:
        if task is not None:
            return task
    raise ValueError(
        "y holds whole numbers, which can be classes or amounts, and neither the metric nor the "
        'models show which: pass task="classification" or task="regression"'
    )


def _task_of_metric(metric: Metric | None) -> Task | None:
    """evalkit and scikit-learn keep their measures for each task in separate modules."""
    return _TASK_OF_MODULE.get(getattr(unwrap(metric), "__module__", ""))


def _task_of_values(y: NDArray[Any]) -> Task | None:
    """Only classes can be other than numbers, and only amounts can have fractions."""
    if y.dtype.kind not in "iuf":
        return "classification"
    return "regression" if np.any(y % 1) else None


def _task_of_models(models: list[Model]) -> Task | None:
    """What the models declare themselves to be, unless they disagree."""
    declared = {_declared_task(model) for model in models} - {None}
    return declared.pop() if len(declared) == 1 else None


def _declared_task(model: Model) -> Task | None:
    if isinstance(model, PolynomialRegression):
        return "regression"
    if isinstance(model, type) or not hasattr(model, "__sklearn_clone__"):
        return None
    from sklearn.base import is_classifier, is_regressor

    if is_classifier(model):
        return "classification"
    return "regression" if is_regressor(model) else None


def _default_task(y: NDArray[Any], metric: Metric | None) -> Task | None:
    """0 and 1 are classes. With no metric to fit, other integers are classes and floats amounts."""
    if np.isin(y, [0, 1]).all():
        return "classification"
    if metric is None:
        return "regression" if y.dtype.kind == "f" else "classification"
    return None


@dataclass
class Baseline:
    """Ignores X and always gives the training labels' majority, mean or median."""

    answer: Literal["majority", "mean", "median"]

    def fit(self, X: Any, y: NDArray[Any]) -> Self:
        if self.answer == "majority":
            labels, (codes,) = as_codes(y=y)
            self.constant = labels[np.bincount(codes).argmax()]
        else:
            self.constant = np.median(y) if self.answer == "median" else np.mean(y)
        return self

    def predict(self, X: Any) -> list[Any]:
        return [self.constant] * (X.shape[0] if hasattr(X, "shape") else len(X))


def find_baseline(task: Task, y: NDArray[Any], metric: Metric) -> Baseline:
    """The majority class; or for regression the mean, unless the metric favours the median."""
    if task == "classification":
        return Baseline("majority")
    return Baseline("median" if _favours_median(metric, y) else "mean")


def _favours_median(metric: Metric, y: NDArray[Any]) -> bool:
    if unwrap(metric) is mae:
        return True
    with suppress(ValueError):  # A Poisson deviance, for example, cannot score a median of 0.
        scores = [metric(y, np.full(len(y), centre)) for centre in (np.median(y), np.mean(y))]
        median_gap, mean_gap = shortfall(scores, metric, y)
        return bool(median_gap < mean_gap and not np.isclose(median_gap, mean_gap, atol=0))
    return False
