"""What the prose of lesson 8 says about its outputs, and that its bans work."""

from functools import partial

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, StratifiedKFold, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

import evalkit
from evalkit import datasets
from evalkit.exercises.judge import Judge
from evalkit.exercises.lessons import cross_validation as exercises
from evalkit.experiments import cross_validation as lab
from evalkit.models import language_identifier
from tests.lessons import support

pytestmark = pytest.mark.slow  # Fits many models.

CARS = datasets.cars()
POWER, MPG = CARS["horsepower"].to_numpy(), CARS["mpg"].to_numpy()
each_seed = pytest.mark.parametrize("seed", range(3))


def on_cars(degree, folds, measure=evalkit.mse):
    return evalkit.cross_validate(evalkit.PolynomialRegression(degree), POWER, MPG, folds, measure)


def on_text(text, labels, folds):
    return evalkit.cross_validate(language_identifier(), text, labels, folds, evalkit.accuracy)


@each_seed
def test_the_mean_varies_far_less_than_that_of_independent_scores(seed):
    runs = [on_cars(2, evalkit.kfold(392, 5, seed=40 * seed + s)) for s in range(40)]
    assert np.std([r.mean for r in runs]) < 0.15 * np.std([r.scores[0] for r in runs])


def test_the_textbook():
    found = [round(on_cars(d, evalkit.leave_one_out(392)).mean, 4) for d in range(1, 6)]
    assert found == [24.2315, 19.2482, 19.3350, 19.4244, 19.0332]


@each_seed
def test_sorted_names_need_shuffling_and_rounds_learn_different_sequences(seed):
    names = datasets.language_names(unique=True).query("kind == 'territory'")
    in_order = on_text(names.text, names.language, evalkit.kfold(len(names), 5, shuffle=False))
    shuffled = on_text(names.text, names.language, evalkit.kfold(len(names), 5, seed=seed))
    assert 0.25 < shuffled.mean - in_order.mean < 0.45
    assert in_order.std > 2 * shuffled.std
    train, test = in_order.folds[0]
    assert "de" in set(names.language.iloc[test]) - set(names.language.iloc[train])
    assert len({model[0].get_feature_names_out()[3000] for model in shuffled.models}) >= 4


def test_about_three_shuffled_folds_have_no_malignant_tumour():
    rare = (lab.rare_cancer()[1] == "malignant").to_numpy()
    empty = [sum(not rare[t].any() for _, t in evalkit.kfold(100, seed=s)) for s in range(200)]
    assert (len(rare), rare.sum(), round(np.mean(empty))) == (100, 10, 3)


@each_seed
def test_stratifying_or_pooling_rescues_the_recall(seed):
    X, y = lab.rare_cancer()
    recall = partial(evalkit.recall, positive="malignant")
    plain = evalkit.cross_validate(GaussianNB(), X, y, evalkit.kfold(100, seed=seed), recall)
    even = evalkit.cross_validate(
        GaussianNB(), X, y, evalkit.stratified_kfold(y, seed=seed), recall
    )
    assert np.isnan(plain.mean)
    assert recall(y, plain.predictions) == pytest.approx(even.mean, abs=0.21)


def test_new_countries_are_less_than_half_as_easy():
    places = lab.country_regions()
    score = partial(on_text, places.text, places.region)
    known, new = np.empty((2, 5))
    for seed in range(5):
        known[seed] = score(evalkit.stratified_kfold(places.region, 5, seed=seed)).mean
        new[seed] = score(evalkit.group_kfold(places.code, 5, seed=seed)).mean
    baseline = places.region.value_counts(normalize=True).max()
    assert places.text.is_unique and places.region.nunique() == 5
    assert {"Frankreich", "Frankräich"} <= set(places.text)
    assert np.all((known > 0.76) & (known < 0.85))
    assert new[0] < known[0] / 2 and new.mean() < known.mean() / 2, "as shown, and on average"
    assert np.all((baseline < new) & (new - baseline < (known - baseline) / 2)), "most of the lead"


def test_accepted_data_take_a_real_nearest_neighbour_from_all_right_to_all_wrong():
    groups = np.random.default_rng(0).permutation(np.repeat(list("abcde"), 3))
    schemes = evalkit.leave_one_out(15), evalkit.group_kfold(groups, 5)
    for answer in support.right_answers("08-cross-validation", "perfect_until_grouped").values():
        x, y = answer(groups)
        run = partial(evalkit.cross_validate, KNeighborsClassifier(1), np.c_[x], y)
        assert [run(folds, evalkit.accuracy).mean for folds in schemes] == [1, 0]


@each_seed
def test_averaged_rmse_sinks_to_the_mae_while_pooled_rmse_stays(seed):
    five, all_ = (on_cars(2, evalkit.kfold(392, k, seed=seed), evalkit.rmse) for k in (5, 392))
    assert all_.mean / five.mean == pytest.approx(0.75, abs=0.02)
    assert all_.mean == pytest.approx(evalkit.mae(MPG, all_.predictions))
    assert round(evalkit.rmse(MPG, all_.predictions), 2) == 4.39
    assert evalkit.rmse(MPG, five.predictions) == pytest.approx(4.39, abs=0.05)


@each_seed
def test_the_averaged_line_is_nearly_the_refitted_one(seed):
    models = on_cars(1, evalkit.kfold(392, 5, seed=seed)).models
    averaged = np.mean([model.polynomial.convert().coef for model in models], axis=0)
    assert averaged == pytest.approx(np.polyfit(POWER, MPG, 1)[::-1], rel=0.005)


@each_seed
def test_scikit_learn_does_not_shuffle_by_default(seed):
    X, scoring = np.column_stack([POWER, POWER**2]), "neg_mean_squared_error"
    plain, mixed = (
        -cross_val_score(LinearRegression(), X, MPG, cv=cv, scoring=scoring).mean()
        for cv in (5, KFold(5, shuffle=True, random_state=seed))
    )
    assert plain > mixed + 3


@pytest.mark.parametrize(
    ("exercise", "answer"),
    [
        (exercises.kfold, lambda n, k: evalkit.kfold(n, k)),
        (exercises.kfold, lambda n, k: KFold(k).split(range(n))),
        (exercises.stratified_kfold, lambda y, k: list(StratifiedKFold(k).split(y, y))),
        (exercises.fold_scores, lambda make, *rest: evalkit.cross_validate(make(), *rest).scores),
    ],
)
def test_a_library_may_not_do_the_exercise(exercise, answer):
    assert Judge(exercise).check(answer, hidden=False).mistake == "borrowed_answer"
