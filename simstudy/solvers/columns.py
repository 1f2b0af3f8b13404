"""Compiled passes over the columns of a matrix: scaling them, and the AR(1) recursion."""

import numpy as np

from simstudy.core.arrays import EPSILON, Matrix, Vector
from simstudy.solvers.compiler import compiled

ROUND_OFF = 4 * EPSILON  # a spread below this share of the mean is no spread at all


@compiled
def standardise(X: Matrix, centre: bool, rescale: bool) -> tuple[Matrix, Vector, Vector]:
    """Z = (X − mean) / scale, with the means and scales used.

    The scale is the standard deviation (divisor n). A constant column becomes zero when columns
    are centred, and is otherwise scaled by its own size.
    """
    n, p = X.shape
    mean, drift, squares = np.zeros(p), np.zeros(p), np.zeros(p)
    for i in range(n):
        for j in range(p):
            mean[j] += X[i, j] - X[0, j]
    for j in range(p):
        mean[j] = X[0, j] + mean[j] / n
    for i in range(n):
        for j in range(p):
            deviation = X[i, j] - mean[j]
            drift[j] += deviation
            squares[j] += deviation * deviation

    Z, scale, multiplier = np.empty((n, p)), np.ones(p), np.ones(p)
    for j in range(p):
        drift[j] /= n
        sd = np.sqrt(max(squares[j] / n - drift[j] ** 2, 0.0))
        constant = sd <= ROUND_OFF * abs(mean[j])
        if rescale and not constant:
            scale[j] = sd
        elif rescale and not centre and mean[j] != 0:
            scale[j] = abs(mean[j])
        multiplier[j] = 0.0 if constant and centre else 1 / scale[j]
        if not centre:
            mean[j] = drift[j] = 0.0
        drift[j] *= multiplier[j]
    # The drift is the part of a large mean that one float cannot hold.
    for i in range(n):
        for j in range(p):
            Z[i, j] = (X[i, j] - mean[j]) * multiplier[j] - drift[j]
    return Z, mean, scale


@compiled
def ar1_forwards(shocks: Matrix, rho: float) -> Matrix:
    """shocks · L', where LL' is the AR(1) correlation matrix."""
    out, fresh = np.empty(shocks.shape), np.sqrt(1 - rho * rho)
    for i in range(shocks.shape[0]):
        value = out[i, 0] = shocks[i, 0]
        for j in range(1, shocks.shape[1]):
            value = out[i, j] = rho * value + fresh * shocks[i, j]
    return out


@compiled
def ar1_backwards(rows: Matrix, rho: float) -> Matrix:
    """rows · L."""
    out, fresh = np.empty(rows.shape), np.sqrt(1 - rho * rho)
    for i in range(rows.shape[0]):
        total = 0.0
        for j in range(rows.shape[1] - 1, -1, -1):
            total = rows[i, j] + rho * total
            if abs(total) < 1e-150:  # a long decay would reach the slow subnormal numbers
                total = 0.0
            out[i, j] = fresh * total
        out[i, 0] = total
    return out
