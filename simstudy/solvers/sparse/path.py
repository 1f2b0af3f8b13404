"""The Lasso and elastic net at any penalties, on the scale of the package's one objective."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

import numpy as np

from simstudy.core.arrays import EPSILON, Indices, Matrix, Vector, squared_norms
from simstudy.core.errors import FitError
from simstudy.solvers.sparse.tracing import Trace, new_trace, next_knot, trace_folds
from simstudy.solvers.sparse.workspace import NOTHING, USED, Problem, Workspace, new_workspace
from simstudy.solvers.spectrum import Spectrum

GRID_SIZE = 100
FLOOR_TOLERANCE = 1e-13  # on the conditions, as a share of the penalty that zeroes β
MOST_KNOTS = 200  # for each column that could be active; a path with more is going in circles
_NO_ROWS = [np.empty(0, dtype=np.int64)]
_STUCK = "The solver could not certify its answer: the columns are too close to collinear."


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
        n, p = Z.shape
        self.level_per_penalty = (1 - ridge_weight) / 2
        zy, weights = y @ Z, np.ones(p) if weights is None else weights
        norms = np.sqrt(squared_norms(Z.T) if gram is None else gram.diagonal())
        strongest = (np.abs(zy) / np.maximum(norms, 1e-300)).max()
        self.problem = Problem(
            *(n, p, Z, y, zy, weights, norms),
            gram=NOTHING if gram is None else gram,
            screened=gram is None,
            centred=centred,
            ridge_ratio=ridge_weight / self.level_per_penalty,
            floor=float(FLOOR_TOLERANCE * strongest + 8 * EPSILON * np.sqrt(y @ y)),
        )
        self._top = float((np.abs(zy) / np.where(weights, weights, np.inf)).max())
        # Where y is orthogonal to Z, a training set's path still begins above zero.
        self._start = max(self._top, self.problem.floor * norms.max() / EPSILON**0.5)
        self._workspaces: dict[int, Workspace] = {}

    def largest_penalty(self) -> float:
        """The least penalty at which every penalised coefficient is zero."""
        if self.problem.weights.all():
            return self._top / self.level_per_penalty
        return next(self._knots())[0]

    def default_grid(self) -> Vector:
        n, p = self.problem.Z.shape
        decades = 2 if p >= n else 4
        top = self.largest_penalty() or 1.0
        return top * 10 ** (np.arange(GRID_SIZE) * (-decades / (GRID_SIZE - 1)))

    def coefficients(self, penalties: Vector) -> Matrix:
        """(penalties, p)."""
        trace, used = self._trace(penalties, _NO_ROWS)
        coef = np.zeros((len(penalties), self.problem.p))
        coef[:, trace.used[:used]] = trace.path[:used, : len(penalties)].T
        for row in np.flatnonzero(self._cancels(coef)):
            coef[row] = self._polished(coef[row], penalties[row] * self.level_per_penalty)
        return coef

    def fold_errors(self, penalties: Vector, folds: Sequence[Indices]) -> Matrix:
        """(folds, penalties): summed squared errors on the rows that each fold holds out."""
        return self._trace(penalties, folds)[0].errors[:, : len(penalties)]

    def knots(self, tau: float = np.inf) -> tuple[Vector, Matrix]:
        """The Lasso's penalties and coefficients at its knots, until Σ wⱼ|βⱼ| reaches tau."""
        penalties, coef = [], []
        for penalty, beta in self._knots():
            penalties.append(penalty)
            coef.append(beta)
            if np.abs(beta) @ self.problem.weights >= tau:
                break
        return np.array(penalties), np.array(coef)

    def _knots(self) -> Iterator[tuple[float, Vector]]:
        problem, workspace = self.problem, new_workspace(self.problem, self._room(0.0))
        reach = problem.norms / np.where(problem.weights, problem.weights, np.inf)
        level, first = float(2 * reach.max() * np.linalg.norm(problem.y)), True  # above every knot
        for _ in range(MOST_KNOTS * min(problem.n, problem.p)):
            beta = np.zeros(problem.p)
            level, certified = next_knot(workspace, level, first, beta)
            if not certified:
                raise FitError(_STUCK)
            first = False
            beta = self._polished(beta, level) if self._cancels(beta) else beta
            yield level / self.level_per_penalty, beta
            if level == 0:
                return
        raise FitError(_STUCK)

    def _cancels(self, coef: Matrix) -> Vector:
        """Whether the coefficients are so large that the round-off in Z'Z shows."""
        large: Vector = EPSILON * (np.abs(coef) @ self.problem.norms) > self.problem.floor
        return large

    def _polished(self, beta: Vector, level: float) -> Vector:
        """After a Newton step on the residuals themselves, if that brings the optimum closer."""
        Z, y, weights = self.problem.Z, self.problem.y, self.problem.weights
        ridge, active = self.problem.ridge_ratio * level, np.flatnonzero(beta)

        def misses(beta: Vector) -> Vector:
            c, bound = (y - Z @ beta) @ Z - ridge * beta, level * weights
            return np.asarray(c - np.where(beta, bound * np.sign(beta), c.clip(-bound, bound)))

        spectrum, gradient = Spectrum(Z[:, active], self.problem.centred), misses(beta)[active]
        inside, trials = gradient @ spectrum.V, np.tile(beta, (3, 1))
        trials[1:, active] += spectrum.V @ (inside / (spectrum.d**2 + ridge))
        if ridge > EPSILON * level:  # it alone bends the directions that Z does not see
            trials[2, active] += (gradient - spectrum.V @ inside) / ridge
        best: Vector = min(trials, key=lambda trial: np.abs(misses(trial)).max())
        return best

    def _trace(self, penalties: Vector, folds: Sequence[Indices]) -> tuple[Trace, int]:
        """With the number of columns that the last path uses."""
        levels = penalties * self.level_per_penalty
        if (room := self._room(levels[-1])) not in self._workspaces:
            self._workspaces[room] = new_workspace(self.problem, room)
        workspace = self._workspaces[room]
        trace = new_trace(levels, self._start, self.problem.p, len(folds))
        ends = np.array(list(accumulate(map(len, folds))))
        if not trace_folds(workspace, trace, np.concatenate(folds), ends):
            raise FitError(_STUCK)
        return trace, workspace.counts[USED]

    def _room(self, lowest_level: float) -> int:
        """The most active columns. Beyond them the elastic net turns to its dual method."""
        n, p, ratio = self.problem.n, self.problem.p, self.problem.ridge_ratio
        if ratio == 0 or not self.problem.screened:
            return p if ratio else min(p, n + 2)
        # The dual method divides by the ridge term, so with a small one it is a last resort.
        sound = ratio > 1e-3 and ratio * lowest_level > 1e-6 * self.problem.norms.max() ** 2
        return min(p, 1 + 3 * n // 4 if sound else max(2 * n, 200))
