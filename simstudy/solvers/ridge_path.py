"""Ridge regression of one response, as a function of the penalty."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from simstudy.core.arrays import Indices, Matrix, Vector, squared_norms
from simstudy.solvers.compiler import compiled
from simstudy.solvers.folds import split
from simstudy.solvers.smoother import Span, residual_shares
from simstudy.solvers.spectrum import Spectrum

# A training set's singular values and their squares, and the held-out rows in chunks.
RidgeFold = tuple[Vector, Vector, list[tuple[Matrix, Vector]]]
SMALL = 2000  # entries of U, up to which one loop beats a series of matrix products


class RidgePath:
    """Minimises ‖y − Zβ‖² + penalty·‖β‖², where y is centred if Z is."""

    def __init__(self, spectrum: Spectrum, y: Vector, clusters: Indices | None = None) -> None:
        self.spectrum, self.y, self.clusters = spectrum, y, clusters
        self._folds: dict[bytes, RidgeFold] = {}

    @cached_property
    def span(self) -> Span:
        return Span(self.spectrum.U, self.spectrum.centred, self.clusters)

    def default_grid(self) -> Vector:
        """Dense where the spectrum makes the fit change, then out to where it no longer does."""
        d = self.spectrum.d.tolist() or [1.0]
        high, low = float(np.log10(max(d) ** 2)) + 2, float(np.log10(min(d) ** 2)) - 2
        count = max(80, int(6 * (high - low)))
        body = high + np.arange(count - 1) * ((low - high) / (count - 1))
        grid: Vector = 10 ** np.concatenate([high + _TAIL[7::-1], body, [low], low - _TAIL])
        return grid

    def coefficients(self, penalties: Vector) -> Matrix:
        return self.spectrum.along_path(self.y, penalties)

    def polished(self, penalties: Vector) -> Matrix:
        """The coefficients after a Newton step, which leaves only round-off in the gradient."""
        Z, V, coef = self.spectrum.Z, self.spectrum.V, self.coefficients(penalties)
        gradient = (self.y - coef @ Z.T) @ Z - penalties[:, None] * coef
        coef += gradient @ V / (self.spectrum.d**2 + penalties[:, None]) @ V.T
        return coef

    def df(self, penalties: Vector) -> Vector:
        """Effective degrees of freedom, the intercept included."""
        fitted: Vector = (1 - residual_shares(self.spectrum.d, penalties)).sum(axis=1)
        return fitted + self.spectrum.centred

    def leave_one_out(self, penalties: Vector) -> Vector:
        """The sum of squared prediction errors."""
        span, d, total = self.span, self.spectrum.d, np.zeros(len(penalties))
        if self.clusters is None and 0 < span.U.size <= SMALL:
            U = np.ascontiguousarray(span.U)
            _add_left_out(U, d, *self._parts, span.outside, penalties, total)
            return total
        shares = residual_shares(d, penalties)
        for _, errors in span.left_out_errors(self.y[None], shares):
            total += squared_norms(errors.T)
        return total

    def residual_df(self, penalties: Vector) -> Vector:
        """n − df, formed with no subtraction, since it vanishes as a wide fit saturates."""
        d = self.spectrum.d
        left: Vector = residual_shares(d, penalties).sum(axis=1)
        return left + (len(self.y) - self.spectrum.centred - len(d))

    def ssr(self, penalties: Vector) -> Vector:
        inside, outside = self._parts
        ssr: Vector = squared_norms(inside * residual_shares(self.spectrum.d, penalties))
        return ssr + squared_norms(outside)

    def mallows(self, penalties: Vector) -> Vector:
        """SSR + 2σ̂²·df, with σ̂² from least squares."""
        freedom = len(self.y) - len(self.spectrum.d) - self.spectrum.centred
        variance = squared_norms(self._parts[1])[0] / freedom
        criterion: Vector = self.ssr(penalties) + 2 * variance * self.df(penalties)
        return criterion

    def fold_errors(self, penalties: Vector, folds: Sequence[Indices]) -> Matrix:
        """(folds, penalties): summed squared errors on the rows that each fold holds out."""
        table, column = np.zeros((len(folds), len(penalties))), penalties[:, None]
        for total, rows in zip(table, folds, strict=True):
            d, squares, chunks = self._fold(rows)
            gains = d / (squares + column * (1 - len(rows) / len(self.y)))
            for terms, y in chunks:
                total += squared_norms(y - gains @ terms)
        return table

    def tau(self, penalties: Vector) -> Vector:
        """‖β̂‖²."""
        d = self.spectrum.d
        return squared_norms(self._inside * d / (d**2 + penalties[:, None]))

    def penalty_for(self, tau: float) -> float:
        """The penalty whose fit has ‖β̂‖² = tau, or zero if least squares already obeys that."""
        if tau >= self.tau(np.zeros(1))[0]:
            return 0.0
        if tau == 0:
            return np.inf
        # 1/‖β̂‖ is concave in the penalty, so Newton's method climbs to the root from below.
        d, penalty, step = self.spectrum.d, 0.0, np.inf
        while step > 1e-15 * penalty:
            terms = (self._inside * d / (d**2 + penalty)) ** 2
            size = terms.sum()
            step = size / (terms / (d**2 + penalty)).sum() * (np.sqrt(size / tau) - 1)
            penalty += step
        return float(penalty)

    @cached_property
    def _parts(self) -> tuple[Matrix, Matrix]:
        return self.span.parts(self.y[None])

    @cached_property
    def _inside(self) -> Vector:
        return self.y @ self.spectrum.U

    @cached_property
    def _narrow(self) -> Matrix:
        """Z, turned so as to have no more columns than rows. Ridge's predictions are the same."""
        spectrum = self.spectrum
        return spectrum.U * spectrum.d if spectrum.wide else spectrum.Z

    def _fold(self, rows: Indices) -> RidgeFold:
        if (key := rows.tobytes()) not in self._folds:
            Z, y, held_Z, held_y = split(self._narrow, self.y, rows, self.spectrum.centred)
            training = Spectrum(Z, self.spectrum.centred)
            terms = (held_Z @ training.V) * (y @ training.U)
            starts = range(0, len(rows), 2048)
            chunks = [(terms[i : i + 2048].T, held_y[i : i + 2048]) for i in starts]
            self._folds[key] = training.d, training.d**2, chunks
        return self._folds[key]


@compiled
def _add_left_out(
    U: Matrix,
    d: Vector,
    inside: Matrix,
    outside: Matrix,
    slack: Vector,
    penalties: Vector,
    total: Vector,
) -> None:
    """Add up the squares of `Span.left_out_errors`, at the `residual_shares` of each penalty."""
    count, floor = len(total), np.inf
    for j in range(len(d)):
        floor = min(floor, 1e-30 * d[j] ** 2)
    shares, residuals, slacks = np.empty((len(d), count)), np.empty(count), np.empty(count)
    for j in range(len(d)):
        for k in range(count):
            penalty = max(penalties[k], floor)
            shares[j, k] = penalty / (d[j] ** 2 + penalty)
    for i in range(len(U)):
        for k in range(count):
            residuals[k], slacks[k] = outside[0, i], slack[i]
        for j in range(len(shares)):
            fitted, leverage = U[i, j] * inside[0, j], U[i, j] ** 2
            for k in range(count):
                residuals[k] += fitted * shares[j, k]
                slacks[k] += leverage * shares[j, k]
        for k in range(count):
            total[k] += (residuals[k] / slacks[k]) ** 2


_TAIL = np.array([0.25, 0.5, 1, 1.5, 2, 2.5, 3, 4, 6, 8, 10, 12])  # decades beyond the body
