"""What the kernels work on. They see each array as a pointer, so sizes are fields of their own."""

from typing import NamedTuple

import numpy as np

from simstudy.core.arrays import Indices, Matrix, Vector
from simstudy.solvers.simd.cholesky import Factor
from simstudy.solvers.simd.lanes import LANES
from simstudy.solvers.simd.pointers import aligned

SOLVED, CROWDED, STUCK = 0, 1, 2  # CROWDED: the active set has outgrown its room
RELATIVE_TOLERANCE = 1e-10  # on the conditions, as a share of the penalty
FAR = 1e300  # added to a bound, to put it out of reach
ROUGH_NORM = 32_000.0  # no entry of a column with this norm overflows a 16-bit integer
CHUNK = 128  # held-out rows that are worked on at once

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
    gram: Matrix  # Z'Z, unless `screened`
    screened: bool
    centred: bool
    ridge_ratio: float  # ridge / level
    floor: float  # cⱼ is known no better than this times the norm of column j


class Members(NamedTuple):
    """The working set. Its arrays are indexed by a member's place, and are of the training rows."""

    column: Indices  # in Z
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

    rough: Matrix  # Z in 16-bit integers, each column scaled to ROUGH_NORM
    columns: Matrix  # each member's column on the training rows, centred
    rows: Indices  # of the training set
    fresh: Indices  # the places that have just changed hands
    rough_residual: Vector
    rough_c: Vector
    rough_zeros: Vector
    reach: Vector  # wⱼ / normⱼ, or inf for a member
    margins: Vector  # negative for the columns that are about to reach their bound
    gaps: Vector  # by place: how far each member is from its bound
    y: Vector
    residual: Vector
    work: Vector


class Dual(NamedTuple):
    hessian: Matrix  # Σ zⱼzⱼ' over the active columns
    residual: Vector
    earlier: Vector  # residual / level, at the level before
    step: Vector
    c: Vector  # by place, as are the next two
    change: Vector
    beta: Vector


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
    return 24 + size // 16


def new_workspace(problem: Problem, room: int) -> Workspace:
    n, p = problem.n, problem.p
    has_dual = problem.ridge_ratio > 0 and room < p
    in_gram = min(p, room + spare_places(room)) if problem.screened else p
    places = p if has_dual else in_gram
    side = max(room, n) if has_dual else room
    length = max(places, side, CHUNK)
    vectors = aligned(24, length)
    counts, column, place, fresh = np.zeros((4, length + LANES), np.int64)
    return Workspace(
        problem,
        room,
        counts,
        Members(column, aligned(in_gram + LANES, in_gram), *vectors[:7]),
        Active(place, *vectors[7:12]),
        Factor(aligned(side + LANES, side), *vectors[12:15]),
        _screen(problem, places, vectors[15], fresh) if problem.screened else _NO_SCREEN,
        Dual(aligned(n + LANES, n) if has_dual else NOTHING, *vectors[16:22]),
        Fold(np.empty(p + 1), NOTHING if problem.screened else aligned(CHUNK, p), vectors[22]),
        zeros=vectors[23],
        in_order=np.arange(CHUNK),
    )


def _screen(problem: Problem, places: int, gaps: Vector, fresh: Indices) -> Screen:
    n, p = problem.n, problem.p
    rough, scale = aligned(n, p, np.int16), ROUGH_NORM / np.maximum(problem.norms, 1e-300)
    np.multiply(problem.Z, scale, out=rough[:, :p], casting="unsafe")
    vectors = *aligned(3, max(n, p), np.float32), *aligned(2, p), gaps, *aligned(3, n)
    return Screen(rough, aligned(places + LANES, n), np.empty(n, np.int64), fresh, *vectors)


NOTHING, _ONE = np.zeros((1, 1)), np.ones(1)
_SMALLEST = Problem(1, 1, NOTHING, _ONE, _ONE, _ONE, _ONE, NOTHING, True, True, 0.0, 0.0)
_NO_SCREEN = _screen(_SMALLEST, 1, _ONE, np.zeros(1, np.int64))  # of the right types, never read
