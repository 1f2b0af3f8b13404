"""The elastic net when far more than n columns are active: Newton's method on the residual.

The coefficients are a function of the residual r, β = soft(Z'r, level)/ridge, and r minimises
½‖r‖² − y'r + ½·ridge·‖β‖². That has n unknowns however many columns are active.
"""

from collections.abc import Iterator

import numpy as np
from scipy.linalg.lapack import dposv

from simstudy.core.arrays import Matrix, Vector
from simstudy.core.errors import FitError

ROUND_OFF = 2e-13  # in Z'r, as a share of the level that zeroes β


def dual_path(Z: Matrix, y: Vector, levels: Vector, ridge_ratio: float) -> Iterator[Vector]:
    """The solution at each of the falling levels."""
    columns, residual = np.ascontiguousarray(Z.T), y
    reached = top = float(np.abs(columns @ y).max())
    beta = np.zeros(len(columns))
    for level in levels:
        # Once the penalty's pull is lost in round-off, the solution serves every lower level too.
        while reached > max(level, ROUND_OFF * top / (1 + ridge_ratio * np.abs(beta).max())):
            reached = max(level, 0.3 * reached)
            beta, residual = _solve(columns, y, residual, reached, ridge_ratio * reached, top)
        yield beta


def _solve(
    columns: Matrix, y: Vector, residual: Vector, level: float, ridge: float, top: float
) -> tuple[Vector, Vector]:
    def coefficients(c: Vector) -> Vector:
        beta: Vector = (c - c.clip(-level, level)) / ridge
        return beta

    c = columns @ residual
    beta = coefficients(c)
    for _ in range(200):
        active = np.flatnonzero(beta)
        A = columns[active]
        gradient = residual - y + beta[active] @ A
        hessian = A.T @ A
        hessian.flat[:: len(y) + 1] += ridge
        step = -ridge * dposv(hessian, gradient, overwrite_a=True)[1]
        change = columns @ step
        trial = coefficients(c + change)
        if (np.sign(trial) == np.sign(beta)).all():  # the same quadratic piece: the step is exact
            residual, c, beta = residual + step, c + change, trial
            gap = columns @ (y - beta[active] @ A) - c
            if np.abs(gap).max() <= 1e-10 * level + ROUND_OFF * top:
                return beta, residual
            continue
        length, slope, smooth_slope = 1.0, gradient @ step, (residual - y) @ step
        while length > 1e-12:
            rise = length * smooth_slope + length**2 * (step @ step) / 2
            if rise + ridge * (trial - beta) @ (trial + beta) / 2 <= 1e-4 * length * slope:
                break
            length /= 2
            trial = coefficients(c + length * change)
        residual, c, beta = residual + length * step, c + length * change, trial
    raise FitError("The elastic net did not converge: try a larger penalty.")
