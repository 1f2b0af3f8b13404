"""The kernel that Python calls: a whole path on each training set, and its errors."""

import threading
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from simstudy.core.arrays import Indices, Matrix, Vector
from simstudy.solvers.compiler import in_place, inner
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
    SIZE,
    SMALL,
    SOLVED,
    TRAINING,
    USED,
    Workspace,
)

BATCH = 32  # held-out rows that are predicted at once
LAST_STAGE = 1e-9  # below this share of its start, a descent goes straight to its target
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
    """Memory for a path. A small problem has it only until this thread asks again."""
    steps = len(levels)
    is_small = p <= SMALL and steps * (p + folds) <= 2**14
    arrays = (_reusable if is_small else _allocate)(steps, p, folds, threading.get_ident())
    arrays[-1].fill(0)
    return Trace(steps, levels, top, *arrays)


def _allocate(steps: int, p: int, folds: int, thread: int) -> tuple[Matrix, ...]:
    used, row_of = np.empty((2, p), np.int64)
    block = aligned(p + BATCH + folds, steps, zeroed=False)
    path, residuals, errors = block[:p], block[p : p + BATCH], block[p + BATCH :]
    return used, row_of, path, np.empty((p, BATCH)), residuals, errors


_reusable = lru_cache(maxsize=32)(_allocate)


@in_place
def trace_folds(
    workspace: Workspace, result: Trace, rows: Indices, ends: Indices, is_net: Literal[True] | None
) -> bool:
    """For each fold, rows[start:end], the path without it. Returns whether all are certified.

    `is_net` is None for the Lasso, for which numba then compiles none of the elastic net's code.
    """
    w, trace, start = as_pointers(workspace), as_pointers(result), 0
    for fold in range(len(ends)):
        held, count = as_pointers(rows[start:]), ends[fold] - start
        hold_out(w, held, count)
        for j in range(w.problem.p):
            trace.row_of[j] = -1
        w.counts[USED] = 0
        if not (_descend_lasso(w, trace) if is_net is None else _descend_net(w, trace)):
            return False
        _add_errors(w, trace, held, count, trace.errors[fold])
        start += count
    return True


@inner
def _descend_lasso(w: Workspace, trace: Trace) -> bool:
    """Record the path on the training set, whose levels are in proportion to its rows."""
    share, level, step = w.counts[TRAINING] / w.problem.n, np.inf, 0
    while step < trace.steps:
        target, smallest = share * trace.levels[step], LAST_STAGE * min(level, trace.top)
        while level > target:
            stage = _next_stage(level, target, 0.8, trace.top)
            stage = stage if stage > smallest else target
            if level < np.inf:
                homotopy.slide(w, level, stage)
                correlate(w)
            if settle(w, stage, _ahead(level, stage)) != SOLVED:
                return False
            level = stage
        last = step if w.problem.screened else _glide(w, trace, share, step)
        if not _record(w, trace, share, step, last):
            return False
        level, step = (share * trace.levels[last] if last > step else level), last + 1
    return True


@inner
def _descend_net(w: Workspace, trace: Trace) -> bool:
    """The same for the elastic net, which turns to its dual method once it is crowded."""
    share, level, before = w.counts[TRAINING] / w.problem.n, np.inf, np.inf
    for step in range(trace.steps):
        target, smallest = share * trace.levels[step], LAST_STAGE * min(level, trace.top)
        while level > target and not (w.counts[DUAL] and _pull_is_lost(w, level, trace.top)):
            short, status = _next_stage(level, target, 0.35, trace.top), SOLVED
            stage = short if short > smallest or w.counts[DUAL] else target
            if w.counts[DUAL]:
                dual_newton.predict(w, before, level, stage)
            else:
                refactor(w, w.problem.ridge_ratio * stage)
                status = settle(w, stage, _ahead(level, stage))
                if status == CROWDED:
                    stage = short
                    dual_newton.take_over(w, stage)
            if w.counts[DUAL]:
                status = dual_newton.settle_dual(w, stage, _ahead(level, stage))
            if status != SOLVED:
                return False
            before, level = level, stage
        if not _record(w, trace, share, step, step):
            return False
    return True


@inner
def _next_stage(level: float, target: float, ratio: float, top: float) -> float:
    """Short stages keep the working set small and Newton's start good."""
    return max(target, min(level * ratio, top))


@inner
def _ahead(level: float, stage: float) -> float:
    """A little past the next stage, if that is like this one."""
    return stage * max(1.2 * stage / level - 0.2, 0.6)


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
    problem, active, norms, reach = w.problem, w.active, w.members.norms, np.inf
    if w.counts[TRAINING] == problem.n and not problem.ridge_ratio:
        for i in range(w.counts[SIZE]):
            if SMALL_PIVOT * norms[active.place[i]] * w.factor.reciprocals[i] > 1:
                return False
    excess = rounding(w) - problem.floor
    if excess <= 0:
        return True
    for i in range(w.counts[SIZE]):
        if active.pull[i]:
            reach = min(reach, abs(active.pull[i]) / norms[active.place[i]])
    return bool(excess <= NEGLIGIBLE * level * reach < np.inf)


@inner
def _record(w: Workspace, trace: Trace, share: float, first: int, last: int) -> bool:
    """β at the last step, and at the earlier ones on the same linear piece, if it is accurate."""
    if not _is_accurate(w, share * trace.levels[last]):
        return False
    least = 0.0 if w.problem.ridge_ratio else w.problem.floor  # less is round-off at a knot
    for i in range(w.counts[SIZE]):
        j = w.members.column[w.active.place[i]]
        row = trace.row_of[j]
        if row < 0:
            row = trace.row_of[j] = w.counts[USED]
            trace.used[row], w.counts[USED] = j, row + 1
            for start in range(0, trace.steps, LANES):
                store(trace.path[row], start, spread(0.0))
        end, slope, norm = w.active.beta[i], w.active.direction[i], w.problem.norms[j]
        trace.path[row][last] = end if abs(end) * norm > least else 0.0
        for step in range(first, last):
            beta = end - slope * share * (trace.levels[step] - trace.levels[last])
            trace.path[row][step] = beta if abs(beta) * norm > least else 0.0
    return True


@inner
def _add_errors(w: Workspace, trace: Trace, rows: Indices, count: int, errors: Vector) -> None:
    """The path's squared errors on these rows, which are centred as the training set is."""
    problem, totals, used, share = w.problem, w.fold.totals, w.counts[USED], 1 / w.counts[TRAINING]
    table = trace.residuals
    for first in range(0, count, BATCH):
        height = min(BATCH, count - first)
        for i in range(height + -height % LANES):
            row = rows[first + min(i, height - 1)]
            y = problem.y[row] + share * totals[problem.p]
            for step in range(0, trace.steps, LANES):
                store(table[i], step, spread(y))
            for k in range(used):
                trace.held[k][i] = problem.Z[row][trace.used[k]] + share * totals[trace.used[k]]
        for step in range(0, trace.steps, LANES):
            for i in range(0, height, LANES):
                subtract_tile(table, table, trace.held, trace.path, used, i, step)
            squares = load(errors, step)
            for i in range(height):
                residuals = load(table[i], step)
                squares = plus_product(squares, residuals, residuals)
            store(errors, step, squares)
