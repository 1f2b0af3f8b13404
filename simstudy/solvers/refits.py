"""Least squares on each of a sequence of supports, such as those along the Lasso's path."""

import numpy as np

from simstudy.core.arrays import Indices, Matrix, Vector
from simstudy.solvers.compiler import compiled
from simstudy.solvers.simd.cholesky import Factor, append, delete, solve, solve_transposed
from simstudy.solvers.simd.lanes import LANES
from simstudy.solvers.simd.pointers import aligned, as_pointers
from simstudy.solvers.spectrum import Spectrum

SOUND = 1e-5  # the least share of a column's square that the others may leave, in a Gram matrix


def refits(Z: Matrix, y: Vector, centred: bool, supports: Matrix) -> Matrix:
    """Return, for each row of `supports`, least squares of y on the columns that it marks.

    Neighbouring supports differ by a few columns, so one Cholesky factor is updated along the
    way. A support that is too nearly collinear for that is solved alone, with minimum norm.
    """
    coef, alone = np.zeros(supports.shape), np.ones(len(supports), bool)
    if len(supports) > 1:
        used = np.flatnonzero(supports.any(axis=0))
        columns, marks = Z[:, used], np.ascontiguousarray(supports[:, used])
        room = int(marks.sum(axis=1).max()) + 1
        vectors, solved = aligned(5, room), np.zeros(marks.shape)
        factor = Factor(aligned(room + LANES, room), *vectors[:3])
        members = np.zeros(room, np.int64), np.zeros(len(used), bool)
        moments = columns.T @ columns, y @ columns
        _walk(factor, vectors[3], vectors[4], *members, *moments, marks, solved, alone)
        coef[:, used] = solved
    for row in np.flatnonzero(alone):
        support = supports[row]
        if row and np.array_equal(support, supports[row - 1]):
            coef[row] = coef[row - 1]
        else:
            coef[row, support] = Spectrum(Z[:, support], centred).solve(y[None], 0.0)[0]
    return coef


@compiled
def _walk(
    cholesky: Factor,
    half: Vector,
    work: Vector,
    members: Indices,
    is_member: Vector,
    gram: Matrix,
    zy: Vector,
    supports: Matrix,
    coef: Matrix,
    unsound: Vector,
) -> None:
    """Fill `coef` and `unsound`. `half` is R'⁻¹Z'y, for the factor R of the members' Z'Z."""
    factor, x, size = as_pointers(cholesky), as_pointers(work), 0
    for row in range(len(supports)):
        unsound[row] = False
        for position in range(size - 1, -1, -1):
            if not supports[row, members[position]]:
                is_member[members[position]] = False
                delete(factor, position, size, as_pointers(half))
                size -= 1
                for i in range(position, size):
                    members[i] = members[i + 1]
        for j in range(len(zy)):
            if is_member[j] or not supports[row, j]:
                continue
            for i in range(size):
                x[i] = gram[j, members[i]]
            solve_transposed(factor, x, size)
            square, product = gram[j, j], zy[j]
            for i in range(size):
                square -= x[i] * x[i]
                product -= x[i] * half[i]
            if square <= SOUND * gram[j, j]:
                unsound[row] = True
                continue
            append(factor, x, np.sqrt(square), size)
            half[size], members[size], is_member[j] = product / np.sqrt(square), j, True
            size += 1
        for i in range(size):
            x[i] = half[i]
        solve(factor, x, size)
        for i in range(size):
            coef[row, members[i]] = x[i]
