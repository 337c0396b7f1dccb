"""Is column A of predictions better than column B? For one test set, with no model to fit."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from evalkit._baseline import check_names, constant_predictions
from evalkit._findings import closing_lines, verdict_on
from evalkit._fitting import Metric, best_with_scores, metric_name, shortfall, unwrap
from evalkit._resamples import as_units, count_units, expanded_percentiles
from evalkit._task import Task, default_metric, find_task, task_of_predictions
from evalkit._validation import Values, check_fraction
from evalkit.classification import accuracy, error_rate
from evalkit.intervals import as_test_set, interval_of_checked
from evalkit.resampling import paired_bootstrap, permutation_test
from evalkit.significance import Interval, Significance, mcnemar_test

if TYPE_CHECKING:
    import pandas as pd

    from evalkit.figures.style import Picture


@dataclass(frozen=True)
class Difference(Significance):
    """The statistic is metric(A) − metric(B). Also its bootstrap interval, and the test's name."""

    interval: Interval
    method: str


@dataclass(frozen=True, eq=False, repr=False)
class PredictionComparison:
    """What `compare_predictions` found. Print it for a summary, or call `plot()`.

    `scores` has a row for A, B and the baseline, with the columns score, low and high. `test` is
    the paired test of A − B. `better` names the better model if the test is significant and the
    interval excludes 0, and is None otherwise. `no_better_than_baseline` names the models whose
    score does not beat the baseline's. `n_groups` is None if no groups were given.
    """

    scores: "pd.DataFrame"
    test: Difference
    better: str | None
    no_better_than_baseline: list[str]
    metric_name: str
    confidence: float
    n_items: int
    n_groups: int | None

    @property
    def verdict(self) -> str:
        """The finding, in one sentence."""
        a, b, _ = self.scores.index
        return verdict_on(a, b, self.better)

    def plot(self) -> "Picture":
        """Draw the scores and their difference, each with its interval."""
        from evalkit.figures.comparison import plot_predictions

        difference = (self.test.statistic, *self.test.interval)
        return plot_predictions(
            self.scores, difference, self.verdict, self.metric_name, self.confidence
        )

    def __repr__(self) -> str:
        a, b, _ = self.scores.index
        test, width = self.test, max(map(len, self.scores.index))
        items = f"{self.n_items:,} items" + (
            f" in {self.n_groups:,} groups" if self.n_groups else ""
        )
        lines = [f"{self.metric_name} on {items}, with {self.confidence * 100:g}% intervals:"]
        for name, score, low, high in self.scores.itertuples():
            lines.append(f"  {name:<{width}}  {score:#.3g} ({_range(low, high, '#.3g')})")
        lines.append(f"{a} − {b}: {test.statistic:+.3g} ({_range(*test.interval, '+.3g')})")
        lines.append(f"{test.method}: p = {test.pvalue:.2g}")
        lines += closing_lines(self.verdict, self.better is None, self.no_better_than_baseline)
        return "\n".join(lines)


def compare_predictions(
    y_true: Values,
    pred_a: Values,
    pred_b: Values,
    *,
    metric: Metric | None = None,
    groups: Values | None = None,
    names: tuple[str, str] = ("A", "B"),
    task: Task | None = None,
    n_resamples: int = 2000,
    confidence: float = 0.95,
    seed: int = 0,
) -> PredictionComparison:
    """Score two models' predictions and a baseline on one test set, and test the difference.

    The default metric is accuracy for labels and RMSE for amounts. The predictions are whatever
    the metric takes, so they may be probabilities. The baseline is the best constant for this test
    set. Give `groups` if items are related: the intervals and the test then treat a group as one
    unit. The test is McNemar's for the accuracy of independent items, and otherwise a permutation
    test. The result holds for these two fitted models. To compare two learners, use `compare`.

    >>> y, a, b = [1, 0] * 20, [1, 0] * 19 + [0, 1], [1, 0] * 12 + [0, 1] * 8
    >>> compare_predictions(y, a, b, names=("new", "old")).verdict
    'new is better than old on these data'
    """
    import pandas as pd

    check_names(names)
    check_fraction(confidence, "confidence")
    y, a, b = as_test_set(metric, y_true, pred_a=pred_a, pred_b=pred_b)
    if task is None and metric is None:
        task = task_of_predictions(y, [a, b])
    task = find_task(y, metric, [], task)
    metric = metric or default_metric(task)
    n_units = count_units(as_units(groups, y))
    if n_units < 2:
        raise ValueError(f"a comparison needs at least 2 {'items' if groups is None else 'groups'}")

    baseline, constant = constant_predictions(task, y, metric)
    columns = {names[0]: a, names[1]: b, baseline: constant}
    observed = {name: metric(y, pred) for name, pred in columns.items()}
    for name in names:
        if not math.isfinite(score := observed[name]):
            raise ValueError(f"{name}'s {metric_name(metric)} is {score}, so it cannot be compared")
    options: dict[str, Any] = {"groups": groups, "n_resamples": n_resamples, "seed": seed}
    rows = [
        (observed[name], *interval_of_checked(y, pred, metric, confidence=confidence, **options))
        for name, pred in columns.items()
    ]
    scores = pd.DataFrame(rows, index=list(columns), columns=["score", "low", "high"])

    bootstrap = paired_bootstrap(y, a, b, metric, **options)
    interval = expanded_percentiles(bootstrap.differences, confidence, n_units)
    method, pvalue = _test(y, a, b, metric, options)
    test = Difference(bootstrap.statistic, pvalue, interval, method)
    gap_a, gap_b, gap_baseline = shortfall(scores["score"], metric, y)
    shown = test.pvalue < 1 - confidence and not interval.low <= 0 <= interval.high
    return PredictionComparison(
        scores,
        test,
        better=(names[0] if gap_a < gap_b else names[1]) if shown else None,
        no_better_than_baseline=[
            name for name, gap in zip(names, (gap_a, gap_b), strict=True) if gap >= gap_baseline
        ],
        metric_name=metric_name(metric),
        confidence=confidence,
        n_items=len(y),
        n_groups=None if groups is None else n_units,
    )


def _test(
    y: NDArray[Any], a: NDArray[Any], b: NDArray[Any], metric: Metric, options: dict[str, Any]
) -> tuple[str, float]:
    """The name of the test that suits the metric and the groups, and its p-value."""
    if unwrap(metric) in (accuracy, error_rate) and options["groups"] is None:
        return "McNemar's test", mcnemar_test(y, a, b).pvalue
    is_area_under_a_curve = best_with_scores(metric) == 1
    if is_area_under_a_curve:  # It uses only the order, and swapping needs scores on one scale.
        from scipy.stats import rankdata

        a, b = rankdata(a), rankdata(b)
    return "Permutation test", permutation_test(y, a, b, metric, **options).pvalue


def _range(low: float, high: float, style: str) -> str:
    return "no interval" if math.isnan(low) else f"{low:{style}} to {high:{style}}"
