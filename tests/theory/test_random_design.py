import numpy as np
import pytest

from simstudy import AR1, OLS, Regression
from simstudy.theory.random_design import limiting_ridge_risk


@pytest.mark.parametrize("intercept", [True, False])
def test_the_risk_of_ols_does_not_depend_on_the_covariance(intercept):
    truth = Regression(n=30, p=8, sigma=2, x=AR1(0.9)).truth(0)
    error = OLS(intercept=intercept).exact(truth, truth.weight)
    assert not error.bias.any()
    assert error.weighted_variance == pytest.approx(4 * 8 / (30 - 8 - 1 - intercept))


def test_the_limiting_risk_of_ridge_at_known_points():
    assert limiting_ridge_risk(0.5, 0.5, 1, 1) == pytest.approx(0.41421, abs=5e-6)
    assert limiting_ridge_risk(0.2, 0, 3, 2) == pytest.approx(4 * 0.2 / 0.8)
    assert limiting_ridge_risk(4, 0, 3, 2) == pytest.approx(9 * 3 / 4 + 4 / 3)
    assert limiting_ridge_risk(1, 0, 1, 1) == np.inf


@pytest.mark.parametrize("p", [200, 800])
def test_a_large_design_is_near_the_limit(p):
    n, penalty, signal, sigma = 400, 120, 2, 1.5
    X = np.random.default_rng(0).normal(size=(n, p))
    d2 = np.linalg.eigvalsh(X.T @ X)
    # The risk given X, averaged over the directions of β.
    risk = np.sum((penalty**2 * signal**2 / p + sigma**2 * d2) / (d2 + penalty) ** 2)
    assert limiting_ridge_risk(p / n, penalty / n, signal, sigma) == pytest.approx(risk, rel=0.02)
