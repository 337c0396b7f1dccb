"""What the prose of lesson 3 says about its outputs. Nothing in the lesson is random."""

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer

import evalkit
from evalkit import datasets
from evalkit.exercises.judge import Judge
from evalkit.exercises.lessons import precision_recall

NAMES = datasets.language_names(unique=True)
RELEVANT = (NAMES.language == "de").to_numpy()
X, Y = datasets.breast_cancer()
RADIUS, MALIGNANT = X["mean radius"].to_numpy(), (Y == "malignant").to_numpy()


def flagged(cutoff):
    return cutoff <= RADIUS


def rates(y_true, y_pred):
    measures = (evalkit.sensitivity, evalkit.specificity, evalkit.precision)
    return [round(100 * measure(y_true, y_pred)) for measure in measures]


def test_the_cheats_fool_the_ordinary_mean_but_not_f1():
    keyword = NAMES.text.str.contains("isch")
    everything, timid = np.ones_like(RELEVANT), NAMES.text == "Deutschland"
    assert evalkit.recall(RELEVANT, everything) == evalkit.precision(RELEVANT, timid) == 1

    def mean(returned):
        return (evalkit.precision(RELEVANT, returned) + evalkit.recall(RELEVANT, returned)) / 2

    for cheat in (everything, timid):
        assert abs(mean(keyword) - mean(cheat)) < 0.1
        assert evalkit.f_score(RELEVANT, keyword) > 3 * evalkit.f_score(RELEVANT, cheat)


def test_only_precision_falls_with_prevalence():
    assert (len(Y), MALIGNANT.sum(), round(MALIGNANT.mean(), 2)) == (569, 212, 0.37)
    assert rates(MALIGNANT, flagged(14)) == [85, 85, 78]
    copies = np.where(MALIGNANT, 1, 59)
    assert MALIGNANT.repeat(copies).mean() == pytest.approx(0.01, abs=0.0001)
    assert rates(MALIGNANT.repeat(copies), flagged(14).repeat(copies)) == [85, 85, 6]


def test_eleven_is_the_sliders_highest_cutoff_with_99_per_cent_sensitivity():
    assert evalkit.binary_counts(MALIGNANT, flagged(11)).fn == 1
    assert evalkit.sensitivity(MALIGNANT, flagged(11.5)) < 0.99
    assert evalkit.specificity(MALIGNANT, flagged(11)) == pytest.approx(0.25, abs=0.02)


def test_f1_and_f2_prefer_different_cutoffs():
    low, high = flagged(13), flagged(15)
    assert evalkit.binary_counts(MALIGNANT, low)[1:3] == (113, 12)
    assert evalkit.binary_counts(MALIGNANT, high)[1:3] == (13, 51)
    assert evalkit.f_score(MALIGNANT, low) < evalkit.f_score(MALIGNANT, high)
    assert evalkit.f_score(MALIGNANT, low, beta=2) > evalkit.f_score(MALIGNANT, high, beta=2)


def test_the_other_positive_class_turns_a_into_b():
    truth, said = np.repeat([1, 0, 1, 0], [7, 9, 3, 1]), np.repeat([1, 1, 0, 0], [7, 9, 3, 1])
    assert evalkit.binary_counts(truth, said, positive=0) == (1, 3, 9, 7)
    scores = [evalkit.f_score(truth, said, positive=label) for label in (1, 0)]
    assert scores == pytest.approx([7 / 13, 1 / 7])
    assert evalkit.f_score(truth, np.ones(20)) == pytest.approx(2 / 3)


def test_doing_nothing_has_a_high_f1_for_the_large_class():
    assert evalkit.f_score(RELEVANT, np.zeros_like(RELEVANT), positive=False) > 0.95
    assert round(evalkit.f_score(Y, ["benign"] * len(Y), positive="benign"), 2) == 0.77


def test_scikit_learn_calls_benign_1():
    assert load_breast_cancer().target_names[1] == "benign"


def test_the_recall_check_names_the_confusion_with_precision():
    def confused(y_true, y_pred, positive):
        flagged = [t for t, p in zip(y_true, y_pred, strict=True) if p == positive]
        return flagged.count(positive) / len(flagged)

    verdict = Judge(precision_recall.recall).check(confused, hidden=False)
    assert (
        verdict.call == 'recall(["spam", "spam", "ham"], ["spam", "ham", "ham"], positive="spam")'
    )
    assert "gave 1.0; expected 0.5." in str(verdict)
    assert verdict.explanation.startswith("Your results match precision on every case.")
