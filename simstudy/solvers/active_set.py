"""The exact solver for the Lasso and the elastic net.

It minimises ½‖y − Zβ‖² + level·Σ wⱼ|βⱼ| + ½·ridge·‖β‖² along falling penalties. With
c = Z'(y − Zβ), the optimum has cⱼ − ridge·βⱼ = level·wⱼ·sign(βⱼ) on the active set and
|cⱼ| ≤ level·wⱼ off it. The solver keeps the active columns of the Gram matrix and a Cholesky
factor of their block, and moves in two ways:

- `_slide` follows the Lasso's piecewise-linear path (homotopy) from knot to knot, watching only
  the columns that are near their bound.
- `_settle` tests the conditions on every column, and takes Newton steps until they hold. After
  a slide it is a certificate, and the repair for ties and for columns that were not watched.
  For the elastic net, whose path is curved, it does all the work.

A fold's Gram column is the whole sample's less the held-out rows' part, so no fold copies Z.
The kernels share one file because numba's cache does not see changes in other files.
"""

from typing import Any, NamedTuple

import numpy as np

from simstudy.core.arrays import EPSILON, Indices, Matrix, Vector
from simstudy.solvers.compiler import compiled, inner

SOLVED, CROWDED, STUCK = 0, 1, 2  # CROWDED: the active set has outgrown its room
RELATIVE_TOLERANCE = 1e-10  # on the conditions, as a share of the penalty
FLOOR_TOLERANCE = 1e-13  # and of the penalty that zeroes β
MOST_ROUND_OFF = 200.0  # in a sum, as a multiple of EPSILON times the size of its terms
DEPENDENT = 1e-11  # a column with less than this share of its square outside the active span
SUSPECT = 1e-5  # below this share, round-off may be all that lies outside
DAMPING = 1e-13  # the least ridge term, as a share of a column's square, that a factor can hold
RUNAWAY = 1e7  # round-off this many times the floor means that β has blown up

unsigned: Any = np.uint64  # an index that cannot be negative lets a loop vectorise


class Problem(NamedTuple):
    Z: Matrix  # (n, p)
    y: Vector
    weights: Vector
    zy: Vector  # Z'y
    norms: Vector  # of Z's columns
    gram: Matrix  # columns of Z'Z, one a row: all of them, or room for those that get used
    gram_row: Indices  # (p + 1,): where each column is, or −1; last, the rows in use
    curved: bool  # whether there is a ridge term


class State(NamedTuple):
    """The active set. Entries 0 … size−1 of the short arrays are in the factor's order."""

    counts: Indices  # SIZE, WATCHED, HELD, and whether `direction` is CURRENT
    active: Indices
    beta: Vector
    pull: Vector  # wⱼ·sign(βⱼ)
    R: Matrix  # upper triangular: R'R is the active block plus ridge·I
    half_direction: Vector  # solves R'x = pull
    direction: Vector  # β's rate of change as the level falls
    work: Vector
    slot: Indices  # each active column's row in `columns` and `watched_columns`
    columns: Matrix  # (room, p)
    is_active: Vector  # (p,), 1 or 0
    zy: Vector  # (p,), of the training rows
    c: Vector  # (p,)
    watched: Indices
    watched_columns: Matrix
    watched_c: Vector
    watched_rate: Vector
    held: Matrix  # the held-out rows, then one row that re-centres the rest
    row_weights: Vector
    in_order: Indices  # 0, 1, 2, …


SIZE, WATCHED, HELD, CURRENT = 0, 1, 2, 3


# Dense linear algebra, four rows at a time: each pass over `out` then does four times the work.


@inner
def _subtract_rows(
    out: Vector, weights: Vector, A: Matrix, rows: Indices, count: int, start: int, stop: int
) -> None:
    """out −= Σ weights[i]·A[rows[i]] over i < count, in the columns start … stop−1."""
    whole = count - count % 4
    for i in range(0, whole, 4):
        a, b, c, d = A[rows[i]], A[rows[i + 1]], A[rows[i + 2]], A[rows[i + 3]]
        s, t, u, v = weights[i], weights[i + 1], weights[i + 2], weights[i + 3]
        for j in range(unsigned(start), unsigned(stop)):
            out[j] -= s * a[j] + t * b[j] + u * c[j] + v * d[j]
    for i in range(whole, count):
        a, s = A[rows[i]], weights[i]
        for j in range(unsigned(start), unsigned(stop)):
            out[j] -= s * a[j]


@inner
def _solve_transposed(R: Matrix, x: Vector, size: int) -> None:
    """x ← R'⁻¹x."""
    whole = size - size % 4
    for i in range(0, whole, 4):
        a, b, c, d = R[i], R[i + 1], R[i + 2], R[i + 3]
        s = x[i] = x[i] / a[i]
        t = x[i + 1] = (x[i + 1] - s * a[i + 1]) / b[i + 1]
        u = x[i + 2] = (x[i + 2] - s * a[i + 2] - t * b[i + 2]) / c[i + 2]
        v = x[i + 3] = (x[i + 3] - s * a[i + 3] - t * b[i + 3] - u * c[i + 3]) / d[i + 3]
        for j in range(unsigned(i + 4), unsigned(size)):
            x[j] -= s * a[j] + t * b[j] + u * c[j] + v * d[j]
    for i in range(whole, size):
        x[i] /= R[i, i]
        for j in range(i + 1, size):
            x[j] -= x[i] * R[i, j]


@inner
def _solve(R: Matrix, x: Vector, size: int) -> None:
    """x ← R⁻¹x."""
    whole = size - size % 4
    for i in range(size - 1, whole - 1, -1):
        for j in range(i + 1, size):
            x[i] -= R[i, j] * x[j]
        x[i] /= R[i, i]
    for i in range(whole - 4, -1, -4):
        a, b, c, d = R[i], R[i + 1], R[i + 2], R[i + 3]
        s, t, u, v = x[i], x[i + 1], x[i + 2], x[i + 3]
        for j in range(unsigned(i + 4), unsigned(size)):
            s -= a[j] * x[j]
            t -= b[j] * x[j]
            u -= c[j] * x[j]
            v -= d[j] * x[j]
        v = x[i + 3] = v / d[i + 3]
        u = x[i + 2] = (u - c[i + 3] * v) / c[i + 2]
        t = x[i + 1] = (t - b[i + 2] * u - b[i + 3] * v) / b[i + 1]
        x[i] = (s - a[i + 1] * t - a[i + 2] * u - a[i + 3] * v) / a[i]


# The active set and its factor.


@inner
def _load_column(problem: Problem, state: State, j: int, out: Vector) -> None:
    """Column j of the training rows' centred Gram matrix."""
    Z, gram, gram_row, weights = problem.Z, problem.gram, problem.gram_row, state.row_weights
    n, p = Z.shape
    if gram_row[j] >= 0:
        _copy(gram[gram_row[j]], out, p)
    else:
        for i in range(n):
            weights[i] = -Z[i, j]
        for i in range(p):
            out[i] = 0.0
        _subtract_rows(out, weights, Z, state.in_order, n, 0, p)
        if gram_row[p] < len(gram):
            gram_row[j] = gram_row[p]
            gram_row[p] += 1
            _copy(out, gram[gram_row[j]], p)
    for i in range(state.counts[HELD]):
        weights[i] = state.held[i, j]
    _subtract_rows(out, weights, state.held, state.in_order, state.counts[HELD], 0, p)


@inner
def _copy(source: Vector, target: Vector, count: int) -> None:
    for i in range(count):
        target[i] = source[i]


@inner
def _pivot(problem: Problem, j: int, square: float) -> float:
    # A dependent column gets a tiny pivot. Newton's step then runs along the null direction until
    # another coefficient reaches zero, which swaps the two columns.
    return float(np.sqrt(max(square, 16 * EPSILON * problem.norms[j] ** 2)))


@inner
def _damped(problem: Problem, j: int, ridge: float) -> float:
    """The ridge term in the factor. Raising it shortens Newton's steps, but keeps their goal."""
    return max(ridge, DAMPING * problem.norms[j] ** 2) if problem.curved else 0.0


@inner
def _is_dependent(problem: Problem, state: State, j: int, square: float) -> bool:
    """Whether `square`, the part of column j outside the active span, is only round-off."""
    whole = problem.norms[j] ** 2
    if square > SUSPECT * whole:
        return False
    # The round-off grows with the multiples of the active columns that make up column j.
    size, multiples, terms = state.counts[SIZE], state.direction, 0.0
    _copy(state.work, multiples, size)
    _solve(state.R, multiples, size)
    state.counts[CURRENT] = 0
    for i in range(size):
        terms += (multiples[i] * problem.norms[unsigned(state.active[i])]) ** 2
    return bool(square <= DEPENDENT * whole + 16 * EPSILON * terms)


@inner
def _enter(problem: Problem, state: State, j: int, sign: float, ridge: float, force: bool) -> bool:
    """Append column j to the factor, unless it depends on the active ones and is not forced."""
    size, R, work = state.counts[SIZE], state.R, state.work
    column = state.columns[state.slot[size]]
    _load_column(problem, state, j, column)
    for i in range(size):
        work[i] = column[state.active[i]]
    _solve_transposed(R, work, size)
    square, pull = column[j] + _damped(problem, j, ridge), sign * problem.weights[j]
    rest = pull
    for i in range(size):
        square -= work[i] * work[i]
        rest -= work[i] * state.half_direction[i]
    if not force and _is_dependent(problem, state, j, square):
        return False
    for i in range(size):
        R[i, size] = work[i]
    R[size, size] = _pivot(problem, j, square)
    state.half_direction[size] = rest / R[size, size]
    state.active[size], state.beta[size], state.pull[size], state.is_active[j] = j, 0.0, pull, 1.0
    state.counts[SIZE], state.counts[CURRENT] = size + 1, 0
    return True


@inner
def _leave(state: State, position: int) -> None:
    """Delete a column from the factor, and restore its triangle by Givens rotations."""
    size, R, half = state.counts[SIZE] - 1, state.R, state.half_direction
    state.is_active[state.active[position]] = 0.0
    freed, carried = state.slot[position], state.work
    for i in range(position + 1):
        row = R[i]
        _copy(row[position + 1 :], carried[position:], size - position)
        _copy(carried[position:], row[position:], size - position)
    for i in range(position, size):
        row, below = R[i], R[i + 1, 1:]
        length = np.sqrt(carried[i] ** 2 + below[i] ** 2)
        cos, sin = carried[i] / length, below[i] / length
        for j in range(unsigned(i), unsigned(size)):
            upper, lower = carried[j], below[j]
            row[j], carried[j] = cos * upper + sin * lower, cos * lower - sin * upper
        half[i], half[i + 1] = cos * half[i] + sin * half[i + 1], cos * half[i + 1] - sin * half[i]
        state.active[i], state.slot[i] = state.active[i + 1], state.slot[i + 1]
        state.beta[i], state.pull[i] = state.beta[i + 1], state.pull[i + 1]
    state.slot[size] = freed
    state.counts[SIZE], state.counts[CURRENT] = size, 0


@inner
def _refactor(problem: Problem, state: State, ridge: float) -> None:
    """The Cholesky factor anew, for another ridge term."""
    size, R, active, work = state.counts[SIZE], state.R, state.active, state.work
    for i in range(size):
        row, column = R[i], state.columns[state.slot[i]]
        for j in range(unsigned(i), unsigned(size)):
            row[j] = column[unsigned(active[j])]
        for above in range(i):
            work[above] = R[above, i]
        _subtract_rows(row, work, R, state.in_order, i, i, size)
        pivot = _pivot(problem, active[i], row[i] + _damped(problem, active[i], ridge))
        shrink = 1 / pivot
        for j in range(unsigned(i), unsigned(size)):
            row[j] *= shrink
        row[i] = pivot


@inner
def _first_to_vanish(state: State, step: Vector, length: float) -> tuple[int, float]:
    """The penalised coefficient that first reaches zero along `step` (or −1), and how far."""
    first = -1
    for i in range(state.counts[SIZE]):
        if state.pull[i] * (state.beta[i] + length * step[i]) < 0 and state.pull[i] * step[i] < 0:
            first, length = i, max(-state.beta[i] / step[i], 0.0)
    return first, length


# Homotopy.


@inner
def _watch(problem: Problem, state: State, bound: float) -> None:
    """Watch the inactive columns whose |cⱼ| has reached bound·wⱼ."""
    count, watched, c, weights = 0, state.watched, state.c, problem.weights
    for j in range(len(c)):
        watched[count] = j
        count += (abs(c[j]) >= bound * weights[j]) & (state.is_active[j] == 0) & (weights[j] > 0)
    state.counts[WATCHED] = count
    _gather(c, watched, state.watched_c, count)
    for i in range(state.counts[SIZE]):
        slot = state.slot[i]
        _gather(state.columns[slot], watched, state.watched_columns[slot], count)


@inner
def _gather(source: Vector, picks: Indices, target: Vector, count: int) -> None:
    for i in range(count):
        target[i] = source[unsigned(picks[i])]


@inner
def _rewatch(state: State, place: int, j: int, c: float) -> None:
    state.watched[place], state.watched_c[place] = j, c
    for i in range(state.counts[SIZE]):
        state.watched_columns[state.slot[i], place] = state.columns[state.slot[i], j]


@inner
def _slide(problem: Problem, state: State, level: float, target: float, floor: float) -> float:
    """Follow one linear piece, to its knot or to the target, and return the level reached."""
    size, count = state.counts[SIZE], state.counts[WATCHED]
    direction, c, rate = state.direction, state.watched_c, state.watched_rate
    if not state.counts[CURRENT]:
        _copy(state.half_direction, direction, size)
        _solve(state.R, direction, size)
        state.counts[CURRENT] = 1
    for i in range(count):
        rate[i] = 0.0
    _subtract_rows(rate, direction, state.watched_columns, state.slot, size, 0, count)

    leaving, length = _first_to_vanish(state, direction, level - target)
    entering, sign = -1, 0.0
    for i in range(count):
        weight, ahead = problem.weights[unsigned(state.watched[i])], c[i] + length * rate[i]
        if abs(ahead) > (level - length) * weight:
            side = np.sign(ahead)
            gap, closing = max(level * weight - side * c[i], 0.0), weight + side * rate[i]
            # A column that would pass its bound by round-off alone stays out.
            noise = floor * problem.norms[unsigned(state.watched[i])]
            if closing > 1e-12 * weight and (level - target) * closing > gap + noise:
                entering, sign, length = i, side, min(length, gap / closing)
    for i in range(size):
        state.beta[i] += length * direction[i]
    for i in range(count):
        c[i] += length * rate[i]

    if entering >= 0:
        j, last = state.watched[entering], count - 1
        _rewatch(state, entering, state.watched[last], c[last])
        state.counts[WATCHED] = last
        if size < len(state.active) and _enter(problem, state, j, sign, 0.0, False):
            slot = state.slot[size]
            _gather(state.columns[slot], state.watched, state.watched_columns[slot], last)
    elif leaving >= 0:
        j, pull = state.active[leaving], state.pull[leaving]
        _leave(state, leaving)
        _rewatch(state, count, j, (level - length) * pull)
        state.counts[WATCHED] = count + 1
    else:
        return target
    return level - length


# Certificate, and Newton's method.


@inner
def _correlate(state: State) -> None:
    p = len(state.c)
    _copy(state.zy, state.c, p)
    _subtract_rows(state.c, state.beta, state.columns, state.slot, state.counts[SIZE], 0, p)


@inner
def _newton(state: State, level: float, ridge: float) -> None:
    """Minimise over the active set with its signs fixed, dropping what reaches zero."""
    c, step, travelled = state.c, state.direction, 0.0
    for i in range(state.counts[SIZE]):
        c[state.active[i]] -= ridge * state.beta[i] + level * state.pull[i]
    while True:
        size = state.counts[SIZE]
        for i in range(size):
            step[i] = (1 - travelled) * c[state.active[i]]
        _solve_transposed(state.R, step, size)
        _solve(state.R, step, size)
        leaving, length = _first_to_vanish(state, step, 1.0)
        for i in range(size):
            state.beta[i] += length * step[i]
        if leaving < 0:
            break
        travelled += (1 - travelled) * length
        _leave(state, leaving)
    state.counts[CURRENT] = 0
    _correlate(state)


@inner
def _settle(problem: Problem, state: State, level: float, ridge: float, floor: float) -> int:
    """Reach the optimality conditions on every column. `state.c` must be current."""
    c, weights, norms, is_active = state.c, problem.weights, problem.norms, state.is_active
    bound = level * (1 + RELATIVE_TOLERANCE)
    for attempt in range(100 + 20 * len(state.active)):
        size, mass = state.counts[SIZE], 0.0
        for i in range(size):
            mass += abs(state.beta[i]) * norms[unsigned(state.active[i])]
        # c itself is known no better than this. Dependent columns magnify its round-off, so the
        # allowance grows while the steps go on.
        noise = floor + min(0.5 * (1 + attempt), MOST_ROUND_OFF) * EPSILON * mass
        unsettled = violations = 0
        for i in range(size):
            j = unsigned(state.active[i])
            miss = abs(c[j] - ridge * state.beta[i] - level * state.pull[i])
            unsettled += not miss <= RELATIVE_TOLERANCE * level * weights[j] + noise * norms[j]
        if not unsettled:
            for j in range(len(c)):
                violations += (abs(c[j]) > bound * weights[j] + noise * norms[j]) > is_active[j]
            if not violations:
                return SOLVED if EPSILON * mass <= RUNAWAY * floor else STUCK
            if not _admit(problem, state, bound, ridge, noise, MOST_ROUND_OFF * EPSILON * mass):
                return CROWDED
        _newton(state, level, ridge)
    return STUCK


@inner
def _admit(
    problem: Problem, state: State, bound: float, ridge: float, noise: float, most_noise: float
) -> bool:
    """Enter the worst violator; with a ridge term to keep the factor sound, enter them all.

    The Lasso takes a dependent column only beyond `most_noise`: round-off must not cause a swap.
    """
    c, worst, most, count = state.c, 0, 0.0, 0
    for j in range(len(c)):
        excess = abs(c[j]) - bound * problem.weights[j] - noise * problem.norms[j]
        if excess > 0 and not state.is_active[j]:
            state.watched[count] = j
            count += 1
            if excess > most:
                worst, most = j, excess
    room = len(state.active)
    if state.counts[SIZE] == room:
        return False
    beyond_doubt = most + noise * problem.norms[worst] > most_noise * problem.norms[worst]
    _enter(problem, state, worst, np.sign(c[worst]), ridge, problem.curved or beyond_doubt)
    for i in range(min(count, room - state.counts[SIZE])):
        j = state.watched[i]
        if j != worst and ridge > 1e-6 * problem.norms[j] ** 2:
            _enter(problem, state, j, np.sign(c[j]), ridge, False)
    return True


# Paths.


@inner
def _start(problem: Problem, state: State, floor: float) -> float:
    """Fit the unpenalised columns alone, and return the least level that keeps it so."""
    state.counts[SIZE] = state.counts[CURRENT] = 0
    for j in range(len(state.c)):
        state.is_active[j] = 0.0
    _correlate(state)
    _settle(problem, state, 1e300, 0.0, floor)
    level = 0.0
    for j in range(len(state.c)):
        if problem.weights[j] > 0:
            level = max(level, abs(state.c[j]) / problem.weights[j])
    return level


@inner
def _descend(
    problem: Problem, state: State, level: float, target: float, ridge_ratio: float, floor: float
) -> int:
    """From the solution at one level to the certified solution at a lower one."""
    smallest = 1e-9 * level
    while level > target:
        # Short stages keep the watched set small and Newton's start good.
        stage = level * (0.8 if ridge_ratio == 0 else 0.6)
        stage = stage if stage > max(target, smallest) else target
        if ridge_ratio == 0:
            _watch(problem, state, 2 * stage - level)  # the sequential strong rule
            for _ in range(20 + 4 * len(state.active)):  # ties can make the homotopy cycle
                level = _slide(problem, state, level, stage, floor)
                if level <= stage:
                    break
            _correlate(state)
        else:
            _refactor(problem, state, ridge_ratio * stage)
        level = stage
        status = _settle(problem, state, level, ridge_ratio * level, floor)
        if status != SOLVED:
            return status
    return SOLVED


@inner
def _trace(
    problem: Problem,
    state: State,
    levels: Vector,
    ridge_ratio: float,
    floor: float,
    path: Matrix,
    used: Indices,
) -> tuple[int, int]:
    """Fill the used columns' rows of `path` (p, levels). Returns how many are solved, and why."""
    level = _start(problem, state, floor)
    for step in range(len(levels)):
        status = _descend(problem, state, level, levels[step], ridge_ratio, floor)
        if status != SOLVED:
            return step, status
        level = min(level, levels[step])
        for i in range(state.counts[SIZE]):
            j = unsigned(state.active[i])
            if not used[j]:
                used[j] = True
                for other in range(len(levels)):
                    path[j, other] = 0.0
            path[j, step] = _coefficient(problem, state, i, floor)
    return len(levels), SOLVED


@inner
def _coefficient(problem: Problem, state: State, position: int, floor: float) -> float:
    """An active coefficient, or zero where it is only round-off at a knot of the Lasso."""
    beta: float = state.beta[position]
    real = problem.curved or abs(beta) * problem.norms[unsigned(state.active[position])] > floor
    return beta if real else 0.0


@inner
def _hold_out(problem: Problem, state: State, rows: Indices, centre: bool, y: Vector) -> None:
    """Take rows out of the training set. Their responses go to y, in the order of `held`."""
    (n, p), count, held = problem.Z.shape, len(rows), state.held
    total, y[count] = held[count], 0.0
    for j in range(p):
        total[j] = 0.0
    share = centre / np.sqrt(n - count)
    for i in range(count):
        row = problem.Z[rows[i]]
        y[i] = problem.y[rows[i]]
        y[count] += share * y[i]
        for j in range(p):
            held[i, j] = row[j]
            total[j] += share * row[j]
    state.counts[HELD] = count + 1 if count else 0
    _copy(problem.zy, state.zy, p)
    _subtract_rows(state.zy, y, held, state.in_order, state.counts[HELD], 0, p)


@compiled
def trace_fold(
    problem: Problem,
    state: State,
    rows: Indices,
    centre: bool,
    levels: Vector,
    ridge_ratio: float,
    floor: float,
    path: Matrix,
    used: Indices,
    errors: Vector,
) -> tuple[int, int]:
    """The path without `rows`, and in `errors` its summed squared errors on them."""
    n, count = len(problem.y), len(rows)
    y, training_levels = np.empty(count + 1), np.empty(len(levels))
    for step in range(len(levels)):
        training_levels[step], errors[step] = levels[step] * ((n - count) / n), 0.0
    for j in range(len(used)):
        used[j] = False
    _hold_out(problem, state, rows, centre, y)
    outcome = _trace(problem, state, training_levels, ridge_ratio, floor, path, used)

    chosen, size, residuals = state.watched, 0, training_levels
    for j in range(len(used)):
        chosen[size] = j
        size += used[j]
    mean_row, to_mean, x = state.held[count], 1 / np.sqrt(n - count), state.watched_c
    for i in range(count):
        for k in range(size):
            x[k] = state.held[i, chosen[k]] + to_mean * mean_row[chosen[k]]
        for step in range(len(levels)):
            residuals[step] = y[i] + to_mean * y[count]
        _subtract_rows(residuals, x, path, chosen, size, 0, len(levels))
        for step in range(len(levels)):
            errors[step] += residuals[step] ** 2
    return outcome


@compiled
def next_knot(
    problem: Problem, state: State, level: float, floor: float, beta: Vector
) -> tuple[float, int]:
    """Move the Lasso to its next knot, or from a level of inf to its first, and fill `beta`."""
    status = SOLVED
    if level == np.inf:
        _copy(problem.zy, state.zy, len(beta))
        level = _start(problem, state, floor)
    else:
        start = level
        _watch(problem, state, 0.0)
        for _ in range(20 + 4 * len(beta)):
            size = state.counts[SIZE]
            level = _slide(problem, state, level, 0.0, floor)
            if level == 0 or (state.counts[SIZE] != size and level < start * (1 - 1e-12)):
                break
            if state.counts[SIZE] < size:  # columns refused as dependent may no longer be so
                _correlate(state)
                _watch(problem, state, 0.0)
        else:
            level *= 1 - 1e-9  # a cycle of ties: step past it, and let Newton sort it out
        _correlate(state)
        status = _settle(problem, state, level, 0.0, floor)
    for i in range(state.counts[SIZE]):
        beta[state.active[i]] = _coefficient(problem, state, i, floor)
    return level, status


def new_state(n: int, p: int, room: int, held_rows: int) -> State:
    """Workspace for an active set of up to `room` columns."""
    short, long = np.zeros((5, room)), np.zeros((5, p + 1))
    return State(
        counts=np.zeros(4, dtype=np.int64),
        active=np.zeros(room, dtype=np.int64),
        beta=short[0],
        pull=short[1],
        R=np.empty((room, room)),
        half_direction=short[2],
        direction=short[3],
        work=short[4],
        slot=np.arange(room),
        columns=np.empty((room, p)),
        is_active=long[0, :p],
        zy=long[1, :p],
        c=long[2, :p],
        watched=np.zeros(p + 1, dtype=np.int64),
        watched_columns=np.empty((room, p + 1)),
        watched_c=long[3],
        watched_rate=long[4],
        held=np.empty((held_rows + 1, p)),
        row_weights=np.empty(n + 1),
        in_order=np.arange(max(n + 1, room)),
    )
