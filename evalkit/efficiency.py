"""What a model costs, and how cost and quality grow with the data."""

import time
import tracemalloc
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from evalkit._fitting import Folds, Metric, Model, as_data, as_folds, fit_copy, rows
from evalkit._validation import Floats, Values, as_numbers, check_count

if TYPE_CHECKING:
    import pandas as pd


class Timing(NamedTuple):
    """Seconds taken: the fastest run, the median run and every run."""

    best: float
    median: float
    times: Floats


def time_call(
    function: Callable[..., Any],
    *args: Any,
    repeats: int = 5,
    clock: Callable[[], float] = time.perf_counter,
) -> Timing:
    """Time `function(*args)` several times.

    Other programs can only slow a run down, so the best time is the most repeatable. Pass
    `clock=time.process_time` to count processor time and leave out waiting.

    >>> len(time_call(sorted, range(1000), repeats=3).times)
    3
    """
    check_count(repeats, "repeats", 1)
    times = np.empty(repeats)
    for run in range(repeats):
        start = clock()
        function(*args)
        times[run] = clock() - start
    return Timing(float(times.min()), float(np.median(times)), times)


def peak_memory(function: Callable[..., Any], *args: Any) -> int:
    """The most bytes that `function(*args)` held at once, beyond what was in use before.

    Python objects and NumPy arrays are counted; memory that other compiled code takes for itself
    is not. Tracing slows the call down, so time it separately.

    >>> round(peak_memory(np.ones, 1_000_000) / 1e6)
    8
    """
    already_tracing = tracemalloc.is_tracing()
    tracemalloc.start()
    try:
        tracemalloc.reset_peak()
        before, _ = tracemalloc.get_traced_memory()
        function(*args)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        if not already_tracing:
            tracemalloc.stop()
    return peak - before


def growth_exponent(sizes: Values, times: Values) -> float:
    """The b in time ≈ a · sizeᵇ: the least-squares slope of log time against log size.

    1 is linear and 2 quadratic. A fixed start-up cost pulls it down at small sizes.

    >>> round(growth_exponent([10, 20, 40], [1, 4, 16]), 6)
    2.0
    """
    x, y = np.log(_as_timings(sizes, times))
    return float(np.sum((x - x.mean()) * (y - y.mean())) / np.sum((x - x.mean()) ** 2))


def learning_curve(
    model: Model,
    X: Any,
    y: Values,
    folds: Folds,
    metric: Metric,
    *,
    sizes: Iterable[int],
    seed: int = 0,
) -> "pd.DataFrame":
    """Training and test score against the number of training items, averaged over the folds.

    Each fold's training items are shuffled once, so a larger sample contains the smaller ones,
    and its test items stay the same. The result has a row for each size, and the columns train,
    test and test_std (the standard deviation over the folds).

    >>> from evalkit import PolynomialRegression, mae
    >>> x = np.arange(20.0)
    >>> curve = learning_curve(PolynomialRegression(1), x, 2 * x, 2, mae, sizes=[3, 10])
    >>> curve.round(6)  # doctest: +NORMALIZE_WHITESPACE
          train  test  test_std
    size
    3       0.0   0.0       0.0
    10      0.0   0.0       0.0
    """
    import pandas as pd

    X, y = as_data(X, y)
    splits = as_folds(folds, len(y))
    sizes = _as_sizes(sizes, available=min(len(train) for train, _ in splits))
    rng = np.random.default_rng(seed)
    on_train, on_test = np.empty((2, len(sizes), len(splits)))
    for fold, (train, test) in enumerate(splits):
        shuffled = rng.permutation(train)
        for step, size in enumerate(sizes):
            sample = shuffled[:size]
            fitted = fit_copy(model, rows(X, sample), y[sample])
            on_train[step, fold] = metric(y[sample], fitted.predict(rows(X, sample)))
            on_test[step, fold] = metric(y[test], fitted.predict(rows(X, test)))
    spread = on_test.std(axis=1, ddof=1) if len(splits) > 1 else np.nan
    return pd.DataFrame(
        {"train": on_train.mean(axis=1), "test": on_test.mean(axis=1), "test_std": spread},
        index=pd.Index(sizes, name="size"),
    )


def _as_timings(sizes: Values, times: Values) -> list[Floats]:
    size, seconds = as_numbers(sizes=sizes, times=times)
    if size.min() <= 0 or seconds.min() <= 0:
        raise ValueError("sizes and times must be above 0, since their logarithms are taken")
    if size.min() == size.max():
        raise ValueError("growth needs at least 2 different sizes")
    return [size, seconds]


def _as_sizes(sizes: Iterable[int], available: int) -> list[int]:
    listed = list(sizes)
    if not listed:
        raise ValueError("sizes is empty")
    for size in listed:
        check_count(size, "each size", 1)
        if size > available:
            raise ValueError(f"size {size} is more than a fold's {available} training items")
    return listed
