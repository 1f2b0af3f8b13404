"""A Cholesky factor R'R, worked on in squares of side LANES.

Only R's upper triangle, up to the factor's size, means anything. The reciprocals of the diagonal
are zero from there on, which cancels whatever else a square holds.
"""

from typing import NamedTuple

import numpy as np

from simstudy.core.arrays import Matrix, Vector
from simstudy.solvers.compiler import inner
from simstudy.solvers.simd.lanes import (
    LANES,
    SUMS,
    lane,
    load,
    minus_product,
    plus_product,
    registers,
    spread,
    store,
    times,
    total,
)
from simstudy.solvers.simd.products import copy, subtract_tile


class Factor(NamedTuple):
    R: Matrix
    reciprocals: Vector
    least: Vector  # in `factorise`, the least square that each pivot may have
    carried: Vector  # scratch


@inner
def factorise(factor: Factor, A: Matrix, ridge: float, size: int) -> None:
    """Make R the factor of A + ridge·I, from the upper triangle of A, which may be R itself."""
    R, reciprocals = factor.R, factor.reciprocals
    for i in range(0, size, LANES):
        for j in range(i, size, LANES):
            subtract_tile(R, A, R, R, i, i, j)
        for j in range(i, size, LANES):
            tile = registers(spread(0.0))
            for k in range(LANES):
                tile[k] = load(R[i + k], j)
            if j == i:
                for k in range(LANES):
                    square = max(lane(tile[k], k) + ridge, factor.least[i + k])
                    # The next pivot waits for this division, but not for the square root.
                    inverse = 1 / square if i + k < size else 0.0
                    row, scaled = tile[k], times(tile[k], spread(inverse))
                    for below in range(LANES):
                        tile[below] = minus_product(tile[below], spread(lane(row, below)), scaled)
                    reciprocals[i + k] = np.sqrt(inverse)
                    store(R[i + k], i, times(row, spread(reciprocals[i + k])))
                    R[i + k][i + k] = square * reciprocals[i + k]
            else:
                for k in range(LANES):
                    row = times(tile[k], spread(reciprocals[i + k]))
                    store(R[i + k], j, row)
                    for below in range(k + 1, LANES):
                        tile[below] = minus_product(tile[below], spread(R[i + k][i + below]), row)


@inner
def solve_transposed(factor: Factor, x: Vector, size: int) -> None:
    """x ← R'⁻¹x."""
    R = factor.R
    for i in range(0, size, LANES):
        solved = registers(0.0)
        for k in range(LANES):
            rest = x[i + k]
            for above in range(k):
                rest -= solved[above] * R[i + above][i + k]
            x[i + k] = solved[k] = rest * factor.reciprocals[i + k]
        for j in range(i + LANES, size, LANES):
            ahead = load(x, j)
            for k in range(LANES):
                ahead = minus_product(ahead, spread(solved[k]), load(R[i + k], j))
            store(x, j, ahead)


@inner
def solve(factor: Factor, x: Vector, size: int) -> None:
    """x ← R⁻¹x."""
    R, last = factor.R, (size - 1) // LANES * LANES
    for i in range(last, -1, -LANES):
        for top in range(i + LANES - SUMS, i - 1, -SUMS):
            sums = registers(spread(0.0))
            for j in range(last, i, -LANES):
                for k in range(SUMS):
                    sums[k] = plus_product(sums[k], load(R[top + k], j), load(x, j))
            for k in range(SUMS):
                x[top + k] -= total(sums[k])
        solved = registers(0.0)
        for k in range(LANES - 1, -1, -1):
            rest = x[i + k]
            for below in range(LANES - 1, k, -1):
                rest -= solved[below] * R[i + k][i + below]
            x[i + k] = solved[k] = rest * factor.reciprocals[i + k]


@inner
def append(factor: Factor, column: Vector, pivot: float, size: int) -> None:
    for i in range(size):
        factor.R[i][size] = column[i]
    factor.R[size][size], factor.reciprocals[size] = pivot, 1 / pivot


@inner
def delete(factor: Factor, position: int, size: int, solved: Vector) -> None:
    """Drop a column, and restore the triangle by Givens rotations. `solved` stays R'⁻¹b."""
    R, carried, size = factor.R, factor.carried, size - 1
    for i in range(position + 1):
        for j in range(position, size, LANES):
            store(R[i], j, load(R[i], j + 1))
    copy(R[position], carried, size)
    for i in range(position, size):
        row, below = R[i], R[i + 1]
        reciprocal = factor.reciprocals[i] = 1 / np.sqrt(carried[i] ** 2 + below[i + 1] ** 2)
        cos, sin = carried[i] * reciprocal, below[i + 1] * reciprocal
        for j in range(i - i % LANES, size, LANES):
            upper, lower = load(carried, j), load(below, j + 1)
            store(row, j, plus_product(times(spread(cos), upper), spread(sin), lower))
            store(carried, j, minus_product(times(spread(cos), lower), spread(sin), upper))
        first, second = solved[i], solved[i + 1]
        solved[i], solved[i + 1] = cos * first + sin * second, cos * second - sin * first
    factor.reciprocals[size] = 0.0
