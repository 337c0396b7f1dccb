import math
from functools import partial

import numpy as np
import pytest
from pytest import approx
from sklearn import metrics
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline

import evalkit

RNG = np.random.default_rng(0)
X = RNG.normal(size=(100, 2))
Y = 3 * X[:, 0] + RNG.normal(size=100)
LABELS = np.where(Y > 1, "high", "low")
GUESS = DummyClassifier(strategy="constant", constant="high")


def test_classification_defaults():
    result = evalkit.compare(GaussianNB(), GUESS, X, LABELS, names=("Bayes", "guess"), seed=3)
    folds = evalkit.stratified_kfold(LABELS, 10, seed=3)
    a, b, baseline = (
        cross_val_score(model, X, LABELS, cv=folds)
        for model in (GaussianNB(), GUESS, DummyClassifier())
    )
    assert result.scores.columns.tolist() == ["Bayes", "guess", "majority baseline"]
    assert result.scores.to_numpy() == approx(np.column_stack([a, b, baseline]))
    assert result.test == evalkit.corrected_t_test(a, b, n_train=90, n_test=10)
    summary = " ".join(repr(result).split())
    assert f"95% interval {result.test.interval.low:+.3g} to" in summary
    assert summary.endswith("better than guess on these data. guess does not beat the baseline.")


@pytest.mark.parametrize("metric", [None, evalkit.r2, lambda y, p: evalkit.mse(y, p)])
def test_the_better_model_wins_whichever_way_the_metric_runs(metric):
    good, bad = LinearRegression(), DummyRegressor(strategy="constant", constant=9)
    assert evalkit.compare(good, bad, X, Y, metric=metric).better == "A"
    result = evalkit.compare(bad, good, X, Y, metric=metric)
    assert (result.better, result.no_better_than_baseline) == ("B", ["A"])


@pytest.mark.parametrize(
    ("y", "options", "strategy"),
    [
        (Y, {}, "mean"),
        (Y.round(), {}, "mean"),
        (Y.astype(int), {"task": "regression"}, "mean"),
        (Y.astype(int), {"metric": evalkit.mae}, "median"),
    ],
)
def test_regression_baselines(y, options, strategy):
    scores = evalkit.compare(LinearRegression(), DummyRegressor(strategy=strategy), X, y, **options)
    assert scores.scores[f"{strategy} baseline"].tolist() == approx(scores.scores["B"].tolist())


class Undeclared:
    """A model that does not say whether it classifies."""

    def fit(self, X, y):
        self.answer = y[0]

    def predict(self, X):
        return [self.answer] * len(X)


def baseline_of(y, models=None, **options):
    models = models or (Undeclared(), Undeclared())
    return evalkit.compare(*models, X, y, folds=3, **options).scores.columns[-1].split()[0]


COUNTS = np.random.default_rng(1).geometric(0.3, 100)


def test_the_mean_is_the_baseline_under_scikit_learns_squared_error():
    data = evalkit.datasets.diabetes()
    result = evalkit.compare(
        LinearRegression(), DummyRegressor(), *data, metric=metrics.mean_squared_error
    )
    assert result.scores["mean baseline"].mean() == approx(5981, abs=0.5)


@pytest.mark.parametrize("y", [COUNTS, COUNTS * 1.0], ids=["integers", "whole floats"])
@pytest.mark.parametrize(
    ("metric", "baseline"),
    [
        (metrics.mean_squared_error, "mean"),
        (metrics.root_mean_squared_error, "mean"),
        (metrics.r2_score, "mean"),
        (metrics.mean_poisson_deviance, "mean"),
        (metrics.mean_absolute_error, "median"),
        (partial(metrics.mean_pinball_loss, alpha=0.5), "median"),
        (partial(evalkit.mse), "mean"),
        (partial(evalkit.mae), "median"),
        (metrics.accuracy_score, "majority"),
        (partial(metrics.f1_score, average="micro"), "majority"),
        (evalkit.error_rate, "majority"),
    ],
)
def test_a_known_metric_settles_the_task(y, metric, baseline):
    assert baseline_of(y, metric=metric) == baseline


@pytest.mark.parametrize(
    ("model", "metric", "baseline"),
    [
        (LinearRegression(), lambda y, p: np.mean((y - p) ** 2), "mean"),
        (make_pipeline(LinearRegression()), lambda y, p: np.mean(abs(y - p)), "median"),
        (LinearRegression(), None, "mean"),
        (DummyClassifier(), lambda y, p: np.mean(y == p), "majority"),
        (DummyClassifier(), None, "majority"),
    ],
)
def test_otherwise_the_models_settle_it(model, metric, baseline):
    for y in COUNTS, COUNTS * 1.0:
        assert baseline_of(y, (Undeclared(), model), metric=metric) == baseline


@pytest.mark.parametrize(
    "models", [(Undeclared(), Undeclared()), (LinearRegression(), DummyClassifier())]
)
def test_where_nothing_settles_the_task_it_is_asked_for(models):
    def metric(y, p):
        return np.mean((y - p) ** 2)

    with pytest.raises(ValueError, match='pass task="classification" or task="regression"'):
        baseline_of(COUNTS, models, metric=metric)
    assert baseline_of(COUNTS, models, metric=metric, task="regression") == "mean"


@pytest.mark.parametrize(
    ("y", "metric", "baseline"),
    [
        (Y, lambda y, p: np.mean((y - p) ** 2), "mean"),
        (LABELS, lambda y, p: np.mean(y == p), "majority"),
        (COUNTS % 2 * 1.0, lambda y, p: np.mean(y == p), "majority"),
        (COUNTS, None, "majority"),
        (COUNTS * 1.0, None, "mean"),
    ],
)
def test_what_the_values_of_y_imply(y, metric, baseline):
    assert baseline_of(y, metric=metric) == baseline


def test_a_metric_that_cannot_score_the_median_gets_the_mean():
    y, models = np.maximum(COUNTS - 4, 0), (DummyRegressor(), DummyRegressor())
    assert baseline_of(y, models, metric=metrics.mean_poisson_deviance) == "mean"


def test_a_tie_is_not_called_equal():
    metric = partial(evalkit.f_score, average="macro")
    result = evalkit.compare(GaussianNB(), GaussianNB(), X, (Y > 0) * 1.0, metric=metric)
    assert (result.better, result.test.pvalue, result.metric_name) == (None, 1, "f_score")
    assert "does not make them equal" in " ".join(repr(result).split())


def test_a_constant_difference_is_not_tested():
    a, b = (DummyRegressor(strategy="constant", constant=c) for c in (50, 60))
    result = evalkit.compare(a, b, X, Y, metric=evalkit.mae, folds=evalkit.kfold(100, 4))
    assert math.isnan(result.test.pvalue) and result.better is None
    assert "cannot be tested" in repr(result) and "nan" not in repr(result)
    assert "Mean difference -10." in result.plot().alt


def test_the_figure_shows_the_interval_and_keeps_names_as_text():
    result = evalkit.compare(GaussianNB(), GUESS, X, LABELS, names=("<b>", r"$\nope^$"))
    picture = result.plot()
    assert picture.alt.startswith(r"<b> is better than $\nope^$")
    assert "<b>" not in picture._repr_html_()
    assert result.test.interval in [tuple(x.get_xdata()) for x in picture.figure.axes[1].lines]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"names": ("same", "same")}, "two different strings"),
        ({"names": ("majority baseline", "B")}, "share its name"),
        ({"task": "ranking"}, "task must be"),
        ({"confidence": 95}, "confidence must be"),
        ({"folds": evalkit.holdout(100)}, "at least 2 pairs"),
        ({"metric": partial(evalkit.precision, positive="low")}, "undefined .* for B on fold 0"),
    ],
)
def test_bad_arguments(options, cause):
    with pytest.raises(ValueError, match=cause):
        evalkit.compare(GaussianNB(), GUESS, X, LABELS, **options)
