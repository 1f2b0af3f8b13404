"""Every closed form that reaches a summary, against what the estimator really does."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import simstudy as ss
from simstudy.core.truth import Tail
from simstudy.core.weights import given_weight

V = 0.5 ** np.abs(np.subtract.outer(range(7), range(7))) * np.outer(range(1, 8), range(1, 8))
THETA = [1, -2, 0, 3, 1, 0, 5]


def some_weight(size):
    root = np.random.default_rng(5).normal(size=(size, size))
    return root @ root.T


def assert_moments(method, truth, errors, W):
    """The exact bias, variances and weighted variance lie within 4.5 errors of the simulated."""
    exact = method.exact(truth, truth.weight if W is None else given_weight(W, "W"))
    W = truth.weight.factor() @ truth.weight.factor().T if W is None else W
    centred = errors - exact.bias
    draws = np.column_stack([errors, centred**2, (centred @ W * centred).sum(axis=1)])
    gaps = draws.mean(axis=0) - [*exact.bias, *exact.variances, exact.weighted_variance]
    assert (np.abs(gaps) <= 4.5 * draws.std(axis=0) / np.sqrt(len(draws)) + 1e-10).all()


@pytest.mark.parametrize(
    ("method", "options"),
    [
        (ss.Unshrunk(), {"noise": ss.StudentT(9)}),
        (ss.Shrinkage(0.3), {"noise": ss.Skewed()}),
        (ss.OracleShrinkage(), {"scale_df": 4}),
        (ss.SteinRule(), {}),
        (ss.SteinRule(2), {"scale_df": 6}),
        (ss.SteinRule(positive_part=True), {}),
        (ss.SteinRule(9, positive_part=True), {}),
        (ss.Pretest(), {}),
        (ss.Pretest(5), {"V": V.diagonal()}),
    ],
)
def test_normal_means(method, options):
    dgp = ss.NormalMeans(**{"theta": THETA, "V": V} | options)
    truth = dgp.truth(0)
    method = method.with_truth(truth)
    coef = np.vstack([method.fit_block(dgp.draw(truth, 0, b).data).coef for b in range(16)])
    for W in None, some_weight(7):
        assert_moments(method, truth, coef - THETA, W)


NOISES = {
    "skewed": (ss.Skewed(), np.eye(12)),
    "heteroskedastic": (ss.GivenVariances(np.arange(1, 13)), np.diag(np.arange(1, 13) / 6.5)),
    "clustered": (
        ss.Clustered(3, 0.4),
        0.6 * np.eye(12) + 0.4 * np.kron(np.eye(4), np.ones((3, 3))),
    ),
}


@pytest.mark.parametrize(("noise", "correlation"), NOISES.values(), ids=NOISES)
@pytest.mark.parametrize(
    ("method", "p"),
    [
        (ss.OLS(), 4),
        (ss.OLS(intercept=False, columns=[0, 3]), 4),
        (ss.OracleOLS(), 4),
        (ss.Ridgeless(), 20),
        (ss.Ridge(0, standardize=False), 20),
        (ss.Ridge(3), 4),
        (ss.Ridge(3, intercept=False), 20),
        (ss.Ridge([0, 7], groups=list("abba")), 4),
    ],
)
def test_fixed_x(method, p, noise, correlation):
    """These fits are linear in y, so fitting each unit vector gives all their moments."""
    rng = np.random.default_rng(0)
    X, W = rng.normal(1, rng.uniform(1, 3, p), (12, p)), some_weight(p)
    truth = ss.Regression(x=ss.GivenX(X), beta=ss.Sparse(2), sigma=2, noise=noise).truth(0)
    method = method.with_truth(truth)
    operator = np.array([method.fit(X, unit).coef for unit in np.eye(12)]).T
    variance = 4 * operator @ correlation @ operator.T
    exact = method.exact(truth, given_weight(W, "W"))
    assert_allclose(exact.bias, operator @ X @ truth.coef - truth.coef, atol=1e-12)
    assert_allclose(exact.variances, variance.diagonal(), rtol=1e-10)
    assert_allclose(exact.weighted_variance, np.trace(W @ variance), rtol=1e-10)


def simulated_least_squares(truth, Sigma, columns, intercept):
    rng, shape = np.random.default_rng(0), (20_000, truth.n)
    X = rng.normal(size=(*shape, truth.p)) @ np.linalg.cholesky(Sigma).T
    y = X @ truth.coef + truth.sigma * rng.uniform(-(3**0.5), 3**0.5, shape)
    Z, coef = (X - intercept * X.mean(axis=1, keepdims=True))[..., columns], 0 * X[:, 0]
    coef[:, columns] = (np.linalg.pinv(Z, rtol=1e-10) @ y[..., None])[..., 0]
    return coef - truth.coef


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("columns", [range(7), [0, 1, 3, 4, 6], [1, 6]], ids=str)
def test_least_squares_on_random_x_with_columns_left_out(columns, intercept):
    x, beta = ss.GivenCovariance(V), ss.GivenBeta(THETA)
    truth = ss.Regression(n=20, x=x, beta=beta, sigma=9, noise=ss.Skewed()).truth(0)
    errors = simulated_least_squares(truth, V, columns, intercept)
    for W in None, some_weight(7):
        assert_moments(ss.OLS(columns=columns, intercept=intercept), truth, errors, W)


@pytest.mark.parametrize("intercept", [True, False])
def test_interpolation_on_random_x(intercept):
    truth = ss.Regression(n=5, p=16, beta=ss.PolynomialDecay(), sigma=0.7).truth(0)
    errors = simulated_least_squares(truth, np.eye(16), range(16), intercept)
    assert_moments(ss.Ridgeless(intercept=intercept, standardize=False), truth, errors, None)


@pytest.mark.parametrize(
    ("method", "dgp"),
    [
        (ss.SteinRule(), ss.NormalMeans(noise=ss.StudentT())),
        (ss.SteinRule(towards="mean"), ss.NormalMeans()),
        (ss.SteinRule(positive_part=True), ss.NormalMeans(scale_df=5)),
        (ss.Pretest(), ss.NormalMeans(scale_df=5)),
        (ss.Shrinkage(towards="mean"), ss.NormalMeans()),
        (ss.SteinRule(), ss.Regression(fixed_x=True)),
        (ss.OLS(), ss.Regression(noise=ss.Heteroskedastic())),
        (ss.OLS(), ss.Regression(noise=ss.Clustered())),
        (ss.OLS(), ss.Regression(x=ss.AR1(cluster_rho=0.5), noise=ss.Clustered(rho=0))),
        (ss.Ridgeless(), ss.Regression(p=200)),
        (ss.Ridgeless(standardize=False), ss.Regression(p=200, x=ss.AR1())),
        (ss.Ridge(1), ss.Regression()),
        (ss.Ridge("loo"), ss.Regression(fixed_x=True)),
        (ss.Ridge(tau=1), ss.Regression(fixed_x=True)),
    ],
)
def test_no_closed_form_is_claimed_outside_its_assumptions(method, dgp):
    truth = dgp.truth(0)
    assert method.exact(truth, truth.weight) is None


def test_an_infinite_risk_is_not_claimed_where_the_estimate_may_never_near_zero():
    bounded_below = ss.NormalMeans(theta=[9, 9], noise=ss.Skewed())
    assert ss.SteinRule(1).tail(bounded_below.truth(0)) > Tail.NO_MEAN
    assert ss.SteinRule(1).tail(ss.NormalMeans(theta=[9, 9]).truth(0)) == Tail.NO_MEAN
