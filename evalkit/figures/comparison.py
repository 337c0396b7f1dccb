"""The figure behind `evalkit.compare(...).plot()`."""

import math

import numpy as np
from matplotlib.axes import Axes

from evalkit.comparison import Comparison
from evalkit.figures.style import BLUE, GREY, INK, ORANGE, PALE, Picture, canvas, styled


@styled
def plot_comparison(comparison: Comparison) -> Picture:
    """The folds' scores beside the baseline's, and the difference with its interval."""
    figure, (left, right) = canvas(columns=2, height=3.4)
    _scores(left, comparison)
    _difference(right, comparison)
    means = ", ".join(f"{name} {mean:.3g}" for name, mean in comparison.scores.mean().items())
    alt = (
        f"Left: {comparison.metric_name} on each of {len(comparison.scores)} folds, with means "
        f"{means}. Right: each fold's difference. {_estimate(comparison)}."
    )
    picture = Picture(figure, _literal(comparison.verdict), alt)
    picture.alt = f"{comparison.verdict}. {alt}"
    return picture


def _scores(axes: Axes, comparison: Comparison) -> None:
    scores = comparison.scores
    axes.plot([0, 1], scores.to_numpy()[:, :2].T, color=PALE, linewidth=1, zorder=1)
    for x, (name, colour) in enumerate(zip(scores, [BLUE, ORANGE, GREY], strict=True)):
        mean = scores[name].mean()
        axes.scatter(np.full(len(scores), x), scores[name], s=18, color=colour, alpha=0.7)
        axes.hlines(mean, x - 0.14, x + 0.14, color=INK)
        side, align = (-0.18, "right") if x == 0 else (0.18, "left")  # Clear of the joining lines.
        axes.annotate(f"{mean:#.3g}", (x + side, mean), ha=align, va="center")
    axes.set_xticks(range(3), [_literal(name).replace(" ", "\n", 1) for name in scores])
    axes.set(xlim=(-0.8, 2.8), ylabel=comparison.metric_name, title="Each fold, and the mean")


def _difference(axes: Axes, comparison: Comparison) -> None:
    a, b, _ = comparison.scores.columns
    differences = comparison.scores[a] - comparison.scores[b]
    axes.axvline(0, color=GREY, linestyle="--", linewidth=1)
    # Spread the folds out, so that equal differences do not hide each other.
    axes.scatter(differences, np.linspace(1.25, 0.75, len(differences)), s=18, color=GREY)
    axes.plot(comparison.test.interval, [0, 0], color=INK, marker="|", markersize=10)
    axes.plot(comparison.test.mean_difference, 0, "o", color=INK)
    axes.set_yticks([0, 1], ["mean", "folds"])
    axes.locator_params(axis="x", nbins=5)
    axes.set(
        ylim=(-0.6, 1.6),
        xlabel=_literal(f"{comparison.metric_name}: {a} − {b}"),
        title=_estimate(comparison).replace(", ", ",\n"),
    )


def _estimate(comparison: Comparison) -> str:
    low, high = comparison.test.interval
    difference = f"Mean difference {comparison.test.mean_difference:+.3g}"
    if math.isnan(low):
        return difference
    return f"{difference}, {comparison.confidence * 100:g}% interval {low:+.3g} to {high:+.3g}"


def _literal(text: str) -> str:
    """Keep Matplotlib from reading a name with dollar signs as a formula."""
    return text.replace("$", r"\$")
