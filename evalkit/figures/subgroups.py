"""Figures for lesson 17."""

from statistics import NormalDist

import numpy as np
import pandas as pd
from matplotlib.ticker import PercentFormatter

from evalkit.datasets import LANGUAGES
from evalkit.figures.explorer import Explorer, Slider
from evalkit.figures.style import BLUE, GREY, ORANGE, Picture, canvas, styled

_HEALTHY, _ILL = NormalDist(40, 10), NormalDist(60, 10)
_CRITERIA = {
    "demographic parity": ["Share flagged"],
    "equal opportunity": ["Recall"],
    "equalised odds": ["Recall", "FPR"],
    "predictive parity": ["Precision"],
}


@styled
def old_and_new(old: pd.DataFrame, new: pd.DataFrame) -> Picture:
    """Two models' `slice_scores` by language, sorted by the change."""
    change = (new["score"] - old["score"]).sort_values()
    figure, ax = canvas(height=4.6)
    rows = np.arange(len(change))
    looks = [("old model", old, GREY, "s", 0.15), ("new model", new, BLUE, "o", -0.15)]
    for name, scores, colour, marker, offset in looks:
        table = scores.loc[change.index]
        ax.hlines(rows + offset, table["low"], table["high"], color=colour, linewidth=1.2)
        ax.plot(table["score"], rows + offset, marker, color=colour, markersize=5, label=name)
    ax.set_yticks(rows, [f"{LANGUAGES[code]} (n = {new['n'][code]})" for code in change.index])
    ax.set(xlabel="Accuracy, with its 95% interval", xlim=(0, 1))
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(loc="outside lower center", ncols=2)
    worst = " and ".join(LANGUAGES[code] for code in change.index[:2])
    return Picture(
        figure,
        f"The new model scores higher in {(change > 0).sum()} languages, "
        f"and lower in {(change < 0).sum()}",
        f"Both models' accuracies and intervals for each language. {worst} lose most.",
    )


@styled
def two_offices(old: pd.DataFrame, new: pd.DataFrame) -> Picture:
    """Two models' `slice_scores` by language on different test sets, and their overall scores."""
    figure, ax = canvas(height=3.4)
    places, overall = np.arange(len(old) + 1), []
    looks = [("old model, Luxembourg", old, GREY, -0.2), ("new model, Zurich", new, BLUE, 0.2)]
    for name, table, colour, offset in looks:
        overall.append(np.average(table["score"], weights=table["n"]))
        scores, sizes = [*table["score"], overall[-1]], [*table["n"], table["n"].sum()]
        bars = ax.bar(places + offset, scores, 0.38, color=colour, label=name)
        ax.bar_label(bars, [f"{score:.0%} of {n}" for score, n in zip(scores, sizes, strict=True)])
    ax.set_xticks(places, [*(LANGUAGES[code] for code in old.index), "All names"])
    ax.set(ylabel="Accuracy", ylim=(0, 1.08))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(loc="outside lower center", ncols=2)
    return Picture(
        figure,
        "The new model scores higher in each language, and lower overall",
        f"Pairs of bars. Overall, the old model scores {overall[0]:.0%} and the new one "
        f"{overall[1]:.0%}.",
    )


def _percentages(prevalence: float, threshold: float) -> dict[str, int]:
    recall, fpr = 1 - _ILL.cdf(threshold), 1 - _HEALTHY.cdf(threshold)
    flagged = prevalence * recall + (1 - prevalence) * fpr
    precision = prevalence * recall / flagged
    rates = {"Share flagged": flagged, "Recall": recall, "FPR": fpr, "Precision": precision}
    return {name: round(100 * rate) for name, rate in rates.items()}


@styled
def fairness_criteria(threshold: float) -> Picture:
    """The rates of two subgroups that differ in prevalence, when B has this threshold."""
    a, b = _percentages(0.5, 50), _percentages(0.15, threshold)
    figure, ax = canvas(height=3.4)
    places = np.arange(len(a))
    looks = [("A: prevalence 50%", a, BLUE, -0.2), ("B: prevalence 15%", b, ORANGE, 0.2)]
    for name, rates, colour, offset in looks:
        bars = ax.bar(places + offset, list(rates.values()), 0.38, color=colour, label=name)
        ax.bar_label(bars, fmt="%d%%")
    ax.set_xticks(places, list(a))
    ax.set(ylabel="Rate (%)", ylim=(0, 108))
    figure.legend(loc="outside lower center", ncols=2)
    met = [name for name, rates in _CRITERIA.items() if all(a[rate] == b[rate] for rate in rates)]
    return Picture(
        figure,
        f"A threshold of {threshold:g} for B satisfies {' and '.join(met) or 'no criterion'}",
        " ".join(f"{rate}: A {a[rate]}%, B {b[rate]}%." for rate in a),
    )


def explore_fairness_criteria() -> Explorer:
    """`fairness_criteria` with a slider."""
    return Explorer(fairness_criteria, threshold=Slider("Threshold for B", range(40, 66, 2), 54))
