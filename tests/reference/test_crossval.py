"""Cross-validation agrees with scikit-learn and keeps test items away from training."""

import math

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import sparse
from sklearn import model_selection
from sklearn.linear_model import LogisticRegression, Ridge, SGDRegressor

import evalkit
from evalkit.models import language_identifier

RNG = np.random.default_rng(0)
X = RNG.normal(size=(40, 3))
Y = X @ [1, 2, 0] + RNG.normal(size=40)
LABELS = (Y > 0).astype(int)
FOLDS = evalkit.kfold(40, 4)


class Memory:
    """Remembers every item that it is fitted on. Its `fit` returns nothing."""

    def __init__(self):
        self.seen = []

    def fit(self, X, y):
        self.seen += X

    def predict(self, X):
        return [x in self.seen for x in X]


@pytest.mark.parametrize(
    "wrap",
    [
        np.array,
        np.ndarray.tolist,
        lambda X: pd.DataFrame(X, index=np.arange(40)[::-1]),
        sparse.csr_array,
        sparse.coo_matrix,
    ],
)
def test_agrees_with_scikit_learn(wrap):
    model, y = Ridge(tol=1e-12), pd.Series(Y, index=np.arange(40)[::-1])
    result = evalkit.cross_validate(model, wrap(X), y, FOLDS, evalkit.r2)
    scores = model_selection.cross_val_score(model, X, Y, cv=FOLDS)
    assert result.scores == approx(scores)
    assert (result.mean, result.std) == approx((scores.mean(), scores.std(ddof=1)))
    assert result.predictions == approx(model_selection.cross_val_predict(model, X, Y, cv=FOLDS))


def test_lists_of_strings():
    texts, y = ["aaa", "aa", "zzz", "zz"] * 2, ["a", "a", "long", "long"] * 2
    folds = evalkit.stratified_kfold(y, 2)
    result = evalkit.cross_validate(language_identifier(), texts, y, folds, evalkit.accuracy)
    assert result.predictions.tolist() == y


def test_scores_in_place_of_labels_and_folds_from_a_generator():
    model, cv = LogisticRegression(), model_selection.StratifiedKFold(3)
    result = evalkit.cross_validate(
        model,
        X,
        LABELS.tolist(),
        cv.split(X, LABELS),
        evalkit.roc_auc,
        predict=lambda model, X: model.predict_proba(X)[:, 1],
    )
    theirs = model_selection.cross_val_score(model, X, LABELS, cv=cv, scoring="roc_auc")
    assert result.scores == approx(theirs)


def test_each_fold_gets_a_fresh_copy():
    model = Memory()
    result = evalkit.cross_validate(model, list(range(40)), [False] * 40, 4, evalkit.accuracy)
    assert model.seen == []
    assert [fitted.seen for fitted in result.models] == [train.tolist() for train, _ in FOLDS]
    assert result.mean == 1


def test_an_earlier_fit_does_not_leak():
    model = SGDRegressor(warm_start=True, max_iter=1, tol=None, random_state=0)
    before = evalkit.cross_validate(model, X, Y, FOLDS, evalkit.mse).scores
    assert evalkit.cross_validate(model.fit(X, Y), X, Y, FOLDS, evalkit.mse).scores == approx(
        before
    )


@pytest.mark.parametrize("folds", [evalkit.holdout(40), evalkit.kfold(40, 2, repeats=2)])
def test_no_pooled_predictions_unless_each_item_is_tested_once(folds):
    result = evalkit.cross_validate(Ridge(), X, Y, folds, evalkit.mse)
    assert math.isnan(result.std) == (len(result.scores) == 1)
    with pytest.raises(ValueError, match="exactly once"):
        _ = result.predictions


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"X": X[:30]}, "X has 30, y has 40"),
        ({"X": "text"}, "X must be a list"),
        ({"y": [None] * 40}, "missing value"),
        ({"y": [1, "a"] * 20}, "one kind"),
        ({"model": Ridge}, "an object with fit and predict"),
        ({"folds": []}, "folds is empty"),
        ({"folds": [1, 2]}, "pairs"),
        ({"folds": [([0, 1], [1, 2])]}, "also trains on"),
        ({"folds": [([0, 1], [40])]}, "outside 0 to 39"),
        ({"folds": [([0, 39], [-1])]}, "outside 0 to 39"),
        ({"folds": [([0, 1], [])]}, "non-empty"),
        ({"folds": [(Y > 0, Y <= 0)]}, "positions"),
    ],
)
def test_bad_arguments(change, cause):
    arguments = {"model": Ridge(), "X": X, "y": Y, "folds": FOLDS, "metric": evalkit.mse}
    with pytest.raises(ValueError, match=cause):
        evalkit.cross_validate(**arguments | change)


@pytest.mark.parametrize(
    ("metric", "scoring", "sign"),
    [(lambda y, p: evalkit.mae(y, p), "neg_mean_absolute_error", -1), (evalkit.r2, "r2", 1)],
)
def test_nested_agrees_with_a_grid_search_in_either_direction(metric, scoring, sign):
    alphas, inner = [100, 0.01, 1, 3], evalkit.kfold(30, 3)
    candidates = {alpha: Ridge(alpha) for alpha in alphas}
    result = evalkit.nested_cross_validate(candidates, X, Y, FOLDS, metric, inner=3)
    search = model_selection.GridSearchCV(Ridge(), {"alpha": alphas}, cv=inner, scoring=scoring)
    theirs = model_selection.cross_validate(search, X, Y, cv=FOLDS, return_estimator=True)
    assert result.scores == approx(sign * theirs["test_score"])
    assert result.chosen == [fitted.best_params_["alpha"] for fitted in theirs["estimator"]]
    assert result.inner_scores == approx([sign * s.best_score_ for s in theirs["estimator"]])


def test_nested_builds_inner_folds_from_the_outer_training_items():
    asked = []

    def inner(train):
        asked.append(train.tolist())
        return evalkit.stratified_kfold(LABELS[train], 2)

    evalkit.nested_cross_validate({"only": Ridge()}, X, Y, FOLDS, evalkit.mse, inner=inner)
    assert asked == [train.tolist() for train, _ in FOLDS]


def test_nested_refuses_to_choose_blindly():
    with pytest.raises(ValueError, match=r"undefined .* candidate 'only'"):
        evalkit.nested_cross_validate({"only": Ridge()}, X, Y, FOLDS, evalkit.r2, inner=30)
    with pytest.raises(ValueError, match="candidates must be a dict"):
        evalkit.nested_cross_validate([Ridge()], X, Y, FOLDS, evalkit.r2)
