"""The candidates of penalised regression: ridge, the Lasso and the elastic net, by penalty."""

from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np

from simstudy.core.arrays import Indices, Matrix, Vector, squared_norms
from simstudy.core.draws import Sample
from simstudy.core.fits import CoefficientPath, Curve
from simstudy.core.options import ListOf
from simstudy.estimators import grids
from simstudy.estimators.candidates import Criterion, LinearCandidates
from simstudy.estimators.scaling import Scaled, scaled
from simstudy.solvers.ridge_path import RidgePath
from simstudy.solvers.sparse.path import SparsePath


class RidgeCandidates(LinearCandidates):
    """Ridge regression at any penalty."""

    selects = False

    def __init__(self, sample: Scaled) -> None:
        super().__init__(sample)
        self.path = RidgePath(self.spectrum, sample.y, sample.clusters)

    def default_grid(self) -> Vector:
        return self.path.default_grid()

    def search(self, criterion: Criterion, data: Sample) -> Curve:
        return grids.refined(partial(criterion.score, self, data=data), self.default_grid())

    def solve(self, settings: Vector) -> Matrix:
        return self.path.coefficients(settings)

    def fold_errors(self, settings: Vector, folds: Sequence[Indices]) -> Matrix:
        return self.path.fold_errors(settings, folds)

    def sizes(self, settings: Vector) -> Vector:
        return np.full(len(settings), self.spectrum.p)

    def residual_df(self, settings: Vector) -> Vector:
        return self.path.residual_df(settings)

    def ssr(self, settings: Vector) -> Vector:
        return self.path.ssr(settings)


class LassoCandidates(LinearCandidates):
    """The Lasso at any penalty. Weights must be finite, and the sample has only their columns.

    The solver gets weights whose least positive one is 1, and penalties to match: the adaptive
    Lasso's weights can be of any size, as they have the units of 1/y.
    """

    def __init__(
        self,
        sample: Scaled,
        weights: Vector | None = None,
        *,
        even: bool = True,  # whether the columns are standardised
        many_fits: bool = True,
    ) -> None:
        super().__init__(sample)
        self.weights, self.even, self.many_fits = weights, even, many_fits
        self.unit = 1.0
        if weights is not None and weights.any():
            self.unit = float(weights[weights > 0].min())

    @cached_property
    def path(self) -> SparsePath:
        weights = None if self.weights is None else self.weights / self.unit
        return sparse_path(self.sample, 0.0, weights, self.many_fits)

    def default_grid(self) -> Vector:
        return self.lengthened(self.path.default_grid() / self.unit)

    def lengthened(self, grid: Vector) -> Vector:
        """Return the grid, made longer if some columns enter far later than others."""
        if self.even and self.weights is None:
            return grid
        reach = np.sqrt(squared_norms(self.spectrum.Z.T))
        if self.weights is not None:
            reach /= np.where(self.weights, self.weights, np.inf)
        reach = np.sort(reach[reach > 0])[-self.spectrum.n :]  # no more than n columns can enter
        return grids.lengthened(grid, reach[-1] / reach[0]) if len(reach) else grid

    def search(self, criterion: Criterion, data: Sample) -> Curve:
        score = partial(criterion.score, self, data=data)
        return grids.continued_downwards(score, self.default_grid())

    def solve(self, settings: Vector) -> Matrix:
        if settings[0] == 0 and len(self.spectrum.d) == self.spectrum.p:
            # Least squares is unique, and is found without squaring Z.
            return RidgePath(self.spectrum, self.sample.y).polished(settings)
        return self.path.coefficients(settings * self.unit)

    def refitted(self, training: Scaled, settings: Vector) -> Matrix:
        share = training.columns.spectrum.n / self.spectrum.n
        return LassoCandidates(training, self.weights).solve(share * settings)

    def fold_errors(self, settings: Vector, folds: Sequence[Indices]) -> Matrix:
        return self.path.fold_errors(settings * self.unit, folds)

    def constrained(self, tau: float) -> tuple[float, Vector]:
        """Return the penalty and the coefficients of the best fit with Σ wⱼ|βⱼ| ≤ tau."""
        penalty, coef = self.path.constrained(tau / self.unit)
        return penalty / self.unit, coef

    def as_path(self, penalties: Vector | None) -> CoefficientPath:
        """Return the fits at these penalties, or else at every knot, in the data's units."""
        if penalties is None:
            knots, coef = self.path.knots()
            penalties = knots / self.unit
            for k in range(1, len(penalties)):  # dividing can make neighbouring knots equal
                penalties[k] = min(penalties[k], np.nextafter(penalties[k - 1], 0))
        else:
            coef = self.solve(penalties)
        weights = np.ones(self.spectrum.p) if self.weights is None else self.weights
        return self.sample.path(penalties, coef, np.abs(coef) @ weights)


def ridge_candidates(data: Sample, intercept: bool, standardize: bool) -> RidgeCandidates:
    """Return the ridge fits that every estimator on these data shares."""
    key = "ridge", intercept, standardize
    return data.shared(key, lambda: RidgeCandidates(scaled(data, intercept, standardize)))


def lasso_candidates(
    data: Sample,
    intercept: bool,
    standardize: bool,
    weights: ListOf[float] | None = None,
    many_fits: bool = True,
) -> LassoCandidates:
    """Return the Lasso fits that every estimator on these data shares."""

    def compute() -> LassoCandidates:
        sample, finite = included(scaled(data, intercept, standardize), weights)
        return LassoCandidates(sample, finite, even=standardize, many_fits=many_fits)

    return data.shared(("lasso", intercept, standardize, weights, many_fits), compute)


def included(sample: Scaled, weights: ListOf[float] | None) -> tuple[Scaled, Vector | None]:
    """Return the sample and the weights without the columns whose weight is infinite."""
    if weights is None:
        return sample, None
    values = np.array(weights)
    kept = np.flatnonzero(values < np.inf)
    return sample if len(kept) == len(values) else sample.only(kept), values[kept]


def sparse_path(
    sample: Scaled, ridge_weight: float, weights: Vector | None, many_fits: bool
) -> SparsePath:
    spectrum = sample.columns.spectrum
    # All of Z'Z in one product beats screening, if a fair share will be needed.
    whole = spectrum.p <= min(150, 4 * spectrum.n) or (many_fits and spectrum.p <= spectrum.n)
    gram = spectrum.gram if whole else None
    return SparsePath(spectrum.Z, sample.y, spectrum.centred, ridge_weight, weights, gram)
