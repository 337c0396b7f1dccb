"""Polynomial fits, and the division of their error into bias, variance and noise."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.polynomial import Polynomial
from numpy.polynomial.polynomial import polyvander

from evalkit._validation import Floats, Values, as_array, as_numbers, check_count, check_size


class ErrorDecomposition(NamedTuple):
    """The three parts of the expected squared error."""

    bias_squared: float
    variance: float
    noise: float

    @property
    def total(self) -> float:
        """The expected squared error on a new, noisy observation."""
        return self.bias_squared + self.variance + self.noise


def fit_polynomial(x: Values, y: Values, degree: int, *, penalty: float = 0.0) -> Polynomial:
    """The polynomial p that minimises Σ(y − p(x))² + penalty · Σ w², over all w but the intercept.

    Powers of large numbers, such as years, are too alike for floating point to tell apart. So x is
    first mapped onto [−1, 1], and the weights w (`p.coef`) belong to the mapped x. Call `p(x)` to
    predict, and `p.convert().coef` for the weights of 1, x, x², … in the original units.

    >>> p = fit_polynomial([1, 2, 3], [3, 5, 7], 1)
    >>> p.convert().coef.round(6), float(p(10).round(6))
    (array([1., 2.]), 21.0)
    """
    x, y = _as_points(x, y, degree, penalty)
    centre, radius = (x.max() + x.min()) / 2, (x.max() - x.min()) / 2 or 1.0
    powers = polyvander((x - centre) / radius, degree)
    # Each extra row asks one weight to be 0, and missing that costs penalty · w².
    shrink = math.sqrt(penalty) * np.eye(degree + 1)[1:]
    weights, *_ = np.linalg.lstsq(np.vstack([powers, shrink]), np.append(y, np.zeros(degree)))
    return Polynomial(weights, domain=[centre - radius, centre + radius])


@dataclass
class PolynomialRegression:
    """`fit_polynomial` as a model for `cross_validate`. The fit is kept in `polynomial`.

    >>> PolynomialRegression(2).fit([1, 2, 3], [1, 4, 9]).predict([4, 5]).round(6)
    array([16., 25.])
    """

    degree: int
    penalty: float = 0.0

    def fit(self, x: Values, y: Values) -> Self:
        """Fit to one predictor, given flat or as a single column."""
        self.polynomial = fit_polynomial(x, y, self.degree, penalty=self.penalty)
        return self

    def predict(self, x: Values) -> Floats:
        """The fitted polynomial's value at each x."""
        return self.polynomial(*as_numbers(x=x))


def decompose_error(
    y_true: Values, predictions: Values, *, noise_sd: float = 0.0
) -> ErrorDecomposition:
    """Expected squared error = bias² + variance + noise, each averaged over the test points.

    `y_true` holds the noise-free value f at each test point. `predictions` has a row for each
    simulated training set and a column for each test point. At one point, bias = E[ŷ] − f,
    variance = E[(ŷ − E[ŷ])²] and noise = noise_sd², with E the mean over the rows.

    >>> decompose_error([0, 0], [[1, 1], [5, 5]], noise_sd=0.5)
    ErrorDecomposition(bias_squared=9.0, variance=4.0, noise=0.25)
    """
    f, y_hat = _as_runs(y_true, predictions, noise_sd)
    expected = y_hat.mean(axis=0)
    return ErrorDecomposition(
        bias_squared=float(np.mean((expected - f) ** 2)),
        variance=float(np.mean((y_hat - expected) ** 2)),
        noise=float(noise_sd) ** 2,
    )


def _as_points(x: Values, y: Values, degree: int, penalty: float) -> list[Floats]:
    points = as_numbers(x=x, y=y)
    check_count(degree, "degree", 0)
    check_size(penalty, "penalty")
    distinct = len(np.unique(points[0]))
    if penalty == 0 and distinct <= degree:
        raise ValueError(f"degree {degree} needs {degree + 1} distinct x values, not {distinct}")
    return points


def _as_runs(y_true: Values, predictions: Values, noise_sd: float) -> tuple[Floats, Floats]:
    (f,) = as_numbers(y_true=y_true)
    check_size(noise_sd, "noise_sd")
    runs = as_array(predictions, "predictions")
    if runs.ndim != 2 or runs.shape[1] != len(f):
        raise ValueError(f"predictions must have shape (runs, {len(f)}), not {runs.shape}")
    return f, as_numbers(predictions=runs.ravel())[0].reshape(runs.shape)
