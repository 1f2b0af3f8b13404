"""The columns in play on one training set, and the search of the others for any that belong."""

import numpy as np

from simstudy.core.arrays import Indices, Vector
from simstudy.solvers.compiler import inner
from simstudy.solvers.simd.lanes import LANES, any_negative, load
from simstudy.solvers.simd.products import (
    add_multiple,
    copy,
    dot,
    dot_pairs,
    subtract_rows,
    subtract_tile,
)
from simstudy.solvers.simd.rough import cosines, rough_error
from simstudy.solvers.sparse.workspace import (
    CHUNK,
    CURRENT,
    DUAL,
    FAR,
    MEMBERS,
    RELATIVE_TOLERANCE,
    SIZE,
    TRAINING,
    Workspace,
    spare_places,
)

NEARLY = 0.99  # a column joins if its c is set to reach this share of its bound
EXACT_COST = 200  # testing a column exactly costs about as much as searching this many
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
                subtract_tile(gram, gram, fold.held, fold.held, height, i, j)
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
        screen.reach[j], screen.slopes[j] = problem.weights[j] / problem.norms[j], 0.0
    for i in range(m + LANES):
        screen.reference[i] = 0.0
    screen.passed[0] = np.inf


@inner
def _seat(w: Workspace, j: int, place: int) -> None:
    members = w.members
    members.column[place], members.is_active[place], members.is_barred[place] = j, 0.0, 0.0
    members.weights[place], members.norms[place] = w.problem.weights[j], w.problem.norms[j]


@inner
def _training_column(w: Workspace, j: int, out: Vector) -> None:
    m, column = w.counts[TRAINING], w.screen.transposed[j]
    if not w.screen.is_copied[j]:  # reading down a column of Z is slow, so the folds do it once
        w.screen.is_copied[j] = 1.0
        for i in range(w.problem.n):
            column[i] = w.problem.Z[i][j]
    shift = w.fold.totals[j] / m
    for i in range(m):
        out[i] = column[w.screen.rows[i]] + shift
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

    Such columns join it, as do those that are set to reach their bound by the level `ahead`. The
    search is over a rough copy of Z, a quarter of its size, and is skipped while the residual is
    close to that of the last search. A column that this leaves in doubt is tested exactly.
    """
    problem, screen, m = w.problem, w.screen, w.counts[TRAINING]
    length = np.sqrt(dot(screen.residual, screen.residual, m))
    if length <= noise:
        return False
    bound, along = level * (1 + RELATIVE_TOLERANCE), dot(screen.residual, screen.reference, m)
    copy(screen.residual, screen.work, m)
    add_multiple(screen.work, -along, screen.reference, m)
    doubt = np.sqrt(dot(screen.work, screen.work, m)) + length * rough_error(m)
    if _count_doubtful(w, bound, along, doubt) > problem.p // EXACT_COST:
        _search(w, level, length)
        along, doubt = length, length * rough_error(m)

    for j in range(problem.p):
        c, reach = along * screen.rough_c[j], screen.reach[j]
        later = NEARLY * ahead * reach - abs(c + (level - ahead) * screen.slopes[j])
        screen.margins[j] = min(later, bound * reach - abs(c) - doubt)
    vacancy, violated, fresh = -1, False, 0
    for start in range(0, problem.p, LANES):
        if not any_negative(load(screen.margins, start)):
            continue
        for j in range(start, start + LANES):
            if not screen.margins[j] < 0:
                continue
            gap = _outsider_gap(w, j, bound, along, doubt, noise)
            violated |= gap < 0
            if gap >= 0:
                gap = _distance(w, j, screen.reach[j], along, level, ahead)
                if NEARLY * gap > 1:
                    continue
            if vacancy < 0:
                if not fresh:
                    _measure_gaps(w, along, level, ahead)
                vacancy = _vacancy(w)
            if vacancy == w.counts[MEMBERS] or gap < screen.gaps[vacancy]:
                fresh = _join(w, j, vacancy, fresh)
                screen.gaps[vacancy], vacancy = gap, -1
    _fill_in(w, fresh)
    return violated


@inner
def _count_doubtful(w: Workspace, bound: float, along: float, doubt: float) -> int:
    screen, count = w.screen, 0
    for j in range(w.problem.p):
        count += bound * screen.reach[j] - abs(along * screen.rough_c[j]) < doubt
    return count


@inner
def _search(w: Workspace, level: float, length: float) -> None:
    """Every column's rough product with the residual, and how fast that is changing."""
    screen, m, p = w.screen, w.counts[TRAINING], w.problem.p
    for i in range(m):
        screen.reference[i] = screen.residual[i] * (1 / length)
    cosines(screen.rough_c, screen.rough, screen.reference, screen.rows, m, w.problem.n, p)
    if level < 0.999 * screen.passed[0]:
        per_level, screen.passed[0] = 1 / (screen.passed[0] - level), level
        for j in range(p):
            c = length * screen.rough_c[j]
            screen.slopes[j], screen.earlier_c[j] = (c - screen.earlier_c[j]) * per_level, c


@inner
def _outsider_gap(
    w: Workspace, j: int, bound: float, along: float, doubt: float, noise: float
) -> float:
    """How far column j is from its bound: roughly, unless that leaves the sign in doubt."""
    screen = w.screen
    gap: float = bound * screen.reach[j] - abs(along * screen.rough_c[j]) + noise
    if abs(gap) <= doubt:
        _training_column(w, j, screen.work)
        c = dot(screen.work, screen.residual, w.counts[TRAINING])
        gap = bound * screen.reach[j] - abs(c) / w.problem.norms[j] + noise
    return gap


@inner
def _distance(
    w: Workspace, j: int, reach: float, along: float, level: float, ahead: float
) -> float:
    """Column j's bound at the level `ahead`, over the c that it is set to have there."""
    c = along * w.screen.rough_c[j] + (level - ahead) * w.screen.slopes[j]
    return float(ahead * reach / (abs(c) + 1 / FAR))


@inner
def _measure_gaps(w: Workspace, along: float, level: float, ahead: float) -> None:
    members = w.members
    for place in range(w.counts[MEMBERS]):
        w.screen.gaps[place] = -FAR
        if not members.is_active[place]:
            j, reach = members.column[place], members.weights[place] / members.norms[place]
            w.screen.gaps[place] = _distance(w, j, reach, along, level, ahead)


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
        if w.counts[DUAL]:
            w.dual.c[place], w.dual.signs[place] = dot(columns[place], w.dual.residual, m), 0.0
            w.dual.earlier_c[place] = dot(columns[place], w.dual.earlier, m)
    if not w.counts[DUAL]:
        dot_pairs(gram, columns, screen.fresh, fresh, count, m)
        for other in range(count):
            for i in range(fresh):
                gram[other][screen.fresh[i]] = gram[screen.fresh[i]][other]
        for i in range(fresh):
            row, rate = gram[screen.fresh[i]], 0.0
            for position in range(w.counts[SIZE] * w.counts[CURRENT]):
                rate -= row[w.active.place[position]] * w.active.direction[position]
            members.rate[screen.fresh[i]] = rate
