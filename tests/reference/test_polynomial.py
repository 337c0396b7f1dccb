import numpy as np
import pytest
from pytest import approx
from sklearn.linear_model import Ridge

import evalkit


@pytest.mark.parametrize("offset", [2000, 1e9])
def test_accurate_far_from_the_origin(offset):
    steps = np.arange(21.0)
    y = (steps - 7) ** 9 / 1e6 + steps
    fitted = evalkit.fit_polynomial(offset + steps, y, 9)(offset + steps)
    assert fitted == approx(y, rel=1e-6, abs=1e-6)


@pytest.mark.parametrize("degree", [3, 12])
def test_the_penalty_is_ridge_regression_on_the_mapped_x(degree):
    x, y = evalkit.datasets.lecture_points()
    ridge = Ridge(0.3).fit(((x - 5.5) / 4.5)[:, None] ** np.arange(1, degree + 1), y)
    weights = evalkit.fit_polynomial(x, y, degree, penalty=0.3).coef
    assert weights == approx([ridge.intercept_, *ridge.coef_])


def test_degree_zero_is_the_mean_even_at_a_single_x():
    assert evalkit.fit_polynomial([3, 3], [1, 2], 0)(9) == approx(1.5)


def test_the_parts_add_up_to_the_simulated_error():
    rng = np.random.default_rng(0)
    f = np.array([1.0, 2, 3])
    predictions = rng.normal(f + np.array([1, -1, 1]), 2, size=(50_000, 3))
    parts = evalkit.decompose_error(f, predictions, noise_sd=3)
    assert parts == approx((1, 4, 9), rel=0.03)
    observed = rng.normal(f, 3, size=predictions.shape)
    assert parts.total == approx(np.mean((observed - predictions) ** 2), rel=0.02)
    assert parts.bias_squared + parts.variance == approx(np.mean((f - predictions) ** 2))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: evalkit.fit_polynomial([1, 1, 2], [1, 2, 3], 2), "3 distinct x values, not 2"),
        (lambda: evalkit.fit_polynomial([1, 2], [1, 2], -1), "degree must be"),
        (lambda: evalkit.fit_polynomial([1, 2], [1, 2], 1, penalty=-1), "penalty must be"),
        (lambda: evalkit.decompose_error([1, 2], [1, 2]), r"shape \(runs, 2\)"),
        (lambda: evalkit.decompose_error([1, 2], [[1, np.nan]]), "missing value"),
    ],
)
def test_bad_arguments(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
