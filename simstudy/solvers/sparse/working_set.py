"""The columns in play on one training set, and the search of the others for any that belong."""

import numpy as np

from simstudy.core.arrays import Indices, Vector
from simstudy.solvers.compiler import inner
from simstudy.solvers.simd.lanes import LANES, any_negative, load
from simstudy.solvers.simd.products import dot, dot_rows, subtract_rows, subtract_tile
from simstudy.solvers.sparse.workspace import (
    CHUNK,
    CURRENT,
    DUAL,
    FAR,
    MEMBERS,
    RELATIVE_TOLERANCE,
    ROUGH_NORM,
    SIZE,
    TRAINING,
    Workspace,
    spare_places,
)

SINGLE_EPSILON = float(np.finfo(np.float32).eps)
_spare_places = inner(spare_places)


@inner
def hold_out(w: Workspace, rows: Indices, count: int) -> None:
    """Start afresh without these rows, which must be in rising order."""
    problem, totals = w.problem, w.fold.totals
    for j in range(problem.p + 1):
        totals[j] = 0.0
    for i in range(count * problem.centred):
        totals[problem.p] += problem.y[rows[i]]
        for j in range(problem.p):
            totals[j] += problem.Z[rows[i]][j]
    for position in range(max(w.room, w.counts[DUAL] * problem.n)):
        w.factor.reciprocals[position] = w.active.pull[position] = 0.0
    w.counts[SIZE] = w.counts[CURRENT] = w.counts[DUAL] = 0
    w.counts[TRAINING] = problem.n - count
    if problem.screened:
        _start_empty(w, rows, count)
    else:
        _start_whole(w, rows, count)


@inner
def _start_whole(w: Workspace, rows: Indices, count: int) -> None:
    """The whole sample's products, less those of the held-out rows and of one that re-centres."""
    problem, members, fold, p = w.problem, w.members, w.fold, w.problem.p
    w.counts[MEMBERS], gram = p, members.gram
    for j in range(p):
        _seat(w, j, j)
        members.zy[j] = problem.zy[j]
        for other in range(j, p):
            gram[j][other] = problem.gram[j][other]
    for first in range(0, count + 1, CHUNK):
        height = min(CHUNK, count + 1 - first)
        for i in range(height):
            if first + i < count:
                row, y, scale = problem.Z[rows[first + i]], problem.y[rows[first + i]], 1.0
            else:
                row, y, scale = fold.totals, fold.totals[p], 1 / np.sqrt(problem.n - count)
            fold.held_y[i] = scale * y
            for j in range(p):
                fold.held[i][j] = scale * row[j]
        subtract_rows(members.zy, members.zy, fold.held_y, fold.held, w.in_order, height, p)
        for i in range(0, p, LANES):
            for j in range(i, p, LANES):
                subtract_tile(gram, fold.held, fold.held, height, i, j)
    for j in range(p):
        members.c[j] = members.zy[j]
        for other in range(j):
            gram[j][other] = gram[other][j]


@inner
def _start_empty(w: Workspace, rows: Indices, count: int) -> None:
    problem, screen, m, passed = w.problem, w.screen, w.counts[TRAINING], 0
    w.counts[MEMBERS] = 0
    for row in range(problem.n):
        if passed < count and rows[passed] == row:
            passed += 1
        else:
            screen.rows[row - passed] = row
            screen.y[row - passed] = problem.y[row] + w.fold.totals[problem.p] / m
    for i in range(m, m + LANES):
        screen.y[i] = 0.0
    for j in range(problem.p):
        screen.reach[j] = problem.weights[j] / problem.norms[j]


@inner
def _seat(w: Workspace, j: int, place: int) -> None:
    members = w.members
    members.column[place], members.is_active[place], members.is_barred[place] = j, 0.0, 0.0
    members.weights[place], members.norms[place] = w.problem.weights[j], w.problem.norms[j]


@inner
def _training_column(w: Workspace, j: int, out: Vector) -> None:
    m = w.counts[TRAINING]
    shift = w.fold.totals[j] / m
    for i in range(m):
        out[i] = w.problem.Z[w.screen.rows[i]][j] + shift
    for i in range(m, m + LANES):
        out[i] = 0.0


@inner
def find_residual(w: Workspace) -> None:
    screen, active, m = w.screen, w.active, w.counts[TRAINING]
    subtract_rows(
        screen.residual, screen.y, active.beta, screen.columns, active.place, w.counts[SIZE], m
    )


@inner
def recruit(w: Workspace, level: float, ahead: float, noise: float) -> bool:
    """Whether a column outside the working set violates its condition at the current residual.

    Such columns join it, as do those that would at the lower level `ahead`. The pass is over a
    rough copy of Z, a quarter of its size. A column that this leaves in doubt is tested exactly.
    """
    problem, screen, m = w.problem, w.screen, w.counts[TRAINING]
    length = np.sqrt(dot(screen.residual, screen.residual, m))
    if length <= noise:
        return False
    for i in range(m):
        screen.rough_residual[i] = screen.residual[i] * (1 / (length * ROUGH_NORM))
    rough_c, zeros = screen.rough_c, screen.rough_zeros
    subtract_rows(rough_c, zeros, screen.rough_residual, screen.rough, screen.rows, m, problem.p)

    bound, doubt = level * (1 + RELATIVE_TOLERANCE), length * _rough_error(m)
    for j in range(problem.p):
        screen.margins[j] = ahead * screen.reach[j] - abs(rough_c[j]) * length - doubt
    vacancy, violated, fresh = -1, False, 0
    for start in range(0, problem.p, LANES):
        if not any_negative(load(screen.margins, start)):
            continue
        for j in range(start, start + LANES):
            if not screen.margins[j] < 0:
                continue
            gap = _outsider_gap(w, j, bound, length, doubt, noise)
            violated |= gap < 0
            if gap >= 0 and ahead == level:  # a mere tie must not displace the next to enter
                continue
            if vacancy < 0:
                if not fresh:
                    _measure_gaps(w, bound, noise)
                vacancy = _vacancy(w)
            if vacancy == w.counts[MEMBERS] or gap < screen.gaps[vacancy]:
                fresh = _join(w, j, vacancy, fresh)
                screen.gaps[vacancy], vacancy = gap, -1
    _fill_in(w, fresh)
    return violated


@inner
def _outsider_gap(
    w: Workspace, j: int, bound: float, length: float, doubt: float, noise: float
) -> float:
    """How far column j is from its bound: roughly, unless that leaves the sign in doubt."""
    screen = w.screen
    gap: float = bound * screen.reach[j] - abs(screen.rough_c[j]) * length + noise
    if abs(gap) <= doubt:
        _training_column(w, j, screen.work)
        c = dot(screen.work, screen.residual, w.counts[TRAINING])
        gap = bound * screen.reach[j] - abs(c) / w.problem.norms[j] + noise
    return gap


@inner
def _rough_error(m: int) -> float:
    """A bound on the error in the product of unit vectors: from the integers, and from the sum."""
    return float(np.sqrt(m) / ROUGH_NORM + (m + 8) * SINGLE_EPSILON / 2)


@inner
def _measure_gaps(w: Workspace, bound: float, noise: float) -> None:
    members = w.members
    for place in range(w.counts[MEMBERS]):
        gap = (bound * members.weights[place] - abs(members.c[place])) / members.norms[place]
        w.screen.gaps[place] = max(gap + noise, 0.0) - FAR * members.is_active[place]


@inner
def _vacancy(w: Workspace) -> int:
    """A new place if there may be more; or else that of the member furthest from its bound."""
    count, gaps, furthest = w.counts[MEMBERS], w.screen.gaps, 0
    if count < w.counts[SIZE] + _spare_places(w.counts[SIZE]):
        return int(count)
    widest = -np.inf
    for place in range(count):
        if gaps[place] > widest:
            furthest, widest = place, gaps[place]
    return furthest


@inner
def _join(w: Workspace, j: int, place: int, fresh: int) -> int:
    """Give column j a place, and return the number of places that are now fresh."""
    screen, members = w.screen, w.members
    if place == w.counts[MEMBERS]:
        w.counts[MEMBERS] += 1
    else:
        screen.reach[members.column[place]] = members.weights[place] / members.norms[place]
    _seat(w, j, place)
    screen.reach[j] = np.inf
    for i in range(fresh):
        if screen.fresh[i] == place:
            return fresh
    screen.fresh[fresh] = place
    return fresh + 1


@inner
def _fill_in(w: Workspace, fresh: int) -> None:
    screen, members, m, count = w.screen, w.members, w.counts[TRAINING], w.counts[MEMBERS]
    columns, gram = screen.columns, members.gram
    for i in range(fresh):
        place = screen.fresh[i]
        _training_column(w, members.column[place], columns[place])
        members.zy[place] = dot(columns[place], screen.y, m)
        members.c[place] = dot(columns[place], screen.residual, m)
    if not w.counts[DUAL]:
        for first in range(0, count, LANES):  # so that each column is fetched once
            for i in range(fresh):
                place = screen.fresh[i]
                dot_rows(gram[place], columns, columns[place], first, first + 1, m)
        for i in range(fresh):
            for other in range(count):
                gram[other][screen.fresh[i]] = gram[screen.fresh[i]][other]
            row, rate = gram[screen.fresh[i]], 0.0
            for position in range(w.counts[SIZE] * w.counts[CURRENT]):
                rate -= row[w.active.place[position]] * w.active.direction[position]
            members.rate[screen.fresh[i]] = rate
