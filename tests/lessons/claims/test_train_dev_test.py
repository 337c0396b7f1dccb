"""What the prose of lesson 6 says about its outputs."""

from itertools import combinations

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import evalkit
from evalkit import datasets
from evalkit.models import language_identifier

pytestmark = pytest.mark.slow  # Fits many models.

PATIENTS, PROGRESSION = datasets.diabetes()
X = PATIENTS.to_numpy()
Y = np.where(PROGRESSION.median() < PROGRESSION, "fast", "slow")
each_seed = pytest.mark.parametrize("seed", range(3))


def score(X, y, fitted, scored, neighbours=1):
    return KNeighborsClassifier(neighbours).fit(X[fitted], y[fitted]).score(X[scored], y[scored])


@each_seed
def test_memory_is_perfect_and_generalises_little(seed):
    everyone = np.arange(442)
    assert np.mean(Y == "fast") == 0.5
    assert score(X, Y, everyone, everyone) == 1
    assert score(X, np.random.default_rng(seed).permutation(Y), everyone, everyone) == 1
    train, test = evalkit.holdout(442, 0.25, seed=seed)
    assert 0.5 < score(X, Y, train, test) < 0.67
    assert all(score(X, Y, train, train, m) < 0.9 for m in (5, 15, 45, 301))


@each_seed
def test_small_test_sets_are_noisy_as_the_standard_error_says(seed):
    seeds = range(150 * seed, 150 * seed + 150)
    reports = {
        size: np.array([score(X, Y, *evalkit.holdout(442, size / 442, seed=s)) for s in seeds])
        for size in (40, 160)
    }
    assert reports[40].min() < 0.5 and reports[40].max() > 0.7
    assert np.ptp(reports[40]) > 0.27
    for size, scores in reports.items():
        assert 0.65 < scores.std() / np.sqrt(scores.mean() * (1 - scores.mean()) / size) < 1.05


@each_seed
def test_tuning_helps_and_flatters_more_with_more_candidates(seed):
    seen, unseen = evalkit.holdout(442, 0.5, seed=seed)
    right = np.array(
        [
            KNeighborsClassifier(15).fit(X[seen][:, c], Y[seen]).predict(X[unseen][:, c])
            == Y[unseen]
            for c in combinations(range(10), 3)
        ]
    )
    rng = np.random.default_rng(seed)

    def winner(tried):
        dealt = right[rng.permutation(120)[:tried]][:, rng.permutation(221)]
        best = dealt[dealt[:, :50].mean(axis=1).argmax()]
        return best[:50].mean(), best[50:].mean()

    claimed, fresh = np.mean([[winner(m) for m in (1, 10, 120)] for _ in range(400)], axis=0).T
    gap = claimed - fresh
    assert abs(gap[0]) < 0.015 < gap[1] < gap[2]
    assert gap[2] > 0.05
    assert fresh[0] < fresh[1] < fresh[2]


@each_seed
def test_a_doubled_file_scores_about_ninety_per_cent(seed):
    train, test = evalkit.holdout(884, 0.25, seed=seed)
    assert 0.85 < score(np.vstack([X, X]), np.tile(Y, 2), train, test) < 0.96
    assert 0.67 < np.isin(test % 442, train % 442).mean() < 0.83


@each_seed
def test_twins_among_the_names_have_other_labels_and_lower_the_score(seed):
    names = datasets.language_names().assign(text=lambda table: table.text.str.lower())
    known, new = (names.iloc[part] for part in evalkit.holdout(len(names), 0.25, seed=seed))
    right = language_identifier().fit(known.text, known.language).predict(new.text) == new.language
    twin = new.text.isin(known.text)
    assert right[twin].mean() < 0.15 and right[~twin].mean() > 0.5
    same_label = (new.text + "/" + new.language).isin(known.text + "/" + known.language)
    assert same_label[twin].mean() < 0.1


@each_seed
def test_the_name_wins_only_through_the_leak(seed):
    cars = datasets.cars()
    mpg = cars.mpg.to_numpy()
    train, test = evalkit.holdout(392, 0.25, seed=seed)

    def error(feature):
        line = np.polyfit(feature[train], mpg[train], 1)
        return evalkit.rmse(mpg[test], np.polyval(line, feature[test]))

    honest = cars.name.map(cars.iloc[train].groupby("name").mpg.mean()).fillna(mpg[train].mean())
    assert error(cars.groupby("name").mpg.transform("mean")) < 0.5 * error(cars.horsepower)
    assert error(honest) > 1.25 * error(cars.horsepower)
    assert np.mean(~cars.name.duplicated(keep=False)) > 0.5


@each_seed
def test_the_tuned_pipeline_is_clearly_above_the_baseline(seed):
    train, dev, test = evalkit.train_dev_test(442, seed=seed, stratify=Y)
    models = [make_pipeline(StandardScaler(), KNeighborsClassifier(m)) for m in (1, 5, 15, 45)]
    best = max(models, key=lambda model: model.fit(X[train], Y[train]).score(X[dev], Y[dev]))
    both = np.r_[train, dev]
    assert 0.61 < best.fit(X[both], Y[both]).score(X[test], Y[test]) < 0.85
