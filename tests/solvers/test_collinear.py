"""Designs that least squares can fit but Z'Z cannot describe: powers, years, dummies, mixed units.

SIMSTUDY_DESIGNS=2000 runs that many of them, in place of the usual few.
"""

import os

import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose

from simstudy import ElasticNet, FitError, Lasso
from simstudy.core.arrays import EPSILON
from simstudy.solvers.sparse import careful
from simstudy.solvers.sparse import path as path_module
from simstudy.solvers.sparse.path import SparsePath

pytestmark = pytest.mark.filterwarnings("error")
DESIGNS = int(os.environ.get("SIMSTUDY_DESIGNS", 32))
FLOOR = 2e-13 / EPSILON  # the kernels stop within 1e-13 of the largest penalty


def powers(x, degree):
    return x[:, None] ** np.arange(1.0, degree + 1)


def polynomial(rng, n):
    age = rng.integers(18, 66, n) if rng.random() < 0.7 else rng.uniform(0, 10, n)
    return powers(age, rng.integers(2, 13))


def years(rng, n):
    t = rng.integers(1990, 2021, n)
    repeated = [(t - 2005.0) ** 2] if rng.random() < 0.2 else []
    return np.column_stack([powers(t, rng.integers(2, 6)), *repeated, rng.normal(size=(n, 2))])


def dummies(rng, n):
    count = rng.integers(2, 7)
    groups = np.eye(count)[rng.choice(count, n, p=rng.dirichlet(np.ones(count)))]
    female, trend = rng.integers(2, size=(n, 1)), rng.integers(1990, 2021, (n, 1))
    single = np.eye(n)[:, :1]
    return np.hstack([groups, female, 1 - female, single, groups * (female, trend)[n % 2]])


def mixed_units(rng, n):
    parts = rng.lognormal(size=(n, 3)) * 10 ** rng.uniform(0, 6)
    total = parts.sum(axis=1).round(rng.integers(0, 6))  # their sum, but for rounding
    others = rng.normal(size=(n, 3)) * 10 ** rng.uniform(-6, 6, 3)
    return np.column_stack([parts, total, others, powers(rng.integers(18, 66, n), 4)])


def design(seed):
    """X with n > p, y, and the Lasso's options."""
    rng = np.random.default_rng(seed)
    n = int(rng.choice([20, 41, 150, 401]))
    X = (polynomial, years, dummies, mixed_units)[seed % 4](rng, n) * 1.0
    p, spread = X.shape[1], np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), 1)
    signal = (X - X.mean(axis=0)) / spread @ (rng.normal(size=p) * (rng.random(p) < 0.4))
    y = 3 + signal + rng.choice([0, 1e-3, 0.5, 0.5, 3]) * rng.normal(size=n)
    options = {"intercept": rng.random() < 0.85, "standardize": rng.random() < 0.8}
    weights = rng.choice([0, 0.01, 1, 1, 5], p) if rng.random() < 0.25 else np.ones(p)
    return X, y.round() if rng.random() < 0.15 else y, options, weights


def miss(Z, y, beta, penalty, weights=1.0, ridge_weight=0.0, relative=1e-11, mass=0.0):
    """The worst miss of the optimality conditions, in units of the round-off in evaluating them.

    `mass` is Σ|βⱼ|·‖zⱼ‖ at the largest of the earlier knots, whose round-off a path carries on.
    """
    Z, y, beta = (np.asarray(part, np.longdouble) for part in (Z, y, beta))
    slope = 2 * (y - Z @ beta) @ Z - 2 * penalty * ridge_weight * beta
    bound, norms = penalty * (1 - ridge_weight) * weights, np.sqrt((Z**2).sum(axis=0))
    misses = np.where(beta, np.abs(slope - bound * np.sign(beta)), np.abs(slope) - bound)
    round_off = 2 * EPSILON * norms * (np.sqrt(y @ y) + max(mass, np.abs(beta) @ norms))
    return float(((misses - relative * bound) / np.maximum(round_off, 1e-300)).max())


def as_fitted(method, X, y):
    sample = method.scaled(method.sample(X, y))
    return sample.columns.Z, sample.y, sample.columns.scale


@pytest.mark.parametrize("seed", range(DESIGNS))
def test_paths_and_constrained_fits_are_optimal_between_knots_too(seed):
    X, y, options, weights = design(seed)
    lasso = Lasso(weights=tuple(weights), **options)
    (Z, centred, scale), path = as_fitted(lasso, X, y), lasso.path(X, y)
    assert (np.diff(path.penalties) < 0).all()
    assert path.penalties[-1] == 0
    points = np.column_stack([path.penalties, path.tau, path.coef * scale])
    between = [share * points[1:] + (1 - share) * points[:-1] for share in (0.01, 0.5, 0.99)]
    masses = np.abs(path.coef * scale) @ np.linalg.norm(Z, axis=0)

    def assert_optimal(beta, penalty):
        mass = masses[path.penalties >= penalty].max(initial=0)
        assert miss(Z, centred, beta, penalty, weights, mass=mass) < max(len(y), 64)

    for penalty, _, *beta in np.vstack([points, *between]):
        assert_optimal(beta, penalty)
    for tau in [0, 3, *between[1][::4, 1], 2 * path.tau[-1]]:
        fit = Lasso(tau=tau, weights=tuple(weights), **options).fit(X, y)
        size = np.abs(fit.coef * scale) @ weights
        assert size == pytest.approx(min(tau, path.tau[-1]), rel=1e-12)
        assert_optimal(fit.coef * scale, fit.penalty)


def test_knots_a_last_digit_apart_stay_apart_under_weights(monkeypatch):
    knots = np.append(1.9 - EPSILON * np.arange(40), 0)
    assert len(set(knots / 0.9)) < len(knots)
    monkeypatch.setattr(SparsePath, "knots", lambda _: (knots, np.zeros((len(knots), 1))))
    penalties = Lasso(weights=[0.9]).path([0, 1, 2], [0, 1, 3]).penalties
    assert (np.diff(penalties) < 0).all()
    assert_allclose(penalties, knots / 0.9, rtol=1e-13)


@pytest.mark.parametrize("seed", sorted({*range(DESIGNS), 227, 1891}))  # two with a tiny column
def test_every_penalty_and_rule_gives_an_optimal_fit(seed):
    X, y, options, weights = design(seed)
    Z, centred, scale = as_fitted(Lasso(**options), X, y)
    top = 2 * np.abs(centred @ Z).max()
    for penalty in ("cv", *top * np.array([1e-3, 1e-6, 1e-9, 1e-12, 0])):
        fit = Lasso(penalty, weights=tuple(weights), **options).fit(X, y)
        net = ElasticNet(penalty, 0.1, **options).fit(X, y)
        assert miss(Z, centred, fit.coef * scale, fit.penalty, weights, relative=2e-10) < FLOOR
        assert miss(Z, centred, net.coef * scale, net.penalty, 1.0, 0.1, relative=2e-10) < FLOOR
    assert np.isfinite(Lasso("plugin", **options).fit(X, y).coef).all()


def exact_lasso(Z, y, penalty, guess):
    """The solution in 60 digits, by changing the guess's signs until the conditions hold."""
    with mpmath.workdps(60):
        Z, y = mpmath.matrix(Z.tolist()), mpmath.matrix(y.tolist())
        gram, zy, level = Z.T * Z, Z.T * y, mpmath.mpf(penalty) / 2
        signs = np.sign(guess).tolist()
        while True:
            on, beta = np.flatnonzero(signs).tolist(), mpmath.zeros(len(signs), 1)
            block = mpmath.matrix([[gram[i, j] for j in on] for i in on])
            solved = mpmath.lu_solve(block, [zy[j] - level * signs[j] for j in on])
            for j, value in zip(on, solved, strict=True):
                beta[j] = value
            c = zy - gram * beta
            wrong = [
                j for j, s in enumerate(signs) if (s * beta[j] < 0 if s else abs(c[j]) > level)
            ]
            if not wrong:
                return np.array(beta.T.tolist()[0], float)
            signs[wrong[0]] = 0 if signs[wrong[0]] else int(mpmath.sign(c[wrong[0]]))


def cubic_trend(seed):
    rng = np.random.default_rng(seed)
    t = rng.integers(1990, 2021, 200)
    X = np.column_stack([powers(t, 3), rng.normal(size=(200, 2))])
    return X, 0.05 * (t - 2005) + X[:, 3] + rng.normal(size=200)


def age_profile(seed):
    rng = np.random.default_rng(seed)
    age = rng.integers(18, 66, 150) * 1.0
    return powers(age, 8), 3 + 0.1 * age - 0.001 * age**2 + 0.5 * rng.normal(size=150)


@pytest.mark.parametrize("seed", range(5, 5 + DESIGNS // 16))
@pytest.mark.parametrize("make", [cubic_trend, age_profile])
def test_coefficients_are_those_of_sixty_digit_arithmetic(make, seed):
    X, y = make(seed)
    (Z, centred, scale), path = as_fitted(Lasso(), X, y), Lasso().path(X, y)
    middles = (path.penalties[1:] + path.penalties[:-1]) / 2, (path.coef[1:] + path.coef[:-1]) / 2
    fits = [Lasso(tau=3).fit(X, y), Lasso().fit(X, y), *(Lasso(x).fit(X, y) for x in middles[0])]
    assert np.abs(fits[0].coef * scale).sum() == pytest.approx(3, rel=1e-12)
    for penalty, coef in [*zip(*middles, strict=True), *((f.penalty, f.coef) for f in fits)]:
        exact = exact_lasso(Z, centred, penalty, coef)
        # Where two powers swap places, even the round-off in Z'y moves the exact solution.
        nearby = exact_lasso(Z, centred, penalty + 8 * EPSILON * path.penalties[0], coef)
        tolerance = 1e-6 * np.abs(exact).max() + np.abs(nearby - exact).max()
        assert_allclose(coef * scale, exact, rtol=0, atol=tolerance)


def test_cross_validation_on_powers_is_that_of_sixty_digit_arithmetic():
    Z, y, _ = as_fitted(Lasso(), *age_profile(5))
    path, held = SparsePath(Z, y, True, gram=Z.T @ Z), np.arange(0, 150, 10)
    penalties = path.largest_penalty() * np.logspace(-2, -12, 6)
    rest_Z, rest_y = np.delete(Z, held, axis=0), np.delete(y, held)
    mean_Z, mean_y = rest_Z.mean(axis=0), rest_y.mean()
    training = SparsePath(rest_Z - mean_Z, rest_y - mean_y, True)
    guesses = training.coefficients(0.9 * penalties)
    for penalty, guess, found in zip(
        penalties, guesses, *path.fold_errors(penalties, [held]), strict=True
    ):
        beta = exact_lasso(rest_Z - mean_Z, rest_y - mean_y, 0.9 * penalty, guess)
        errors = y[held] - mean_y - (Z[held] - mean_Z) @ beta
        assert found == pytest.approx(errors @ errors, rel=1e-7)


@pytest.mark.parametrize("shape", [(30, 6), (15, 40)])
@pytest.mark.parametrize("ridge_weight", [0, 0.5])
def test_the_careful_method_gives_the_kernels_answers(shape, ridge_weight, monkeypatch):
    rng = np.random.default_rng(0)
    Z, y, _ = as_fitted(Lasso(), rng.normal(size=shape), rng.normal(size=shape[0]))
    path, folds = SparsePath(Z, y, True, ridge_weight), np.arange(len(y)).reshape(3, -1)
    grid = 1.2 * path.default_grid()[::7]
    coef, errors = path.coefficients(grid), path.fold_errors(grid, folds)
    monkeypatch.setattr(path_module, "trace_folds", lambda *_: False)
    assert_allclose(path.coefficients(grid), coef, atol=1e-10)
    assert_allclose(path.fold_errors(grid, folds), errors, rtol=1e-9)


def test_a_path_that_skips_a_knot_is_an_error(monkeypatch):
    walk = careful.CarefulPath._walk

    def skipping(path, target):
        steps = walk(path, target)
        next(steps)
        return steps

    monkeypatch.setattr(careful.CarefulPath, "_walk", skipping)
    with pytest.raises(FitError, match="could not certify"):
        Lasso().path(*cubic_trend(0))


def test_a_fit_that_is_not_optimal_is_an_error(monkeypatch):
    monkeypatch.setattr(careful.CarefulPath, "_enter", lambda *_: False)
    monkeypatch.setattr(path_module, "trace_folds", lambda *_: False)
    with pytest.raises(FitError, match="could not certify"):
        Lasso(1.0).fit(*cubic_trend(0))
