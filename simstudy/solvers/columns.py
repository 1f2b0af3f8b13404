"""Compiled passes over the columns of a matrix: scaling them, and the AR(1) recursion."""

import numpy as np

from simstudy.core.arrays import EPSILON, Matrix, Vector
from simstudy.solvers.compiler import compiled, in_place

ROUND_OFF = 4 * EPSILON  # a spread below this share of the mean is no spread at all
SAMPLED = 256  # about this many rows give a first guess at the means


def standardise(X: Matrix, centre: bool, rescale: bool) -> tuple[Matrix, Vector, Vector]:
    """Z = (X − mean) / scale, with the means and scales used.

    The scale is the standard deviation (divisor n). A constant column becomes zero when columns
    are centred, and is otherwise scaled by its own size.
    """
    Z, moments = np.empty(X.shape), np.zeros((5, X.shape[1]))  # NumPy's large pages fill faster
    _standardise(X, centre, rescale, Z, moments)
    return Z, moments[0], moments[1]


@in_place
def _standardise(X: Matrix, centre: bool, rescale: bool, Z: Matrix, moments: Matrix) -> None:
    """The drift is what the guess misses of a mean, if only the part that one float cannot hold."""
    (n, p), guess, scale = X.shape, moments[0], moments[1]
    drift, squares, multiplier = moments[2], moments[3], moments[4]
    sampled = range(0, n, 1 + n // SAMPLED)
    for i in sampled:
        for j in range(p):
            guess[j] += X[i, j] - X[0, j]
    for j in range(p):
        guess[j] = X[0, j] + guess[j] / len(sampled)
    for i in range(n):
        for j in range(p):
            deviation = X[i, j] - guess[j]
            drift[j] += deviation
            squares[j] += deviation * deviation

    for j in range(p):
        drift[j] /= n
        sd = np.sqrt(max(squares[j] / n - drift[j] ** 2, 0.0))
        constant, scale[j] = sd <= ROUND_OFF * abs(guess[j]), 1.0
        if rescale and not constant:
            scale[j] = sd
        elif rescale and not centre and guess[j] != 0:
            scale[j] = abs(guess[j])
        multiplier[j] = 0.0 if constant and centre else 1 / scale[j]
        if not centre:
            guess[j] = drift[j] = 0.0
    for i in range(n):
        for j in range(p):
            Z[i, j] = (X[i, j] - guess[j] - drift[j]) * multiplier[j]
    for j in range(p):
        guess[j] += drift[j]


@compiled
def ar1_forwards(shocks: Matrix, rho: float, out: Matrix) -> Matrix:
    """shocks · L', where LL' is the AR(1) correlation matrix."""
    fresh = np.sqrt(1 - rho * rho)
    for i in range(shocks.shape[0]):
        value = out[i, 0] = shocks[i, 0]
        for j in range(1, shocks.shape[1]):
            value = out[i, j] = rho * value + fresh * shocks[i, j]
    return out


@compiled
def ar1_backwards(rows: Matrix, rho: float, out: Matrix) -> Matrix:
    """rows · L."""
    fresh = np.sqrt(1 - rho * rho)
    for i in range(rows.shape[0]):
        total = 0.0
        for j in range(rows.shape[1] - 1, -1, -1):
            total = rows[i, j] + rho * total
            if abs(total) < 1e-150:  # a long decay would reach the slow subnormal numbers
                total = 0.0
            out[i, j] = fresh * total
        out[i, 0] = total
    return out
