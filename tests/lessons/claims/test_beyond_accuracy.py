"""What the prose of lesson 12 says about its outputs, apart from the timings."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsClassifier

import evalkit
from evalkit import datasets
from evalkit.models import language_identifier

pytestmark = pytest.mark.slow  # Fits many models.

IMAGES, DIGITS = (part.to_numpy() for part in datasets.digits())
IMAGES = IMAGES / 16
NAMES = datasets.language_names(unique=True)
each_seed = pytest.mark.parametrize("seed", range(3))


@each_seed
def test_the_digit_readers_differ_in_size_and_in_noise(seed):
    train, test = evalkit.holdout(len(DIGITS), 0.3, stratify=DIGITS, seed=seed)
    models = [
        LogisticRegression(max_iter=500),
        KNeighborsClassifier(),
        RandomForestClassifier(50, random_state=seed),
    ]
    sizes = [len(pickle.dumps(m.fit(IMAGES[train], DIGITS[train]))) for m in models]
    clean, noisy = (
        [m.score(X, DIGITS[test]) for m in models]
        for X in (IMAGES[test], evalkit.add_noise(IMAGES[test], 1, seed=seed))
    )
    assert 0.955 < clean[0] < clean[1] and np.ptp(clean) < 0.03
    assert noisy[1] > noisy[0] + 0.05 and noisy[1] > noisy[2] + 0.1
    assert round(sizes[0] / 1000) == 6 and 100 * sizes[0] < sizes[1] < sizes[2]
    X, y = IMAGES[train], DIGITS[train]
    assert evalkit.peak_memory(models[1].fit, X, y) < sizes[1] / 4


def test_the_table_of_all_pairs_is_quadratic():
    counts = [400, 800, 1600]
    peaks = [evalkit.peak_memory(np.inner, IMAGES[:n], IMAGES[:n]) for n in counts]
    assert evalkit.growth_exponent(counts, peaks) == pytest.approx(2, abs=0.1)
    assert peaks[-1] * (1e6 / 1600) ** 2 == pytest.approx(8e12, rel=0.05)


@each_seed
def test_the_learning_curves_cross_and_flatten(seed):
    folds = evalkit.stratified_kfold(DIGITS, 4, seed=seed)
    linear, neighbours = (
        evalkit.learning_curve(
            model, IMAGES, DIGITS, folds, evalkit.accuracy, sizes=[30, 120, 400, 1300], seed=seed
        )["test"]
        for model in (LogisticRegression(max_iter=500), KNeighborsClassifier())
    )
    assert linear[30] > neighbours[30] + 0.05 and neighbours[1300] > linear[1300]
    assert all(c[120] - c[30] > 4 * (c[1300] - c[400]) for c in (linear, neighbours))


@each_seed
def test_long_ngrams_suffer_more_from_typos(seed):
    texts, y = NAMES["text"].to_numpy(), NAMES["language"].to_numpy()
    train, test = evalkit.holdout(len(y), 0.15, stratify=y, seed=seed)
    short, long = (
        evalkit.robustness_curve(
            language_identifier(ngram_range=lengths).fit(texts[train], y[train]),
            texts[test],
            y[test],
            evalkit.accuracy,
            corrupt=evalkit.add_typos,
            levels=[0, 0.4],
            repeats=2,
            seed=seed,
        )["mean"].to_numpy()
        for lengths in [(1, 2), (4, 5)]
    )
    assert abs(long[0] - short[0]) < 0.06
    assert np.ptp(long) > np.ptp(short) + 0.03


@each_seed
def test_the_specialist_relies_on_endings_and_fails_under_shift(seed):
    home = NAMES[NAMES["kind"] == "language"]
    train, test = (home.iloc[part] for part in evalkit.holdout(len(home), 0.2, seed=seed))
    model = language_identifier().fit(train["text"], train["language"])
    at_home = model.score(test["text"], test["language"])
    for kind in ["territory", "currency"]:
        away = NAMES[NAMES["kind"] == kind]
        assert 0.14 < at_home - model.score(away["text"], away["language"]) < 0.27
    table = pd.DataFrame(
        model[1].feature_log_prob_, model.classes_, model[0].get_feature_names_out()
    )
    for code, ending in [("sv", "iska "), ("lb", "esch "), ("fy", "ysk ")]:
        top = (table - table.mean()).loc[code].nlargest(5).index
        assert sum(ngram in ending for ngram in top) >= 2, top


@each_seed
def test_mass_has_a_small_weight_matters_most_and_can_be_replaced(seed):
    cars = datasets.cars()
    features = ["weight", "horsepower", "displacement", "cylinders", "year"]
    train, test = (cars.iloc[part] for part in evalkit.holdout(len(cars), 0.3, seed=seed))
    line, without = (LinearRegression().fit(train[f], train.mpg) for f in (features, features[1:]))
    assert 70 < abs(line.coef_[4] / line.coef_[0]) < 140
    assert (line.coef_ * train[features].std()).abs().idxmax() == "weight"
    rises = evalkit.permutation_importance(line, test[features], test.mpg, evalkit.rmse, seed=seed)
    assert rises["mean"].idxmax() == "weight"
    assert rises["mean"]["weight"] > 3 and abs(rises["mean"]["horsepower"]) < 0.2
    before = evalkit.rmse(test.mpg, line.predict(test[features]))
    assert 0 < evalkit.rmse(test.mpg, without.predict(test[features[1:]])) - before < 1
