"""Time the reference beside scikit-learn.

    python benchmarks/reference.py [NAME ...]

Runs the cases whose name contains any NAME (all by default) at 100,000 and 1,000,000 items, and
exits with status 1 if one is slower than scikit-learn or grows faster than n log n.

Times are processor time, the best of several runs. For ten times the items, n log n predicts 12
times the time. Only the smaller input fits in the processor's caches, so the growth is measured
with the caches emptied before each run. The limit is doubled for noise.
Quadratic growth fails, but two sizes cannot tell n log n from a low power such as n^1.3.
"""

import math
import sys
import time
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
from sklearn import calibration, metrics, model_selection

import evalkit

SIZES = (100_000, 1_000_000)
# n splits of n positions: 100,000 items would need 80 GB, and the time is quadratic by definition.
LEAVE_ONE_OUT_SIZES = (300, 3_000)
ALLOWANCE = 2
SECONDS_PER_TIMING = 0.15
CLASSES = 12
LARGER_THAN_THE_CACHES = np.ones(2**24)  # 128 MB.

Call = Callable[[], Any]


class Case(NamedTuple):
    name: str
    ours: Call
    theirs: Call
    highest_ratio: float = 1


@cache
def labels(n: int, classes: int, kind: str) -> tuple[Any, Any, Any]:
    """The truth, predictions that copy 70% of it, and the label to call positive."""
    rng = np.random.default_rng(0)
    true = rng.integers(classes, size=n)
    pred = np.where(rng.random(n) < 0.7, true, rng.integers(classes, size=n))
    names = np.arange(classes) if kind == "int" else np.array([f"c{i}" for i in range(classes)])
    return names[true], names[pred], names[1].item()


def their_split(splitter: Any, *args: Any) -> Call:
    return lambda: list(splitter.split(*args))


def regression_cases(n: int) -> Iterator[Case]:
    y, y_hat = np.random.default_rng(0).normal(size=(2, n))
    for ours, theirs in [
        (evalkit.mse, metrics.mean_squared_error),
        (evalkit.rmse, metrics.root_mean_squared_error),
        (evalkit.mae, metrics.mean_absolute_error),
        (evalkit.r2, metrics.r2_score),
    ]:
        yield Case(ours.__name__, partial(ours, y, y_hat), partial(theirs, y, y_hat))


def label_cases(n: int, kind: str) -> Iterator[Case]:
    many = labels(n, CLASSES, kind)[:2]
    *two, positive = labels(n, 2, kind)
    negative = next(label for label in two[0] if label != positive)
    scores = np.random.default_rng(1).normal(size=n) + (two[0] == positive)

    def case(ours: Any, theirs: Any, data: Any, mine: Any = (), other: Any = ()) -> Case:
        return Case(
            f"{ours.__name__} {kind}",
            partial(ours, *data, **dict(mine)),
            partial(theirs, *data, **dict(other)),
        )

    macro = {"average": "macro"}
    yield case(evalkit.accuracy, metrics.accuracy_score, many)
    yield case(evalkit.error_rate, metrics.zero_one_loss, many)
    yield case(evalkit.balanced_accuracy, metrics.balanced_accuracy_score, many)
    yield case(evalkit.mcc, metrics.matthews_corrcoef, many)
    yield case(evalkit.cohen_kappa, metrics.cohen_kappa_score, many)
    yield case(evalkit.confusion_matrix, metrics.confusion_matrix, many)
    yield case(evalkit.classification_report, metrics.classification_report, many)
    yield case(evalkit.precision, metrics.precision_score, many, macro, macro)
    yield case(evalkit.recall, metrics.recall_score, many, macro, macro)
    yield case(evalkit.f_score, metrics.f1_score, many, macro, macro)

    mine, other = {"positive": positive}, {"pos_label": positive}
    yield case(evalkit.sensitivity, metrics.recall_score, two, mine, other)
    yield case(evalkit.specificity, metrics.recall_score, two, mine, {"pos_label": negative})
    scored = (two[0], scores)
    yield case(evalkit.pr_curve, metrics.precision_recall_curve, scored, mine, other)
    yield case(evalkit.roc_curve, metrics.roc_curve, scored, mine, other)
    yield case(evalkit.average_precision, metrics.average_precision_score, scored, mine, other)
    yield case(evalkit.roc_auc, metrics.roc_auc_score, scored, mine)

    forecast = (two[0], 1 / (1 + np.exp(-scores)))
    yield case(evalkit.brier_score, metrics.brier_score_loss, forecast, mine, other)
    yield case(evalkit.log_loss, metrics.log_loss, forecast, mine)
    for ours in (evalkit.reliability_table, evalkit.calibration_error):
        yield case(ours, calibration.calibration_curve, forecast, mine, other | {"n_bins": 10})

    y, groups = many[0], labels(n, n // 20, kind)[0]
    yield Case(
        f"stratified_kfold {kind}",
        partial(evalkit.stratified_kfold, y, 10),
        their_split(model_selection.StratifiedKFold(10, shuffle=True, random_state=0), y, y),
    )
    yield Case(
        f"holdout stratified {kind}",
        partial(evalkit.holdout, n, 0.2, stratify=y),
        their_split(model_selection.StratifiedShuffleSplit(1, test_size=0.2, random_state=0), y, y),
    )
    yield Case(
        f"group_kfold {kind}",
        partial(evalkit.group_kfold, groups, 10),
        their_split(model_selection.GroupKFold(10), y, y, groups),
    )


def split_cases(n: int) -> Iterator[Case]:
    items = np.arange(n)
    split = partial(model_selection.train_test_split, random_state=0)
    yield Case("holdout", partial(evalkit.holdout, n, 0.2), partial(split, items, test_size=0.2))
    yield Case(
        "train_dev_test",
        partial(evalkit.train_dev_test, n, 0.2, 0.2),
        lambda: split(split(items, test_size=0.2)[0], test_size=0.25),
    )
    yield Case(
        "kfold",
        partial(evalkit.kfold, n, 10),
        their_split(model_selection.KFold(10, shuffle=True, random_state=0), items),
    )
    forward = their_split(model_selection.TimeSeriesSplit(10), items)
    # Both only make one array of positions, so noise decides which is the faster.
    yield Case("time_splits", partial(evalkit.time_splits, n, 10), forward, highest_ratio=1.5)


def ranking_cases(n: int) -> Iterator[Case]:
    grades, scores = np.random.default_rng(0).integers(4, size=n), -np.arange(n)
    for ours, theirs in [(evalkit.dcg, metrics.dcg_score), (evalkit.ndcg, metrics.ndcg_score)]:
        scored = partial(theirs, grades[None], scores[None], ignore_ties=True)
        yield Case(ours.__name__, partial(ours, grades), scored)
    yield Case(
        "ranked_average_precision",
        partial(evalkit.ranked_average_precision, grades),
        partial(metrics.average_precision_score, grades > 0, scores),
    )


def cases(n: int) -> list[Case]:
    labelled = [*label_cases(n, "int"), *label_cases(n, "str")]
    return [*regression_cases(n), *labelled, *split_cases(n), *ranking_cases(n)]


def leave_one_out_case(n: int) -> Case:
    theirs = their_split(model_selection.LeaveOneOut(), np.arange(n))
    return Case("leave_one_out", partial(evalkit.leave_one_out, n), theirs)


def best_times(*calls: Call) -> list[float]:
    """Each call's best time. They take turns, so that a busy spell hits them alike."""
    runs: list[list[float]] = [[] for _ in calls]
    while waiting := [i for i, times in enumerate(runs) if _needs_another(times)]:
        for i in waiting:
            runs[i].append(evalkit.time_call(calls[i], repeats=1, clock=time.process_time).best)
    return [min(times) for times in runs]


def _needs_another(times: list[float]) -> bool:
    return sum(times) < SECONDS_PER_TIMING or (len(times) < 3 and sum(times) < 1)


def cold_time(call: Call) -> float:
    """The best of three runs whose input is not in the caches. `time_call` would warm them."""
    times = []
    for _ in range(3):
        LARGER_THAN_THE_CACHES.sum()
        start = time.process_time()
        call()
        times.append(time.process_time() - start)
    return min(times)


def report(small: Case, large: Case, limit: float) -> bool:
    """Print one row, and say whether the case met both targets."""
    ours_small, theirs_small = best_times(small.ours, small.theirs)
    ours, theirs = best_times(large.ours, large.theirs)
    ratios = ours_small / theirs_small, ours / theirs
    growth = cold_time(large.ours) / cold_time(small.ours)
    faults = ["SLOWER"] * (max(ratios) > large.highest_ratio)
    faults += ["GROWS TOO FAST"] * (growth > limit)
    print(
        f"{small.name:<26}{ours * 1e3:9.1f}{theirs * 1e3:12.1f}{ratios[0]:13.2f}{ratios[1]:13.2f}"
        f"{growth:8.1f}{limit:7.0f}  {' '.join(faults)}".rstrip(),
        flush=True,
    )
    return not faults


def main(filters: list[str]) -> int:
    small, large = SIZES
    n_log_n = large * math.log(large) / (small * math.log(small))
    few, more = LEAVE_ONE_OUT_SIZES
    rows = [(*pair, n_log_n) for pair in zip(cases(small), cases(large), strict=True)]
    rows.append((leave_one_out_case(few), leave_one_out_case(more), (more / few) ** 2))
    rows = [row for row in rows if not filters or any(name in row[0].name for name in filters)]
    if not rows:
        print(f"No case's name contains {' or '.join(filters)}.", file=sys.stderr)
        return 2
    print(f"Sizes {small:,} and {large:,} (leave_one_out: {few:,} and {more:,}, limit n²).")
    print(f"Growth limit: {n_log_n:.1f} for n log n, times {ALLOWANCE} for noise.")
    print("Milliseconds are for the larger size; a ratio is evalkit / scikit-learn.\n")
    print(f"{'':<26}{'milliseconds':>21}{'ratio':>26}{'growth':>8}")
    print(f"{'':<26}  evalkit     sklearn        small        large          limit")
    passed = [report(first, second, limit * ALLOWANCE) for first, second, limit in rows]
    print(f"\n{sum(passed)} of {len(passed)} cases met both targets.")
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
