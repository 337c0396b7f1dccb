"""Exercises of lesson 11."""

import itertools
import math
from collections.abc import Iterator
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.random import Generator

import evalkit
from evalkit.exercises import Case, Exercise, Integer, Number, Seen, Tuple, Vector, require, same
from evalkit.experiments.when_tests_mislead import fold_accuracies, make_data

Array = np.ndarray


@cache
def _ten_by_ten() -> Any:
    return evalkit.stratified_kfold(make_data(0)[1], 10, repeats=10)


def _run_study(series: int, seed: int) -> tuple[Array, Array]:
    return fold_accuracies(*make_data([series, seed]), _ten_by_ten())


def _commission(series: int, winner: str, level: float) -> Case:
    shown = f'run_study, winner="{winner}", level={level:g}'
    return Case(partial(_run_study, series), winner, level, shown=shown)


def _outcome(run_study: Any, seed: int) -> tuple[str, float]:
    """Who is ahead in one study, and the plain test's p-value."""
    t, p = evalkit.paired_t_test(*run_study(seed))
    return "A" if t > 0 else "B", p


def _proves_it(seed: int, run_study: Any, winner: str, level: float) -> None:
    require(seed >= 0, "A seed cannot be negative.")
    ahead, p = _outcome(run_study, seed)
    require(p < level, f"That study has p = {p:.3g}, which is not below {level:g}.")
    require(ahead == winner, f"That study is significant, but {ahead} wins it.")


def _first_seed(run_study: Any, winners: str, level: float) -> int:
    outcomes = (_outcome(run_study, seed) for seed in itertools.count())
    return next(i for i, (ahead, p) in enumerate(outcomes) if ahead in winners and p < level)


prove_a_winner = Exercise(
    "prove_a_winner",
    returns=Integer(),
    properties=_proves_it,
    cases=[_commission(1, "A", 0.01), _commission(1, "B", 0.01), _commission(2, "B", 1e-5)],
    hidden=lambda rng: [_commission(int(rng.integers(10**6)), who, 1e-4) for who in "ABA"],
    hints=(
        "You cannot change the learners or the test. What can you try again and again?",
        "A small p does not say who won. The sign of t does: it is positive when A is ahead.",
        "Loop over seeds 0, 1, 2, …, test the two arrays that run_study gives, and return the "
        "first seed at which p is below the level and t has the right sign.",
    ),
)


@prove_a_winner.mistake(
    "A two-sided p is small whoever wins. Check the sign of t too: these are accuracies, so a "
    "positive t for a − b means that A is ahead.",
    when=lambda seed, run_study, winner, level: (
        _outcome(run_study, seed)[0] != winner and _outcome(run_study, seed)[1] < level
    ),
)
def whoever_wins(run_study: Any, winner: str, level: float) -> int:
    return _first_seed(run_study, "AB", level)


@prove_a_winner.mistake(
    "Your study is significant at 0.05, but not at the level that was asked for. Use `level`.",
    when=lambda seed, run_study, winner, level: level <= _outcome(run_study, seed)[1] < 0.05,
)
def customary_level(run_study: Any, winner: str, level: float) -> int:
    return _first_seed(run_study, winner, 0.05)


@prove_a_winner.mistake(
    "The right learner is ahead, but not significantly. Keep searching until p is small too.",
    when=lambda seed, run_study, winner, level: _outcome(run_study, seed)[0] == winner,
)
def merely_ahead(run_study: Any, winner: str, level: float) -> int:
    return _first_seed(run_study, winner, 1)


def _repeated_scores(rng: Generator) -> Iterator[Case]:
    for count, gap in ((2, 0.02), (10, -0.02), (30, 0.01), (100, -0.01)):
        b = rng.uniform(0.6, 0.9, count)
        n_train, n_test = int(rng.integers(100, 900)), int(rng.integers(20, 90))
        yield Case(b + rng.normal(gap, 0.03, count), b, n_train=n_train, n_test=n_test)


def _t_with(a: Array, b: Array, factor: float, ddof: int = 1) -> tuple[float, float]:
    from scipy.special import stdtr

    t = np.mean(a - b) / np.sqrt(factor * np.var(a - b, ddof=ddof))
    return t, 2 * stdtr(len(a) - 1, -abs(t))


corrected_t = Exercise(
    "corrected_t",
    returns=Tuple(t=Number(), p=Number()),
    reference=lambda a, b, n_train, n_test: tuple(
        evalkit.corrected_t_test(a, b, n_train=n_train, n_test=n_test)
    ),
    cases=[
        Case(np.array([5.0, 9, 6, 8]), np.array([4.0, 5, 6, 5]), n_train=75, n_test=25),
        Case(np.array([0.7, 0.8, 0.6]), np.array([0.8, 0.85, 0.8]), n_train=90, n_test=10),
    ],
    hidden=_repeated_scores,
    forbidden=("evalkit.corrected_t_test",),
    hints=(
        "Start from the paired t-test. Only the standard error changes.",
        "The plain test multiplies the variance by 1/m, for m differences. Add one term to that.",
        "Divide the mean of d by the root of (1/m + n_test/n_train) * d.var(ddof=1). Then p is "
        "twice stats.t.sf(abs(t), m − 1).",
    ),
)


@corrected_t.mistake("That is the plain test. Add n_test/n_train to the 1/m under the root.")
def uncorrected(a: Array, b: Array, n_train: int, n_test: int) -> Any:
    return _t_with(a, b, 1 / len(a))


@corrected_t.mistake("The ratio is upside down: the small test size goes over the training size.")
def ratio_inverted(a: Array, b: Array, n_train: int, n_test: int) -> Any:
    return _t_with(a, b, 1 / len(a) + n_train / n_test)


@corrected_t.mistake(
    "You divide the new term by m as well, so more repeats would make it vanish. It is there to "
    "stay: add it to 1/m."
)
def correction_shrinks(a: Array, b: Array, n_train: int, n_test: int) -> Any:
    return _t_with(a, b, (1 + n_test / n_train) / len(a))


@corrected_t.mistake("Your variance divides by m, which is NumPy's default. Use ddof=1.")
def variance_over_m(a: Array, b: Array, n_train: int, n_test: int) -> Any:
    return _t_with(a, b, 1 / len(a) + n_test / n_train, ddof=0)


@corrected_t.mistake("t is right, but p is not two-sided. Double the area beyond abs(t).")
def corrected_one_tail(a: Array, b: Array, n_train: int, n_test: int) -> Any:
    t, p = _t_with(a, b, 1 / len(a) + n_test / n_train)
    return t, p / 2


@corrected_t.mistake(
    "When t is negative, your p exceeds 1. Take the area beyond abs(t), and then double it."
)
def tail_beyond_signed_t(a: Array, b: Array, n_train: int, n_test: int) -> Any:
    t, p = _t_with(a, b, 1 / len(a) + n_test / n_train)
    return t, p if t > 0 else 2 - p


def _answers(only_a: int, only_b: int, both: int, neither: int, about: str = "") -> Case:
    """Items of four kinds. Where both models are wrong, they are wrong in different ways."""
    kinds = [("de", "de", "nl"), ("nl", "de", "nl"), ("sv", "sv", "sv"), ("de", "nl", "sv")]
    return Case(*np.repeat(kinds, [only_a, only_b, both, neither], axis=0).T, about=about)


def _sole_wins(y_true: Array, pred_a: Array, pred_b: Array) -> tuple[int, int]:
    result = evalkit.mcnemar_test(y_true, pred_a, pred_b)
    return result.only_a, result.only_b


def _at_most(heads: int, tosses: int) -> float:
    return sum(math.comb(tosses, i) for i in range(heads + 1)) / 2**tosses


_DRAW, _NO_WINS = "the models win equally many items", "no item has just one model right"

mcnemar_p = Exercise(
    "mcnemar_p",
    returns=Number(),
    reference=lambda *answers: evalkit.mcnemar_test(*answers).pvalue,
    cases=[
        _answers(5, 1, 1, 1),
        _answers(2, 7, 0, 2),
        _answers(2, 2, 1, 0, _DRAW),
        _answers(0, 0, 2, 1, _NO_WINS),
    ],
    hidden=lambda rng: [
        _answers(int(rng.integers(8, 16)), int(rng.integers(1, 6)), 20, 5),
        _answers(int(rng.integers(10, 20)), int(rng.integers(22, 30)), 3, 9),
        _answers(0, int(rng.integers(3, 9)), 4, 0),
    ],
    forbidden=("evalkit.mcnemar_test",),
    hints=(
        "Start with two arrays of True and False: where A is right, and where B is right.",
        "Count the items that only A gets right, and those that only B does. Their sum is the "
        "number of coin tosses; all other items drop out.",
        "Double stats.binom.cdf(the smaller count, the sum of the counts, 0.5), and cap it at 1.",
    ),
)


@mcnemar_p.mistake("That is one tail. Either model might have been the one ahead, so double it.")
def one_side_of_the_coin(*answers: Array) -> float:
    wins = _sole_wins(*answers)
    return _at_most(min(wins), sum(wins))


@mcnemar_p.mistake("In a draw the two tails overlap, and doubling exceeds 1. Cap p at 1.")
def not_capped(*answers: Array) -> float:
    return 2 * one_side_of_the_coin(*answers)


@mcnemar_p.mistake(
    "You count every item on which the predictions differ as a toss. With more than two classes "
    "both models can be wrong in different ways, and such an item favours neither."
)
def every_disagreement(y_true: Array, pred_a: Array, pred_b: Array) -> float:
    fewer = min(_sole_wins(y_true, pred_a, pred_b))
    return min(1, 2 * _at_most(fewer, int(np.sum(pred_a != pred_b))))


@mcnemar_p.mistake(
    "You take the chance of exactly this split. A p-value includes the more lopsided ones too: "
    "use the cdf."
)
def exactly_this_split(*answers: Array) -> float:
    wins = _sole_wins(*answers)
    return min(1, 2 * math.comb(sum(wins), wins[0]) / 2 ** sum(wins))


@mcnemar_p.mistake("You always take the tail below B's count. Use whichever count is smaller.")
def assumes_a_is_ahead(*answers: Array) -> float:
    wins = _sole_wins(*answers)
    return min(1, 2 * _at_most(wins[1], sum(wins)))


@mcnemar_p.mistake(
    "You toss the coin for every item. Those that both models get right, or both wrong, favour "
    "neither: there are only u + v tosses."
)
def every_item_a_toss(*answers: Array) -> float:
    return min(1, 2 * _at_most(min(_sole_wins(*answers)), len(answers[0])))


# Item i has the truth i and the predictions 100 + i and 200 + i, so a call shows what it was given.
_OFFSETS = {"A": 100, "B": 200}


def _traceable_score(y_pred: Any) -> float:
    return float(np.mean(np.square(y_pred)) / 1e5)


def _with_a_recording_measure(function: Any, n: int, count: int, seed: int) -> tuple[Any, Any]:
    calls = []

    def measure(y_true: Any, y_pred: Any) -> float:
        calls.append([np.array(y_true), np.array(y_pred)])
        return _traceable_score(y_pred)

    y, rng = np.arange(n), np.random.default_rng(seed)
    return function(y, y + _OFFSETS["A"], y + _OFFSETS["B"], measure, count, rng), calls


def _draws(seen: Seen, n: int, model: str) -> list[list[int]]:
    """The resamples on which one model was scored. Scoring the test set as it stands is free."""
    given = ([p - _OFFSETS[model] for p in y_pred] for _, y_pred in seen.evidence)
    return sorted(sorted(d) for d in given if d and 0 <= d[0] < n and d != list(range(n)))


def _aligned(seen: Seen) -> bool:
    return all(y_true == [p % 100 for p in y_pred] for y_true, y_pred in seen.evidence)


def _never_repeats(seen: Seen, n: int) -> bool:
    return all(len(set(draw)) == len(draw) for draw in _draws(seen, n, "A"))


def _paired_resamples(seen: Seen, n: int, count: int, seed: int) -> None:
    require(len(seen.result) == count, f"There are {len(seen.result)} differences, not {count}.")
    require(_aligned(seen), "The measure was given truths and predictions of different items.")
    draws = _draws(seen, n, "A")
    require(len(draws) == count, f"A was scored on {len(draws)} resamples, not on {count}.")
    require(all(len(draw) == n for draw in draws), f"Each resample must hold {n} items.")
    require(not _never_repeats(seen, n), "No resample holds any item twice.")
    require(draws == _draws(seen, n, "B"), "A and B were scored on different resamples.")
    require(len(set(map(tuple, draws))) > count / 2, "The same resample is used again and again.")
    require(len(np.unique(draws)) == n, "Some item is in none of the resamples.")
    a, b = ([_traceable_score(np.add(d, _OFFSETS[model])) for d in draws] for model in "AB")
    require(
        same(np.sort(seen.result), np.sort(np.subtract(a, b))),
        "These are not A's score minus B's, each on the same resample.",
    )


def _resampling(n: int, count: int, seed: int) -> Case:
    return Case(n, count, seed, shown=f"y_true, pred_a, pred_b, measure, n_resamples={count}, rng")


bootstrap_differences = Exercise(
    "bootstrap_differences",
    returns=Vector(),
    observe=_with_a_recording_measure,
    properties=_paired_resamples,
    forbidden=("evalkit.paired_bootstrap",),
    cases=[_resampling(12, 25, 0)],
    hidden=lambda rng: [_resampling(int(rng.integers(13, 20)), 30, int(rng.integers(10**6)))],
    hints=(
        "Does a score change when the same items are put in another order? And which items "
        "should B be scored on?",
        "A resample needs repeats and omissions, and one resample must serve both models.",
        "In each round, draw i = rng.integers(n, size=n), and index all three arrays with it.",
    ),
)


@bootstrap_differences.mistake(
    "You draw without replacement, so n items can only be the same test set in a new order. "
    "Draw n items, and let an item come more than once.",
    when=lambda seen, n, count, seed: _draws(seen, n, "A") and _never_repeats(seen, n),
)
def only_shuffles(y: Array, a: Array, b: Array, measure: Any, count: int, rng: Generator) -> Any:
    draws = (rng.permutation(len(y)) for _ in range(count))
    return [measure(y[i], a[i]) - measure(y[i], b[i]) for i in draws]


@bootstrap_differences.mistake(
    "Each model gets a resample of its own, so hard items no longer cancel, and the interval "
    "comes out too wide. Draw once in each round.",
    when=lambda seen, n, count, seed: _draws(seen, n, "A") != _draws(seen, n, "B"),
)
def two_draws(y: Array, a: Array, b: Array, measure: Any, count: int, rng: Generator) -> Any:
    draws = rng.integers(len(y), size=(count, 2, len(y)))
    return [measure(y[i], a[i]) - measure(y[j], b[j]) for i, j in draws]


@bootstrap_differences.mistake(
    "The predictions have come apart from their truths. Index y_true with the same positions.",
    when=lambda seen, n, count, seed: not _aligned(seen),
)
def truth_left_behind(y: Array, a: Array, b: Array, measure: Any, count: int, rng: Any) -> Any:
    draws = rng.integers(len(y), size=(count, len(y)))
    return [measure(y, a[i]) - measure(y, b[i]) for i in draws]


@bootstrap_differences.mistake(
    "Every round gets the same resample. Draw inside the loop, from the `rng` that you are given.",
    when=lambda seen, n, count, seed: len(set(map(tuple, _draws(seen, n, "A")))) == 1,
)
def one_resample(y: Array, a: Array, b: Array, measure: Any, count: int, rng: Generator) -> Any:
    i = rng.integers(len(y), size=len(y))
    return [measure(y[i], a[i]) - measure(y[i], b[i]) for _ in range(count)]


@bootstrap_differences.mistake(
    "The last item is never drawn. rng.integers leaves out its upper limit, so give it n.",
    when=lambda seen, n, count, seed: set().union(*_draws(seen, n, "A")) == set(range(n - 1)),
)
def last_item_left_out(y: Array, a: Array, b: Array, measure: Any, count: int, rng: Any) -> Any:
    draws = rng.integers(len(y) - 1, size=(count, len(y)))
    return [measure(y[i], a[i]) - measure(y[i], b[i]) for i in draws]


def _swapping(rng: Generator, ahead: str, measure: Any, name: str) -> Case:
    """16 items, 8 of them positive, so that accuracy and recall tie without rounding error."""
    y = np.arange(16) % 2
    better, worse = (np.where(rng.random(16) < share, y, 1 - y) for share in (0.75, 0.5))
    pair = (better, worse) if ahead == "A" else (worse, better)
    shown = f"y_true, pred_a, pred_b, {name}, swaps"
    return Case(y, *pair, measure, rng.random((int(rng.integers(7, 11)), 16)) < 0.5, shown=shown)


def _swap_differences(y: Array, a: Array, b: Array, measure: Any, swaps: Array) -> Any:
    after = [measure(y, np.where(s, b, a)) - measure(y, np.where(s, a, b)) for s in swaps]
    return measure(y, a) - measure(y, b), np.array(after)


def _swap_pvalue(*arguments: Any) -> float:
    d, after = _swap_differences(*arguments)
    return (1 + np.sum(np.abs(after) >= abs(d))) / (1 + len(after))


_FOUR_ITEMS = np.array([1, 1, 0, 0]), np.array([1, 1, 0, 1]), np.array([0, 0, 1, 0])
_FIVE_SWAPS = np.array([[1, 0, 0, 0], [1, 1, 1, 1], [0, 0, 0, 1], [1, 0, 1, 1], [1, 0, 0, 1]]) > 0

swap_pvalue = Exercise(
    "swap_pvalue",
    returns=Number(),
    reference=_swap_pvalue,
    cases=lambda: [
        Case(*_FOUR_ITEMS, evalkit.accuracy, _FIVE_SWAPS),
        Case(*_FOUR_ITEMS, evalkit.f_score, _FIVE_SWAPS),
        _swapping(np.random.default_rng(0), "B", evalkit.recall, "recall"),
    ],
    hidden=lambda rng: [
        _swapping(rng, "A", evalkit.recall, "recall"),
        _swapping(rng, "B", evalkit.recall, "recall"),
        _swapping(rng, "B", evalkit.accuracy, "accuracy"),
    ],
    forbidden=("evalkit.permutation_test",),
    hints=(
        "Compute the real difference once, then one more difference for each row of swaps.",
        "np.where(row, pred_b, pred_a) is A's predictions after the swap. Build B's likewise, "
        "and leave the originals as they are.",
        "Count the rows whose difference is, in absolute value, at least the real one's. Return "
        "(1 + count) / (1 + len(swaps)).",
    ),
)


@swap_pvalue.mistake(
    "You leave out the two 1s. The real arrangement counts as one of the possibilities, which is "
    "why p can never be 0."
)
def real_arrangement_left_out(*arguments: Any) -> float:
    d, after = _swap_differences(*arguments)
    return np.mean(np.abs(after) >= abs(d))


@swap_pvalue.mistake("A difference exactly as large as the real one counts too: use >=.")
def ties_left_out(*arguments: Any) -> float:
    d, after = _swap_differences(*arguments)
    return (1 + np.sum(np.abs(after) > abs(d))) / (1 + len(after))


@swap_pvalue.mistake("You compare signed differences. For a two-sided test, compare their sizes.")
def signed_differences(*arguments: Any) -> float:
    d, after = _swap_differences(*arguments)
    return (1 + np.sum(after >= d)) / (1 + len(after))


@swap_pvalue.mistake(
    "Your swaps pile up, because you change the arrays in place. Start each row from the originals."
)
def swaps_pile_up(y: Array, a: Array, b: Array, measure: Any, swaps: Array) -> float:
    return _swap_pvalue(y, a, b, measure, np.logical_xor.accumulate(swaps))


@swap_pvalue.mistake(
    "When B is ahead, the real difference is negative and every round counts. Take its absolute "
    "value too."
)
def real_difference_signed(*arguments: Any) -> float:
    d, after = _swap_differences(*arguments)
    return (1 + np.sum(np.abs(after) >= d)) / (1 + len(after))


@swap_pvalue.mistake("You always score by accuracy. Use the `measure` that you are given.")
def always_accuracy(y: Array, a: Array, b: Array, measure: Any, swaps: Array) -> float:
    return _swap_pvalue(y, a, b, evalkit.accuracy, swaps)


def _scaled(p: Array) -> Array:
    return np.sort(p) * np.arange(len(p), 0, -1)


def _in_given_order(values: Array, p: Array) -> Array:
    return values[np.argsort(np.argsort(p))]


holm_adjust = Exercise(
    "holm_adjust",
    returns=Vector(),
    reference=evalkit.holm,
    cases=[
        Case(np.array([0.2, 0.01, 0.04])),
        Case(np.array([0.03, 0.04, 0.001, 0.025])),
        Case(np.array([0.7, 0.01, 0.6]), about="a product exceeds 1"),
        Case(np.array([0.02, 0.3, 0.02]), about="two p-values are equal"),
    ],
    hidden=lambda rng: [
        *(Case(rng.uniform(0, 1 / m, m)) for m in (2, 7, 20)),
        Case(rng.uniform(size=1), about="there is only one p-value"),
    ],
    forbidden=("evalkit.holm",),
    hints=(
        "np.argsort gives the positions of the p-values from the smallest to the largest.",
        "Walk through those positions with a multiplier that counts down from m, and remember "
        "the largest product so far.",
        "At each position, write min(1, largest product so far) into a new array at that position.",
    ),
)


@holm_adjust.mistake(
    "You multiply every p-value by m, which is Bonferroni's rule. In Holm's, the multiplier drops "
    "by one at each step."
)
def bonferroni(pvalues: Array) -> Array:
    return np.minimum(1, pvalues * len(pvalues))


@holm_adjust.mistake(
    "A larger p-value ends up with a smaller adjusted one, so weaker evidence could pass where "
    "stronger failed. Carry the largest product so far along."
)
def no_running_maximum(pvalues: Array) -> Array:
    return _in_given_order(np.minimum(1, _scaled(pvalues)), pvalues)


@holm_adjust.mistake("The values are right, but sorted. Put each back where its p-value stood.")
def left_sorted(pvalues: Array) -> Array:
    return np.sort(evalkit.holm(pvalues))


@holm_adjust.mistake(
    "You apply the sorting order a second time, which does not undo it. Assign through it "
    "instead: adjusted[order] = values."
)
def sorted_twice(pvalues: Array) -> Array:
    return left_sorted(pvalues)[np.argsort(pvalues)]


@holm_adjust.mistake("An adjusted p-value is still a probability. Cap it at 1.")
def exceeds_one(pvalues: Array) -> Array:
    return _in_given_order(np.maximum.accumulate(_scaled(pvalues)), pvalues)
