"""Figures for lesson 1."""

import numpy as np
from numpy.typing import ArrayLike

import evalkit
from evalkit.figures.explorer import Explorer, Slider
from evalkit.figures.style import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    PALE,
    RED,
    Picture,
    canvas,
    styled,
)


@styled
def errors(horsepower: np.ndarray, mpg: np.ndarray, predicted: np.ndarray) -> Picture:
    """The cars, the fitted line, and a vertical line for each error."""
    figure, ax = canvas()
    order = np.argsort(horsepower)
    ax.vlines(horsepower, predicted, mpg, color=GREY, linewidth=0.5, alpha=0.6, label="error")
    ax.scatter(horsepower, mpg, s=12, color=BLUE, zorder=2, label="truth: one car")
    ax.plot(horsepower[order], predicted[order], color=RED, label="prediction: the line")
    ax.set(xlabel="Engine power (horsepower)", ylabel="Fuel economy (mpg)")
    ax.legend()
    return Picture(
        figure,
        "The line follows the trend, with errors in both directions",
        "Fuel economy falls as power rises. Vertical lines join each car to a falling line.",
    )


@styled
def one_large_error(size: float) -> Picture:
    """Nine errors of 2 mpg and one of `size`, as MAE and as RMSE count them."""
    misses = np.array([2.0] * 9 + [size])
    mae, rmse = evalkit.mae(misses, np.zeros(10)), evalkit.rmse(misses, np.zeros(10))
    figure, axes = canvas(2, height=3.2, sharey=True)
    panels = [(f"MAE = {mae:.2f} mpg", misses), (f"RMSE = {rmse:.2f} mpg", misses**2)]
    last = []
    for ax, (title, counted), kind in zip(axes, panels, ("absolute", "squared"), strict=True):
        shares = 100 * counted / counted.sum()
        bars = ax.bar(range(1, 11), shares, color=[BLUE] * 9 + [ORANGE])
        ax.bar_label(bars, [""] * 9 + [f"{shares[-1]:.0f}%"])
        ax.set(title=title, xlabel="Prediction", ylabel=f"Share of the {kind} error (%)")
        ax.set(xticks=range(1, 11), ylim=(0, 108))
        last.append(shares[-1])
    return Picture(
        figure,
        f"One error of {size:g} mpg is {last[0]:.0f}% of the absolute error, "
        f"and {last[1]:.0f}% of the squared",
        f"Two bar charts of each prediction's share. MAE is {mae:.2f} and RMSE is {rmse:.2f}.",
    )


def explore_one_large_error() -> Explorer:
    """`one_large_error` with a slider."""
    return Explorer(one_large_error, size=Slider("Tenth error (mpg)", range(0, 31, 2), 20))


@styled
def constant_guesses(mpg: np.ndarray) -> Picture:
    """RMSE and MAE of predicting one constant, against that constant."""
    figure, axes = canvas(2, height=3.2)
    guesses = np.linspace(np.mean(mpg) - 4, np.mean(mpg) + 4, 161)
    panels = [(evalkit.rmse, "mean", np.mean(mpg)), (evalkit.mae, "median", np.median(mpg))]
    for ax, (measure, name, best) in zip(axes, panels, strict=True):
        ax.plot(guesses, [measure(mpg, np.full(len(mpg), guess)) for guess in guesses])
        lowest = measure(mpg, np.full(len(mpg), best))
        ax.plot(best, lowest, "o", color=RED)
        ax.annotate(
            f"{name}: {best:.2f} mpg",
            (best, lowest),
            (0, 55),
            textcoords="offset points",
            ha="center",
            arrowprops={"arrowstyle": "-", "color": GREY},
        )
        ax.set(xlabel="Constant guess (mpg)", ylabel=f"{measure.__name__.upper()} (mpg)")
    return Picture(
        figure,
        "The mean is the best constant for RMSE, and the median for MAE",
        "Two U-shaped curves of error against the guess, each with its lowest point marked.",
    )


@styled
def forecast(mpg: ArrayLike, predicted: ArrayLike) -> Picture:
    """Predictions against the truth, with the diagonal on which they should lie."""
    truth, guess = np.asarray(mpg), np.asarray(predicted)
    figure, ax = canvas()
    low, high = min(truth.min(), guess.min()) - 2, max(truth.max(), guess.max()) + 2
    ax.fill_between([low, high], low, [low, high], color=PALE, alpha=0.5, linewidth=0)
    ax.plot([low, high], [low, high], "--", color=INK, linewidth=1, label="perfect prediction")
    ax.scatter(truth, guess, s=16, color=BLUE, label="a car of 1980–82")
    ax.text(high - 0.5, low + 1, "predicted too low", ha="right")
    ax.set(xlabel="True mpg", ylabel="Predicted mpg", xlim=(low, high), ylim=(low, high))
    ax.legend(loc="upper left")
    return Picture(
        figure,
        f"The forecast rises with the truth, but is {np.mean(truth - guess):.0f} mpg too low "
        "on average",
        "A scatter of predicted against true mpg, with nearly all cars below the diagonal.",
    )
