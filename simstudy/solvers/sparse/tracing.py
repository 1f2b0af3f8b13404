"""The kernel that Python calls: a whole path on each training set, and its errors."""

from typing import NamedTuple

import numpy as np

from simstudy.core.arrays import Indices, Matrix, Vector
from simstudy.solvers.compiler import compiled, inner
from simstudy.solvers.simd.lanes import LANES, load, plus_product, spread, store
from simstudy.solvers.simd.pointers import aligned, as_pointers
from simstudy.solvers.simd.products import subtract_tile
from simstudy.solvers.sparse import dual_newton, homotopy
from simstudy.solvers.sparse.active_set import correlate, refactor
from simstudy.solvers.sparse.newton import allowance, any_violates, is_stationary, rounding, settle
from simstudy.solvers.sparse.working_set import hold_out
from simstudy.solvers.sparse.workspace import (
    CROWDED,
    DUAL,
    FAR,
    SIZE,
    SOLVED,
    STUCK,
    TRAINING,
    USED,
    Workspace,
)

BATCH = 32  # held-out rows that are predicted at once
LOST = 2e-13  # the round-off in c, as a share of the level that zeroes β
NEGLIGIBLE = 5e-9  # round-off in c, as a share of the penalty
SMALL_PIVOT = 1e-3  # as a share of its column's norm


class Trace(NamedTuple):
    """A path, a row for each column that it uses, and its errors on each fold."""

    steps: int
    levels: Vector
    top: float  # about the least level that zeroes β
    used: Indices  # each row's column
    row_of: Indices  # each column's row, or −1
    path: Matrix  # (used, steps)
    held: Matrix  # (used, BATCH)
    residuals: Matrix  # (BATCH, steps)
    errors: Matrix  # (folds, steps)


def new_trace(levels: Vector, top: float, p: int, folds: int) -> Trace:
    steps, (used, row_of) = len(levels), np.full((2, p), -1)
    block = aligned(p + BATCH + folds, steps, zeroed=False)
    block[p:] = 0
    path, residuals, errors = block[:p], block[p : p + BATCH], block[p + BATCH :]
    return Trace(steps, levels, top, used, row_of, path, np.empty((p, BATCH)), residuals, errors)


@compiled
def trace_folds(workspace: Workspace, result: Trace, rows: Indices, ends: Indices) -> bool:
    """For each fold, rows[start:end], the path without it. Returns whether all are certified."""
    w, trace, start = as_pointers(workspace), as_pointers(result), 0
    for fold, end in enumerate(ends):
        held = as_pointers(rows[start:end])
        hold_out(w, held, end - start)
        if _descend(w, trace) != SOLVED:
            return False
        _add_errors(w, trace, held, end - start, trace.errors[fold])
        start = end
    return True


@inner
def _descend(w: Workspace, trace: Trace) -> int:
    """Record the path on the training set, whose levels are in proportion to its rows."""
    problem, share = w.problem, w.counts[TRAINING] / w.problem.n
    for j in range(problem.p):
        trace.row_of[j] = -1
    w.counts[USED], level, before, step, status = 0, np.inf, np.inf, 0, SOLVED
    while step < trace.steps:
        target, smallest = share * trace.levels[step], 1e-9 * min(level, trace.top)
        while level > target and not (w.counts[DUAL] and _pull_is_lost(w, level, trace.top)):
            # Short stages keep the working set small and Newton's start good.
            short = max(target, min(level * (0.35 if problem.ridge_ratio else 0.8), trace.top))
            stage = short if short > smallest or w.counts[DUAL] else target
            ahead = stage * max(2 * stage / level - 1, 0.6)  # the strong rule, for a like stage
            if w.counts[DUAL]:
                dual_newton.predict(w, before, level, stage)
            else:
                status = _move(w, level, stage, ahead)
                if status == CROWDED and problem.ridge_ratio:
                    stage = short
                    dual_newton.take_over(w, stage)
            if w.counts[DUAL]:
                status = dual_newton.settle_dual(w, stage, ahead)
            if status != SOLVED:
                return status
            before, level = level, stage
        last = step if problem.screened or problem.ridge_ratio else _glide(w, trace, share, step)
        if not _is_accurate(w, share * trace.levels[last]):
            return STUCK
        _record(w, trace, share, step, last)
        level, step = (share * trace.levels[last] if last > step else level), last + 1
    return SOLVED


@inner
def _glide(w: Workspace, trace: Trace, share: float, step: int) -> int:
    """Move to the last step before the next knot. What holds at both ends holds between."""
    level, last = share * trace.levels[step], step
    knot = level - homotopy.next_event(w, level, 0.0)[0]
    while last + 1 < trace.steps and share * trace.levels[last + 1] > max(knot, 1e-6 * level):
        last += 1
    if last > step:
        end = share * trace.levels[last]
        homotopy.advance(w, level - end)
        correlate(w)
        noise = allowance(w, rounding(w), 0)
        if is_stationary(w, end, noise) and not any_violates(w, end, noise):
            return last
        homotopy.advance(w, end - level)
    return step


@inner
def _move(w: Workspace, level: float, stage: float, ahead: float) -> int:
    """From the solution at one level to the certified solution at a lower one."""
    if w.problem.ridge_ratio:
        refactor(w, w.problem.ridge_ratio * stage)
    elif level < np.inf:
        homotopy.slide(w, level, stage)
        correlate(w)
    return settle(w, stage, ahead)


@inner
def _pull_is_lost(w: Workspace, level: float, top: float) -> bool:
    """Whether the penalty is below round-off, so that this solution serves every lower level."""
    if level > LOST * top:
        return False
    largest = 0.0
    for i in range(w.counts[SIZE]):
        largest = max(largest, abs(w.active.beta[i]))
    return level * (1 + w.problem.ridge_ratio * largest) <= LOST * top


@inner
def _is_accurate(w: Workspace, level: float) -> bool:
    """Whether the round-off in Z'Z is too small to matter to this solution.

    It matters to the fit where large coefficients cancel. On the whole sample the coefficients
    themselves are wanted, and a small pivot is enough to blur them.
    """
    problem, reach, sharpest = w.problem, FAR, 0.0
    for i in range(w.counts[SIZE]):
        norm = w.members.norms[w.active.place[i]]
        sharpest = max(sharpest, norm * w.factor.reciprocals[i])
        if w.active.pull[i]:
            reach = min(reach, abs(w.active.pull[i]) / norm)
    if w.counts[TRAINING] == problem.n and not problem.ridge_ratio and sharpest > 1 / SMALL_PIVOT:
        return False
    return rounding(w) <= problem.floor + NEGLIGIBLE * level * (reach if reach < FAR else 0.0)


@inner
def _least_coefficient(w: Workspace, position: int) -> float:
    """A smaller one is only round-off at a knot of the Lasso."""
    norm: float = w.members.norms[w.active.place[position]]
    return 0.0 if w.problem.ridge_ratio else w.problem.floor / norm


@inner
def _record(w: Workspace, trace: Trace, share: float, first: int, last: int) -> None:
    """β at the last step, and at the earlier ones on the same linear piece."""
    for i in range(w.counts[SIZE]):
        j = w.members.column[w.active.place[i]]
        row = trace.row_of[j]
        if row < 0:
            row = trace.row_of[j] = w.counts[USED]
            trace.used[row], w.counts[USED] = j, row + 1
            for start in range(0, trace.steps, LANES):
                store(trace.path[row], start, spread(0.0))
        end, slope, least = w.active.beta[i], w.active.direction[i], _least_coefficient(w, i)
        for step in range(first, last + 1):
            beta = end - slope * share * (trace.levels[step] - trace.levels[last])
            trace.path[row][step] = beta if abs(beta) > least else 0.0


@inner
def _add_errors(w: Workspace, trace: Trace, rows: Indices, count: int, errors: Vector) -> None:
    """The path's squared errors on these rows, which are centred as the training set is."""
    problem, totals, used, share = w.problem, w.fold.totals, w.counts[USED], 1 / w.counts[TRAINING]
    for first in range(0, count, BATCH):
        height = min(BATCH, count - first)
        for i in range(height + -height % LANES):
            row = rows[first + min(i, height - 1)]
            y = problem.y[row] + share * totals[problem.p]
            for step in range(0, trace.steps, LANES):
                store(trace.residuals[i], step, spread(y))
            for k in range(used):
                trace.held[k][i] = problem.Z[row][trace.used[k]] + share * totals[trace.used[k]]
        for step in range(0, trace.steps, LANES):
            for i in range(0, height, LANES):
                subtract_tile(trace.residuals, trace.held, trace.path, used, i, step)
            squares = load(errors, step)
            for i in range(height):
                residuals = load(trace.residuals[i], step)
                squares = plus_product(squares, residuals, residuals)
            store(errors, step, squares)
