"""Following the Lasso's path, which is linear in the level between its knots."""

import numpy as np

from simstudy.solvers.compiler import inner
from simstudy.solvers.simd import cholesky
from simstudy.solvers.simd.lanes import LANES, any_exceeds, load, plus_product, spread, times
from simstudy.solvers.simd.products import add_multiple, copy, dot_rows, subtract_rows
from simstudy.solvers.sparse.active_set import enter, first_to_vanish, leave
from simstudy.solvers.sparse.workspace import CURRENT, FAR, MEMBERS, SIZE, Workspace


@inner
def next_event(w: Workspace, level: float, target: float) -> tuple[float, int, int]:
    """How far the level can fall, and the place that then enters or the position that leaves."""
    members, count = w.members, w.counts[MEMBERS]
    c, rate, entering = members.c, members.rate, -1
    if not w.counts[CURRENT]:
        _find_direction(w)
    leaving, length = first_to_vanish(w, w.active.direction, level - target)
    for start in range(0, count, LANES):
        ahead = plus_product(load(c, start), spread(length), load(rate, start))
        bounds = times(spread(level - length), load(members.weights, start))
        if not any_exceeds(
            ahead, plus_product(bounds, spread(FAR), load(members.is_active, start))
        ):
            continue
        for j in range(start, min(start + LANES, count)):
            weight, reached = members.weights[j], c[j] + length * rate[j]
            if abs(reached) > (level - length) * weight + FAR * members.is_active[j]:
                side = np.copysign(1.0, reached)
                gap, closing = max(level * weight - side * c[j], 0.0), weight + side * rate[j]
                # A column that would pass its bound by round-off alone stays out.
                passes = (level - target) * closing > gap + w.problem.floor * members.norms[j]
                if passes and closing > 1e-12 * weight > 0 and not members.is_barred[j]:
                    entering, leaving, length = j, -1, min(length, gap / closing)
    return length, entering, leaving


@inner
def _find_direction(w: Workspace) -> None:
    """The rates of change of β and of the inactive members' c, from the fewer rows of Z'Z."""
    members, active, size, count = w.members, w.active, w.counts[SIZE], w.counts[MEMBERS]
    copy(active.half_direction, active.direction, size)
    cholesky.solve(w.factor, active.direction, size)
    w.counts[CURRENT] = 1
    if 2 * size < count:
        rows = members.gram
        subtract_rows(members.rate, w.zeros, active.direction, rows, active.place, size, count)
        return
    by_place = active.work
    copy(w.zeros, by_place, count)
    for i in range(size):
        by_place[active.place[i]] = -active.direction[i]
    inactive = 0
    for j in range(count):
        members.rate[j], members.inactive[inactive] = 0.0, j
        inactive += not members.is_active[j]
    dot_rows(members.rate, members.gram, by_place, members.inactive, inactive, count)


@inner
def advance(w: Workspace, length: float) -> None:
    add_multiple(w.active.beta, length, w.active.direction, w.counts[SIZE])
    add_multiple(w.members.c, length, w.members.rate, w.counts[MEMBERS])


@inner
def turn(w: Workspace, level: float, entering: int, leaving: int) -> None:
    """Change the active set at a knot."""
    members, active = w.members, w.active
    if entering >= 0:
        sign = np.sign(members.c[entering])
        if w.counts[SIZE] == w.room or not enter(w, entering, sign, 0.0, False):
            members.is_barred[entering] = 1.0
    elif leaving >= 0:
        members.c[active.place[leaving]] = level * active.pull[leaving]
        leave(w, leaving)
        copy(w.zeros, members.is_barred, w.counts[MEMBERS])  # they may no longer be dependent


@inner
def slide(w: Workspace, level: float, target: float) -> None:
    for _ in range(20 + 4 * w.counts[MEMBERS]):  # ties can make the homotopy cycle
        length, entering, leaving = next_event(w, level, target)
        advance(w, length)
        if entering == leaving == -1:
            break
        level -= length
        turn(w, level, entering, leaving)
