"""What must hold on any design, tried on many seeded ones."""

from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from simstudy import BestSubset, ElasticNet, Lasso, PostLasso, Ridge, Ridgeless, Stepwise

# The last seven are ill-conditioned, tied, or leave a single residual direction.
pytestmark = pytest.mark.parametrize(
    "problem", [*range(64), 66, 414, 481, 615, 769, 1041, 3967], indirect=True
)
SHARES = [1.5, 1, 0.9, 0.3, 0.01, 1e-4, 1e-8, 1e-14, 0]  # of the penalty that zeroes the Lasso


def labels(problem, count):
    return problem.rng.permutation(len(problem.y)) % count


def close(actual, expected, tolerance, size):
    assert_allclose(actual, expected, rtol=tolerance, atol=tolerance * size + 1e-25)


def test_lasso_is_optimal(problem):
    X, y, top = problem.X, problem.y, problem.largest_penalty()
    for share in SHARES:
        fit = Lasso(share * top, **problem.options).fit(X, y)
        problem.assert_optimal(fit.coef, share * top)
        if 2 * np.abs(problem.centred(y) @ problem.Z).max() > 1.01 * share * top + 1e-9:
            assert fit.coef.any()
        close(fit.intercept, problem.intercept * (y - X @ fit.coef).mean(), 1e-9, np.abs(y).max())


def test_weighted_lasso_is_optimal(problem):
    weights = problem.rng.choice([0, 0.5, 1, 1, 1, 3], problem.X.shape[1])
    for penalty in problem.largest_penalty() * np.array([1e6, *SHARES]):
        fit = Lasso(penalty, weights=weights, **problem.options).fit(problem.X, problem.y)
        problem.assert_optimal(fit.coef, penalty, weights=weights)


def test_elastic_net_is_optimal(problem):
    for ridge_weight in (0, 1e-9, 0.01, 0.5, 0.999, 1):
        for penalty in problem.largest_penalty() * np.array(SHARES):
            fit = ElasticNet(penalty, ridge_weight, **problem.options).fit(problem.X, problem.y)
            problem.assert_optimal(fit.coef, penalty, ridge_weight)


def test_lasso_path_is_optimal_at_and_between_its_knots(problem):
    weights = problem.rng.choice(
        [0, 1, 1, 2] if problem.rng.random() < 0.3 else [1], len(problem.X.T)
    )
    path = Lasso(weights=weights, **problem.options).path(problem.X, problem.y)
    assert (np.diff(path.penalties) < 0).all()
    assert path.penalties[-1] == 0
    assert path.tau[0] == 0
    for k in range(len(path.penalties)):
        problem.assert_optimal(path.coef[k], path.penalties[k], weights=weights)
        halfway = path.coef[k : k + 2].mean(axis=0), path.penalties[k : k + 2].mean()
        problem.assert_optimal(*halfway, weights=weights)


@pytest.mark.parametrize(("method", "ridge_weight"), [(Lasso, 0), (Ridge, 1)])
def test_the_constraint_and_the_penalty_give_each_other(problem, method, ridge_weight):
    X, y, options = problem.X, problem.y, problem.options
    penalties = problem.largest_penalty() * np.array([0.5, 0.01, 0])
    path = method(**options).path(X, y, penalties)
    sizes = (np.abs(path.coef * problem.scale) ** (1 + ridge_weight)).sum(axis=1)
    close(path.tau, sizes, 1e-9, 0)
    for penalty, tau in zip(penalties[:2], sizes, strict=False):
        fit = method(tau=tau, **options).fit(X, y)
        if tau > 1e-20:
            assert fit.penalty == pytest.approx(penalty, rel=1e-6)
            problem.assert_optimal(fit.coef, fit.penalty, ridge_weight)
    assert method(tau=2 * sizes[-1] + 1, **options).fit(X, y).penalty == 0
    assert_allclose(method(tau=0, **options).fit(X, y).coef, 0, atol=1e-12)


@pytest.mark.parametrize("ridge_weight", [0, 0.05, 0.9, 1])
def test_k_fold_curve_is_that_of_refits(problem, ridge_weight):
    Z, y, n = problem.Z, problem.y, len(problem.y)
    folds = labels(problem, min(n, 4))
    grid = problem.largest_penalty() * np.array([2, 0.5, 0.1, 1e-2, 1e-4])
    method = ElasticNet("cv", ridge_weight, folds=folds, grid=grid, **problem.options)
    curve = method.fit(problem.X, y).curve
    squares, unique = np.empty((len(grid), n)), np.ones(len(grid), bool)
    for k, penalty in enumerate(grid):
        for fold in set(folds):
            train = folds != fold
            level = penalty * train.mean()
            refit = ElasticNet(level, ridge_weight, intercept=problem.intercept, standardize=False)
            fit = refit.fit(Z[train], y[train])
            squares[k, ~train] = (y[~train] - fit.predict(Z[~train])) ** 2
            # The Lasso's predictions are unique if the columns at their bound are independent.
            slope = 2 * (y[train] - fit.predict(Z[train])) @ Z[train]
            tight = problem.centred(Z[train])[:, np.abs(slope) > level * (1 - 1e-6)]
            if ridge_weight == 0 and tight.size:
                unique[k] &= np.linalg.matrix_rank(tight, rtol=1e-7) == tight.shape[1]
    means = np.array([squares[:, folds == fold].mean(axis=1) for fold in range(folds.max() + 1)])
    spread = np.bincount(folds) @ (means - squares.mean(axis=1)) ** 2
    close(curve.values[unique], squares.mean(axis=1)[unique], 1e-6, y.var())
    close(curve.se[unique], np.sqrt(spread / n / folds.max())[unique], 1e-6, curve.values.max())


@pytest.mark.parametrize("ridge_weight", [0, 0.5])
def test_a_grid_may_reach_zero(problem, ridge_weight):
    method = ElasticNet("cv", ridge_weight, folds=3, grid=[1, 1e-14, 0], **problem.options)
    fit = method.fit(problem.X, problem.y)
    assert np.isfinite(fit.curve.values).all()
    problem.assert_optimal(fit.coef, fit.penalty, ridge_weight)


def test_ridge_k_fold_is_that_of_refits_down_to_no_penalty(problem):
    folds, grid = labels(problem, min(len(problem.y), 5)), [3, 1e-3, 1e-14, 0]
    curve = Ridge("cv", folds=folds, grid=grid, **problem.options).fit(problem.X, problem.y).curve
    for penalty, value in zip(grid, curve.values, strict=True):
        held = [folds == fold for fold in set(folds)]
        errors = [problem.ridge_errors(penalty * (~rows).mean(), rows) for rows in held]
        close(value, np.mean(np.concatenate(errors) ** 2), 1e-6, problem.y.var())


@pytest.mark.parametrize("clustered", [False, True])
def test_leave_one_out_is_that_of_refits(problem, clustered):
    n, grid = len(problem.y), [1e9, 30, 1, 1e-3, 1e-8, 1e-14, 0]
    units = labels(problem, problem.rng.integers(2, n)) if clustered else np.arange(n)
    method = Ridge("loo", grid=grid, **problem.options)
    curve = method.fit(problem.X, problem.y, clusters=units if clustered else None).curve
    for penalty, value in zip(grid, curve.values, strict=True):
        errors = [problem.ridge_errors(penalty, units == unit) for unit in set(units)]
        close(value, np.sum(np.concatenate(errors) ** 2), 1e-6, problem.y.var())


def test_ridge_search_is_as_good_as_a_very_fine_grid(problem):
    fit = Ridge(**problem.options).fit(problem.X, problem.y)
    fine = Ridge(grid=np.logspace(-14, 14, 3000), **problem.options).fit(problem.X, problem.y)
    assert fit.curve.values.min() <= fine.curve.values.min() * (1 + 1e-3) + 1e-12


def test_ridgeless_is_the_pseudoinverse(problem):
    fit = Ridgeless(**problem.options).fit(problem.X, problem.y)
    expected = np.linalg.pinv(problem.Z, rtol=1e-11) @ problem.centred(problem.y)
    close(fit.coef * problem.scale, expected, 1e-7, np.abs(expected).max() + 1e-6)


def test_group_ridge_is_optimal(problem):
    Z, y = problem.Z, problem.centred(problem.y)
    penalties = problem.rng.choice([0, 1e-6, 1, 1, 50, 1e8], Z.shape[1])
    beta = Ridge(penalties, **problem.options).fit(problem.X, problem.y).coef * problem.scale
    close((y - Z @ beta) @ Z, penalties * beta, 1e-8, problem.largest_penalty())


@pytest.mark.parametrize("rule", ["cv", "1se", "plugin"])
def test_post_lasso_is_least_squares_on_the_lassos_columns(problem, rule):
    X, y = problem.X, problem.y
    first, fit = (method(rule, **problem.options).fit(X, y) for method in (Lasso, PostLasso))
    if rule != "plugin":
        problem.assert_optimal(first.coef, first.penalty)
    chosen = first.coef != 0
    assert fit.penalty == first.penalty
    assert not fit.coef[~chosen].any()
    close((y - fit.predict(X)) @ problem.Z[:, chosen], 0, 1e-9, problem.largest_penalty())
    assert not fit.se[~chosen].any()


def test_elastic_net_search_ends_on_an_optimum(problem):
    fit = ElasticNet(folds=3, **problem.options).fit(problem.X, problem.y)
    problem.assert_optimal(fit.coef, fit.penalty, fit.ridge_weight)


def ssr(problem, columns):
    Z, y = problem.Z[:, list(columns)], problem.centred(problem.y)
    return np.sum((y - Z @ np.linalg.lstsq(Z, y, rcond=1e-10)[0]) ** 2)


def test_best_subset_is_the_best_of_all_subsets(problem):
    problem.X = X = problem.X[:, :7]
    (n, p), y = X.shape, problem.y
    least = [min(ssr(problem, c) for c in combinations(range(p), k)) for k in range(p + 1)]
    for size in range(min(p, n - 1) + 1):
        fit = BestSubset(size=size, intercept=problem.intercept).fit(X, y)
        assert np.count_nonzero(fit.coef) <= size
        close(np.sum((y - fit.predict(X)) ** 2), least[size], 1e-9, least[0])
    floored = np.maximum(least, 1e-13 * least[0] + 1e-300)
    spare = n - problem.intercept - np.linalg.matrix_rank(problem.Z, rtol=1e-10)
    for criterion, price in [("aic", 2), ("bic", np.log(n))]:
        fit = BestSubset(criterion, intercept=problem.intercept).fit(X, y)
        scores = n * np.log(floored) + price * np.arange(p + 1)
        size = scores[: n // 2 + 1].argmin()
        if spare >= 5 and (dropped := n - problem.intercept - spare - size) > 0:
            F = (least[size] - floored[p]) / dropped / (floored[p] / spare)
            size = scores.argmin() if stats.f.sf(F, dropped, spare) < 0.01 else size
        assert np.count_nonzero(fit.coef) == size
        close(np.sum((y - fit.predict(X)) ** 2), least[size], 1e-9, least[0])


def test_each_step_forward_adds_the_best_column(problem):
    problem.X = X = problem.X[:, :20]
    (n, p), y, chosen = X.shape, problem.y, []
    for size in range(1, min(p, n - 1, 5) + 1):
        fit = Stepwise(size=size, intercept=problem.intercept).fit(X, y)
        best = min(ssr(problem, [*chosen, j]) for j in range(p))
        close(np.sum((y - fit.predict(X)) ** 2), best, 1e-9, ssr(problem, []))
        chosen = np.flatnonzero(fit.coef)
