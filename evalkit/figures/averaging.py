"""Figures for lesson 4."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.colors import to_rgba
from matplotlib.patches import Rectangle
from matplotlib.ticker import PercentFormatter

import evalkit
from evalkit._validation import Values
from evalkit.datasets import LANGUAGES
from evalkit.figures.explorer import Explorer, Slider
from evalkit.figures.style import BLUE, INK, ORANGE, PALE, PURPLE, SKY, Picture, canvas, styled


@styled
def confusions(matrix: pd.DataFrame) -> Picture:
    """A confusion matrix of languages, with each cell shaded by its share of the row."""
    counts, codes = matrix.to_numpy(), list(matrix.index)
    shares = counts / counts.sum(axis=1, keepdims=True)
    figure, ax = canvas(height=4.8)
    image = ax.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    for row, column in np.argwhere(counts):
        colour = "white" if shares[row, column] > 0.6 else INK
        ax.text(column, row, counts[row, column], ha="center", va="center", size=9, color=colour)
    ax.set_xticks(range(len(codes)), codes)
    ax.set_yticks(range(len(codes)), [f"{LANGUAGES[code]} ({code})" for code in codes])
    ax.set(xlabel="Predicted language", ylabel="True language")
    figure.colorbar(image, label="Share of the row", format=PercentFormatter(1))
    errors = counts - np.diag(np.diag(counts))
    row, column = np.unravel_index(errors.argmax(), errors.shape)
    return Picture(
        figure,
        f"Related languages are confused: {errors.max()} {LANGUAGES[codes[row]]} names "
        f"are called {LANGUAGES[codes[column]]}",
        "A grid of true against predicted language, with a dark diagonal and paler blocks "
        "of closely related languages beside it.",
    )


@styled
def two_layouts(matrix: np.ndarray, labels: Sequence[str], i: int) -> Picture:
    """Class i's four kinds of cell, in a matrix with the truth in rows and in its transpose."""
    figure, axes = canvas(2, height=3.4)
    chosen = np.arange(len(labels)) == i
    kinds = np.array([["TN", "FP"], ["FN", "TP"]])[np.ix_(chosen.astype(int), chosen.astype(int))]
    colours = {"TP": SKY, "FP": PURPLE, "FN": ORANGE, "TN": PALE}
    panels = [
        ("Predictions in rows", matrix.T, kinds.T, "Predicted class", "True class"),
        ("Truth in rows (this course)", matrix, kinds, "True class", "Predicted class"),
    ]
    for ax, (title, counts, cells, down, across) in zip(axes, panels, strict=True):
        for (row, column), kind in np.ndenumerate(cells):
            fill = to_rgba(colours[str(kind)], 0.7)
            ax.add_patch(Rectangle((column - 0.5, row - 0.5), 1, 1, fc=fill, ec="white", lw=3))
            ax.text(column, row, f"{counts[row, column]}\n{kind}", ha="center", va="center")
        edge = len(labels) - 0.5
        ax.set(title=title, xlabel=across, ylabel=down, xlim=(-0.5, edge), ylim=(edge, -0.5))
        ax.set_xticks(range(len(labels)), labels)
        ax.set_yticks(range(len(labels)), labels)
        ax.spines[:].set_visible(False)
    return Picture(
        figure,
        f"Class {labels[i]} against the rest: FP and FN change places between the layouts",
        "One matrix in both layouts. The class's diagonal cell is TP, the other cells in its "
        "true line are FN, those in its predicted line are FP, and all the rest are TN.",
    )


@styled
def class_scores(y_true: Values, systems: Mapping[str, Values]) -> Picture:
    """F1 of each language under two systems, with the most frequent languages first."""
    sizes = pd.Series(np.asarray(y_true)).value_counts()
    figure, ax = canvas()
    places = np.arange(len(sizes))
    for (name, y_pred), shift in zip(systems.items(), (-0.2, 0.2), strict=True):
        scores = evalkit.classification_report(y_true, y_pred)["f1"][sizes.index].to_numpy()
        bars = ax.bar(places + shift, scores, 0.4, label=name)
        ax.bar_label(bars, ["" if score else "0" for score in scores], color=bars[0].get_fc())
    ax.set_xticks(places, [f"{code}\n{size}" for code, size in sizes.items()])
    ax.set(xlabel="Language, and its number of items", ylabel="F1", ylim=(0, 1))
    ax.legend(ncols=2, loc="upper right")
    return Picture(
        figure,
        f"The {name} system recognises {np.count_nonzero(scores)} languages, "
        f"and scores 0 in the other {np.sum(scores == 0)}",
        "Paired bars of F1 for each language. The second system has bars only for the largest.",
    )


def remixed(matrix: pd.DataFrame, common: Sequence[str], share: float) -> dict[str, float]:
    """Three measures once the rows are rescaled to give the `common` classes this share."""
    counts, is_common = matrix.to_numpy(), matrix.index.isin(common)
    weights = np.where(
        is_common, share / counts[is_common].sum(), (1 - share) / counts[~is_common].sum()
    )
    cells = counts * weights[:, None]
    right, true, predicted = np.diag(cells), cells.sum(axis=1), cells.sum(axis=0)
    return {
        "Accuracy (micro F1)": right.sum(),
        "Macro F1": np.mean(2 * right / (true + predicted)),
        "Balanced accuracy": np.mean(right / true),
    }


@styled
def one_mix(matrices: Mapping[str, pd.DataFrame], common: Sequence[str], percent: int) -> Picture:
    """Three measures of two systems, when the common languages have this share of the items."""
    scores = pd.DataFrame({name: remixed(m, common, percent / 100) for name, m in matrices.items()})
    figure, ax = canvas(height=3)
    places = np.arange(len(scores))
    for name, shift in zip(scores, (-0.2, 0.2), strict=True):
        ax.bar_label(ax.bar(places + shift, scores[name], 0.4, label=name), fmt="%.2f")
    ax.set_xticks(places, scores.index)
    ax.set(xlabel="Measure", ylabel="Score", ylim=(0, 1.05))
    ax.legend(ncols=2, loc="upper right")
    return Picture(
        figure,
        f"With {percent}% common languages, accuracy prefers the {scores.iloc[0].idxmax()} system",
        "Paired bars. "
        + " ".join(
            f"{measure}: {', '.join(f'{name} {score:.2f}' for name, score in row.items())}."
            for measure, row in scores.iterrows()
        ),
    )


def explore_mix(y_true: Values, systems: Mapping[str, Values], common: Sequence[str]) -> Explorer:
    """`one_mix` with a slider."""
    matrices = {name: evalkit.confusion_matrix(y_true, y_pred) for name, y_pred in systems.items()}
    share = Slider("Common languages (%)", [*range(25, 100, 5), 99], 90)
    return Explorer(partial(one_mix, matrices, common), percent=share)


@styled
def changing_mix(y_true: Values, systems: Mapping[str, Values], common: Sequence[str]) -> Picture:
    """Three measures of two fixed systems, against the common languages' share of the items."""
    figure, axes = canvas(3, height=3.3, sharey=True)
    shares = np.linspace(0.2, 0.99, 40)
    for (name, y_pred), colour, line in zip(
        systems.items(), (BLUE, ORANGE), ("-", "--"), strict=True
    ):
        matrix = evalkit.confusion_matrix(y_true, y_pred)
        scores = pd.DataFrame([remixed(matrix, common, share) for share in shares])
        for ax, measure in zip(axes, scores, strict=True):
            ax.plot(100 * shares, scores[measure], line, color=colour, label=name)
            ax.set(title=measure, ylim=(0, 1), xticks=range(20, 101, 20))
    axes[0].set(ylabel="Score")
    axes[1].set(xlabel=f"Share of the items that are in {', '.join(common)} (%)")
    axes[2].legend(ncols=2, loc="upper center")
    return Picture(
        figure,
        "The same two systems: accuracy's winner depends on the mix of languages",
        "Three line charts. The accuracy lines cross, the macro F1 lines bend, and the "
        "balanced accuracy lines are level.",
    )
