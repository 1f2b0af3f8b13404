"""The solver's several ways to one answer must agree, at sizes that cross its blocks' edges."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import enet_path

from simstudy.solvers.sparse.careful import CarefulPath
from simstudy.solvers.sparse.path import SparsePath


@pytest.fixture(autouse=True)
def kernels_alone(monkeypatch):
    """These problems are ordinary. The careful method would hide a kernel that gives up."""
    monkeypatch.delattr(CarefulPath, "solutions")


def problem(seed):
    rng = np.random.default_rng(seed)
    n, p = rng.integers(6, 90), rng.integers(2, 330)
    Z = rng.normal(size=(n, p)) + rng.choice([0, 1, 4]) * rng.normal(size=(n, 1))
    y = Z[:, : rng.integers(1, 30)].sum(axis=1) + rng.normal(size=n)
    labels = rng.permutation(n) % 3
    return Z - Z.mean(axis=0), y - y.mean(), [np.flatnonzero(labels == k) for k in range(3)]


@pytest.mark.parametrize("seed", range(25))
@pytest.mark.parametrize("ridge_weight", [0, 0.02, 0.5, 0.95])
def test_screening_and_the_dual_method_change_no_answer(seed, ridge_weight):
    Z, y, folds = problem(seed)
    whole = SparsePath(Z, y, True, ridge_weight, gram=Z.T @ Z)
    screened = SparsePath(Z, y, True, ridge_weight)
    grid = whole.largest_penalty() * np.geomspace(1.1, 1e-3, 9 + seed)
    assert_allclose(screened.fold_errors(grid, folds), whole.fold_errors(grid, folds), rtol=1e-7)
    assert_allclose(screened.coefficients(grid), whole.coefficients(grid), atol=1e-7)
    assert whole.coefficients(grid)[-1].any()


@pytest.mark.parametrize("seed", range(10))
def test_screening_finds_the_fits_between_the_knots(seed):
    Z, y, _ = problem(seed)
    path = SparsePath(Z, y, True)
    penalties, coef = ((part[1:-1] + part[:-2]) / 2 for part in path.knots())
    found = path.coefficients(penalties)
    assert (np.sign(found) == np.sign(coef)).all()
    assert_allclose(found, coef, atol=1e-6)


def test_small_problems_that_share_a_workspace_keep_their_digits():
    def errors(seed):
        rng = np.random.default_rng(seed)
        Z, y = rng.normal(size=(40, 12)), rng.normal(size=40) * 10.0 ** (seed % 3 * 80 - 80)
        path = SparsePath(Z, y, False, seed % 2 / 2, gram=Z.T @ Z)
        return path.fold_errors(path.default_grid(), np.arange(40).reshape(10, 4)).tolist()

    in_turn = [errors(seed) for seed in range(200)]
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(errors, range(199, -1, -1))) == in_turn[::-1]


@pytest.mark.parametrize("ridge_weight", [0, 0.5])
def test_a_wide_path_is_that_of_coordinate_descent(ridge_weight):
    rng = np.random.default_rng(0)
    Z, y = rng.normal(size=(40, 400)), rng.normal(size=40)
    path = SparsePath(Z, y, False, ridge_weight)
    grid, share = path.default_grid()[::9], (1 + ridge_weight) / 2
    settings = {"l1_ratio": 1 - ridge_weight / share, "tol": 1e-13, "max_iter": 10**6}
    expected = enet_path(Z, y, alphas=grid * share / 40, **settings)[1].T
    assert_allclose(path.coefficients(grid), expected, atol=1e-8)
