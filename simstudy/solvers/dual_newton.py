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
DAMPING = 1e-13  # the least ridge term, as a share of the diagonal, that a factor can hold


def dual_path(Z: Matrix, y: Vector, levels: Vector, ridge_ratio: float) -> Iterator[Vector]:
    """The solution at each of the falling levels."""
    columns, residual = np.ascontiguousarray(Z.T), y
    reached = top = float(np.abs(columns @ y).max())
    beta = np.zeros(len(columns))
    for level in levels:
        # Once the penalty's pull is lost in round-off, the solution serves every lower level too.
        while reached > max(level, ROUND_OFF * top / (1 + ridge_ratio * np.abs(beta).max())):
            stage = max(level, 0.3 * reached)
            # Scaled with the level, the residual stands for the same β: a close start.
            residual, reached = residual * (stage / reached), stage
            beta, residual = _solve(columns, y, residual, reached, ridge_ratio * reached, top)
        yield beta


def _solve(
    columns: Matrix, y: Vector, residual: Vector, level: float, ridge: float, top: float
) -> tuple[Vector, Vector]:
    c = columns @ residual
    beta = _coefficients(c, level, ridge)
    for _ in range(200):
        active = np.flatnonzero(beta)
        A = columns[active]
        gradient = residual - y + beta[active] @ A
        hessian = A.T @ A
        hessian.flat[:: len(y) + 1] += max(ridge, DAMPING * hessian.diagonal().max())
        step = -ridge * dposv(hessian, gradient, overwrite_a=True)[1]
        change = columns @ step
        trial = _coefficients(c + change, level, ridge)
        if (np.sign(trial) == np.sign(beta)).all():  # the same quadratic piece: the step is exact
            residual, c = residual + step, c + change
            beta[active] += change[active] / ridge  # finer than `trial`, which subtracts the level
            gap = columns @ (y - beta[active] @ A) - c
            if np.abs(gap).max() <= 1e-10 * level + ROUND_OFF * top:
                return beta, residual
            continue
        length = _best_length(c, change, level, ridge, gradient @ step, step @ step)
        residual, c = residual + length * step, c + length * change
        beta = _coefficients(c, level, ridge)
    raise FitError("The elastic net did not converge: try a larger penalty.")


def _coefficients(c: Vector, level: float, ridge: float) -> Vector:
    beta: Vector = (c - c.clip(-level, level)) / ridge
    return beta


def _best_length(
    c: Vector, change: Vector, level: float, ridge: float, first_slope: float, square: float
) -> float:
    """The minimum along a step. Backtracking would stop short of the same kink again and again."""
    start, low, high, length = _coefficients(c, level, ridge), 0.0, 1.0, 1.0
    for _ in range(60):
        beta = _coefficients(c + length * change, level, ridge)
        slope = first_slope + length * square + change @ (beta - start)
        low, high = (length, high) if slope < 0 else (low, length)
        if low == high or abs(slope) <= 0.1 * abs(first_slope):
            break
        length -= slope / (square + change**2 @ (beta != 0) / ridge)
        if not low < length < high:
            length = (low + high) / 2
    return float(length)
