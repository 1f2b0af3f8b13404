"""Group ridge's left-out errors, where unpenalised columns fit some rows exactly."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from simstudy import Ridge
from simstudy.solvers.smoother import group_ridge_smoother


def problem(seed, p):
    """The unpenalised columns are a dummy for one row, a dummy for a cluster, and a normal."""
    rng, clusters = np.random.default_rng(seed), np.arange(24) // 4
    X = rng.normal(size=(24, p))
    X[:, 0], X[:, 1] = np.arange(24) == 5, clusters == 3
    return X, rng.normal(size=24), np.where(np.arange(p) < 3, 0.0, 2.0), clusters


def refitted_errors(X, y, penalties, rows, intercept):
    """A column that is zero without these rows gets no coefficient."""
    X = np.column_stack([X, np.full(len(y), float(intercept))])
    stacked = np.vstack([np.delete(X, rows, axis=0), np.diag(np.sqrt([*penalties, 0]))])
    beta = np.linalg.lstsq(stacked, [*np.delete(y, rows), *np.zeros(X.shape[1])])[0]
    return y[rows] - X[rows] @ beta


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("p", [3, 8, 23, 60])
@pytest.mark.parametrize("clustered", [False, True])
@pytest.mark.parametrize("intercept", [False, True])
def test_left_out_errors_are_those_of_refitting(seed, p, clustered, intercept):
    X, y, penalties, clusters = problem(seed, p)
    Z, centred = X - intercept * X.mean(axis=0), y - intercept * y.mean()
    smoother = group_ridge_smoother(Z, intercept, penalties, clusters if clustered else None)
    found = np.empty(24)
    for rows, errors in smoother.span.left_out_errors(centred[None], smoother.shares[None]):
        found[rows] = errors[:, 0]
    for rows in np.arange(24).reshape(-1, 4 if clustered else 1):
        assert_allclose(found[rows], refitted_errors(X, y, penalties, rows, intercept), atol=1e-9)


@pytest.mark.parametrize("seed", range(20))
def test_standard_errors_are_the_limit_of_a_vanishing_penalty(seed):
    X, y, penalties, clusters = problem(seed, 40)
    exact, near = (Ridge(tuple(penalties + x)).fit(X, y, clusters=clusters) for x in (0, 1e-7))
    assert_allclose(exact.se, near.se, rtol=1e-4)
