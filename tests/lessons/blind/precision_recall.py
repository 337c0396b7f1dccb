"""Model-written answers to lesson 3, from the student notebook alone."""

import numpy as np


def count_outcomes(y_true, y_pred, positive):
    real = np.array(y_true) == positive
    said = np.array(y_pred) == positive
    return np.sum(real & said), np.sum(~real & said), np.sum(real & ~said), np.sum(~real & ~said)


def precision(y_true, y_pred, positive):
    tp, fp, _, _ = count_outcomes(y_true, y_pred, positive)
    return tp / (tp + fp) if tp + fp else float("nan")


def recall(y_true, y_pred, positive):
    tp, _, fn, _ = count_outcomes(y_true, y_pred, positive)
    return tp / (tp + fn) if tp + fn else float("nan")


def specificity(y_true, y_pred, positive):
    _, fp, _, tn = count_outcomes(y_true, y_pred, positive)
    return tn / (tn + fp) if tn + fp else float("nan")


def screening_counts(sens, spec, prec):
    ill = 1_000_000
    tp = round(sens * ill)
    fp = round(tp / prec - tp)
    tn = round(fp * spec / (1 - spec))
    return tp, fp, ill - tp, tn


def f1(y_true, y_pred, positive):
    tp, fp, fn, _ = count_outcomes(y_true, y_pred, positive)
    if tp + fp + fn == 0:
        return float("nan")
    return 2 * tp / (2 * tp + fp + fn)


def break_even_beta(a, b):
    def f(p, r, beta):
        return (1 + beta**2) * p * r / (beta**2 * p + r)

    betas = np.arange(0.2, 5, 0.001)
    return betas[np.argmin(np.abs(f(*a, betas) - f(*b, betas)))]
