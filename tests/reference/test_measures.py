"""The measures and curves agree with scikit-learn, and keep their own conventions."""

import math

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from pytest import approx
from sklearn import metrics

import evalkit

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:sklearn")
seeded = settings(derandomize=True, deadline=None, max_examples=40, database=None)


def pairs(first, second):
    rows = st.lists(st.tuples(first, second), min_size=2, max_size=30)
    return rows.map(lambda rows: [list(column) for column in zip(*rows, strict=True)])


numbers = st.integers(-10_000, 10_000).map(lambda n: n / 7)
words = st.sampled_from(["de", "nl", "ísl", ""])
labelled = pairs(words, words) | pairs(st.integers(-2, 2), st.integers(-2, 2))
scored = pairs(st.booleans(), st.integers(0, 4) | numbers).filter(lambda d: len(set(d[0])) == 2)


@seeded
@given(pairs(numbers, numbers))
def test_regression(data):
    assert evalkit.mse(*data) == approx(metrics.mean_squared_error(*data))
    assert evalkit.rmse(*data) == approx(metrics.root_mean_squared_error(*data))
    assert evalkit.mae(*data) == approx(metrics.mean_absolute_error(*data))
    assume(len(set(data[0])) > 1)
    assert evalkit.r2(*data) == approx(metrics.r2_score(*data))


@seeded
@given(labelled)
def test_whole_matrix_measures(data):
    assert evalkit.accuracy(*data) == approx(metrics.accuracy_score(*data))
    assert evalkit.error_rate(*data) == approx(metrics.zero_one_loss(*data))
    assert evalkit.balanced_accuracy(*data) == approx(metrics.balanced_accuracy_score(*data))
    assert np.array_equal(evalkit.confusion_matrix(*data), metrics.confusion_matrix(*data))
    counts = metrics.multilabel_confusion_matrix(*data).reshape(-1, 4)
    assert np.array_equal(evalkit.class_counts(*data)[["tn", "fp", "fn", "tp"]], counts)
    assume(all(len(set(column)) > 1 for column in data))
    assert evalkit.mcc(*data) == approx(metrics.matthews_corrcoef(*data))
    assert evalkit.cohen_kappa(*data) == approx(metrics.cohen_kappa_score(*data))


@pytest.mark.parametrize("average", ["macro", "micro", "weighted"])
@seeded
@given(pairs(words, words), st.sampled_from([0, 1]), st.sampled_from([0.5, 1, 2]), st.booleans())
def test_averages(average, data, zero_division, beta, subset):
    labels = ["unseen", data[0][0]] if subset else None
    options = {"average": average, "zero_division": zero_division, "labels": labels}
    p, r, f, _ = metrics.precision_recall_fscore_support(*data, beta=beta, **options)
    assert evalkit.precision(*data, **options) == approx(p)
    assert evalkit.recall(*data, **options) == evalkit.sensitivity(*data, **options) == approx(r)
    assert evalkit.f_score(*data, beta=beta, **options) == approx(f)


@seeded
@given(labelled)
def test_one_class_against_the_rest(data):
    positive = data[1][0]
    binary = [[label == positive for label in column] for column in data]
    p, r, f, _ = metrics.precision_recall_fscore_support(
        *binary, labels=[True, False], zero_division=np.nan
    )
    ours = [evalkit.precision, evalkit.recall, evalkit.f_score, evalkit.specificity]
    expected = approx([p[0], r[0], f[0], r[1]], nan_ok=True)
    assert [measure(*data, positive=positive) for measure in ours] == expected
    assert [measure(*binary) for measure in ours] == expected


@seeded
@given(labelled)
def test_report(data):
    theirs = metrics.precision_recall_fscore_support(*data, zero_division=0)
    report = evalkit.classification_report(*data, zero_division=0)
    assert report.to_numpy()[:-3] == approx(np.column_stack(theirs))
    weighted = metrics.f1_score(*data, average="weighted", zero_division=0)
    assert report.loc["weighted average", "f1"] == approx(weighted)


@seeded
@given(scored)
def test_curves(data):
    precision, recall, thresholds = metrics.precision_recall_curve(*data)
    expected = np.array([precision[:-1], recall[:-1], thresholds])[:, ::-1]
    assert np.array(evalkit.pr_curve(*data)) == approx(expected)
    expected = np.array(metrics.roc_curve(*data, drop_intermediate=False))
    assert np.array(evalkit.roc_curve(*data)) == approx(expected)
    assert evalkit.average_precision(*data) == approx(metrics.average_precision_score(*data))
    assert evalkit.roc_auc(*data) == approx(metrics.roc_auc_score(*data))


def test_curves_follow_the_named_positive_class():
    y, scores = ["ill", "well", "well"], [0.9, 0.5, 0.1]
    assert evalkit.roc_auc(y, scores, positive="ill") == 1
    assert evalkit.roc_auc(y, scores, positive="well") == 0


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("measure", "first", "second"),
    [
        (evalkit.r2, [0.1] * 3, [0.1] * 3),
        (evalkit.r2, [1], [2]),
        (evalkit.precision, [1, 0], [0, 0]),
        (evalkit.recall, [0, 0], [1, 0]),
        (evalkit.specificity, [1, 1], [1, 0]),
        (evalkit.f_score, [0, 0], [0, 0]),
        (evalkit.mcc, [1, 0, 0], [1, 1, 1]),
        (evalkit.cohen_kappa, [1, 1], [1, 1]),
        (evalkit.roc_auc, [1, 1], [0.2, 0.4]),
        (evalkit.roc_auc, [0, 0], [0.2, 0.4]),
        (evalkit.average_precision, [0, 0], [0.2, 0.4]),
    ],
)
def test_undefined_is_nan_without_a_warning(measure, first, second):
    assert math.isnan(measure(first, second))


def test_nan_spreads_into_an_average_unless_given_a_value():
    data = ["a", "b"], ["a", "a"]
    assert math.isnan(evalkit.precision(*data, average="macro"))
    assert math.isnan(evalkit.precision(*data, average="weighted"))
    assert evalkit.precision(*data, average="macro", zero_division=0) == 0.25


def test_a_class_that_is_never_true_has_no_weight():
    assert evalkit.recall(["a", "a"], ["a", "b"], average="weighted") == 0.5


def test_a_sample_with_no_positives():
    assert evalkit.binary_counts(["ham"] * 2, ["ham"] * 2, positive="spam") == (0, 0, 0, 2)
    assert evalkit.specificity(["a", "b"], ["b", "a"], positive="c", labels=["a", "b", "c"]) == 1


def test_confusion_matrix_names_its_axes_and_follows_labels():
    matrix = evalkit.confusion_matrix(["a", "b", "b", "c"], ["a", "a", "b", "a"], ["z", "b", "a"])
    assert (matrix.index.name, matrix.columns.name) == ("true", "predicted")
    assert matrix.index.tolist() == matrix.columns.tolist() == ["z", "b", "a"]
    assert matrix.to_numpy().tolist() == [[0, 0, 0], [0, 1, 1], [0, 0, 1]]


def test_boolean_labels_are_not_read_as_a_mask():
    matrix = evalkit.confusion_matrix([True, True, False], [True, True, True], [True, False])
    assert matrix.to_numpy().tolist() == [[2, 0], [1, 0]]


def test_many_classes_need_no_square_matrix():
    y = np.arange(20_000)
    assert evalkit.peak_memory(lambda: evalkit.f_score(y, y, average="macro")) < 50e6
