"""Model-written right answers to lesson 11, in other styles than the master's."""

import itertools
import math
import statistics

import numpy as np
from scipy import stats

import evalkit

_SEARCH = "the search ends long before"
_FAR = "a significant t is far from 0, and p never equals the level"
_ORDER = "min and max take their arguments in any order"
_SIGN = "the sign of a difference is dropped"
#: Mutants of the master's answers that are right answers too, with the reason.
EQUIVALENT = {
    "prove_a_winner: for seed in range(1001):": _SEARCH,
    "prove_a_winner: for seed in range(999):": _SEARCH,
    "prove_a_winner: if p <= level and (t > 0) == (winner == 'A'):": _FAR,
    "prove_a_winner: if p < level and (t >= 0) == (winner == 'A'):": _FAR,
    "prove_a_winner: if p < level and (t > 1) == (winner == 'A'):": _FAR,
    "prove_a_winner: if p < level and (t > -1) == (winner == 'A'):": _FAR,
    "mcnemar_p: tail = stats.binom.cdf(min(only_b, only_a), only_a + only_b, 0.5)": _ORDER,
    "mcnemar_p: return float(min(2 * tail, 1))": _ORDER,
    "holm_adjust: largest = max((m - step) * pvalues[position], largest)": _ORDER,
    "holm_adjust: adjusted[position] = min(largest, 1)": _ORDER,
    "swap_pvalue: observed = measure(y_true, pred_b) - measure(y_true, pred_a)": _SIGN,
    "swap_pvalue: count += abs(measure(y_true, new_b) - measure(y_true, new_a)) "
    ">= abs(observed)": _SIGN,
    "holm_adjust: largest = -1": "no product is negative",
}


def prove_a_winner__by_the_means(run_study, winner, level):
    for seed in itertools.count(500):
        a, b = run_study(seed)
        ahead = "A" if a.mean() > b.mean() else "B"
        if ahead == winner and stats.ttest_rel(a, b).pvalue < level:
            return seed


def prove_a_winner__random_seeds(run_study, winner, level):
    for seed in np.random.default_rng(0).integers(2**40, size=2000):
        t, p = evalkit.paired_t_test(*run_study(seed))
        if p < level and np.sign(t) == {"A": 1, "B": -1}[winner]:
            return seed


def corrected_t__statistics(a, b, n_train, n_test):
    d = (a - b).tolist()
    t = statistics.mean(d) / statistics.stdev(d) / math.sqrt(1 / len(d) + n_test / n_train)
    return [t, 2 * (1 - stats.t.cdf(abs(t), len(d) - 1))]


def corrected_t__from_the_plain_test(a, b, n_train, n_test):
    t = evalkit.paired_t_test(a, b).statistic / math.sqrt(1 + len(a) * n_test / n_train)
    return t, 2 * stats.t.cdf(-abs(t), len(a) - 1)


def mcnemar_p__counting(y_true, pred_a, pred_b):
    items = zip(y_true, pred_a, pred_b, strict=True)
    wins = [bool(a == y) for y, a, b in items if (a == y) != (b == y)]
    m, fewer = len(wins), min(wins.count(True), wins.count(False))
    return min(1, 2 * sum(math.comb(m, i) for i in range(fewer + 1)) / 2**m)


def mcnemar_p__binomtest(y_true, pred_a, pred_b):
    a, b = pred_a == y_true, pred_b == y_true
    return stats.binomtest(np.sum(a & ~b), np.sum(a ^ b)).pvalue if np.any(a ^ b) else 1


def bootstrap_differences__all_at_once(y_true, pred_a, pred_b, measure, n_resamples, rng):
    draws = rng.choice(len(y_true), (n_resamples, len(y_true)))
    a, b = ([measure(y_true[i], pred[i]) for i in draws] for pred in (pred_a, pred_b))
    return np.subtract(a, b)


def bootstrap_differences__generator(y_true, pred_a, pred_b, measure, n_resamples, rng):
    rows = list(zip(y_true, pred_a, pred_b, strict=True))
    for _ in range(n_resamples):
        y, a, b = zip(*(rows[rng.integers(len(rows))] for _ in rows), strict=True)
        yield -measure(y, b) + measure(y_true=y, y_pred=a)


def swap_pvalue__copies(y_true, pred_a, pred_b, measure, swaps):
    sizes = [abs(measure(y_true, pred_a) - measure(y_true, pred_b))]
    for row in swaps:
        a, b = pred_a.copy(), pred_b.copy()
        a[row], b[row] = pred_b[row], pred_a[row]
        sizes.append(abs(measure(y_true, a) - measure(y_true, b)))
    return sum(size >= sizes[0] for size in sizes) / len(sizes)


def swap_pvalue__with_tolerance(y_true, pred_a, pred_b, measure, swaps):
    pairs = zip(np.where(swaps, pred_b, pred_a), np.where(swaps, pred_a, pred_b), strict=True)
    after = np.abs([measure(y_true, a) - measure(y_true, b) for a, b in pairs])
    real = abs(measure(y_true, pred_a) - measure(y_true, pred_b))
    return (np.sum(after > real - 1e-12) + 1) / (len(swaps) + 1)


def holm_adjust__vectorised(pvalues):
    order = pvalues.argsort()
    steps = np.maximum.accumulate(pvalues[order] * np.arange(len(order), 0, -1))
    return steps.clip(max=1)[order.argsort()]


def holm_adjust__definition(pvalues):
    return [min(1, max(q * sum(pvalues >= q) for q in pvalues if q <= p)) for p in pvalues]
