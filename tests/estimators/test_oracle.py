"""Where no coefficient is zero, the oracle takes the columns that minimise its own risk."""

from dataclasses import replace

import numpy as np
import pytest

import simstudy as ss


def exact_risk(method, truth):
    error = method.exact(truth, truth.weight)
    return truth.weight.form(error.bias) + error.weighted_variance


SLOW = ss.PolynomialDecay(0.7)
ROWS = np.random.default_rng(0).normal(3, 1, (24, 12))


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize(
    "options",
    [
        {"p": 15, "x": ss.AR1(0.5)},
        {"p": 60, "snr": 30},
        {"p": 60, "fixed_x": True, "sigma": 2},
        {"p": 15, "fixed_x": True, "noise": ss.Heteroskedastic(1), "sigma": 2},
        {"p": 15, "fixed_x": True, "noise": ss.Clustered(6, 0.9), "sigma": 2},
        {"x": ss.GivenX(ROWS), "sigma": 1.5},
    ],
)
def test_no_other_number_of_columns_has_less_risk(options, intercept):
    truth = ss.Regression(n=24, beta=SLOW, **options).truth(0)
    most = min(truth.p, 23 if truth.fixed else 20 - intercept)
    rivals = [ss.OLS(columns=range(k), intercept=intercept) for k in range(most + 1)]
    best = np.argmin([exact_risk(rival, truth) for rival in rivals])
    assert 0 < best < most
    assert ss.OracleOLS(intercept=intercept).with_truth(truth) == rivals[best]


def test_a_copy_of_a_column_does_not_mislead_it():
    X = np.column_stack([ROWS[:, :2], ROWS[:, 1:]])
    truth = ss.Regression(x=ss.GivenX(X), beta=SLOW, sigma=1.5).truth(0)
    least = min(exact_risk(ss.OLS(columns=range(k)), truth) for k in range(14))
    assert exact_risk(ss.OracleOLS().with_truth(truth), truth) == pytest.approx(least)


def test_on_orthonormal_columns_it_keeps_the_coefficients_above_their_standard_error():
    truth = ss.Regression(n=30, p=28, x=ss.Orthonormal(), beta=SLOW).truth(0)
    assert len(ss.OracleOLS().with_truth(truth).columns) == (truth.coef > 30**-0.5).sum()


@pytest.mark.parametrize("beta", [ss.Dense(), ss.PolynomialDecay(0.5)])
def test_it_is_never_worse_than_estimating_zero(beta):
    truth = ss.Regression(p=200, snr=4, x=ss.AR1(), beta=beta).truth(0)
    assert exact_risk(ss.OracleOLS().with_truth(truth), truth) <= truth.weight.form(truth.coef)


def test_without_sigma_it_needs_a_zero_coefficient():
    dense, sparse = (ss.Regression(beta=beta).truth(0) for beta in (SLOW, ss.Sparse()))
    assert "noise level" in ss.OracleOLS().skip_reason(replace(dense, sigma=None))
    assert ss.OracleOLS().skip_reason(replace(sparse, sigma=None)) is None
    with pytest.raises(ss.FitError, match="noise level"):
        ss.OracleOLS().with_truth(replace(dense, sigma=None))
