"""Model-written right answers to lesson 1, in other styles than the master's."""

import math
import statistics

import numpy as np
import pandas as pd

_SIGN = "the sign of an error is dropped"
_EXAMPLE = "another valid counterexample"
#: Mutants of the master's answers that are right answers too, with the reason.
EQUIVALENT = {
    "rmse: errors = np.asarray(y_pred) - np.asarray(y_true)": _SIGN,
    "mae: errors = np.asarray(y_pred) - np.asarray(y_true)": _SIGN,
    "measures_disagree: pred_a[0] -= 0.9 * n": _EXAMPLE,
    "measures_disagree: pred_b = y_true - 1": _EXAMPLE,
    "measures_disagree: pred_a[1] += 0.9 * n": _EXAMPLE,
    "measures_disagree: pred_a[-1] += 0.9 * n": _EXAMPLE,
    "baseline_errors: return (rmse(mean_guess, y_new), mae(y_new, median_guess))": _SIGN,
    "baseline_errors: return (rmse(y_new, mean_guess), mae(median_guess, y_new))": _SIGN,
    "r2: model_error = np.sum((y_pred - y_true) ** 2)": _SIGN,
    "r2: baseline_error = np.sum((y_true.mean() - y_true) ** 2)": _SIGN,
    "correlated_but_wrong: return y_true - shift": _EXAMPLE,
}


def rmse__loop(y_true, y_pred):
    return math.sqrt(sum((t - p) ** 2 for t, p in zip(y_true, y_pred, strict=True)) / len(y_true))


def rmse__norm(y_true, y_pred):
    return np.linalg.norm(np.subtract(y_pred, y_true)) / len(y_true) ** 0.5


def mae__loop(y_true, y_pred):
    return statistics.fmean(abs(t - p) for t, p in zip(y_true, y_pred, strict=True))


def mae__pandas(y_true, y_pred):
    return (pd.Series(y_true) - pd.Series(y_pred)).abs().mean()


def measures_disagree__lists(y_true):
    a = list(y_true)
    a[-1] -= 3
    return [a, [y_true[0] + 2, y_true[1] - 2, *y_true[2:]]]


def measures_disagree__in_place(y_true):
    b = y_true - 10
    y_true[0] += 10 * len(y_true) - 1
    return y_true, b


def baseline_errors__broadcast(y_past, y_new):
    return [((y_new - y_past.mean()) ** 2).mean() ** 0.5, abs(y_new - np.median(y_past)).mean()]


def baseline_errors__statistics(y_past, y_new):
    mean, median = statistics.mean(y_past), statistics.median(y_past)
    return rmse__loop(y_new, [mean] * len(y_new)), mae__loop(y_new, [median] * len(y_new))


def r2__zero_spread(y_true, y_pred):
    mean = sum(y_true) / len(y_true)
    total = sum((t - mean) ** 2 for t in y_true)
    left = sum((t - p) ** 2 for t, p in zip(y_true, y_pred, strict=True))
    return 1 - left / total if total else math.nan


def r2__sums(y_true, y_pred):
    mean = sum(y_true) / len(y_true)
    left = sum((t - p) ** 2 for t, p in zip(y_true, y_pred, strict=True))
    return 1 - left / sum((t - mean) ** 2 for t in y_true) if len(set(y_true)) > 1 else math.nan


def r2__variance(y_true, y_pred):
    if len(set(y_true)) == 1:
        return np.nan
    return 1 - np.square(np.subtract(y_true, y_pred)).mean() / np.var(y_true)


def correlated_but_wrong__stretch(y_true, target):
    return y_true + math.sqrt(1 - target) * (y_true - y_true.mean())


def correlated_but_wrong__generator(y_true, target):
    return (y - math.sqrt(statistics.pvariance(y_true) * (1 - target)) for y in y_true)
