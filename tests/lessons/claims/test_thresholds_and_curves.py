"""What the prose of lesson 5 says about its outputs."""

import numpy as np
import pytest
from sklearn import metrics

import evalkit
from evalkit import datasets
from evalkit.models import language_identifier

TUMOURS, DIAGNOSIS = datasets.breast_cancer()
Y = (DIAGNOSIS == "malignant").to_numpy(dtype=int)
RADIUS, CONCAVITY = TUMOURS["mean radius"].to_numpy(), TUMOURS["worst concavity"].to_numpy()


def cheapest(scores, cost_fn):
    return min(
        (np.sum(scores[Y == 0] >= t) + cost_fn * np.sum(scores[Y == 1] < t), t) for t in scores
    )


def test_one_model_has_perfect_precision_or_perfect_recall():
    assert evalkit.binary_counts(Y, RADIUS >= 15) == (161, 13, 51, 344)
    assert evalkit.precision(Y, RADIUS >= 18) == evalkit.recall(Y, RADIUS >= 10) == 1


def test_a_stricter_threshold_halves_the_precision_for_cars():
    cars = datasets.cars()
    japanese = cars.origin == "Japan"
    for measure, low, high in [(evalkit.precision, 0.45, 0.55), (evalkit.recall, 0, 0.25)]:
        assert low < measure(japanese, cars.mpg >= 41) / measure(japanese, cars.mpg >= 37) < high
    assert np.sum(evalkit.pr_curve(japanese, cars.mpg).precision == 1) == 2
    assert japanese[cars.mpg.nlargest(3).index].tolist() == [True, True, False]


def test_sloping_lines_flatter_a_constant_score():
    precision, recall, _ = metrics.precision_recall_curve(Y, np.zeros(len(Y)))
    assert round(metrics.auc(recall, precision), 2) == 0.69
    assert round(evalkit.average_precision(Y, np.zeros(len(Y))), 2) == 0.37


def test_screening_keeps_the_auc_and_loses_the_precision():
    y, scores = (np.repeat(values, np.where(Y, 1, 100)) for values in (Y, RADIUS))
    assert y.mean() < 0.01
    assert evalkit.roc_auc(y, scores) == pytest.approx(evalkit.roc_auc(Y, RADIUS))
    assert round(evalkit.roc_auc(y, scores), 2) == 0.94
    assert evalkit.precision(y, scores >= 15) == pytest.approx(1 / 9, abs=0.002)


def test_the_loser_on_both_areas_is_cheaper_when_misses_are_dear():
    for area in (evalkit.roc_auc, evalkit.average_precision):
        assert area(Y, RADIUS) > area(Y, CONCAVITY)
    assert 0.3 < 1 - cheapest(CONCAVITY, 10)[0] / cheapest(RADIUS, 10)[0] < 1 / 3
    for cost in (1, 50):
        assert cheapest(RADIUS, cost)[0] < cheapest(CONCAVITY, cost)[0]
    curves = [evalkit.roc_curve(Y, scores) for scores in (RADIUS, CONCAVITY)]
    radius, concavity = (curve.fpr[curve.tpr >= 0.95].min() for curve in curves)
    assert concavity < 0.7 * radius


def test_dearer_misses_lower_the_threshold():
    for scores in (RADIUS, CONCAVITY):
        thresholds = [cheapest(scores, cost)[1] for cost in (0.2, 1, 3, 10, 50)]
        assert thresholds == sorted(thresholds, reverse=True)


@pytest.mark.parametrize("seed", range(5))
def test_danish_has_a_handsome_auc_and_a_modest_ap(seed):
    names = datasets.language_names(unique=True)
    parts = evalkit.holdout(len(names), 0.3, stratify=names.language, seed=seed)
    train, test = (names.iloc[part] for part in parts)
    model = language_identifier().fit(train.text, train.language == "da")
    danish, scores = test.language == "da", model.predict_proba(test.text)[:, 1]
    assert evalkit.roc_auc(danish, scores) > 0.83
    assert danish.mean() < 0.1 < evalkit.average_precision(danish, scores) < 0.5
    labels = model.predict(test.text)
    assert metrics.roc_auc_score(danish, labels) == pytest.approx(
        evalkit.balanced_accuracy(danish, labels)
    )
