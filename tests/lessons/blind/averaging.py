"""Model-written answers to lesson 4, from the student notebook alone."""

import numpy as np


def confusion_matrix(y_true, y_pred, labels):
    matrix = np.zeros((len(labels), len(labels)))
    for t, p in zip(y_true, y_pred, strict=True):
        matrix[labels.index(t), labels.index(p)] += 1
    return matrix


def one_against_rest(matrix, i, rows):
    if rows == "predicted":
        matrix = matrix.T
    tp = matrix[i, i]
    fp = matrix[:, i].sum() - tp
    fn = matrix[i].sum() - tp
    return tp, fp, fn, matrix.sum() - tp - fp - fn


def macro_f1(y_true, y_pred):
    labels = list(set(y_true + y_pred))
    matrix = confusion_matrix(y_true, y_pred, labels)
    scores = []
    for i in range(len(labels)):
        tp, fp, fn, _ = one_against_rest(matrix, i, "true")
        scores.append(2 * tp / (2 * tp + fp + fn))
    return np.mean(scores)


def averages_disagree(sizes):
    a = np.zeros((len(sizes), len(sizes)), dtype=int)
    a[:, 0] = sizes
    b = np.diag(sizes)
    mistakes = sum(sizes[1:]) + 1
    b[0, 0] -= mistakes
    b[0, 1] += mistakes
    return a, b


def micro_f1(y_true, y_pred, labels):
    tp = fp = fn = 0
    for label in labels:
        for t, p in zip(y_true, y_pred, strict=True):
            tp += t == label and p == label
            fp += t != label and p == label
            fn += t == label and p != label
    return 2 * tp / (2 * tp + fp + fn)


def flattering_matrix(n):
    return [[1, n - 2], [0, 1]]
