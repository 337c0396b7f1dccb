"""What the prose of lesson 2 says about its outputs."""

import numpy as np
import pytest

import evalkit
from evalkit import datasets
from evalkit.models import language_identifier

NAMES = datasets.language_names(unique=True)
RELEVANT = (NAMES.language == "de").to_numpy()
RETURNED = NAMES.text.str.contains("isch").to_numpy()
each_seed = pytest.mark.parametrize("seed", range(5))


def test_tyskland_belongs_to_several_languages():
    names = datasets.language_names()
    assert {"da", "no", "sv"} <= set(names.language[names.text == "Tyskland"])
    assert np.sum(names.code == "DE") == 12


@each_seed
def test_the_model_misses_a_third_and_is_four_times_the_baseline(seed):
    unseen = NAMES.sample(frac=0.3, random_state=seed)
    seen = NAMES.drop(unseen.index)
    predicted = language_identifier().fit(seen.text, seen.language).predict(unseen.text)
    score = evalkit.accuracy(unseen.language, predicted)
    assert 0.6 < score < 0.72
    assert 3.5 < score / unseen.language.value_counts(normalize=True).max() < 4.7


@each_seed
def test_majority_beats_proportional_beats_uniform(seed):
    labels = NAMES.sample(frac=0.3, random_state=seed).language
    truth = np.unique(labels, return_inverse=True)[1]
    shares, rng = np.bincount(truth) / len(truth), np.random.default_rng(seed)
    uniform, proportional = (
        np.mean(rng.choice(12, (300, len(truth)), p=p) == truth, axis=1) for p in (None, shares)
    )
    assert uniform.mean() < proportional.mean() < proportional.max() < shares.max()
    assert uniform.mean() == pytest.approx(1 / 12, abs=0.002)
    assert proportional.mean() == pytest.approx(shares @ shares, abs=0.002)


def test_the_keyword_engine_is_useful_and_loses():
    assert 0.6 < RETURNED[RELEVANT].mean() < 0.72
    assert 0.4 < RELEVANT[RETURNED].mean() < 0.5
    assert 11 < 1 / RELEVANT.mean() < 14
    assert evalkit.accuracy(RELEVANT, RETURNED) < 1 - RELEVANT.mean()
    assert set(NAMES.language[RETURNED & ~RELEVANT].value_counts().index[:2]) == {"nl", "gsw"}


def test_rarity_raises_accuracy_and_the_engines_tie_near_a_tenth():
    finds, slips = RETURNED[RELEVANT].mean(), RETURNED[~RELEVANT].mean()
    assert 0.01 * finds + 0.99 * (1 - slips) > evalkit.accuracy(RELEVANT, RETURNED)
    assert 0.085 < slips / (finds + slips) < 0.115


@each_seed
def test_the_keyword_engine_is_far_ahead_on_balanced_classes(seed):
    others = np.random.default_rng(seed).choice(np.flatnonzero(~RELEVANT), RELEVANT.sum(), False)
    keep = np.r_[np.flatnonzero(RELEVANT), others]
    assert evalkit.accuracy(RELEVANT[keep], RETURNED[keep]) > 0.75
