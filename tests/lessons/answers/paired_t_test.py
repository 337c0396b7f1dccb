"""Model-written right answers to lesson 10, in other styles than the master's."""

import math
import statistics

import numpy as np
from scipy import stats

import evalkit

_EXAMPLE = "another valid counterexample"
_EDGE = "no end falls exactly on the margin"
#: Mutants of the master's answers that are right answers too, with the reason.
EQUIVALENT = {
    "only_pairing_sees_it: a = b + gap - ramp / 100": _EXAMPLE,
    "only_pairing_sees_it: a = b + gap + ramp / 101": _EXAMPLE,
    "only_pairing_sees_it: a = b + gap + ramp / 99": _EXAMPLE,
    "only_pairing_sees_it: b = 101 * ramp": _EXAMPLE,
    "only_pairing_sees_it: b = 99 * ramp": _EXAMPLE,
    "only_pairing_sees_it: ramp = gap * np.linspace(1, -1, k)": _EXAMPLE,
    "only_pairing_sees_it: ramp = gap * np.linspace(-1, 2, k)": _EXAMPLE,
    "only_pairing_sees_it: ramp = gap * np.linspace(-1, 0, k)": _EXAMPLE,
    "only_pairing_sees_it: ramp = gap * np.linspace(-2, 1, k)": _EXAMPLE,
    "only_pairing_sees_it: ramp = gap * np.linspace(-0, 1, k)": _EXAMPLE,
    "any_gap_any_p: wobble = np.arange(k).mean() - np.arange(k)": _EXAMPLE,
    "any_gap_any_p: return b + gap - s * wobble / wobble.std(ddof=1)": _EXAMPLE,
    "practical_verdict: if low >= margin:": _EDGE,
    "practical_verdict: if high <= -margin:": _EDGE,
    "practical_verdict: if -margin <= low and high < margin:": _EDGE,
    "practical_verdict: if -margin < low and high <= margin:": _EDGE,
}


def paired_fold_scores__refits_in_place(learner_a, learner_b, X, y, k):
    scores = [], []
    for test in np.array_split(np.random.default_rng().permutation(len(y)), k):
        train = np.setdiff1d(np.arange(len(y)), test)
        for learner, found in zip((learner_a, learner_b), scores, strict=True):
            learner.fit(X[train], y[train])
            found.append(evalkit.rmse(y[test], learner.predict(X[test])))
    return scores


def paired_fold_scores__default_folds(learner_a, learner_b, X, y, k):
    return [evalkit.cross_validate(m, X, y, k, evalkit.rmse).scores for m in (learner_a, learner_b)]


def paired_t__statistics(a, b):
    d = [float(x - y) for x, y in zip(a, b, strict=True)]
    t = statistics.mean(d) * math.sqrt(len(d)) / statistics.stdev(d)
    return t, 2 * (1 - stats.t.cdf(abs(t), len(d) - 1))


def paired_t__sem(a, b):
    d = np.subtract(a, b)
    t = d.mean() / stats.sem(d)
    return np.array([t, 2 * stats.t.cdf(-abs(t), df=d.size - 1)])


def only_pairing_sees_it__two_nudges(k, gap):
    b = [50 * gap * i for i in range(k)]
    a = [score + gap for score in b]
    a[0] += gap * 1e-6
    a[1] -= gap * 1e-6
    return a, b


def only_pairing_sees_it__random(k, gap):
    rng = np.random.default_rng(k)
    b = rng.normal(0, 1e4 * gap, k)
    return b + gap * rng.uniform(0.999, 1.001, k), b


def difference_interval__distribution(a, b, confidence):
    return stats.t.interval(confidence, len(a) - 1, np.mean(a - b), stats.sem(a - b))


def difference_interval__lower_tail(a, b, confidence):
    d = a - b
    lower = stats.t.ppf((1 - confidence) / 2, len(d) - 1) * (d.var(ddof=1) / len(d)) ** 0.5
    return [d.mean() + lower, d.mean() - lower]


def any_gap_any_p__two_folds(b, gap, p):
    k = len(b)
    swing = gap / stats.t.isf(p / 2, k - 1) * math.sqrt(k * (k - 1) / 2)
    return [b[0] + gap + swing, b[1] + gap - swing, *(b[2:] + gap)]


def any_gap_any_p__random(b, gap, p):
    z = stats.zscore(np.random.default_rng(0).normal(size=len(b)), ddof=1)
    return b + gap * (1 + z * len(b) ** 0.5 / stats.t.ppf(p / 2, len(b) - 1))


def practical_verdict__zones(a, b, margin):
    first, last = np.digitize(evalkit.paired_t_test(a, b).interval, [-margin, margin])
    return ["B", "negligible", "A"][first] if first == last else "undecided"


def practical_verdict__scipy(a, b, margin):
    low, high = stats.ttest_rel(a, b).confidence_interval()
    if max(abs(low), abs(high)) <= margin:
        return "negligible"
    return "A" if low >= margin else "B" if high <= -margin else "undecided"
