"""What the kernels work on. They see each array as a pointer, so sizes are fields of their own."""

import threading
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from simstudy.core.arrays import Indices, Matrix, Vector
from simstudy.solvers.simd.cholesky import Factor
from simstudy.solvers.simd.lanes import LANES
from simstudy.solvers.simd.pointers import aligned
from simstudy.solvers.simd.rough import Rough, rough_copy, rough_memory

SOLVED, CROWDED, STUCK = 0, 1, 2  # CROWDED: the active set has outgrown its room
RELATIVE_TOLERANCE = 1e-10  # on the conditions, as a share of the penalty
FAR = 1e300  # added to a bound, to put it out of reach
CHUNK = 128  # held-out rows that are worked on at once
SMALL = 64  # with no more columns than this, problems take turns at one workspace
MOVED = 16  # columns that join or leave the dual Hessian at once

# The places in `counts`: active columns, members of the working set, training rows, columns that
# the path has used, whether `direction` is up to date, and whether the dual method has taken over.
SIZE, MEMBERS, TRAINING, USED, CURRENT, DUAL = range(6)


class Problem(NamedTuple):
    n: int
    p: int
    Z: Matrix
    y: Vector
    zy: Vector  # Z'y
    weights: Vector
    norms: Vector  # of Z's columns
    longest: float  # of those norms
    gram: Matrix  # Z'Z, unless `screened`
    screened: bool
    centred: bool
    ridge_ratio: float  # ridge / level
    floor: float  # cⱼ is known no better than this times the norm of column j


class Members(NamedTuple):
    """The working set. Its arrays are indexed by a member's place, and are of the training rows."""

    column: Indices  # in Z
    inactive: Indices  # scratch, for a list of places
    gram: Matrix
    weights: Vector
    norms: Vector
    zy: Vector
    c: Vector
    rate: Vector  # c's rate of change as the level falls
    is_active: Vector  # 1 or 0
    is_barred: Vector  # from the homotopy, as dependent on the active columns


class Active(NamedTuple):
    """Indexed by position in the factor."""

    place: Indices
    beta: Vector
    pull: Vector  # wⱼ·sign(βⱼ)
    half_direction: Vector  # solves R'x = pull
    direction: Vector  # β's rate of change as the level falls
    work: Vector


class Screen(NamedTuple):
    """What a working set that is not all of Z needs."""

    rough: Rough  # a copy of Z
    transposed: Matrix  # Z', in the rows that `is_copied` marks
    is_copied: Vector  # 1 or 0
    columns: Matrix  # each member's column on the training rows, centred
    rows: Indices  # of the training set
    fresh: Indices  # the places that have just changed hands
    rough_c: Vector  # each column's product with `reference`, over its norm
    earlier_c: Vector  # c / norm at the pass before
    slopes: Vector  # the rate of change of that as the level falls
    reach: Vector  # wⱼ / normⱼ, or inf for a member
    margins: Vector  # negative for the columns that are about to reach their bound
    gaps: Vector  # by place: how far each member is from its bound
    y: Vector
    residual: Vector
    reference: Vector  # the residual at the last pass over the rough copy, scaled to length one
    work: Vector
    passed: Vector  # holds the level of `earlier_c`


class Dual(NamedTuple):
    hessian: Matrix  # Σ zⱼzⱼ' over the active columns
    moved: Matrix  # the columns that are joining or leaving that sum
    signed: Matrix  # the same, times −1 or 1
    pull: Vector  # Σ sign(βⱼ)·zⱼ
    residual: Vector
    earlier: Vector  # residual / level, at the level before
    lack: Vector  # y − Zβ − residual
    step: Vector
    c: Vector  # by place, as are the rest
    earlier_c: Vector
    change: Vector
    beta: Vector
    signs: Vector


class Fold(NamedTuple):
    totals: Vector  # of the held-out rows of Z, and last of y
    held: Matrix  # a chunk of those rows
    held_y: Vector


class Workspace(NamedTuple):
    problem: Problem
    room: int  # for active columns in the factor
    counts: Indices
    members: Members
    active: Active
    factor: Factor
    screen: Screen
    dual: Dual
    fold: Fold
    zeros: Vector
    in_order: Indices  # 0, 1, 2, …


def spare_places(size: int) -> int:
    """How many inactive members a screened working set keeps beside `size` active ones."""
    return 16 + size // 32


def new_workspace(problem: Problem, room: int) -> Workspace:
    """Zeroed memory for a problem. A small problem has it only until this thread asks again."""
    if problem.screened or problem.p > SMALL:
        return _allocate(problem, room)
    workspace, blocks = _reusable(problem.p, room, threading.get_ident())
    for block in blocks:
        block.fill(0)
    return Workspace(problem, *workspace[1:])


@lru_cache(maxsize=32)
def _reusable(p: int, room: int, thread: int) -> tuple[Workspace, list[Any]]:
    """Laying out dozens of arrays takes longer than solving a small problem does."""
    w = _allocate(_SMALLEST._replace(p=p, screened=False), room)
    return w, [part.base for part in (w.counts, w.zeros, w.members.gram, w.factor.R)]


def _allocate(problem: Problem, room: int) -> Workspace:
    n, p = problem.n, problem.p
    has_dual = problem.ridge_ratio > 0 and room < p
    in_gram = min(p, room + spare_places(room)) if problem.screened else p
    places = p if has_dual else in_gram
    side = max(room, n) if has_dual else room
    length = max(places, side) + LANES
    vectors = aligned(27, length)
    counts, column, inactive, place, fresh = np.zeros((5, length + LANES), np.int64)
    if problem.screened:
        rough = rough_copy(problem.Z, problem.norms)
        screen, held = _screen(rough, n, p, places, vectors[15], fresh), NOTHING
    else:
        screen, held = _NO_SCREEN, aligned(CHUNK, p)
    return Workspace(
        problem,
        room,
        counts,
        Members(column, inactive, aligned(in_gram + LANES, in_gram), *vectors[:7]),
        Active(place, *vectors[7:12]),
        Factor(aligned(side + LANES, side), *vectors[12:15]),
        screen,
        Dual(*(_dual_matrices(n) if has_dual else [NOTHING] * 3), *vectors[16:26]),
        Fold(np.empty(p + 1), held, np.empty(CHUNK)),
        zeros=vectors[26],
        in_order=np.arange(max(CHUNK, places)),
    )


def _dual_matrices(n: int) -> list[Matrix]:
    block = aligned(2 * MOVED + n + LANES, n)
    return [block[2 * MOVED :], block[:MOVED], block[MOVED : 2 * MOVED]]


def _screen(rough: Rough, n: int, p: int, places: int, gaps: Vector, fresh: Indices) -> Screen:
    copies = rough, np.empty((p, n)), np.zeros(p), aligned(places + LANES, n)
    vectors = *aligned(5, p), gaps, *aligned(5, n)
    return Screen(*copies, np.empty(n, np.int64), fresh, *vectors)


NOTHING, _ONE = np.zeros((1, 1)), np.ones(1)
_SMALLEST = Problem(1, 1, NOTHING, _ONE, _ONE, _ONE, _ONE, 1.0, NOTHING, True, True, 0.0, 0.0)
# Of the right types, and never read.
_NO_SCREEN = _screen(rough_memory(1, 1), 1, 1, 1, _ONE, np.zeros(1, np.int64))
