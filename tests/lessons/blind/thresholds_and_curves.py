"""Model-written answers to lesson 5, from the student notebook alone."""

import numpy as np


def precision_recall_at(y_true, scores, threshold):
    flagged = scores >= threshold
    hits = y_true[flagged].sum()
    precision = hits / flagged.sum() if flagged.any() else float("nan")
    return precision, hits / y_true.sum()


def threshold_for_targets(y_true, scores, min_precision, min_recall):
    for threshold in np.unique(scores):
        precision, recall = precision_recall_at(y_true, scores, threshold)
        if precision >= min_precision and recall >= min_recall:
            return threshold
    return None


def average_precision(y_true, scores):
    area, previous = 0.0, 0.0
    for threshold in sorted(set(scores), reverse=True):
        precision, recall = precision_recall_at(y_true, scores, threshold)
        area += (recall - previous) * precision
        previous = recall
    return area


def roc_auc(y_true, scores):
    positives, negatives = scores[y_true == 1], scores[y_true == 0]
    wins = 0.0
    for p in positives:
        for n in negatives:
            if p > n:
                wins += 1
            elif p == n:
                wins += 0.5
    return wins / (len(positives) * len(negatives))


def high_auc_low_precision(y_true):
    scores = y_true.astype(float)
    negatives = np.flatnonzero(y_true == 0)
    scores[negatives[: int(0.04 * len(negatives))]] = 2.0
    return scores


def cheapest_choice(y_true, models, cost_fp, cost_fn):
    options = []
    for name, scores in models.items():
        for threshold in [*np.unique(scores), np.inf]:
            fp = np.sum((scores >= threshold) & (y_true == 0))
            fn = np.sum((scores < threshold) & (y_true == 1))
            options.append((cost_fp * fp + cost_fn * fn, name, threshold))
    return min(options)[1:]
