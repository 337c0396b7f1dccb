"""How far numeric predictions fall from the truth. Everything is computed in float64."""

import math

import numpy as np

from evalkit._validation import Values, as_numbers


def mse(y_true: Values, y_pred: Values) -> float:
    """Mean squared error: mean((y − ŷ)²), in the units of y squared.

    >>> mse([1, 2, 3, 4], [1, 2, 3, 8])
    4.0
    """
    y, y_hat = as_numbers(y_true=y_true, y_pred=y_pred)
    return float(np.mean((y - y_hat) ** 2))


def rmse(y_true: Values, y_pred: Values) -> float:
    """Root mean squared error: √MSE, in the units of y.

    >>> rmse([1, 2, 3, 4], [1, 2, 3, 8])
    2.0
    """
    return math.sqrt(mse(y_true, y_pred))


def mae(y_true: Values, y_pred: Values) -> float:
    """Mean absolute error: mean(|y − ŷ|), in the units of y. Outliers move it less than RMSE.

    >>> mae([1, 2, 3, 4], [1, 2, 3, 8])
    1.0
    """
    y, y_hat = as_numbers(y_true=y_true, y_pred=y_pred)
    return float(np.mean(abs(y - y_hat)))


def r2(y_true: Values, y_pred: Values) -> float:
    """Coefficient of determination: 1 − Σ(y − ŷ)² / Σ(y − ȳ)².

    1 is perfect, 0 ties with always predicting the mean, and there is no lower limit.
    A constant truth leaves nothing to explain, so its R² is NaN.

    >>> r2([1, 2, 3], [3, 2, 1])
    -3.0
    >>> r2([5, 5, 5], [5, 5, 6])
    nan
    """
    y, y_hat = as_numbers(y_true=y_true, y_pred=y_pred)
    if y.min() == y.max():
        return math.nan
    return float(1 - np.sum((y - y_hat) ** 2) / np.sum((y - y.mean()) ** 2))
