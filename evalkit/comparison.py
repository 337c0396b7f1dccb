"""Is model A better than model B? The course's advice in one call."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from evalkit._baseline import check_names, find_baseline
from evalkit._findings import closing_lines, verdict_on
from evalkit._fitting import Folds, Metric, Model, as_data, as_folds, metric_name, shortfall
from evalkit._task import Task, default_metric, find_task
from evalkit._validation import Values, check_fraction
from evalkit.crossval import cross_validate
from evalkit.significance import TTest, corrected_t_test
from evalkit.splits import kfold, stratified_kfold

if TYPE_CHECKING:
    import pandas as pd

    from evalkit.figures.style import Picture


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """What `compare` found. Print it for a summary, or call `plot()`.

    `scores` has a row for each fold and a column for A, B and the baseline. `test` is the
    corrected t-test of A − B. `better` names the better model, or is None when the test cannot
    tell. `no_better_than_baseline` names the models whose mean does not beat the baseline's.
    """

    scores: "pd.DataFrame"
    test: TTest
    better: str | None
    no_better_than_baseline: list[str]
    metric_name: str
    confidence: float

    @property
    def verdict(self) -> str:
        """The finding, in one sentence."""
        a, b, _ = self.scores.columns
        if self.better is None and math.isnan(self.test.pvalue):
            return "The difference is the same in every fold, so it cannot be tested"
        return verdict_on(a, b, self.better)

    def plot(self) -> "Picture":
        """Draw the folds' scores, and the difference with its interval."""
        from evalkit.figures.comparison import plot_comparison

        return plot_comparison(
            self.scores, self.test, self.verdict, self.metric_name, self.confidence
        )

    def __repr__(self) -> str:
        a, b, _ = self.scores.columns
        test, width = self.test, max(map(len, self.scores.columns))
        lines = [f"{self.metric_name} on the same {len(self.scores)} folds, mean (sd):"]
        for name, scores in self.scores.items():
            spread = (scores - scores.iloc[0]).std()  # Exactly 0 if the score never varies.
            lines.append(f"  {name:<{width}}  {scores.mean():#.4g} ({spread:.2g})")
        lines.append(f"{a} − {b}: {test.mean_difference:+.3g}")
        if not math.isnan(test.pvalue):
            low, high = test.interval
            lines[-1] += f", {self.confidence * 100:g}% interval {low:+.3g} to {high:+.3g}"
            lines.append(
                f"Corrected t-test: t({test.df}) = {test.statistic:.2f}, p = {test.pvalue:.2g}"
            )
        is_undecided = self.better is None and not math.isnan(test.pvalue)
        lines += closing_lines(self.verdict, is_undecided, self.no_better_than_baseline)
        return "\n".join(lines)


def compare(
    model_a: Model,
    model_b: Model,
    X: Any,
    y: Values,
    *,
    metric: Metric | None = None,
    folds: Folds = 10,
    names: tuple[str, str] = ("A", "B"),
    task: Task | None = None,
    confidence: float = 0.95,
    seed: int = 0,
) -> Comparison:
    """Cross-validate two models and a baseline on the same folds, and test the difference.

    For classification the defaults are accuracy, stratified folds and the majority class. For
    regression they are RMSE, plain folds and the mean, or the median if the metric favours it, as
    `mae` does. The task follows from the metric, the values of y or the kind of the models. Where
    these leave it open, you are asked to pass `task`: "classification" or "regression". If items
    come in groups, pass `folds=group_kfold(groups)`. Put all preprocessing and tuning inside the
    models.

    >>> from evalkit import PolynomialRegression, datasets
    >>> cars = datasets.cars()
    >>> curve, line = PolynomialRegression(2), PolynomialRegression(1)
    >>> compare(curve, line, cars["horsepower"], cars["mpg"], names=("curve", "line")).verdict
    'curve is better than line on these data'
    """
    import pandas as pd

    X, y = as_data(X, y)
    check_names(names)
    check_fraction(confidence, "confidence")
    task = find_task(y, metric, [model_a, model_b], task)
    regression = task == "regression"
    metric = metric or default_metric(task)
    if isinstance(folds, int | np.integer):
        k = int(folds)
        folds = kfold(len(y), k, seed=seed) if regression else stratified_kfold(y, k, seed=seed)
    splits = as_folds(folds, len(y))
    baseline = find_baseline(task, y, metric)

    a, b = names
    models = {a: model_a, b: model_b, f"{baseline.answer} baseline": baseline}
    scores = pd.DataFrame(
        {name: cross_validate(model, X, y, splits, metric).scores for name, model in models.items()}
    ).rename_axis("fold")
    _check_defined(scores)

    n_train, n_test = np.mean([(len(train), len(test)) for train, test in splits], axis=0)
    test = corrected_t_test(
        scores[a], scores[b], n_train=n_train, n_test=n_test, confidence=confidence
    )
    gap_a, gap_b, gap_baseline = shortfall(scores.mean(), metric, y)
    better = (a if gap_a < gap_b else b) if test.pvalue < 1 - confidence else None
    weak = [name for name, gap in [(a, gap_a), (b, gap_b)] if gap >= gap_baseline]
    return Comparison(scores, test, better, weak, metric_name(metric), confidence)


def _check_defined(scores: "pd.DataFrame") -> None:
    for name, column in scores.items():
        if column.isna().any():
            raise ValueError(
                f"the metric is undefined (NaN) for {name} on fold {column.isna().idxmax()}; "
                "use larger folds, or give 0/0 a value with zero_division="
            )
