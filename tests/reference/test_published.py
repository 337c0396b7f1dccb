"""The figures that the lessons quote from lectures, textbooks and papers."""

import math

import numpy as np
import pytest
from pytest import approx

import evalkit
from evalkit import datasets


def from_counts(tp, fp, fn, tn):
    counts = [tp, fp, fn, tn]
    return np.repeat([1, 0, 1, 0], counts), np.repeat([1, 1, 0, 0], counts)


def test_r2_can_be_negative():
    assert evalkit.r2([1, 2, 3], [3, 2, 1]) == -3


def test_r2_of_a_least_squares_line_is_the_squared_correlation():
    x, y = datasets.lecture_points()
    fitted = evalkit.fit_polynomial(x, y, 1)(x)
    assert evalkit.r2(y, fitted) == approx(np.corrcoef(x, y)[0, 1] ** 2)
    assert evalkit.r2(y, fitted) == approx(1 - (evalkit.rmse(y, fitted) / y.std()) ** 2)


def test_the_empty_search_engine():
    data = from_counts(0, 0, 1000, 999_000)
    assert evalkit.accuracy(*data) == approx(0.999)
    assert evalkit.error_rate(*data) == approx(0.001)
    assert evalkit.recall(*data) == evalkit.f_score(*data) == 0
    assert math.isnan(evalkit.precision(*data))


@pytest.mark.parametrize(
    ("counts", "expected"),
    [((7, 9, 3, 1), [0.4, 7 / 16, 7 / 10, 7 / 13]), ((1, 3, 9, 7), [0.4, 1 / 4, 1 / 10, 1 / 7])],
)
def test_two_classifiers_of_equal_accuracy(counts, expected):
    data = from_counts(*counts)
    measures = [evalkit.accuracy, evalkit.precision, evalkit.recall, evalkit.f_score]
    assert [measure(*data) for measure in measures] == approx(expected)
    assert evalkit.binary_counts(*data) == counts


def test_the_three_class_matrix():
    predictions_in_rows = [[10, 3, 4], [2, 12, 8], [0, 7, 7]]
    cells = np.ravel(predictions_in_rows)
    true, pred = np.repeat(list("abcabcabc"), cells), np.repeat(list("aaabbbccc"), cells)
    assert evalkit.confusion_matrix(true, pred).T.to_numpy().tolist() == predictions_in_rows
    report = evalkit.classification_report(true, pred)
    assert report["support"].tolist() == [12, 22, 19, 53, 53, 53]
    assert report["precision"].tolist()[:3] == approx([10 / 17, 6 / 11, 1 / 2])
    assert report["recall"].tolist()[:3] == approx([5 / 6, 6 / 11, 7 / 19])
    p, r, f1, _ = report.loc["macro average"]
    assert [f1, 2 * p * r / (p + r)] == approx([0.553117, 0.562848], abs=5e-7)
    assert report.loc["micro average"].tolist()[:3] == approx([29 / 53] * 3)
    assert evalkit.accuracy(true, pred) == approx(29 / 53)


@pytest.mark.parametrize(
    ("weights", "training", "held_out"),
    [
        ("-221.3 109.9", 94.95, 126.3),
        ("45.50 -23.52 12.13", 35.32, 45.0),
        ("1445.80 -3189.1 2604.2 -1026.76 218.40 -25.51 1.54 -0.0376", 25.09, 1798.7),
    ],
)
def test_the_lecture_polynomials(weights, training, held_out):
    x, y = datasets.lecture_points()
    degree = len(weights.split()) - 1
    polynomial = evalkit.fit_polynomial(x, y, degree)
    for found, printed in zip(polynomial.convert().coef, weights.split(), strict=True):
        assert f"{found:.{len(printed.split('.')[1])}f}" == printed
    assert round(evalkit.rmse(y, polynomial(x)), 2) == training
    model = evalkit.PolynomialRegression(degree)
    result = evalkit.cross_validate(model, x, y, evalkit.leave_one_out(10), evalkit.mse)
    assert round(evalkit.rmse(y, result.predictions), 1) == held_out


@pytest.mark.parametrize(
    ("degree", "mse"), list(enumerate([24.2315, 19.2482, 19.3350, 19.4244, 19.0332], start=1))
)
def test_the_textbook_leave_one_out_errors(degree, mse):
    cars = datasets.cars()
    model, folds = evalkit.PolynomialRegression(degree), evalkit.leave_one_out(392)
    result = evalkit.cross_validate(model, cars["horsepower"], cars["mpg"], folds, evalkit.mse)
    assert round(result.mean, 4) == mse


def test_students_sleep_data():
    result = evalkit.paired_t_test(*datasets.sleep())
    assert (round(result.statistic, 4), round(result.pvalue, 6), result.df) == (
        -4.0621,
        0.002833,
        9,
    )


def test_false_alarms_of_the_plain_and_corrected_tests():
    """Two nearest-centroid learners, each on five of ten equally informative features."""
    rng = np.random.default_rng(0)
    y = np.arange(100) % 2
    splits = evalkit.stratified_kfold(y, 10, repeats=10)
    in_test = np.array([np.isin(np.arange(100), test) for _, test in splits])
    in_class = np.array([~in_test & (y == label) for label in (0, 1)]) / 45

    def fold_accuracies(X):
        zero, one = in_class @ X
        says_one = (one - zero) @ X.T > (one**2 - zero**2).sum(axis=1, keepdims=True) / 2
        return ((says_one == y) & in_test).sum(axis=1) / 10

    pvalues = []
    for _ in range(500):
        X = rng.normal(size=(100, 10)) + 0.6 * y[:, None]
        a, b = fold_accuracies(X[:, :5]), fold_accuracies(X[:, 5:])
        corrected = evalkit.corrected_t_test(a, b, n_train=90, n_test=10)
        tests = [evalkit.paired_t_test(a[:10], b[:10]), evalkit.paired_t_test(a, b), corrected]
        pvalues.append([test.pvalue for test in tests])
    plain, repeated, corrected = np.mean(np.array(pvalues) < 0.05, axis=0)
    assert 0.03 < plain < 0.10
    assert 0.47 < repeated < 0.62
    assert 0.015 < corrected < 0.075
