"""The constant prediction with which a comparison's two models are compared."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from evalkit._fitting import Metric, best_with_scores, shortfall, unwrap
from evalkit._task import Task
from evalkit._validation import as_codes
from evalkit.regression import mae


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


def constant_predictions(task: Task, y: NDArray[Any], metric: Metric) -> tuple[str, NDArray[Any]]:
    """The name and the predictions of the baseline that is fitted to the test set itself."""
    if best_with_scores(metric) is None:
        baseline = find_baseline(task, y, metric)
        return f"{baseline.answer} baseline", np.array(baseline.fit(y, y).predict(y))
    # The best constant probability is the share of positives, whichever class the metric means.
    shares = np.bincount(as_codes(y=y)[1][0]) / len(y)
    return "constant baseline", min(
        (np.full(len(y), share) for share in shares), key=lambda constant: metric(y, constant)
    )


def _favours_median(metric: Metric, y: NDArray[Any]) -> bool:
    if unwrap(metric) is mae:
        return True
    with suppress(ValueError):  # A Poisson deviance, for example, cannot score a median of 0.
        scores = [metric(y, np.full(len(y), centre)) for centre in (np.median(y), np.mean(y))]
        median_gap, mean_gap = shortfall(scores, metric, y)
        return bool(median_gap < mean_gap and not np.isclose(median_gap, mean_gap, atol=0))
    return False


def check_names(names: tuple[str, str]) -> None:
    """Raise unless the two models' names differ from each other and from any baseline's."""
    if len(names) != 2 or names[0] == names[1] or not all(isinstance(n, str) for n in names):
        raise ValueError(f"names must be two different strings, not {names!r}")
    if set(names) & {f"{kind} baseline" for kind in ("majority", "mean", "median", "constant")}:
        raise ValueError("a model cannot share its name with the baseline")
