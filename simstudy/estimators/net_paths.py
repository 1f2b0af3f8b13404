"""The elastic net's candidates: along a fixed ridge weight, or along a fixed ridge penalty."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np

from simstudy.core.arrays import Indices, Matrix, Vector
from simstudy.core.draws import Sample
from simstudy.core.fits import Curve
from simstudy.estimators.candidates import Criterion, LinearCandidates
from simstudy.estimators.grids import continued_downwards
from simstudy.estimators.paths import LassoCandidates, RidgeCandidates, sparse_path
from simstudy.estimators.scaling import Scaled
from simstudy.solvers.ridge_path import RidgePath
from simstudy.solvers.smoother import residual_shares
from simstudy.solvers.sparse.path import SparsePath

MOST_STACKED = 300  # columns, in a wide X: stacking a ridge term under it takes p² numbers


class NetCandidates(LinearCandidates):
    """Fits with an ℓ₁ and an ℓ₂ penalty, which are multiplied by 1 + ℓ₂/n if `rescale`.

    A subclass writes `ridge_terms`, `naive`, `default_grid` and `refitted`. `lasso` is the Lasso on
    the same sample.
    """

    def __init__(self, lasso: LassoCandidates, rescale: bool) -> None:
        super().__init__(lasso.sample)
        self.lasso, self.rescale = lasso, rescale

    @abstractmethod
    def ridge_terms(self, settings: Vector) -> Vector:
        """Return ℓ₂, the multiplier of ‖β‖₂², at each penalty."""

    @abstractmethod
    def naive(self, settings: Vector) -> Matrix:
        """Return the coefficients before they are rescaled."""

    @abstractmethod
    def default_grid(self) -> Vector: ...

    def search(self, criterion: Criterion, data: Sample) -> Curve:
        return continued_downwards(partial(criterion.score, self, data=data), self.default_grid())

    def solve(self, settings: Vector) -> Matrix:
        coef = self.naive(settings)
        return coef * self._gains(settings)[:, None] if self.rescale else coef

    def residual_df(self, settings: Vector) -> Vector:
        """Return n − df, where df is that of ridge on the selected columns."""
        supports, ridge_terms = self.coefficients(settings) != 0, self.ridge_terms(settings)
        df = np.empty(len(settings))
        for row, support in enumerate(supports):
            if row == 0 or (support != supports[row - 1]).any():
                d = self.spectrum.d_of(support)
            df[row] = len(d) - residual_shares(d, ridge_terms[row : row + 1]).sum()
        return np.asarray(self.spectrum.n - self.spectrum.centred - df * self._gains(settings))

    def _gains(self, settings: Vector) -> Vector:
        return np.asarray(1 + self.rescale * self.ridge_terms(settings) / self.spectrum.n)


class FixedWeight(NetCandidates):
    """The elastic net at a ridge weight above zero, which applies to y/`unit`.

    Its settings are penalties on y itself, where the ridge weight comes to `ridge_weight`.
    """

    def __init__(
        self, lasso: LassoCandidates, rescale: bool, weight: float, unit: float = 1.0
    ) -> None:
        super().__init__(lasso, rescale)
        self.weight, self.unit = weight, unit
        self.stretch = weight + (1 - weight) * unit if unit != 1 else 1.0  # of penalties on y
        self.ridge_weight = weight / self.stretch

    @cached_property
    def path(self) -> SparsePath:
        sample = self.sample
        in_units = Scaled(sample.columns, sample.Y / self.unit, sample.mean_y, sample.clusters)
        return sparse_path(in_units, self.weight, None, self.lasso.many_fits)

    @cached_property
    def ridge(self) -> RidgePath:
        return RidgePath(self.spectrum, self.sample.y)

    def ridge_terms(self, settings: Vector) -> Vector:
        return settings * self.ridge_weight

    def default_grid(self) -> Vector:
        if self.weight == 1:
            return self.ridge.default_grid()
        return self.lasso.lengthened(self.path.default_grid() * self.stretch)

    def naive(self, settings: Vector) -> Matrix:
        if self.weight == 1 or settings[0] == 0:
            return self.ridge.polished(settings)
        return self.unit * self.path.coefficients(settings / self.stretch)

    def refitted(self, training: Scaled, settings: Vector) -> Matrix:
        same = FixedWeight(LassoCandidates(training), self.rescale, self.weight, self.unit)
        return same.solve(settings * (same.spectrum.n / self.spectrum.n))

    def fold_errors(self, settings: Vector, folds: Sequence[Indices]) -> Matrix:
        if self.rescale:
            return super().fold_errors(settings, folds)
        return self.unit**2 * self.path.fold_errors(settings / self.stretch, folds)


class FixedRidge(NetCandidates):
    """The elastic net at a fixed ℓ₂ above zero, whose settings are ℓ₁ (Zou and Hastie 2005)."""

    def __init__(self, lasso: LassoCandidates, rescale: bool, ridge_penalty: float) -> None:
        super().__init__(lasso, rescale)
        self.ridge_penalty = ridge_penalty

    def ridge_terms(self, settings: Vector) -> Vector:
        return np.full(len(settings), self.ridge_penalty)

    def default_grid(self) -> Vector:
        return self.lasso.default_grid()

    def naive(self, settings: Vector) -> Matrix:
        n, p, ridge = self.spectrum.n, self.spectrum.p, self.ridge_penalty
        if len(settings) == 1 or p > max(n, MOST_STACKED):
            return np.vstack([self._alone(penalty) for penalty in settings])
        # It is the Lasso on Z with √ℓ₂·I stacked under it.
        Z = np.vstack([self.spectrum.Z, np.sqrt(ridge) * np.eye(p)])
        y = np.append(self.sample.y, np.zeros(p))
        gram = self.spectrum.gram + ridge * np.eye(p)
        return SparsePath(Z, y, False, 0.0, None, gram).coefficients(settings)

    def refitted(self, training: Scaled, settings: Vector) -> Matrix:
        share = training.columns.spectrum.n / self.spectrum.n
        same = FixedRidge(LassoCandidates(training), self.rescale, share * self.ridge_penalty)
        return same.solve(share * settings)

    def _alone(self, penalty: float) -> Matrix:
        ridge, unit = self.ridge_penalty, self.sample.unit  # ℓ₁ has the units of y, and ℓ₂ has none
        same = FixedWeight(self.lasso, False, ridge / (ridge + penalty / unit), unit)
        return same.naive(np.array([penalty + ridge]))


class RidgeEnd(RidgeCandidates):
    """Ridge as the elastic net's end, solved to the same optimality conditions as the rest."""

    def __init__(self, sample: Scaled, among_others: bool) -> None:
        super().__init__(sample)
        self.selects = among_others  # a rule then counts its slopes, as it counts the others'

    def solve(self, settings: Vector) -> Matrix:
        return self.path.polished(settings)
