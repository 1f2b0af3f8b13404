"""The Lasso and elastic net at any penalties, on the scale of the package's one objective."""

import math
from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from simstudy.core.arrays import EPSILON, Indices, Matrix, Vector, squared_norms
from simstudy.solvers.compiler import in_place
from simstudy.solvers.folds import split
from simstudy.solvers.sparse.careful import CarefulPath
from simstudy.solvers.sparse.tracing import Trace, new_trace, trace_folds
from simstudy.solvers.sparse.workspace import NOTHING, USED, Problem, Workspace, new_workspace

GRID_SIZE = 100
FLOOR_TOLERANCE = 1e-13  # on the conditions, as a share of the penalty that zeroes β
_GRIDS = {d: 10 ** (np.arange(GRID_SIZE) * (-d / (GRID_SIZE - 1))) for d in (2, 4)}  # by decades
_NO_ROWS, _ONE_EMPTY_FOLD = np.empty(0, np.int64), np.zeros(1, np.int64)


class SparsePath:
    """Minimises ‖y − Zβ‖² + penalty·(ridge_weight·‖β‖² + (1 − ridge_weight)·Σ wⱼ|βⱼ|).

    Z is (n, p). If `centred`, Z and y have mean zero and each training set is centred again.
    Without `gram` (Z'Z), the columns are screened. Weights go with the Lasso only, and penalties
    must fall.
    """

    def __init__(
        self,
        Z: Matrix,
        y: Vector,
        centred: bool,
        ridge_weight: float = 0.0,
        weights: Vector | None = None,
        gram: Matrix | None = None,
    ) -> None:
        (n, p), Z, y = Z.shape, np.ascontiguousarray(Z), np.ascontiguousarray(y)
        self.level_per_penalty = (1 - ridge_weight) / 2
        zy, ridge_ratio = y.dot(Z), float(ridge_weight / self.level_per_penalty)
        weights = np.ones(p) if weights is None else weights
        norms = np.sqrt(squared_norms(Z.T) if gram is None else gram.diagonal())
        self._top, strongest, longest = _largest(zy, weights, norms)
        floor = FLOOR_TOLERANCE * strongest + 8 * EPSILON * math.sqrt(y.dot(y))
        self.problem = Problem(
            *(n, p, Z, y, zy, weights, norms, longest, NOTHING if gram is None else gram),
            *(gram is None, centred, ridge_ratio, floor),
        )
        # Where y is orthogonal to Z, a training set's path still begins above zero.
        self._start = max(self._top, floor * longest / EPSILON**0.5)
        self._workspaces: dict[int, Workspace] = {}

    def largest_penalty(self) -> float:
        """The least penalty at which every penalised coefficient is zero."""
        problem = self.problem
        if problem.weights.all():
            return self._top / self.level_per_penalty
        weights = np.where(problem.weights, problem.weights, np.inf)
        beyond = 2 * (problem.norms / weights).max() * np.linalg.norm(problem.y)
        (beta,) = self.coefficients(np.array([beyond / self.level_per_penalty]))
        c = np.abs((problem.y - problem.Z @ beta) @ problem.Z)
        c[c <= problem.floor * problem.norms] = 0.0
        return float((c / weights).max()) / self.level_per_penalty

    def default_grid(self) -> Vector:
        n, p = self.problem.Z.shape
        return (self.largest_penalty() or 1.0) * _GRIDS[2 if p >= n else 4]

    def coefficients(self, penalties: Vector) -> Matrix:
        """(penalties, p)."""
        levels = penalties * self.level_per_penalty
        if (traced := self._trace(levels, _NO_ROWS, _ONE_EMPTY_FOLD)) is None:
            return self._careful().solutions(levels, self.problem.ridge_ratio)
        (trace, used), coef = traced, np.zeros((len(levels), self.problem.p))
        coef.T[trace.used[:used]] = trace.path[:used, : len(levels)]
        return coef

    def fold_errors(self, penalties: Vector, folds: Sequence[Indices]) -> Matrix:
        """(folds, penalties): summed squared errors on the rows that each fold holds out."""
        levels = penalties * self.level_per_penalty
        ends = np.array(list(accumulate(map(len, folds))))
        if (traced := self._trace(levels, np.concatenate(folds), ends)) is None:
            return np.array([self._careful_errors(levels, rows) for rows in folds])
        return traced[0].errors[:, : len(levels)].copy()

    def knots(self, tau: float = np.inf) -> tuple[Vector, Matrix]:
        """The Lasso's penalties and coefficients at its knots, until Σ wⱼ|βⱼ| reaches tau."""
        levels, coef = self._careful().knots(tau)
        return levels / self.level_per_penalty, coef

    def constrained(self, tau: float) -> tuple[float, Vector]:
        """The penalty and coefficients of the Lasso with Σ wⱼ|βⱼ| = tau, or at its path's end."""
        penalties, coef = (part[-2:] for part in self.knots(tau))
        sizes = np.abs(coef) @ self.problem.weights
        if len(sizes) == 1 or tau >= sizes[-1]:
            return float(penalties[-1]), coef[-1]
        shares = np.array([sizes[1] - tau, tau - sizes[0]]) / (sizes[1] - sizes[0])
        return float(shares @ penalties), shares @ coef

    def _careful(self) -> CarefulPath:
        problem = self.problem
        return CarefulPath(problem.Z, problem.y, problem.weights, problem.norms)

    def _careful_errors(self, levels: Vector, held_out: Indices) -> Vector:
        problem = self.problem
        Z, y, held_Z, held_y = split(problem.Z, problem.y, held_out, problem.centred)
        path = CarefulPath(Z, y, problem.weights, problem.norms)
        coef = path.solutions(levels * (len(y) / problem.n), problem.ridge_ratio)
        return squared_norms(held_y - coef @ held_Z.T)

    def _trace(self, levels: Vector, rows: Indices, ends: Indices) -> tuple[Trace, int] | None:
        """With the number of columns that the last path uses; None if the kernel cannot do it."""
        room = self._room(levels[-1])
        workspace = self._workspaces.get(room) or new_workspace(self.problem, room)
        if self.problem.screened:  # its rough copy of Z is worth keeping
            self._workspaces[room] = workspace
        trace = new_trace(levels, self._start, self.problem.p, len(ends))
        is_net = self.problem.ridge_ratio > 0 or None
        certified = trace_folds(workspace, trace, rows, ends, is_net)
        return (trace, workspace.counts[USED]) if certified else None

    def _room(self, lowest_level: float) -> int:
        """The most active columns. Beyond them the elastic net turns to its dual method."""
        n, p, ratio = self.problem.n, self.problem.p, self.problem.ridge_ratio
        if ratio == 0 or not self.problem.screened:
            return p if ratio else min(p, n + 2)
        # The dual method divides by the ridge term, so with a small one it is a last resort.
        sound = ratio > 1e-3 and ratio * lowest_level > 1e-6 * self.problem.longest**2
        return min(p, 1 + 3 * n // 4 if sound else max(2 * n, 200))


@in_place
def _largest(zy: Vector, weights: Vector, norms: Vector) -> tuple[float, float, float]:
    """The largest |zⱼ'y| / wⱼ of a penalised column, |zⱼ'y| / ‖zⱼ‖, and ‖zⱼ‖."""
    top = strongest = longest = 0.0
    for j in range(len(zy)):
        top = max(top, abs(zy[j]) / weights[j] if weights[j] else 0.0)
        strongest = max(strongest, abs(zy[j]) / norms[j] if norms[j] else 0.0)
        longest = max(longest, norms[j])
    return top, strongest, longest
