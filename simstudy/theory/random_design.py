"""Least squares and ridge when the rows of X are random and normal."""

import numpy as np

from simstudy.core.arrays import Indices, Vector
from simstudy.core.truth import ExactError, RegressionTruth
from simstudy.core.weights import Weight


def least_squares_moments(rows: int, columns: int) -> int:
    """The order from which the error of minimum-norm least squares has no moments.

    `rows` is n, less one for an intercept. The squared error is a ratio whose denominator is χ²
    on |rows − columns| + 1 degrees of freedom, and 1/χ²_ν has a k-th moment only if ν > 2k.
    """
    return abs(rows - columns) + 1


def least_squares_error(
    truth: RegressionTruth, sigma: float, rows: int, columns: Indices, weight: Weight
) -> ExactError:
    """Least squares on some columns. What the others explain beyond them acts as noise."""
    F, signal = truth.weight.factor(columns), truth.weight.root(truth.coef[None])[0]
    Q, R = np.linalg.qr(F.T)
    bias, omitted = np.zeros(truth.p), 0.0
    if np.delete(truth.coef, columns).any():
        bias[columns] = np.linalg.solve(R, signal @ Q)
        bias -= truth.coef
        omitted = truth.weight.form(bias)
    root = np.zeros((truth.p, len(columns)))
    root[columns] = np.linalg.inv(R) * np.sqrt((sigma**2 + omitted) / (rows - len(columns) - 1))
    return ExactError.from_root(bias, root, weight)


def interpolation_error(beta: Vector, sigma: float, rows: int) -> ExactError:
    """Minimum-norm least squares with Σ = W = I and p > rows + 1.

    It keeps β's projection on a uniformly random subspace, whose share of ‖β‖² is Beta distributed.
    """
    p, size = len(beta), beta @ beta
    kept = rows / p
    along = 2 * kept * (1 - kept) / (p + 2)
    across = (kept * (1 - kept) - along) / (p - 1)
    noise = sigma**2 * kept / (p - rows - 1)
    variances = along * beta**2 + across * (size - beta**2) + noise
    return ExactError((kept - 1) * beta, variances, float(variances.sum()))


def limiting_ridge_risk(ratio: float, penalty_per_row: float, signal: float, sigma: float) -> float:
    """Ridge's risk as n grows with p/n = ratio, λ/n fixed, Σ = I and ‖β‖ = signal."""
    shift = penalty_per_row + ratio - 1
    kappa = (shift + np.sqrt(shift**2 + 4 * penalty_per_row)) / 2
    denominator = (1 + kappa) ** 2 - ratio
    if denominator <= 0:
        return np.inf
    return float((kappa**2 * signal**2 + sigma**2 * ratio) / denominator)
