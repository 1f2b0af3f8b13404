"""The Lasso and elastic net at any penalties, on the scale of the package's one objective."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from simstudy.core.arrays import EPSILON, Indices, Matrix, Vector, squared_norms
from simstudy.core.errors import FitError
from simstudy.solvers import active_set
from simstudy.solvers.dual_newton import dual_path
from simstudy.solvers.folds import split
from simstudy.solvers.spectrum import Spectrum

GRID_SIZE = 100
_NO_ROWS = np.empty(0, dtype=np.int64)
_STUCK = "The solver could not certify its answer: the columns are too close to collinear."


class SparsePath:
    """Minimises ‖y − Zβ‖² + penalty·(ridge_weight·‖β‖² + (1 − ridge_weight)·Σ wⱼ|βⱼ|).

    Z is (n, p). If `centred`, Z and y have mean zero and each training set is centred again.
    Without `gram` (Z'Z), its columns are computed as they are needed. Weights go with the Lasso
    only, and penalties must fall.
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
        if gram is None:
            gram, gram_row = np.empty((min(p, 4 * n), p)), np.full(p + 1, -1)
            gram_row[p] = 0
            norms = np.sqrt(squared_norms(Z.T))
        else:
            gram_row, norms = np.arange(p + 1), np.sqrt(gram.diagonal())
        weights = np.ones(p) if weights is None else weights
        self.problem = active_set.Problem(
            Z, y, weights, y @ Z, norms, gram, gram_row, ridge_weight > 0
        )
        self.centred = centred
        self.level_per_penalty = (1 - ridge_weight) / 2
        self.ridge_ratio = ridge_weight / self.level_per_penalty
        self.room = min(p, n + 2 if ridge_weight == 0 else max(2 * n, 200))
        strongest = (np.abs(self.problem.zy) / np.maximum(norms, 1e-300)).max()
        self.floor = float(active_set.FLOOR_TOLERANCE * strongest + 8 * EPSILON * np.sqrt(y @ y))

    def largest_penalty(self) -> float:
        """The least penalty at which every penalised coefficient is zero."""
        if self.problem.weights.all():
            level = (np.abs(self.problem.zy) / self.problem.weights).max()
            return float(level / self.level_per_penalty)
        return next(self._knots())[0]

    def default_grid(self) -> Vector:
        n, p = self.problem.Z.shape
        decades = 2 if p >= n else 4
        top = self.largest_penalty() or 1.0
        return top * 10 ** (np.arange(GRID_SIZE) * (-decades / (GRID_SIZE - 1)))

    def coefficients(self, penalties: Vector) -> Matrix:
        """(penalties, p)."""
        trace = self._tracer(penalties, 0)
        path, used, _, solved = trace(_NO_ROWS)
        coef = np.zeros((len(penalties), len(used)))
        coef[:, used] = path[used].T
        if solved < len(penalties):
            levels = penalties[solved:] * self.level_per_penalty
            coef[solved:] = list(dual_path(*self.problem[:2], levels, self.ridge_ratio))
        for row in np.flatnonzero(self._cancels(coef)):
            coef[row] = self._polished(coef[row], penalties[row] * self.level_per_penalty)
        return coef

    def fold_errors(self, penalties: Vector, folds: Sequence[Indices]) -> Matrix:
        """(folds, penalties): summed squared errors on the rows that each fold holds out."""
        trace = self._tracer(penalties, max(map(len, folds)))
        table = np.empty((len(folds), len(penalties)))
        for fold, rows in enumerate(folds):
            _, _, table[fold], solved = trace(rows)
            if solved < len(penalties):
                table[fold, solved:] = self._crowded_errors(penalties[solved:], rows)
        return table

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
        n, p = self.problem.Z.shape
        state, level = active_set.new_state(n, p, self.room, 0), np.inf
        while level > 0:
            beta = np.zeros(p)
            level, status = active_set.next_knot(self.problem, state, level, self.floor, beta)
            if status != active_set.SOLVED:
                raise FitError(_STUCK)
            beta = self._polished(beta, level) if self._cancels(beta) else beta
            yield level / self.level_per_penalty, beta

    def _cancels(self, coef: Matrix) -> Vector:
        """Whether the coefficients are so large that the round-off in Z'Z shows."""
        large: Vector = EPSILON * (np.abs(coef) @ self.problem.norms) > self.floor
        return large

    def _polished(self, beta: Vector, level: float) -> Vector:
        """After a Newton step on the residuals themselves, if that brings the optimum closer."""
        Z, y, weights = self.problem[:3]
        ridge, active = self.ridge_ratio * level, np.flatnonzero(beta)

        def misses(beta: Vector) -> Vector:
            c, bound = (y - Z @ beta) @ Z - ridge * beta, level * weights
            return np.asarray(c - np.where(beta, bound * np.sign(beta), c.clip(-bound, bound)))

        before, spectrum, trial = misses(beta), Spectrum(Z[:, active], self.centred), beta.copy()
        trial[active] += spectrum.V @ (before[active] @ spectrum.V / (spectrum.d**2 + ridge))
        return trial if np.abs(misses(trial)).max() < np.abs(before).max() else beta

    def _tracer(
        self, penalties: Vector, held_rows: int
    ) -> Callable[[Indices], tuple[Matrix, Indices, Vector, int]]:
        """A function from held-out rows to their path, which reuses one workspace."""
        n, p = self.problem.Z.shape
        state = active_set.new_state(n, p, self.room, held_rows)
        settings = self.centred, penalties * self.level_per_penalty, self.ridge_ratio, self.floor
        results = np.empty((p, len(penalties))), np.empty(p, dtype=bool), np.empty(len(penalties))

        def trace(rows: Indices) -> tuple[Matrix, Indices, Vector, int]:
            solved, status = active_set.trace_fold(self.problem, state, rows, *settings, *results)
            if status == active_set.STUCK or (
                status == active_set.CROWDED and not self.ridge_ratio
            ):
                raise FitError(_STUCK)
            return *results, solved

        return trace

    def _crowded_errors(self, penalties: Vector, rows: Indices) -> Vector:
        Z, y, held_Z, held_y = split(self.problem.Z, self.problem.y, rows, self.centred)
        levels = penalties * self.level_per_penalty * len(y) / len(self.problem.y)
        path = dual_path(Z, y, levels, self.ridge_ratio)
        return squared_norms(np.array([held_y - held_Z @ beta for beta in path]))
