"""The active columns, and the Cholesky factor of their Gram block plus ridge·I."""

import numpy as np

from simstudy.core.arrays import EPSILON, Vector
from simstudy.solvers.compiler import inner
from simstudy.solvers.simd import cholesky
from simstudy.solvers.simd.lanes import LANES, any_negative, load, plus_product, spread, times
from simstudy.solvers.simd.products import copy, dot, subtract_rows
from simstudy.solvers.sparse.workspace import CURRENT, MEMBERS, SIZE, Workspace

DEPENDENT = 1e-11  # a column with less than this share of its square outside the active span
SUSPECT = 1e-5  # below this share, round-off may be all that lies outside
# The least ridge term that a factor can hold, as a share of a column's square. Raising it to that
# shortens Newton's steps, but keeps their goal.
DAMPING = 1e-13
# A dependent column gets this share as its pivot. Newton's step then runs along the null direction
# until another coefficient reaches zero, which swaps the two columns.
LEAST_PIVOT = 16 * EPSILON


@inner
def enter(w: Workspace, place: int, sign: float, ridge: float, force: bool) -> bool:
    """Append a member to the factor, unless it depends on the active ones and is not forced."""
    members, active, size = w.members, w.active, w.counts[SIZE]
    row, work, whole = members.gram[place], active.work, members.norms[place] ** 2
    for i in range(size):
        work[i] = row[active.place[i]]
    cholesky.solve_transposed(w.factor, work, size)
    square = row[place] + _damped(w, ridge, whole) - dot(work, work, size)
    if not force and square <= SUSPECT * whole and _is_round_off(w, square, whole):
        return False
    pivot, pull = np.sqrt(max(square, LEAST_PIVOT * whole)), sign * members.weights[place]
    cholesky.append(w.factor, work, pivot, size)
    active.half_direction[size] = (pull - dot(work, active.half_direction, size)) / pivot
    active.place[size], active.beta[size], active.pull[size] = place, 0.0, pull
    members.is_active[place], w.counts[SIZE], w.counts[CURRENT] = 1.0, size + 1, 0
    return True


@inner
def _damped(w: Workspace, ridge: float, whole: float) -> float:
    return max(ridge, DAMPING * whole) if w.problem.ridge_ratio else 0.0


@inner
def _is_round_off(w: Workspace, square: float, whole: float) -> bool:
    """Round-off in `square` grows with the multiples of the active columns that make up one."""
    size, multiples, terms = w.counts[SIZE], w.active.direction, 0.0
    copy(w.active.work, multiples, size)
    cholesky.solve(w.factor, multiples, size)
    w.counts[CURRENT] = 0
    for i in range(size):
        terms += (multiples[i] * w.members.norms[w.active.place[i]]) ** 2
    return square <= DEPENDENT * whole + 16 * EPSILON * terms


@inner
def leave(w: Workspace, position: int) -> None:
    active, size = w.active, w.counts[SIZE]
    w.members.is_active[active.place[position]] = 0.0
    cholesky.delete(w.factor, position, size, active.half_direction)
    for i in range(position, size - 1):
        active.place[i], active.beta[i] = active.place[i + 1], active.beta[i + 1]
        active.pull[i] = active.pull[i + 1]
    active.pull[size - 1], w.counts[SIZE], w.counts[CURRENT] = 0.0, size - 1, 0


@inner
def refactor(w: Workspace, ridge: float) -> None:
    """The factor anew, for another ridge term."""
    size, R, places = w.counts[SIZE], w.factor.R, w.active.place
    for i in range(size):
        row, whole = w.members.gram[places[i]], w.members.norms[places[i]] ** 2
        for first in range(i - i % LANES, size, LANES):
            for k in range(LANES):
                R[i][first + k] = row[places[first + k]] if first + k < size else 0.0
        R[i][i] += _damped(w, ridge, whole)
        w.factor.least[i] = LEAST_PIVOT * whole
    cholesky.factorise(w.factor, R, 0.0, size)


@inner
def correlate(w: Workspace) -> None:
    """c afresh, for every member."""
    members, active, size, count = w.members, w.active, w.counts[SIZE], w.counts[MEMBERS]
    subtract_rows(members.c, members.zy, active.beta, members.gram, active.place, size, count)


@inner
def first_to_vanish(w: Workspace, step: Vector, length: float) -> tuple[int, float]:
    """The penalised coefficient that first reaches zero along `step` (or −1), and how far."""
    beta, pull, first = w.active.beta, w.active.pull, -1
    for start in range(0, w.counts[SIZE], LANES):
        ahead = plus_product(load(beta, start), spread(length), load(step, start))
        if any_negative(times(load(pull, start), ahead)):
            for i in range(start, min(start + LANES, w.counts[SIZE])):
                if (pull[i] * (beta[i] + length * step[i]) < 0) & (pull[i] * step[i] < 0):
                    first, length = i, max(-beta[i] / step[i], 0.0)
    return first, length
