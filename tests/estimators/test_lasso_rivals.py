"""The relaxed and adaptive Lasso, the corrected elastic net, and selection by other methods."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from simstudy import OLS, AdaptiveLasso, ElasticNet, Lasso, PostLasso, RelaxedLasso, Ridge
from simstudy.solvers.refits import refits

awkward = pytest.mark.parametrize("problem", range(48), indirect=True)

# From glmnet 5.0: coef(glmnet(X, y, lambda, relax=TRUE), s, gamma), intercept first.
GLMNET = {
    (1, 0): [1.17224435, 1.93347507, 0, 0, 0],
    (1, 0.25): [1.24844750, 1.70326547, 0, 0, 0],
    (1, 1): [1.47706610, 1.01260905, 0, 0, 0],
    (0.3, 0): [1.08717189, 2.06103009, -0.56569267, 0.67808385, 0.34378087],
    (0.3, 0.25): [1.11820196, 1.98716440, -0.51025158, 0.52754149, 0.31399401],
    (0.3, 1): [1.21129587, 1.76555849, -0.34392163, 0.07589635, 0.22462988],
    (0.05, 0): [1.08717086, 2.06103255, -0.56569452, 0.67808887, 0.34378186],
    (0.05, 0.25): [1.09234254, 2.04872160, -0.55645434, 0.65299847, 0.33881738],
    (0.05, 1): [1.10785819, 2.01178728, -0.52873268, 0.57772428, 0.32392336],
}


@pytest.mark.parametrize(("lambda_", "gamma"), GLMNET)
def test_the_relaxed_lasso_is_glmnets(lambda_, gamma):
    rng = np.random.default_rng(11)
    X = (rng.normal(size=(50, 6)) + 0.6 * rng.normal(size=(50, 1))) * [1, 2, 0.5, 1, 3, 1]
    y = 1 + X @ [2, -0.5, 1, 0.3, 0, 0] + rng.normal(size=50)
    fit = RelaxedLasso(2 * 50 * lambda_, gamma).fit(X, y)
    # glmnet stops its refits early: the two above on one support differ by 5e-6.
    tolerance = 1e-8 if gamma == 1 else 2e-5
    assert_allclose([fit.intercept, *fit.coef], [*GLMNET[lambda_, gamma], 0, 0], atol=tolerance)
    assert fit.numbers == {"gamma": gamma}


@awkward
def test_refits_along_a_path_are_least_squares_of_minimum_norm(problem):
    Z, y = problem.Z, problem.centred(problem.y)
    supports = np.cumsum(problem.rng.random((30, Z.shape[1])) < 1.5 / Z.shape[1], axis=0) % 2 == 1
    for support, coef in zip(supports, refits(Z, y, problem.intercept, supports), strict=True):
        expected = np.linalg.pinv(Z[:, support], rtol=1e-11) @ y
        assert not coef[~support].any()
        assert_allclose(coef[support], expected, atol=1e-6 * np.abs(expected).max(initial=1e-3))


@pytest.mark.parametrize(
    "make",
    [
        lambda penalty: RelaxedLasso(penalty, 0.3),
        lambda penalty: AdaptiveLasso(penalty, 2),
        lambda penalty: ElasticNet(penalty, 0.5, rescale=True),
        lambda penalty: PostLasso(ElasticNet(penalty, ridge_penalty=2)),
    ],
)
@pytest.mark.parametrize("penalties", [None, [1, 90, 20]])
def test_a_path_holds_the_single_fits(data, make, penalties):
    path = make("cv").path(*data, penalties)
    for penalty, coef, intercept in zip(path.penalties, path.coef, path.intercept, strict=True):
        fit = make(penalty).fit(*data)
        assert_allclose([*coef, intercept], [*fit.coef, fit.intercept], atol=1e-9)


def test_the_ends_of_the_relaxed_lasso(data):
    unrelaxed, lasso = RelaxedLasso(gamma=1).fit(*data), Lasso().fit(*data)
    assert_allclose(unrelaxed.curve.values, lasso.curve.values, rtol=1e-9)
    assert_allclose(RelaxedLasso(30, 0).fit(*data).coef, PostLasso(30).fit(*data).coef)
    assert RelaxedLasso(30).fit(*data).penalty == 30


@pytest.mark.parametrize("power", [0.5, 2])
@pytest.mark.parametrize(("n", "first"), [(13, OLS()), (12, Ridge("loo"))])
def test_the_adaptive_lasso_is_optimal_for_its_weights(data, problem_of, power, n, first):
    X, y = data[0][:n], data[1][:n]
    weights = np.abs(first.fit(X, y).coef * X.std(axis=0)) ** -power
    for method in AdaptiveLasso(3, power), AdaptiveLasso("cv", power):
        fit = method.fit(X, y)
        problem_of(X, y).assert_optimal(fit.coef, fit.penalty, weights=weights)


@pytest.mark.parametrize(
    "options", [{"penalty": p} for p in (0, 9, "cv", "ebic", "plugin")] + [{"tau": 1}]
)
def test_an_infinite_weight_excludes_its_column(data, options):
    X, y = data
    fit = Lasso(weights=[np.inf, 2, 3, np.inf, 0, 2], **options).fit(X, y)
    without = Lasso(weights=[2, 3, 0, 2], **options).fit(X[:, [1, 2, 4, 5]], y)
    assert_allclose(fit.coef, np.insert(without.coef, [0, 2], 0), rtol=1e-9)
    assert fit.intercept == pytest.approx(without.intercept)


@awkward
def test_the_path_at_a_ridge_penalty_is_optimal_and_rescales(problem):
    X, y = problem.X, problem.y
    penalties = problem.largest_penalty() * np.array([1.1, 0.5, 0.1, 1e-3])
    for l2 in (1e-3, 5):
        naive = ElasticNet(ridge_penalty=l2, **problem.options).path(X, y, penalties)
        for l1, coef in zip(penalties, naive.coef, strict=True):
            problem.assert_optimal(coef, l1 + l2, l2 / (l1 + l2))
    fit = ElasticNet(penalties[2], ridge_penalty=5, rescale=True, **problem.options).fit(X, y)
    assert_allclose(fit.coef, (1 + 5 / len(y)) * naive.coef[2], rtol=1e-6, atol=1e-8)
    assert fit.intercept == pytest.approx(problem.intercept * np.mean(y - X @ fit.coef))


def test_a_ridge_penalty_on_hundreds_of_columns(problem_of):
    rng = np.random.default_rng(0)
    problem = problem_of(rng.normal(size=(15, 400)), rng.normal(size=15))
    path = ElasticNet(ridge_penalty=4).path(problem.X, problem.y, [8, 1, 0])
    for l1, coef in zip(path.penalties, path.coef, strict=True):
        problem.assert_optimal(coef, l1 + 4, 4 / (l1 + 4))


@pytest.mark.parametrize("weight", [0, 0.4, 1])
def test_the_elastic_nets_default_path_is_optimal(data, problem_of, weight):
    path = ElasticNet(ridge_weight=weight).path(*data)
    assert np.abs(path.coef[0]).max() < 1e-4
    assert (np.diff(path.tau) > -1e-12).all()
    for penalty, coef in zip(path.penalties, path.coef, strict=True):
        problem_of(*data).assert_optimal(coef, penalty, weight)


def test_the_default_ridge_weights_apply_to_y_in_units_of_its_sd(problem_of):
    rng = np.random.default_rng(0)
    X = np.repeat(rng.normal(size=(40, 8)), 4, axis=1) + 0.3 * rng.normal(size=(40, 32))
    y = 50 * (X[:, :8].sum(axis=1) + 2 * rng.normal(size=40))
    fit = ElasticNet().fit(X, y)
    scaled = ElasticNet("cv", [0, 0.1, 0.5, 0.9, 1]).fit(X, y / y.std())
    assert 0 < fit.ridge_weight < scaled.ridge_weight < 1
    assert_allclose(fit.coef, scaled.coef * y.std(), rtol=1e-7)
    problem_of(X, y).assert_optimal(fit.coef, fit.penalty, fit.ridge_weight)


@pytest.mark.parametrize(
    "selector", [ElasticNet("bic", 0.2), AdaptiveLasso("1se", intercept=False)]
)
def test_least_squares_after_another_method_selects(data, selector):
    first, fit = selector.fit(*data), PostLasso(selector).fit(*data)
    assert 0 < np.count_nonzero(first.coef) < 6
    refit = OLS(columns=np.flatnonzero(first.coef), intercept=selector.intercept).fit(*data)
    assert_array_equal(fit.coef, refit.coef)
    assert_array_equal(fit.se, refit.se)
    assert (fit.penalty, fit.ridge_weight) == (first.penalty, first.ridge_weight)
