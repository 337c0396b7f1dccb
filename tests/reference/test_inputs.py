"""Every container works by position, and bad input is refused with its cause."""

import enum
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import evalkit

CONTAINERS = {
    "list": list,
    "tuple": tuple,
    "array": np.array,
    "objects": lambda v: np.array(v, dtype=object),
    "column": lambda v: np.array(v)[:, None],
    "nested list": lambda v: [[x] for x in v],
    "nothing masked": lambda v: np.ma.array(v, mask=False),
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


def test_strings_with_the_same_hash_stay_apart():
    # Any polynomial hash of 64 bits confuses the Thue–Morse sequence with its opposite.
    bits = [bin(i).count("1") % 2 for i in range(2048)]
    one, other = ("".join(letters[bit] for bit in bits) for letters in ("ab", "ba"))
    true, pred = np.array([one, other, other]), np.array([one, one, other])
    assert evalkit.binary_counts(true, pred, positive=one) == (1, 1, 0, 1)


@pytest.mark.parametrize("letters", ["aaa", "abb", "baa", "abbc", "cbaa", "bdacc"])
def test_an_array_of_strings_is_counted_rightly_for_any_number_of_classes(letters):
    labels, classes = np.array(list(letters)), sorted(set(letters))
    matrix = evalkit.confusion_matrix(labels, labels)
    assert list(matrix.index) == classes
    assert np.diag(matrix).tolist() == [letters.count(each) for each in classes]


def test_strings_may_be_empty_strided_or_in_any_script():
    table = np.array([["", "ß"], ["語", "語"], ["ß", "ß"]])
    assert evalkit.confusion_matrix(*table.T).to_numpy().tolist() == [
        [0, 1, 0],
        [0, 1, 0],
        [0, 0, 1],
    ]
    assert evalkit.binary_counts(np.array([""]), np.array([""]), positive="") == (1, 0, 0, 0)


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
        (["a", pd.NA], "missing value .* position 1"),
        ([1, pd.NaT], "missing value .* position 1"),
        (np.array(["2020", "NaT"], dtype="datetime64[D]"), "missing value .* position 1"),
        (np.ma.array([0, 1], mask=[0, 1]), "missing value .* position 1"),
        (np.ma.array([["a"], ["b"]], mask=[[1], [0]]), "missing value .* position 0"),
        ([0, np.ma.masked], "missing value .* position 1"),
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


TEN = np.arange(10)
LINE = evalkit.PolynomialRegression(1).fit(TEN, TEN)
TAKES_TEN_NUMBERS = {
    "paired_t_test": lambda v: evalkit.paired_t_test(v, TEN),
    "corrected_t_test": lambda v: evalkit.corrected_t_test(TEN, v, n_train=9, n_test=1),
    "five_by_two_t_test": lambda v: evalkit.five_by_two_t_test(v.reshape(5, 2), TEN),
    "a list of rows": lambda v: evalkit.five_by_two_t_test(list(v.reshape(5, 2)), TEN),
    "lists in a list": lambda v: evalkit.decompose_error(TEN, [list(v)]),
    "mcnemar_test": lambda v: evalkit.mcnemar_test(TEN, v, TEN),
    "paired_bootstrap": lambda v: evalkit.paired_bootstrap(TEN, TEN, v, n_resamples=2),
    "permutation_test": lambda v: evalkit.permutation_test(v, TEN, TEN),
    "holm": lambda v: evalkit.holm(v / 10),
    "holdout": lambda v: evalkit.holdout(10, stratify=v),
    "stratified_kfold": lambda v: evalkit.stratified_kfold(v, 2),
    "group_kfold": lambda v: evalkit.group_kfold(v, 2),
    "group_holdout": lambda v: evalkit.group_holdout(v, 0.5),
    "fit_polynomial": lambda v: evalkit.fit_polynomial(v, TEN, 1),
    "decompose_error": lambda v: evalkit.decompose_error(TEN, v[None]),
    "growth_exponent": lambda v: evalkit.growth_exponent(TEN + 1, v + 1),
    "add_noise": lambda v: evalkit.add_noise(v.reshape(5, 2), 0.1),
    "add_typos": lambda v: evalkit.add_typos(v.astype(str), 0.1),
    "X": lambda v: evalkit.cross_validate(LINE, v, TEN, 2, evalkit.mae),
    "y": lambda v: evalkit.compare(LINE, LINE, TEN, v, folds=2),
    "folds": lambda v: evalkit.cross_validate(LINE, TEN, TEN, [(v[:5], v[5:])], evalkit.mae),
    "importance": lambda v: evalkit.permutation_importance(LINE, v[:, None], TEN, evalkit.mae),
}


@pytest.mark.parametrize("call", TAKES_TEN_NUMBERS.values(), ids=TAKES_TEN_NUMBERS)
def test_a_masked_value_is_missing_everywhere(call):
    call(np.ma.array(TEN, mask=False))
    with pytest.raises(ValueError, match="missing value"):
        call(np.ma.array(TEN, mask=TEN == 3))


ILL = np.arange(60) % 2 == 0
DIAGNOSES = np.where(ILL, "ill", "well")


@pytest.mark.parametrize("test", [evalkit.paired_bootstrap, evalkit.permutation_test])
@pytest.mark.parametrize("dtype", [float, int])
def test_scores_can_be_resampled_with_string_labels(test, dtype):
    a, b = (np.random.default_rng(0).normal(ILL, 1, (2, 60)) * 5).astype(dtype)
    expected = test(ILL, a, b, evalkit.roc_auc, n_resamples=20)
    metric = partial(evalkit.roc_auc, positive="ill")
    assert test(DIAGNOSES, a, b, metric, n_resamples=20) == expected
    theirs = test(DIAGNOSES, -a, -b, roc_auc_score, n_resamples=20)
    assert tuple(theirs) == pytest.approx(tuple(expected))


@pytest.mark.parametrize("test", [evalkit.paired_bootstrap, evalkit.permutation_test])
def test_resampling_still_refuses_labels_of_two_kinds(test):
    for data in [
        (DIAGNOSES, ILL * 1, ILL * 1),
        (DIAGNOSES, DIAGNOSES, ILL),
        (ILL, *[DIAGNOSES] * 2),
    ]:
        with pytest.raises(ValueError, match="one kind"):
            test(*data)


@pytest.mark.parametrize(("y", "positive"), [(DIAGNOSES, "ill"), (1 - ILL, 0)])
def test_a_larger_area_is_better_whatever_the_labels(y, positive):
    X, metric = ILL[:, None] * 1.0, partial(evalkit.roc_auc, positive=positive)
    assert evalkit.permutation_importance(LINE, X, y, metric)["mean"][0] > 0.3
