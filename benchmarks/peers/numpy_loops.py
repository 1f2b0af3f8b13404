"""Small studies by hand, on one random stream and storing nothing. Each returns its losses."""

import numpy as np

from benchmarks.own.methods import least_squares, small_design
from benchmarks.settings import Shape
from simstudy.core.arrays import Vector

BATCH = 500  # replications at once: few enough to stay in the processor's cache


def bare_loop(replications: int, rng: np.random.Generator) -> Vector:
    """Call the user's two functions in a plain loop."""
    losses = np.empty(replications)
    for replication in range(replications):
        X, y, beta = small_design(rng)
        error = least_squares(X, y) - beta
        losses[replication] = error @ error
    return losses


def batched_ols(shape: Shape, replications: int, rng: np.random.Generator) -> Vector:
    """Fit OLS with an intercept to `dgp=sparse`, many replications in a call."""
    n, p = shape
    root = np.linalg.cholesky(0.5 ** abs(np.subtract.outer(np.arange(p), np.arange(p))))
    beta, losses = (np.arange(p) < 5) * 1.0, []
    for first in range(0, replications, BATCH):
        X = rng.standard_normal((min(BATCH, replications - first), n, p)) @ root.T
        y = X @ beta + rng.standard_normal(X.shape[:2])
        X -= X.mean(axis=1, keepdims=True)
        coef = np.linalg.solve(X.mT @ X, X.mT @ y[..., None])[..., 0]
        losses.append((((coef - beta) @ root) ** 2).sum(axis=1))
    return np.concatenate(losses)
