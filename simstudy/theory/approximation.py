"""How many of the largest coefficients are worth estimating by least squares."""

import numpy as np

from simstudy.core.arrays import Indices, Matrix, Vector, squared_norms
from simstudy.core.truth import NoiseCovariance, RegressionTruth


def best_approximation(truth: RegressionTruth, sigma: float, intercept: bool) -> Indices:
    """Return the columns of the k largest coefficients, with the k at which OLS has least risk.

    The risk is exact for a fixed X, for an orthonormal one with i.i.d. noise, and for normal rows
    with i.i.d. noise. Any other random X is treated as normal rows with the same covariance.
    """
    largest = np.argsort(-np.abs(truth.coef), kind="stable")
    if truth.fixed and truth.fixed_noise:
        X = truth.fixed.X - intercept * truth.fixed.X.mean(axis=0)
        order, Q = _nested_basis(X[:, largest[: truth.n - 1]])
        risks = _fixed_design_risks(Q, X @ truth.coef, truth.fixed_noise)
    else:
        rows = truth.n - intercept
        # Beyond rows − 4 columns, the loss on normal rows has no variance.
        most = truth.p if truth.orthonormal_x else max(rows - 4, 0)
        order, Q = _nested_basis(truth.weight.factor(largest[:most]).T)
        signal = truth.weight.root(truth.coef[None])[0]
        missed, k = squared_norms(_approximations(Q, signal) - signal), np.arange(len(order) + 1)
        if truth.orthonormal_x:
            risks = missed + sigma**2 * k / truth.n
        else:
            risks = missed + (sigma**2 + missed) * k / np.maximum(rows - k - 1, 1)
    return np.sort(largest[order[: risks.argmin()]])


def _nested_basis(columns: Matrix) -> tuple[Indices, Matrix]:
    """Return the columns that add a direction to those before them, and those directions."""
    Q, R = np.linalg.qr(columns)
    sizes = np.sqrt(squared_norms(R.T))[: len(R)]
    adding = np.flatnonzero(np.abs(R.diagonal()) > 1e-10 * sizes)
    # A dependent column leaves an arbitrary direction in Q, which would distort the later ones.
    return adding, Q if len(adding) == len(R) else np.linalg.qr(columns[:, adding])[0]


def _approximations(Q: Matrix, signal: Vector) -> Matrix:
    """Return, as rows, the signal's projections on the first 0, 1, 2, … directions."""
    return np.vstack([np.zeros(len(Q)), np.cumsum((Q * (signal @ Q)).T, axis=0)])


def _fixed_design_risks(Q: Matrix, signal: Vector, noise: NoiseCovariance) -> Vector:
    """Return the risk on the first 0, 1, 2, … directions. The loss is on centred fitted values."""
    bias2 = (_approximations(Q, signal) - signal).var(axis=1)
    root, centred = noise.root(Q.T), Q - Q.mean(axis=0)
    terms = (root @ root.T) * (centred.T @ centred) / len(Q)
    variance = terms.cumsum(axis=0).cumsum(axis=1).diagonal()
    return np.asarray(bias2 + np.concatenate([[0], variance]))
