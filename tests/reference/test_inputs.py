"""Every container works by position, and bad input is refused with its cause."""

import enum

import numpy as np
import pandas as pd
import pytest

import evalkit

CONTAINERS = {
    "list": list,
    "tuple": tuple,
    "array": np.array,
    "objects": lambda v: np.array(v, dtype=object),
    "column": lambda v: np.array(v)[:, None],
    "nested list": lambda v: [[x] for x in v],
    "frame": pd.DataFrame,
    "index": pd.Index,
    "odd index": lambda v: pd.Series(v, index=[7, 7, "x", 0]),
    "categorical": lambda v: pd.Series(v, dtype="category"),
    "bare categorical": lambda v: pd.Categorical(v, categories=sorted(set(v), reverse=True)),
    "nullable": lambda v: pd.Series(v).convert_dtypes(),
}
containers = pytest.mark.parametrize("wrap", CONTAINERS.values(), ids=CONTAINERS)
LABEL_MEASURES = [
    evalkit.accuracy,
    evalkit.error_rate,
    evalkit.balanced_accuracy,
    evalkit.mcc,
    evalkit.cohen_kappa,
    evalkit.confusion_matrix,
    evalkit.classification_report,
    evalkit.precision,
    evalkit.recall,
    evalkit.sensitivity,
    evalkit.specificity,
    evalkit.f_score,
]
NUMBER_MEASURES = [evalkit.mse, evalkit.rmse, evalkit.mae, evalkit.r2, evalkit.paired_t_test]
CURVES = [evalkit.pr_curve, evalkit.roc_curve, evalkit.average_precision, evalkit.roc_auc]


@containers
@pytest.mark.parametrize(("no", "yes"), [(0, 1), (False, True), (0.0, 1.0), ("no", "yes"), (7, -3)])
def test_labels_in_any_container(wrap, no, yes):
    true, pred = [yes, yes, yes, no], [yes, no, no, no]
    for data in [(wrap(true), wrap(pred)), (wrap(true), pred), (np.array(true), wrap(pred))]:
        assert evalkit.accuracy(*data) == 0.5
        assert evalkit.binary_counts(*data, positive=yes) == (1, 0, 2, 1)
        assert evalkit.permutation_test(*data, true).statistic == -0.5
    assert evalkit.roc_auc(wrap(true), wrap([4, 3, 1, 2]), positive=yes) == pytest.approx(2 / 3)


@containers
def test_numbers_in_any_container(wrap):
    assert evalkit.mse(wrap([1, 2, 3, 4]), [1, 2.0, 3, 8]) == 4
    assert evalkit.mae([1, 2, 3, 4], wrap([1.5, 2, 3, 4.5])) == 0.25


def test_series_are_not_aligned_by_index():
    first, second = pd.Series([1, 2]), pd.Series([1, 2], index=[1, 0])
    assert (evalkit.accuracy(first, second), evalkit.mse(first, second)) == (1, 0)


def test_small_integers_do_not_overflow():
    assert evalkit.mse(np.uint8([0]), np.uint8([16])) == 256
    labels = np.arange(200, dtype=np.uint8)
    assert np.array_equal(evalkit.confusion_matrix(labels, labels), np.eye(200))


def test_booleans_integers_and_whole_floats_are_one_kind():
    assert evalkit.binary_counts([True, False, True], [1, 0.0, 0]) == (1, 0, 1, 1)
    assert evalkit.binary_counts([True, 1, 1.0, 0], np.array([1, 1, 1, 0])) == (3, 0, 0, 1)


def test_labels_need_no_order():
    Colour = enum.Enum("Colour", "RED BLUE")
    assert evalkit.recall([Colour.RED] * 2, list(Colour), positive=Colour.RED) == 0.5


@pytest.mark.parametrize("measure", LABEL_MEASURES + NUMBER_MEASURES + CURVES)
@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ([0, 1, 1], "unequal lengths: .* has [23], .* has [23]"),
        (np.array([1]), "unequal lengths"),
        ([], "is empty"),
        ([0, np.nan], "missing value .* position 1"),
        (np.array([0, np.nan]), "missing value"),
        ([None, 1], "missing value .* position 0"),
        (pd.Series([1, pd.NA], dtype="Int64"), "missing value"),
        (pd.Series([True, pd.NA], dtype="boolean"), "missing value"),
        (pd.Series(["a", pd.NA], dtype="string"), "missing value"),
        (pd.Series(["a", None], dtype="category"), "missing value"),
        (["a", np.nan], "missing value"),
        ([1, "a"], "numbers.* strings|strings.* numbers"),
        ([[0, 1], [1, 0]], r"shape \(2, 2\)"),
        ([[0], [1, 0]], "one label an item|must hold numbers"),
        ("01", "not str"),
        ({0, 1}, "not set"),
        (None, "not NoneType"),
    ],
    ids=lambda value: value if isinstance(value, str) else type(value).__name__,
)
def test_bad_input_on_either_side(measure, bad, cause):
    for data in [(bad, np.array([0, 1])), (np.array([0, 1]), bad)]:
        with pytest.raises(ValueError, match=cause):
            measure(*data)


@pytest.mark.parametrize("measure", LABEL_MEASURES + NUMBER_MEASURES)
@pytest.mark.parametrize("wrap", [list, np.array, pd.Series])
def test_numbers_are_never_compared_with_strings(measure, wrap):
    with pytest.raises(ValueError, match=r"numbers.* strings"):
        measure(wrap([0, 1]), wrap(["0", "1"]))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "imply no positive class"),
        ({"positive": "Spam"}, "'Spam' is not among the labels 'ham', 'spam'"),
        ({"positive": 1}, "one kind"),
        ({"positive": "spam", "average": "macro"}, "not both"),
        ({"average": "mean"}, "average must be"),
        ({"labels": ["spam"]}, "labels= needs average="),
        ({"average": "macro", "labels": ["ham", "ham"]}, "more than once"),
        ({"average": "macro", "labels": [0, 1]}, "one kind"),
        ({"average": "macro", "labels": []}, "labels is empty"),
        ({"average": "macro", "zero_division": "warn"}, "must be a number"),
        ({"positive": "spam", "beta": -1}, "beta must be"),
    ],
)
def test_bad_options(options, cause):
    with pytest.raises(ValueError, match=cause):
        evalkit.f_score(["spam", "ham"], ["ham", "ham"], **options)


@pytest.mark.parametrize("measure", [evalkit.recall, evalkit.roc_auc])
@pytest.mark.parametrize("labels", [[1, 2], [-1, 1], [0, 1, 2]])
def test_only_zero_and_one_imply_a_positive_class(measure, labels):
    with pytest.raises(ValueError, match="imply no positive class"):
        measure(labels, labels)


def test_scores_are_not_labels():
    with pytest.raises(ValueError, match=r"y_pred holds 0\.2, which looks like a score"):
        evalkit.accuracy([0, 1], [0.2, 0.9])


def test_infinity_is_refused():
    with pytest.raises(ValueError, match="y_pred has an infinite value at position 1"):
        evalkit.mse([0, 1], [0, np.inf])
