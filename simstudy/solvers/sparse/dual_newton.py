"""The elastic net when many columns are active: Newton's method on the residual.

The coefficients are a function of the residual r, β = soft(Z'r, level)/ridge, and r minimises
½‖r‖² − y'r + ½·ridge·‖β‖². That has one unknown for each row, however many columns are active.
"""

import numpy as np

from simstudy.solvers.compiler import inner
from simstudy.solvers.simd import cholesky
from simstudy.solvers.simd.lanes import LANES, load, plus_product, spread, store
from simstudy.solvers.simd.products import add_multiple, copy, dot, dot_rows
from simstudy.solvers.sparse.active_set import DAMPING
from simstudy.solvers.sparse.newton import allowance, any_violates, is_stationary, rounding
from simstudy.solvers.sparse.working_set import find_residual, recruit
from simstudy.solvers.sparse.workspace import (
    DUAL,
    MEMBERS,
    SIZE,
    SOLVED,
    STUCK,
    TRAINING,
    Workspace,
)


@inner
def take_over(w: Workspace, level: float) -> None:
    m = w.counts[TRAINING]
    find_residual(w)
    copy(w.screen.residual, w.dual.residual, m)
    for i in range(m):
        w.dual.earlier[i] = w.dual.residual[i] / level
    copy(w.zeros, w.members.is_active, w.counts[MEMBERS])
    for i in range(m + LANES):
        copy(w.zeros, w.dual.hessian[i], m)
    w.counts[DUAL] = 1


@inner
def predict(w: Workspace, before: float, level: float, stage: float) -> None:
    """A start for the next stage: residual / level, which fixes β, carried on in a line."""
    dual, share = w.dual, min((level - stage) / (before - level), 1.0)
    for i in range(w.counts[TRAINING]):
        ratio = dual.residual[i] / level
        dual.residual[i] = stage * (ratio + share * (ratio - dual.earlier[i]))
        dual.earlier[i] = ratio


@inner
def settle_dual(w: Workspace, level: float, ahead: float) -> int:
    dual, columns, m = w.dual, w.screen.columns, w.counts[TRAINING]
    ridge, restart, factorised = w.problem.ridge_ratio * level, True, False
    for attempt in range(200 + w.problem.p):
        count = w.counts[MEMBERS]
        if restart:
            dot_rows(dual.c, columns, dual.residual, 0, count, m)
            _threshold(w, level)
            restart = False
        if _take_piece(w) or not factorised:
            _factorise(w, ridge)
            factorised = True
        slope = _find_step(w, ridge)
        on_the_piece = _stays_on_piece(w, level)
        length = 1.0 if on_the_piece else _best_length(w, level, slope)
        add_multiple(dual.residual, length, dual.step, m)
        add_multiple(dual.c, length, dual.change, count)
        if not on_the_piece:
            _threshold(w, level)
            continue
        for j in range(count):  # finer than thresholding, which subtracts the level
            dual.beta[j] += w.members.is_active[j] * dual.change[j] / ridge
        factorised = not _take_piece(w)
        dot_rows(w.members.c, columns, w.screen.residual, 0, count, m)
        noise = allowance(w, rounding(w), attempt)
        if is_stationary(w, level, noise) and not any_violates(w, level, noise):
            if not recruit(w, level, ahead, noise):
                return SOLVED
            restart = True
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
    """Make the active set, the Hessian and the true residual those of β. Has the set changed?"""
    dual, active, is_active, m = w.dual, w.active, w.members.is_active, w.counts[TRAINING]
    size, changed = 0, False
    for j in range(w.counts[MEMBERS]):
        beta, z = dual.beta[j], w.screen.columns[j]
        active.place[size], active.beta[size], active.pull[size] = j, beta, np.copysign(1.0, beta)
        size += beta != 0
        change = (1.0 if beta else 0.0) - is_active[j]
        if change:
            is_active[j], changed = is_active[j] + change, True
            for i in range(m):
                row, multiple = dual.hessian[i], spread(change * z[i])
                for k in range(i - i % LANES, m, LANES):
                    store(row, k, plus_product(load(row, k), multiple, load(z, k)))
    w.counts[SIZE] = size
    find_residual(w)
    return changed


@inner
def _factorise(w: Workspace, ridge: float) -> None:
    hessian, R, m = w.dual.hessian, w.factor.R, w.counts[TRAINING]
    for i in range(m):
        ridge = max(ridge, DAMPING * hessian[i][i])
    for i in range(m):
        for k in range(i - i % LANES, m, LANES):
            store(R[i], k, load(hessian[i], k))
        R[i][i] += ridge
        w.factor.least[i] = ridge
    cholesky.factorise(w.factor, m)


@inner
def _find_step(w: Workspace, ridge: float) -> float:
    """Newton's step and the change in c along it. Returns the objective's slope that way."""
    dual, descent, m = w.dual, w.screen.work, w.counts[TRAINING]
    copy(w.screen.residual, descent, m)
    add_multiple(descent, -1.0, dual.residual, m)
    copy(w.zeros, dual.step, m)
    add_multiple(dual.step, ridge, descent, m)
    cholesky.solve_transposed(w.factor, dual.step, m)
    cholesky.solve(w.factor, dual.step, m)
    dot_rows(dual.change, w.screen.columns, dual.step, 0, w.counts[MEMBERS], m)
    return -dot(descent, dual.step, m)


@inner
def _stays_on_piece(w: Workspace, level: float) -> bool:
    """Whether no sign changes along the step, which makes it exact."""
    dual, changes = w.dual, 0
    for j in range(w.counts[MEMBERS]):
        c, beta = dual.c[j] + dual.change[j], dual.beta[j]
        changes += ((c > level) != (beta > 0)) | ((c < -level) != (beta < 0))
    return changes == 0


@inner
def _best_length(w: Workspace, level: float, first_slope: float) -> float:
    """The minimum along a step. Backtracking would stop short of the same kink again and again."""
    c, change, scale = w.dual.c, w.dual.change, 1 / (w.problem.ridge_ratio * level)
    square, low, high, length = dot(w.dual.step, w.dual.step, w.counts[TRAINING]), 0.0, 1.0, 1.0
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
