"""Model-written answers to lesson 11, from the student notebook alone."""

import itertools

import numpy as np
from scipy import stats

import evalkit


def prove_a_winner(run_study, winner, level):
    for seed in itertools.count():
        a, b = run_study(seed)
        t, p = evalkit.paired_t_test(a, b)
        if p < level and ("A" if t > 0 else "B") == winner:
            return seed


def corrected_t(a, b, n_train, n_test):
    d = a - b
    m = len(d)
    t = d.mean() / np.sqrt((1 / m + n_test / n_train) * d.var(ddof=1))
    return t, 2 * (1 - stats.t.cdf(abs(t), m - 1))


def mcnemar_p(y_true, pred_a, pred_b):
    u = np.sum((pred_a == y_true) & (pred_b != y_true))
    v = np.sum((pred_a != y_true) & (pred_b == y_true))
    if u + v == 0:
        return 1
    return min(1, 2 * stats.binom.cdf(min(u, v), u + v, 0.5))


def bootstrap_differences(y_true, pred_a, pred_b, measure, n_resamples, rng):
    n = len(y_true)
    differences = []
    for _ in range(n_resamples):
        i = rng.choice(n, n)
        differences.append(measure(y_true[i], pred_a[i]) - measure(y_true[i], pred_b[i]))
    return differences


def swap_pvalue(y_true, pred_a, pred_b, measure, swaps):
    real = measure(y_true, pred_a) - measure(y_true, pred_b)
    count = 0
    for row in swaps:
        a, b = pred_a.copy(), pred_b.copy()
        a[row], b[row] = pred_b[row], pred_a[row]
        if abs(measure(y_true, a) - measure(y_true, b)) >= abs(real):
            count += 1
    return (1 + count) / (1 + len(swaps))


def holm_adjust(pvalues):
    m = len(pvalues)
    adjusted = np.zeros(m)
    highest = 0
    for rank, i in enumerate(np.argsort(pvalues)):
        highest = max(highest, pvalues[i] * (m - rank))
        adjusted[i] = min(highest, 1)
    return adjusted
