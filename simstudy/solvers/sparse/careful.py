"""The Lasso and the elastic net from a QR factorisation, for columns that are nearly collinear.

Z'Z squares the condition number, so powers of an age or a year defeat the kernels long before they
defeat least squares. This method is slower, and never forms Z'Z.

With the active columns and their signs held fixed, the solution at a lower level is one least
squares fit. β and c move towards it in a straight line, until a coefficient reaches zero or another
column's c reaches its bound. So every point on the way is a weighted mean of accurate fits.
"""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import lapack, qr, qr_delete

from simstudy.core.arrays import EPSILON, Matrix, Vector
from simstudy.core.errors import FitError
from simstudy.solvers.sparse.workspace import RELATIVE_TOLERANCE

ROUND_OFF = 8 * EPSILON
TIED = 1e-12  # events that are this close, in proportion, happen at once
MOST_EVENTS = 200  # for each column that could be active; a path with more is going in circles
MOST_SURPLUS = 1000  # active columns beyond the number of rows, which only the elastic net has
STUCK = (
    "The solver could not certify its answer: the columns are too close to collinear. Use a larger"
    " penalty, or drop the columns that nearly repeat others."
)


class ActiveColumns:
    """QR of some of Z's columns. A ridge term is the rows diag(roots) under Z, with y = 0 there."""

    def __init__(self, Z: Matrix, y: Vector, roots: Vector, columns: list[int]) -> None:
        self.Z, self.roots, self.columns = Z, roots, columns
        self.y = np.concatenate([y, np.zeros(len(roots))])
        self._Q, self._R = np.empty((len(self.y), 0)), np.empty((0, 0))
        if columns:
            stacked = np.transpose([self._column(j) for j in columns])
            self._Q, self._R = map(np.asfortranarray, np.linalg.qr(stacked))

    def fit(self, pull: Vector) -> tuple[Vector, Vector]:
        """All p coefficients, if the residual is to have these products with the active columns.

        With them comes that residual. The second of the two rounds sheds the first's round-off.
        """
        Q, columns = self._Q[:, : len(self.columns)], np.array(self.columns, int)
        beta, held_back = np.zeros(self.Z.shape[1]), self.solve(pull, transposed=True)
        beta[columns] = self.solve(self.y @ Q - held_back)
        few = 8 * len(columns) < len(beta)
        fitted = self.Z[:, columns] @ beta[columns] if few else self.Z @ beta
        residual = self.y - np.concatenate([fitted, self.roots * beta[: len(self.roots)]])
        missed = residual @ Q - held_back
        beta[columns] += self.solve(missed)
        return beta, residual - Q @ missed

    def solve(self, x: Vector, transposed: bool = False) -> Vector:
        solved: Vector = (
            lapack.dtrtrs(self._R[:, : len(x)], x, trans=transposed)[0] if x.any() else x
        )
        return solved

    def parts(self, j: int) -> tuple[Vector, Vector]:
        """Column j's coordinates in the span of the active columns, and its part outside it."""
        Q, column = self._Q[:, : len(self.columns)], self._column(j)
        inside = column @ Q
        outside = column - Q @ inside
        missed = outside @ Q  # a second pass leaves only round-off
        return inside + missed, outside - Q @ missed

    def append(self, j: int, inside: Vector, outside: Vector) -> None:
        size, length = len(self.columns), np.sqrt(outside @ outside)
        if size == len(self._R):  # make room for many more
            Q, R, room = self._Q, self._R, min(2 * size + 16, self.Z.shape[1])
            self._Q, self._R = np.empty((room, len(Q))).T, np.zeros((room, room)).T
            self._Q[:, :size], self._R[:size, :size] = Q, R
        self._Q[:, size] = outside / length
        self._R[:size, size], self._R[size, size] = inside, length
        self.columns.append(j)

    def remove(self, j: int) -> None:
        position, size = self.columns.index(j), len(self.columns) - 1
        Q, R = self._Q[:, : size + 1], self._R[: size + 1, : size + 1]
        Q, R = qr_delete(Q, R, position, which="col", overwrite_qr=True, check_finite=False)
        self._Q[:, :size], self._R[:size, :size] = Q[:, :size], R[:size]
        self.columns.remove(j)

    def _column(self, j: int) -> Vector:
        return np.concatenate([self.Z[:, j], self.roots * (np.arange(len(self.roots)) == j)])


class CarefulPath:
    """A solution that moves down the levels. It starts at the least level that zeroes β.

    `norms` are those of the columns before any rows were held out, which set their round-off.
    """

    def __init__(self, Z: Matrix, y: Vector, weights: Vector, norms: Vector) -> None:
        (n, p), self.weights, self.norms = Z.shape, weights, norms
        self._size_of_y, self._dependent = np.sqrt(y @ y), max(n, 16) * EPSILON
        self._most_active = n + MOST_SURPLUS
        if n > p:  # p rows hold all that a fit depends on
            R = np.triu(lapack.dgeqrt(min(p + 1, 32), np.column_stack([Z, y]))[0][:p])
            Z, y = R[:, :p].copy(), R[:, p]
        self.Z, self.y, self.active = Z, y, ActiveColumns(Z, y, np.empty(0), [])
        self.signs = np.zeros(p)  # of the penalised active columns
        free = np.flatnonzero((weights == 0) & (norms > 0))
        if len(free):  # if some repeat others, pivoting keeps those that are least collinear
            for j in free[qr(Z[:, free] / norms[free], mode="r", pivoting=True)[1]].tolist():
                self._enter(j, np.inf, 0.0)
        self.beta, self.c, excess, noise = self._aim(0.0)
        real = (excess > noise * norms) & (weights > 0)
        self.level = float((np.abs(self.c[real]) / weights[real]).max(initial=0.0))

    def knots(self, tau: float) -> tuple[Vector, Matrix]:
        """The Lasso's levels and coefficients at its knots, until Σ wⱼ|βⱼ| reaches tau."""
        passed, walk = [(self.level, self.beta)], self._walk(0.0)
        while self.level > 0 and np.abs(self.beta) @ self.weights < tau:
            next(walk)
            passed.append((self.level, self.beta))
        levels, coef = map(np.array, zip(*passed, strict=True))
        self._certify(levels, coef, 0.0)
        # A knot that was missed would leave a sign or a bound wrong half way along its piece.
        self._certify((levels[1:] + levels[:-1]) / 2, (coef[1:] + coef[:-1]) / 2, 0.0)
        return levels, coef

    def solutions(self, levels: Vector, ridge_ratio: float) -> Matrix:
        """(levels, p), where the levels fall."""
        coef = np.empty((len(levels), len(self.beta)))
        for row, level in zip(coef, levels, strict=True):
            if ridge_ratio:  # the last solution is then only a start, whose error the walk sheds
                roots = np.maximum(np.sqrt(ridge_ratio * level), ROUND_OFF * self.norms)
                self.active = ActiveColumns(self.Z, self.y, roots, self.active.columns)
            for _ in self._walk(level):
                pass
            row[:] = self.beta
        self._certify(levels, coef, ridge_ratio)
        return coef

    def _certify(self, levels: Vector, coef: Matrix, ridge_ratio: float) -> None:
        """Refuse coefficients that miss the optimality conditions by more than round-off."""
        c = (self.y - coef @ self.Z.T) @ self.Z - ridge_ratio * levels[:, None] * coef
        bounds = np.outer(levels, self.weights)
        misses = np.where(coef, np.abs(c - bounds * np.sign(coef)), np.abs(c) - bounds)
        norms = np.sqrt(self.norms**2 + ridge_ratio * levels[:, None])  # with the ridge's rows
        mass = np.maximum.accumulate((np.abs(coef) * norms).sum(axis=1))  # round-off is carried on
        noise = 4 * self._dependent * (self._size_of_y + mass)
        if not (misses <= RELATIVE_TOLERANCE * bounds + noise[:, None] * norms).all():
            raise FitError(STUCK)

    def _walk(self, target: float) -> Iterator[None]:
        """Move to the target level, with a pause after each straight piece."""
        if self.level <= target:
            return
        for _ in range(MOST_EVENTS * len(self.beta)):
            beta, c, excess, noise = self._aim(target)
            odds = self._odds(beta, c, excess)
            while odds[j := int(odds.argmin())] < np.inf:
                if self.signs[j] or self._enter(j, excess[j], noise):
                    break
                odds[j] = np.inf
            else:
                self.level, self.beta, self.c = target, beta, c
                yield
                return
            if odds[j] > 0:
                self._advance(odds[j], target, beta, c)
                yield
            if self.signs[j]:
                self.active.remove(j)
            self.signs[j] = 0.0 if self.signs[j] else np.sign(c[j])
            if len(self.active.columns) > self._most_active:
                break
        raise FitError(STUCK)

    def _aim(self, target: float) -> tuple[Vector, Vector, Vector, float]:
        """β and c at the target if no column were to enter or leave.

        With them come how far each inactive c would be beyond its bound, and the round-off in Zβ.
        """
        columns, bounds = np.array(self.active.columns, int), target * self.weights
        pull = (bounds * self.signs)[columns]
        beta, residual = self.active.fit(pull)
        norms = np.hypot(self.norms, self.active.roots) if len(self.active.roots) else self.norms
        sizes, length = np.abs(beta) * norms, np.sqrt(residual @ residual)
        noise = ROUND_OFF * (self._size_of_y + sizes.sum())
        beta[sizes <= noise] = 0.0
        c = residual[: len(self.y)] @ self.Z
        excess = np.abs(c) - bounds - ROUND_OFF * length * self.norms
        c[columns], excess[columns] = pull, 0.0
        return beta, c, excess * (length > noise), noise

    def _odds(self, beta: Vector, c: Vector, excess: Vector) -> Vector:
        """For each column that enters or leaves on the way: the way before that over the rest."""
        odds, bounds = np.full(len(beta), np.inf), self.level * self.weights
        slack = bounds - np.sign(c) * self.c
        np.divide(slack * (slack > TIED * bounds), excess, out=odds, where=excess > 0)
        np.divide(self.beta, -beta, out=odds, where=self.signs * beta < 0)
        return odds

    def _advance(self, odds: float, target: float, beta: Vector, c: Vector) -> None:
        blend = self.beta + odds * beta
        self.beta = np.where(np.abs(blend) > TIED * np.abs(self.beta), blend / (1 + odds), 0.0)
        self.c = (self.c + odds * c) / (1 + odds)
        level = (self.level + odds * target) / (1 + odds)
        self.level = float(min(level, np.nextafter(self.level, 0)))

    def _enter(self, j: int, excess: float, noise: float) -> bool:
        """Make column j active, unless it would add only round-off to the span or to the fit."""
        inside, outside = self.active.parts(j)
        length = np.sqrt(outside @ outside)
        terms = self.active.solve(inside) * self.norms[self.active.columns]
        if length <= self._dependent * np.sqrt(self.norms[j] ** 2 + terms @ terms):
            return False
        if excess <= noise * length:
            return False
        self.active.append(j, inside, outside)
        return True
