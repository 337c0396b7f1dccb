"""Whether a comparison is of classifiers or regressors, and which metric suits it."""

from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from evalkit._fitting import Metric, Model, unwrap
from evalkit.classification import accuracy
from evalkit.polynomial import PolynomialRegression
from evalkit.regression import rmse

Task: TypeAlias = Literal["classification", "regression"]

_TASK_OF_MODULE: dict[str, Task] = {
    "evalkit.regression": "regression",
    "evalkit.classification": "classification",
    "evalkit.curves": "classification",
    "evalkit.calibration": "classification",
    "sklearn.metrics._regression": "regression",
    "sklearn.metrics._classification": "classification",
    "sklearn.metrics._ranking": "classification",
}


def find_task(
    y: NDArray[Any], metric: Metric | None, models: list[Model], given: Task | None
) -> Task:
    """The answer of the first rule that has one. If no rule has, the caller must say."""
    if given not in (None, "classification", "regression"):
        raise ValueError(f'task must be "classification" or "regression", not {given!r}')
    answers = (
        given,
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


def task_of_predictions(y: NDArray[Any], predictions: list[NDArray[Any]]) -> Task | None:
    """Predictions with fractions are amounts, unless y is 0 or 1 and they may be probabilities."""
    is_amount = y.dtype.kind in "iuf" and not np.isin(y, [0, 1]).all()
    return "regression" if is_amount and "regression" in map(_task_of_values, predictions) else None


def default_metric(task: Task) -> Metric:
    return rmse if task == "regression" else accuracy
