"""What the prose of lesson 13 says about its outputs, on several draws of the report's names."""

from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV, StratifiedShuffleSplit
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

import evalkit
from evalkit.experiments import capstone as lab

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("seed", range(3))]
POWERS, ALPHAS = [1, 2, 3], [0.1, 1, 10]


def measure(y_true, y_pred):
    decided = y_pred != lab.UNSURE
    return evalkit.balanced_accuracy(y_true[decided], y_pred[decided])


def features(names):
    return lab.count_ngrams(names["text"]), names["language"].to_numpy(dtype=str)


def lookalike(power):
    return lab.Balanced(make_pipeline(lab.Distinctive(power), lab.Nearest()))


@cache
def audit(seed, shuffled=False):
    """The fold scores of the report and of its first three repairs."""
    X, y = features(lab.samples(seed)[0])
    y = np.random.default_rng(seed).permutation(y) if shuffled else y
    rows = lab.balance(y)

    def run(model, X, y):
        folds = evalkit.stratified_kfold(y, 5, repeats=1 if shuffled else 2, seed=seed)
        return evalkit.cross_validate(model, X, y, folds, measure).scores

    weighted = lab.Distinctive(3).fit(X[rows], y[rows]).transform(X)
    return SimpleNamespace(
        reported=run(lab.Nearest(0.05), weighted[rows], y[rows]),
        reported_bayes=run(MultinomialNB(), X[rows], y[rows]),
        first=run(lab.Balanced(lab.Nearest(0.05)), weighted, y),
        second=run(lab.Balanced(lab.Nearest()), weighted, y),
        third=run(lookalike(3), X, y),
        bayes=run(lab.Balanced(MultinomialNB()), X, y),
    )


def test_the_report_is_convincing_even_under_the_corrected_test(seed):
    a, b = audit(seed).reported, audit(seed).reported_bayes
    assert 0.97 < a.mean() < 0.99 and b.mean() < 0.9 and np.all(a > b)
    assert 0.75 < 1 - (1 - a.mean()) / (1 - b.mean()) < 0.9
    assert evalkit.corrected_t_test(a, b, n_train=4, n_test=1).pvalue < 1e-4


def test_most_test_items_have_a_copy_in_training(seed):
    _, y = features(lab.samples(seed)[0])
    rows = lab.balance(y)
    train, test = evalkit.stratified_kfold(y[rows], 5, seed=seed)[0]
    assert len(rows) > 2000 and np.isin(rows[test], rows[train]).mean() > 0.6


def test_the_lead_grows_then_shrinks_then_turns(seed):
    mean = SimpleNamespace(**{name: s.mean() for name, s in vars(audit(seed)).items()})
    assert mean.first - mean.bayes > mean.reported - mean.reported_bayes
    assert 0.03 < mean.first - mean.second < 0.12 and mean.second > mean.bayes + 0.07
    assert mean.second - mean.third > 0.12 and mean.third < mean.bayes


def test_the_control_is_too_high_until_the_third_repair(seed):
    control = audit(seed, shuffled=True)
    assert control.reported.mean() > 0.7
    assert min(control.first.mean(), control.second.mean()) > 0.15
    assert control.third.mean() == pytest.approx(1 / 12, abs=0.03)


def test_the_control_is_blind_to_copies_made_before_the_shuffle(seed):
    X, y = features(lab.samples(seed)[0])
    twice = np.tile(np.arange(len(y)), 2)
    folds = evalkit.kfold(len(twice), 5, seed=seed)
    real, control = (
        evalkit.cross_validate(lab.Nearest(), X[twice], labels, folds, measure).scores.mean()
        for labels in (y[twice], np.random.default_rng(seed).permutation(y[twice]))
    )
    assert real > 0.8 and control == pytest.approx(1 / 12, abs=0.03)


def test_both_systems_gain_by_skipping(seed):
    X, y = features(lab.samples(seed)[0])
    rows, (train, test) = lab.balance(y), evalkit.stratified_kfold(y, 5, seed=seed)[0]
    weighted = lab.Distinctive(3).fit(X[rows], y[rows]).transform(X)
    systems = [(lab.Nearest(), weighted, "decision_function")]
    for model, table, method in [*systems, (MultinomialNB(), X, "predict_log_proba")]:
        fitted = lab.Balanced(model).fit(table[train], y[train]).model_
        right = fitted.predict(table[test]) == y[test]
        sure = lab.lead(getattr(fitted, method)(table[test]))
        assert right[sure > np.median(sure)].mean() > right.mean() + 0.08
        assert right.mean() > measure(y[test], fitted.predict(table[test]))


def test_equal_tuning_changes_little(seed):
    X, y = features(lab.samples(seed)[0])
    a, b = (
        evalkit.nested_cross_validate(
            candidates,
            X,
            y,
            evalkit.stratified_kfold(y, 5, repeats=2, seed=seed),
            measure,
            inner=lambda train: [evalkit.holdout(len(train), 0.25, stratify=y[train])],
        ).scores
        for candidates in (
            {power: lookalike(power) for power in POWERS},
            {alpha: lab.Balanced(MultinomialNB(alpha=alpha)) for alpha in ALPHAS},
        )
    )
    assert a.mean() == pytest.approx(audit(seed).third.mean(), abs=0.025)
    assert b.mean() == pytest.approx(audit(seed).bayes.mean(), abs=0.025)
    low, high = evalkit.corrected_t_test(a, b, n_train=800, n_test=200).interval
    assert low < -0.05 and -0.03 < high < 0.02


def test_the_reserve_gives_no_case_for_switching(seed):
    drawn, reserve = lab.samples(seed)
    assert not set(drawn["text"]) & set(reserve["text"])
    split = StratifiedShuffleSplit(1, test_size=0.25, random_state=0)
    models = [
        GridSearchCV(model, settings, scoring="balanced_accuracy", cv=split)
        for model, settings in [
            (lookalike(1), {"model__distinctive__power": POWERS}),
            (lab.Balanced(MultinomialNB()), {"model__alpha": ALPHAS}),
        ]
    ]
    result = evalkit.compare(
        *models, *features(reserve), metric=evalkit.balanced_accuracy, seed=seed
    )
    a, b, baseline = result.scores.mean()
    assert result.test.interval.high < 0.04
    assert 0.48 < a < b < 0.65 and baseline == pytest.approx(1 / 12)
