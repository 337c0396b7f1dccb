"""Model-written answers to lesson 2, from the student notebook alone."""

from collections import Counter

import numpy as np


def accuracy(y_true, y_pred):
    return np.mean(np.array(y_true) == np.array(y_pred))


def error_rate(y_true, y_pred):
    return 1 - accuracy(y_true, y_pred)


def majority_baseline(y_true):
    return max(Counter(y_true).values()) / len(y_true)


def random_baselines(y_true):
    counts = Counter(y_true)
    return 1 / len(counts), sum((c / len(y_true)) ** 2 for c in counts.values())


def lose_to_nothing(relevant):
    returned = relevant.copy()
    returned[np.flatnonzero(~relevant)[: relevant.sum() + 1]] = True
    return returned


def balanced_subset(y_true):
    counts = Counter(y_true)
    smallest = min(counts.values())
    positions = []
    for label in counts:
        positions.extend(np.where(y_true == label)[0][:smallest])
    return positions
