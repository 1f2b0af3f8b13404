"""The certificate of optimality, and Newton's method on the active set until it holds."""

import numpy as np

from simstudy.core.arrays import EPSILON
from simstudy.solvers.compiler import inner
from simstudy.solvers.simd import cholesky
from simstudy.solvers.simd.products import add_multiple, copy
from simstudy.solvers.sparse.active_set import correlate, enter, first_to_vanish, leave
from simstudy.solvers.sparse.working_set import find_residual, recruit
from simstudy.solvers.sparse.workspace import (
    CROWDED,
    CURRENT,
    MEMBERS,
    RELATIVE_TOLERANCE,
    SIZE,
    SOLVED,
    STUCK,
    Workspace,
)

MOST_ROUND_OFF = 200.0  # in a sum, as a multiple of EPSILON times the size of its terms


@inner
def settle(w: Workspace, level: float, ahead: float) -> int:
    """Reach the optimality conditions on every column. The members' c must be current."""
    problem, ridge = w.problem, w.problem.ridge_ratio * level
    for attempt in range(100 + 20 * w.room):
        round_off = rounding(w)
        noise = allowance(w, round_off, attempt)
        if is_stationary(w, level, noise):
            if any_violates(w, level, noise):
                if w.counts[SIZE] == w.room:
                    return CROWDED
                _admit(w, level, noise, MOST_ROUND_OFF * round_off)
            else:
                if problem.screened:
                    find_residual(w)
                    if recruit(w, level, ahead, noise):
                        continue
                return SOLVED
        _step(w, level, ridge)
    return STUCK


@inner
def rounding(w: Workspace) -> float:
    """The round-off in Zβ."""
    mass = 0.0
    for i in range(w.counts[SIZE]):
        mass += abs(w.active.beta[i]) * w.members.norms[w.active.place[i]]
    return EPSILON * mass


@inner
def allowance(w: Workspace, round_off: float, attempt: int) -> float:
    """Dependent columns magnify the round-off in c, so this grows while the steps go on."""
    return w.problem.floor + min(0.5 * (1 + attempt), MOST_ROUND_OFF) * round_off


@inner
def is_stationary(w: Workspace, level: float, noise: float) -> bool:
    members, active, ridge = w.members, w.active, w.problem.ridge_ratio * level
    for i in range(w.counts[SIZE]):
        j, pull = active.place[i], level * active.pull[i]
        miss = abs(members.c[j] - ridge * active.beta[i] - pull)
        if not miss <= RELATIVE_TOLERANCE * abs(pull) + noise * members.norms[j]:
            return False
    return True


@inner
def _excess(w: Workspace, j: int, level: float, noise: float) -> float:
    bound = level * (1 + RELATIVE_TOLERANCE) * w.members.weights[j]
    return float(abs(w.members.c[j]) - bound - noise * w.members.norms[j])


@inner
def any_violates(w: Workspace, level: float, noise: float) -> bool:
    violations = 0
    for j in range(w.counts[MEMBERS]):
        violations += (_excess(w, j, level, noise) > 0) & (w.members.is_active[j] == 0)
    return violations > 0


@inner
def _admit(w: Workspace, level: float, noise: float, most_noise: float) -> None:
    """Enter the worst violator; with a ridge term to keep the factor sound, enter them all.

    The Lasso takes a dependent column only beyond `most_noise`: round-off must not cause a swap.
    """
    members, ridge, worst, most = w.members, w.problem.ridge_ratio * level, 0, 0.0
    for j in range(w.counts[MEMBERS]):
        if _excess(w, j, level, noise) > most and not members.is_active[j]:
            worst, most = j, _excess(w, j, level, noise)
    force = w.problem.ridge_ratio > 0 or _excess(w, worst, level, most_noise) > 0
    enter(w, worst, np.sign(members.c[worst]), ridge, force)
    for j in range(w.counts[MEMBERS]):
        violates = _excess(w, j, level, noise) > 0 and not members.is_active[j]
        if violates and ridge > 1e-6 * members.norms[j] ** 2 and w.counts[SIZE] < w.room:
            enter(w, j, np.sign(members.c[j]), ridge, False)


@inner
def _step(w: Workspace, level: float, ridge: float) -> None:
    """Minimise over the active set with its signs fixed, dropping what reaches zero."""
    active, c, step, travelled = w.active, w.members.c, w.active.direction, 0.0
    for i in range(w.counts[SIZE]):
        c[active.place[i]] -= ridge * active.beta[i] + level * active.pull[i]
    while True:
        size = w.counts[SIZE]
        for i in range(size):
            step[i] = (1 - travelled) * c[active.place[i]]
        cholesky.solve_transposed(w.factor, step, size)
        cholesky.solve(w.factor, step, size)
        leaving, length = first_to_vanish(w, step, 1.0)
        add_multiple(active.beta, length, step, size)
        if leaving < 0:
            break
        travelled += (1 - travelled) * length
        leave(w, leaving)
    copy(w.zeros, w.members.is_barred, w.counts[MEMBERS])
    w.counts[CURRENT] = 0
    correlate(w)
