"""The elastic net when many columns are active: Newton's method on the residual.

The coefficients are a function of the residual r, β = soft(Z'r, level)/ridge, and r minimises
½‖r‖² − y'r + ½·ridge·‖β‖². That has one unknown for each row, however many columns are active.
"""

import numpy as np

from simstudy.core.arrays import Vector
from simstudy.solvers.compiler import inner
from simstudy.solvers.simd import cholesky
from simstudy.solvers.simd.lanes import LANES, load, plus_product, spread, store, times
from simstudy.solvers.simd.products import add_multiple, copy, dot, dot_rows, subtract_tile
from simstudy.solvers.sparse.active_set import DAMPING
from simstudy.solvers.sparse.newton import allowance, any_violates, is_stationary, rounding
from simstudy.solvers.sparse.working_set import find_residual, recruit
from simstudy.solvers.sparse.workspace import (
    DUAL,
    MEMBERS,
    MOVED,
    SIZE,
    SOLVED,
    STUCK,
    TRAINING,
    Workspace,
)

CLOSE = 1e-11  # the two residuals differ by round-off if no c moves by this share of the level


@inner
def take_over(w: Workspace, level: float) -> None:
    dual, m, count = w.dual, w.counts[TRAINING], w.counts[MEMBERS]
    find_residual(w)
    copy(w.screen.residual, dual.residual, m)
    dot_rows(dual.c, w.screen.columns, dual.residual, w.in_order, count, m)
    for i in range(m + -m % LANES):
        dual.earlier[i] = dual.residual[i] / level
    for j in range(count):
        dual.earlier_c[j], dual.signs[j], w.members.is_active[j] = dual.c[j] / level, 0.0, 0.0
    for i in range(m + LANES):
        copy(w.zeros, dual.hessian[i], m)
    copy(w.zeros, dual.pull, m)
    w.counts[DUAL] = 1


@inner
def predict(w: Workspace, before: float, level: float, stage: float) -> None:
    """A start for the next stage: residual / level, which fixes β, carried on in a line."""
    dual, share = w.dual, min((level - stage) / (before - level), 1.0)
    _carry_on(dual.residual, dual.earlier, w.counts[TRAINING], level, stage, share)
    _carry_on(dual.c, dual.earlier_c, w.counts[MEMBERS], level, stage, share)


@inner
def _carry_on(
    x: Vector, earlier: Vector, size: int, level: float, stage: float, share: float
) -> None:
    for i in range(0, size, LANES):
        ratio = times(load(x, i), spread(1 / level))
        back = times(load(earlier, i), spread(-stage * share))
        store(x, i, plus_product(back, spread(stage * (1 + share)), ratio))
        store(earlier, i, ratio)


@inner
def settle_dual(w: Workspace, level: float, ahead: float) -> int:
    """Reach the optimality conditions on every column, from the residual and its c."""
    dual, m, ridge = w.dual, w.counts[TRAINING], w.problem.ridge_ratio * level
    damped, refining = 0.0, False
    for attempt in range(200 + w.problem.p):
        count = w.counts[MEMBERS]
        if not refining:
            _threshold(w, level)
        if _take_piece(w) or attempt == 0:
            damped = _factorise(w, ridge)
        _find_step(w, level, damped, refining)
        on_the_piece = _stays_on_piece(w, level)
        length = 1.0 if on_the_piece else _best_length(w, level, damped)
        add_multiple(dual.residual, length, dual.step, m)
        add_multiple(dual.c, length, dual.change, count)
        refined, refining = refining, on_the_piece
        if not on_the_piece:
            continue
        _move_coefficients(w, ridge)
        if not refined and w.counts[TRAINING] == w.problem.n:
            continue  # the coefficients that a user sees get their last digits too
        noise = allowance(w, rounding(w), attempt)
        if _is_optimal(w, level, noise):
            if not recruit(w, level, ahead, noise):
                return SOLVED
            refining = False
    return STUCK


@inner
def _soft(c: float, level: float) -> float:
    return c - min(max(c, -level), level)


@inner
def _threshold(w: Workspace, level: float) -> None:
    scale = 1 / (w.problem.ridge_ratio * level)
    for j in range(w.counts[MEMBERS]):
        w.dual.beta[j] = scale * _soft(w.dual.c[j], level)


@inner
def _take_piece(w: Workspace) -> bool:
    """Give the Hessian and the pull the signs of β. Has the Hessian changed?"""
    dual, m, waiting, changed = w.dual, w.counts[TRAINING], 0, False
    for j in range(w.counts[MEMBERS]):
        sign, z = float((dual.beta[j] > 0) - (dual.beta[j] < 0)), w.screen.columns[j]
        if sign == dual.signs[j]:
            continue
        add_multiple(dual.pull, sign - dual.signs[j], z, m)
        change = abs(sign) - w.members.is_active[j]
        dual.signs[j], w.members.is_active[j] = sign, abs(sign)
        if change:
            for i in range(0, m, LANES):
                store(dual.moved[waiting], i, load(z, i))
                store(dual.signed[waiting], i, times(load(z, i), spread(-change)))
            waiting, changed = waiting + 1, True
            if waiting == MOVED:
                _update_hessian(w, waiting)
                waiting = 0
    if waiting:
        _update_hessian(w, waiting)
    return changed


@inner
def _update_hessian(w: Workspace, count: int) -> None:
    dual, m = w.dual, w.counts[TRAINING]
    for i in range(0, m, LANES):
        for j in range(i, m, LANES):
            subtract_tile(dual.hessian, dual.hessian, dual.signed, dual.moved, count, i, j)


@inner
def _factorise(w: Workspace, ridge: float) -> float:
    """Returns the ridge term that the factor holds."""
    hessian, m = w.dual.hessian, w.counts[TRAINING]
    for i in range(m):
        ridge = max(ridge, DAMPING * hessian[i][i])
    for i in range(0, m, LANES):
        store(w.factor.least, i, spread(ridge))
    cholesky.factorise(w.factor, hessian, ridge, m)
    return ridge


@inner
def _find_step(w: Workspace, level: float, damped: float, refining: bool) -> None:
    """Newton's step and the change in c along it.

    The first step on a piece goes straight to its minimum, which needs no pass over the columns.
    Later ones start from what β's own residual still lacks, and so shed the round-off.
    """
    dual, m, count = w.dual, w.counts[TRAINING], w.counts[MEMBERS]
    step, ridge = dual.step, w.problem.ridge_ratio * level
    copy(w.zeros, step, m)
    if refining:
        add_multiple(step, ridge, dual.lack, m)
    else:
        add_multiple(step, ridge, w.screen.y, m)
        add_multiple(step, level, dual.pull, m)
        add_multiple(step, damped - ridge, dual.residual, m)
    cholesky.solve_transposed(w.factor, step, m)
    cholesky.solve(w.factor, step, m)
    dot_rows(dual.change, w.screen.columns, step, w.in_order, count, m)
    if not refining:
        add_multiple(step, -1.0, dual.residual, m)
        add_multiple(dual.change, -1.0, dual.c, count)


@inner
def _move_coefficients(w: Workspace, ridge: float) -> None:
    """Take β along a whole step, which is finer than thresholding, and find its own residual."""
    dual, active, size, inverse = w.dual, w.active, 0, 1 / ridge
    for j in range(w.counts[MEMBERS]):
        beta = dual.beta[j] = dual.beta[j] + w.members.is_active[j] * dual.change[j] * inverse
        active.place[size], active.beta[size], active.pull[size] = j, beta, np.copysign(1.0, beta)
        size += beta != 0
    w.counts[SIZE] = size
    find_residual(w)
    copy(w.screen.residual, dual.lack, w.counts[TRAINING])
    add_multiple(dual.lack, -1.0, dual.residual, w.counts[TRAINING])


@inner
def _is_optimal(w: Workspace, level: float, noise: float) -> bool:
    """Whether the members meet their conditions. If the two residuals agree, so do their c."""
    dual, m, count = w.dual, w.counts[TRAINING], w.counts[MEMBERS]
    if np.sqrt(dot(dual.lack, dual.lack, m)) * w.problem.longest <= CLOSE * level:
        copy(dual.c, w.members.c, count)
    else:
        dot_rows(w.members.c, w.screen.columns, w.screen.residual, w.in_order, count, m)
    return is_stationary(w, level, noise) and not any_violates(w, level, noise)


@inner
def _stays_on_piece(w: Workspace, level: float) -> bool:
    """Whether no sign changes along the step, which makes it exact."""
    dual, changes = w.dual, 0
    for j in range(w.counts[MEMBERS]):
        c, beta = dual.c[j] + dual.change[j], dual.beta[j]
        changes += ((c > level) != (beta > 0)) | ((c < -level) != (beta < 0))
    return changes == 0


@inner
def _best_length(w: Workspace, level: float, damped: float) -> float:
    """The minimum along a step. Backtracking would stop short of the same kink again and again."""
    c, change, scale = w.dual.c, w.dual.change, 1 / (w.problem.ridge_ratio * level)
    square, low, high, length = dot(w.dual.step, w.dual.step, w.counts[TRAINING]), 0.0, 1.0, 1.0
    first_slope = -scale * damped * square
    for j in range(w.counts[MEMBERS]):
        first_slope -= scale * w.members.is_active[j] * change[j] ** 2
    for _ in range(60):
        slope, bend = first_slope + length * square, square
        for j in range(w.counts[MEMBERS]):
            moved = _soft(c[j] + length * change[j], level)
            slope += scale * change[j] * (moved - _soft(c[j], level))
            bend += scale * change[j] ** 2 * (moved != 0)
        low, high = (length, high) if slope < 0 else (low, length)
        if low == high or abs(slope) <= 0.1 * abs(first_slope):
            break
        length -= slope / bend
        if not low < length < high:
            length = (low + high) / 2
    return length
