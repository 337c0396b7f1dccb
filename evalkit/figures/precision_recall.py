"""Figures for lesson 3."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
from matplotlib.patches import Rectangle

import evalkit
from evalkit.confusion import Counts
from evalkit.figures.explorer import Explorer, Slider
from evalkit.figures.style import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    PALE,
    RED,
    SKY,
    Picture,
    canvas,
    styled,
)


@styled
def three_questions(counts: Counts) -> Picture:
    """The table of outcomes three times, with the cells that each measure reads."""
    value = counts._asdict()
    places = {"tp": (0, 0), "fn": (1, 0), "fp": (0, 1), "tn": (1, 1)}
    measures = [("Accuracy", ["tp", "tn"], ["fp", "fn"])]
    measures += [("Precision", ["tp"], ["fp"]), ("Recall", ["tp"], ["fn"])]
    figure, axes = canvas(3, height=3.1, sharey=True)
    for ax, (name, right, wrong) in zip(axes, measures, strict=True):
        for cell, (x, y) in places.items():
            colour = SKY if cell in right else ORANGE if cell in wrong else "white"
            ax.add_patch(Rectangle((x - 0.5, y - 0.5), 1, 1, facecolor=colour, edgecolor=GREY))
            style = {"color": GREY} if colour == "white" else {"weight": "bold"}
            ax.text(x, y, f"{cell.upper()}\n{value[cell]:,}", ha="center", va="center", **style)
        top, bottom = (sum(value[cell] for cell in cells) for cells in (right, right + wrong))
        ax.set(title=f"{name}\n{top:,} / {bottom:,} = {top / bottom:.2f}", xlabel="Predicted")
        ax.set(xlim=(-0.52, 1.52), ylim=(1.52, -0.52), frame_on=False)
        ax.set_xticks([0, 1], ["positive", "negative"])
        ax.set_yticks([0, 1], ["positive", "negative"])
        ax.tick_params(length=0)
    axes[0].set_ylabel("Truth")
    return Picture(
        figure,
        "Precision uses a column and recall a row; neither uses the true negatives",
        "Three copies of the two-by-two table of outcomes. Accuracy uses all four cells, "
        "precision uses TP and FP, and recall uses TP and FN.",
    )


@styled
def tumours(radius: np.ndarray, diagnosis: np.ndarray, cutoff: float) -> Picture:
    """The radii of both kinds of tumour, divided by the rule "malignant from `cutoff` up"."""
    malignant = diagnosis == "malignant"
    tp, fp, fn, tn = evalkit.binary_counts(malignant, radius >= cutoff)
    figure, axes = canvas(rows=2, height=3.9, sharex=True, sharey=True)
    edges = np.arange(6, 29.5, 0.5)
    panels = [
        (malignant, "Truly malignant", (ORANGE, f"FN: {fn} missed"), (BLUE, f"TP: {tp} found")),
        (
            ~malignant,
            "Truly benign",
            (BLUE, f"TN: {tn} correct"),
            (ORANGE, f"FP: {fp} false alarms"),
        ),
    ]
    for ax, (members, title, *sides) in zip(axes, panels, strict=True):
        for side, (colour, label) in zip((radius < cutoff, radius >= cutoff), sides, strict=True):
            heights = np.histogram(radius[members & side], edges)[0]
            ax.stairs(heights, edges, fill=True, color=colour, label=label)
        ax.axvline(cutoff, color=INK, linewidth=1.2)
        ax.set(title=title, ylabel="Tumours")
        ax.legend(loc="upper right")
    axes[1].set_xlabel("Mean radius of the nuclei (right of the line: predicted malignant)")
    return Picture(
        figure,
        f"A cut-off of {cutoff:g} has sensitivity {tp / (tp + fn):.1%} "
        f"and specificity {tn / (tn + fp):.1%}",
        "Two overlapping histograms, with malignant tumours lying further right. "
        f"The rule misses {fn} malignant tumours and flags {fp} benign ones.",
    )


def explore_tumours(radius: np.ndarray, diagnosis: np.ndarray) -> Explorer:
    """`tumours` with a slider."""
    cutoffs = np.arange(10, 18.5, 0.5).tolist()
    return Explorer(partial(tumours, radius, diagnosis), cutoff=Slider("Cut-off", cutoffs, 14.0))


@styled
def prevalence(counts: Counts) -> Picture:
    """The measures of one test, as the share of positive items changes."""
    tp, fp, fn, tn = counts
    sens, spec, own = tp / (tp + fn), tn / (tn + fp), (tp + fn) / sum(counts)

    def precision(share: Any) -> Any:
        return 100 * sens * share / (sens * share + (1 - spec) * (1 - share))

    figure, ax = canvas(height=3.3)
    shares = np.linspace(0, 0.6, 200)
    ax.axhline(100 * spec, color=PALE, linewidth=5, label="specificity")
    ax.axhline(100 * sens, color=INK, linestyle="--", linewidth=1.2, label="sensitivity")
    ax.plot(100 * shares, precision(shares), color=BLUE, label="precision")
    for share, name in [(own, "these data"), (0.01, "1 in 100")]:
        point = (100 * share, precision(share))
        ax.plot(*point, "o", color=RED)
        ax.annotate(f"{name}: {point[1]:.0f}%", point, (9, -9), textcoords="offset points")
    ax.set(xlabel="Prevalence: tumours that are malignant (%)", ylabel="Score (%)")
    ax.set(xlim=(0, 60), ylim=(-3, 100))
    ax.legend(loc="lower right")
    return Picture(
        figure,
        f"The same test has precision {precision(own):.0f}% here, "
        f"and {precision(0.01):.0f}% where the disease is rare",
        "Sensitivity and specificity are level lines. Precision climbs from zero with prevalence.",
    )


@styled
def two_means() -> Picture:
    """The ordinary and the harmonic mean of a perfect recall and any precision."""
    figure, ax = canvas(height=3.1)
    p = np.linspace(0, 1, 101)
    ax.plot(p, (p + 1) / 2, "--", color=ORANGE, label="ordinary mean")
    ax.plot(p, 2 * p / (p + 1), color=BLUE, label="harmonic mean, F1")
    ax.set(xlabel="Precision (recall is 1 throughout)", ylabel="Combined score")
    ax.set(xlim=(0, 1), ylim=(0, 1.02))
    ax.legend(loc="lower right")
    return Picture(
        figure,
        "Perfect recall keeps the ordinary mean above 0.5, while F1 can fall to 0",
        "As precision falls to zero, the ordinary mean falls to one half and F1 falls to zero.",
    )


@styled
def f_beta(rivals: Mapping[str, Counts]) -> Picture:
    """Each rival's Fβ against β."""
    figure, ax = canvas(height=3.3)
    beta = np.geomspace(1 / 8, 8, 121)
    curves = {}
    for (name, (tp, fp, fn, _)), line in zip(rivals.items(), ("-", "--"), strict=True):
        curves[name] = (1 + beta**2) * tp / ((1 + beta**2) * tp + beta**2 * fn + fp)
        label = f"{name}: precision {tp / (tp + fp):.2f}, recall {tp / (tp + fn):.2f}"
        ax.plot(beta, curves[name], line, label=label)
    ax.set(xscale="log", xlabel="β (towards precision ← → towards recall)", ylabel="Fβ")
    ax.set_xticks([1 / 8, 1 / 4, 1 / 2, 1, 2, 4, 8], ["1/8", "1/4", "1/2", "1", "2", "4", "8"])
    ax.minorticks_off()
    ax.legend(loc="lower right")
    first, last = (max(curves, key=lambda name: curves[name][end]) for end in (0, -1))
    return Picture(
        figure,
        f"Small β prefers {first}, and large β prefers {last}",
        "Two curves of Fβ, each running from precision on the left to recall on the right.",
    )
