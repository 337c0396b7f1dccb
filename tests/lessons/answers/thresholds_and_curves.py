"""Model-written right answers to lesson 5, in other styles than the master's."""

import math

import numpy as np
import pandas as pd

import evalkit

_EXAMPLE = "another valid counterexample"
#: Mutants of the master's answers that are right answers too, with the reason.
EQUIVALENT = {
    "high_auc_low_precision: scores[negatives[:4 * y_true.sum()]] = 3": _EXAMPLE,
    "high_auc_low_precision: scores[negatives[:4 * y_true.sum()]] = 1": _EXAMPLE,
    "high_auc_low_precision: scores[negatives[:3 * y_true.sum()]] = 2": _EXAMPLE,
}


def precision_recall_at__loop(y_true, scores, threshold):
    found = [y for y, score in zip(y_true, scores, strict=True) if score >= threshold]
    return [sum(found) / len(found) if found else math.nan, sum(found) / sum(y_true)]


def precision_recall_at__lesson_three(y_true, scores, threshold):
    y_pred = (scores >= threshold).astype(int)
    return evalkit.precision(y_true, y_pred), evalkit.recall(y_true, y_pred)


def threshold_for_targets__midpoints(y_true, scores, min_precision, min_recall):
    distinct = np.unique(scores)
    for threshold in [*((distinct[1:] + distinct[:-1]) / 2)[::-1], -math.inf]:
        found = y_true[scores > threshold]
        if found.mean() >= min_precision and found.sum() >= min_recall * y_true.sum():
            return threshold


def threshold_for_targets__most_precise(y_true, scores, min_precision, min_recall):
    flagged = scores >= scores[:, None]
    tp = flagged @ y_true
    return scores[np.argmax(tp / flagged.sum(axis=1) * (tp / y_true.sum() >= min_recall))]


def average_precision__over_the_positives(y_true, scores):
    return np.mean([y_true[scores >= score].mean() for score in scores[y_true == 1]])


def average_precision__pandas(y_true, scores):
    groups = pd.Series(y_true).groupby(-scores)
    return (groups.sum() * groups.sum().cumsum() / groups.size().cumsum()).sum() / y_true.sum()


def roc_auc__trapezoids(y_true, scores):
    thresholds = [math.inf, *sorted(set(scores), reverse=True)]
    tpr, fpr = ([np.mean(scores[y_true == c] >= t) for t in thresholds] for c in (1, 0))
    return np.trapezoid(tpr, fpr)


def roc_auc__ranks(y_true, scores):
    negatives, positives = np.bincount(y_true)
    total = pd.Series(scores).rank()[y_true == 1].sum()
    return (total - positives * (positives + 1) / 2) / (positives * negatives)


def high_auc_low_precision__tied_with_negatives(y_true):
    scores, spare = [], 3 * sum(y_true)
    for y in y_true:
        spare -= 1 - y
        scores.append(bool(y or spare >= 0))
    return scores


def high_auc_low_precision__no_ties(y_true):
    scores = np.linspace(0, 1, len(y_true))
    scores[y_true == 1] = 0.96 + 1e-7 * np.arange(1, y_true.sum() + 1)
    return scores


def cheapest_choice__just_above(y_true, models, cost_fp, cost_fn):
    best = math.inf
    for name, scores in reversed(models.items()):
        for threshold in [min(scores) - 1, *(scores + 1e-9)]:
            prices = np.where(scores >= threshold, cost_fp * (1 - y_true), cost_fn * y_true)
            if prices.sum() <= best:
                best, choice = prices.sum(), [name, threshold]
    return choice


def cheapest_choice__broadcast(y_true, models, cost_fp, cost_fn):
    def best(name):
        thresholds = np.append(models[name], models[name].max() + 1)
        cost = (models[name] >= thresholds[:, None]) @ np.where(y_true, -cost_fn, cost_fp)
        return cost.min(), name, thresholds[cost.argmin()]

    return min(map(best, models))[1:]
