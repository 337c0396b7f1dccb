"""Two learners that are equally good by construction, for lesson 11.

An item has ten features. Both learners are nearest-centroid classifiers: A sees the first five
features and B the last five. Unless A is given an `edge`, the two halves are generated alike.
"""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from evalkit.splits import Split, stratified_kfold

Array = np.ndarray
FIRST_HALF, SECOND_HALF = slice(0, 5), slice(5, 10)
_STUDIES_AT_ONCE = 50


def make_data(seed: Any, n: int = 100, signal: float = 0.5, edge: float = 0) -> tuple[Array, Array]:
    """(X, y): n items, of classes 0 and 1 in turn, with ten features of standard normal noise.

    Class 1 has `signal` added to every feature, and `edge` on top to the first five.
    """
    y = np.arange(n) % 2
    shift = signal + edge * (np.arange(10) < 5)
    return np.random.default_rng(seed).normal(size=(n, 10)) + np.outer(y, shift), y


class NearestCentroid:
    """Predicts the class, 0 or 1, whose mean is nearer in the given columns."""

    def __init__(self, columns: slice) -> None:
        self.columns = columns

    def fit(self, X: Array, y: Array) -> Self:
        self.centroids = np.array([X[y == label, self.columns].mean(axis=0) for label in (0, 1)])
        return self

    def predict(self, X: Array) -> Array:
        offsets = X[:, None, self.columns] - self.centroids
        return (offsets**2).sum(axis=2).argmin(axis=1)


def fold_accuracies(X: Array, y: Array, folds: Sequence[Split]) -> tuple[Array, Array]:
    """What `cross_validate` gives for A and for B, with all the folds computed at once.

    The test folds must be equally large. X may be a stack of data sets that share y.
    """
    train, test = (np.array(part) for part in zip(*folds, strict=True))
    in_training = np.zeros((len(folds), len(y)))
    np.put_along_axis(in_training, train, 1, axis=1)
    members = (in_training * (y == label) for label in (0, 1))
    mean_0, mean_1 = ((m / m.sum(axis=1, keepdims=True)) @ X for m in members)
    # Each feature's vote: positive where the item lies on class 1's side of the midpoint.
    midpoint, direction = (mean_0 + mean_1) / 2, mean_1 - mean_0
    votes = (X[..., test, :] - midpoint[..., None, :]) * direction[..., None, :]
    a, b = (
        ((votes[..., half].sum(axis=-1) > 0) == y[test]).mean(axis=-1)
        for half in (FIRST_HALF, SECOND_HALF)
    )
    return a, b


def many_studies(
    studies: int, *, k: int, repeats: int, signal: float = 0.5, edge: float = 0, seed: int = 0
) -> tuple[Array, Array]:
    """The accuracies of A and of B, with a row for each study and a column for each fold.

    Every study draws 100 new items and runs stratified k-fold cross-validation `repeats` times.
    """
    rng = np.random.default_rng(seed)
    _, y = make_data(0)
    folds = stratified_kfold(y, k, repeats=repeats, seed=seed)
    X = np.array([make_data(rng, signal=signal, edge=edge)[0] for _ in range(studies)])
    batches = np.split(X, range(_STUDIES_AT_ONCE, studies, _STUDIES_AT_ONCE))
    a, b = np.concatenate([fold_accuracies(batch, y, folds) for batch in batches], axis=1)
    return a, b
