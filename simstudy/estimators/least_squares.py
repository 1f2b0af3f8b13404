"""Least squares: ordinary, of minimum norm, and on the columns that an oracle would choose."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from simstudy.core.arrays import Indices
from simstudy.core.draws import Regressors, Sample
from simstudy.core.errors import FitError, OptionError
from simstudy.core.fits import Fits
from simstudy.core.options import ListOf, Whole
from simstudy.core.truth import ExactError, RegressionTruth, Tail, Truth
from simstudy.core.weights import Identity, Weight
from simstudy.estimators.base import Estimator, Oracle
from simstudy.estimators.error_kinds import Errors
from simstudy.estimators.linear import Sandwich, conditional_error
from simstudy.estimators.scaling import Scaled, ScaledColumns, scaled, scaled_columns
from simstudy.solvers.smoother import ridge_smoother
from simstudy.theory import random_design
from simstudy.theory.approximation import best_approximation

_NO_SIGMA = (
    "no coefficient is zero, so it needs the noise level to choose its columns: have the DGP"
    " return Draw(..., sigma=)"
)


def least_squares(data: Scaled, errors: Errors, chosen: Indices | None = None) -> Fits:
    """Return the least-squares solution; if columns are collinear, the one of minimum norm."""
    if chosen is not None:
        data = data.only(chosen)
    spectrum = data.columns.spectrum
    sandwich = Sandwich(data, partial(ridge_smoother, spectrum, 0.0, data.clusters), errors)
    return data.fits(spectrum.solve(data.Y, 0.0), inference=sandwich)


@dataclass(frozen=True, kw_only=True)
class Ridgeless(Estimator):
    """Least squares of minimum norm, which is ridge in the limit as its penalty falls to zero.

    Among the β that minimise ‖y − a − Xβ‖², it takes the shortest, so it is defined for any p.

    Args:
        columns: Use only these columns, counting from 0. The others get a coefficient of zero.
        intercept: Whether to fit an intercept.
        standardize: Whether the norm is taken on columns scaled to variance 1. It matters only
            where the solution is not unique.
        errors: The standard errors: "robust" (the same as "hc3"), "hc0", "hc1", "hc2" or
            "homoskedastic". All but the last allow for clusters, if the data have them.

    Example:
        >>> import simstudy
        >>> simstudy.Ridgeless().fit([[0, 0, 0], [1, 1, 1]], [0, 6]).coef.round(2)
        array([2., 2., 2.])
    """

    columns: ListOf[Whole] | None = None
    intercept: bool = True
    standardize: bool = True
    errors: Errors = "robust"

    def takes_blocks(self, truth: Truth) -> bool:
        return True

    def obstacle(self, n: int, p: int) -> str | None:
        if self.columns and max(self.columns) >= p:
            raise OptionError("columns", f"counts from 0, so with p = {p} it must stay below {p}.")
        return None

    def fit_block(self, data: Sample) -> Fits:
        sample = scaled(data, self.intercept, self.standardize)
        if self.columns is not None:
            sample = Scaled(
                self._columns(data.regressors), sample.Y, sample.mean_y, sample.clusters
            )
        return least_squares(sample, self.errors)

    def exact(self, truth: Truth, weight: Weight) -> ExactError | None:
        assert isinstance(truth, RegressionTruth)
        if truth.redrawn and not self._unbiased(truth):  # its error then depends on β
            return None
        if truth.fixed and truth.fixed_noise:
            columns = self._columns(truth.fixed)
            smoother = ridge_smoother(columns.spectrum, 0.0, None)
            moments = conditional_error(
                columns, smoother, truth.fixed, truth.coef, truth.fixed_noise
            )
            return ExactError.from_root(*moments, weight)
        if not (truth.gaussian_x and truth.spherical_noise and truth.sigma is not None):
            return None
        rows, chosen = truth.n - self.intercept, self._chosen(truth.p)
        if len(chosen) < rows - 1:
            return random_design.least_squares_error(truth, truth.sigma, rows, chosen, weight)
        isotropic = isinstance(truth.weight, Identity) and isinstance(weight, Identity)
        if isotropic and not self.standardize and len(chosen) == truth.p > rows + 1:
            return random_design.interpolation_error(truth.coef, truth.sigma, rows)
        return None

    def tail(self, truth: Truth) -> Tail:
        tail, size = super().tail(truth), len(self._chosen(truth.p))
        if isinstance(truth, RegressionTruth) and truth.gaussian_x and size:
            moments = random_design.least_squares_moments(truth.n - self.intercept, size)
            return min(tail, Tail.of(moments))
        return tail

    def _unbiased(self, truth: RegressionTruth) -> bool:
        """Return whether it is unbiased whatever β is."""
        if self.columns is not None:
            return False
        if truth.fixed:
            return len(self._columns(truth.fixed).spectrum.d) == truth.p
        return truth.p < truth.n

    def _chosen(self, p: int) -> Indices:
        return np.arange(p) if self.columns is None else np.unique(np.array(self.columns, int))

    def _columns(self, regressors: Regressors) -> ScaledColumns:
        columns = scaled_columns(regressors, self.intercept, self.standardize)
        if self.columns is None:
            return columns
        key = "only", self.intercept, self.standardize, self.columns
        return regressors.shared(key, lambda: columns.only(self._chosen(len(columns.scale))))


@dataclass(frozen=True, kw_only=True)
class OLS(Ridgeless):
    """Ordinary least squares, which minimises ‖y − a − Xβ‖² and needs p < n.

    Collinear columns share their coefficient.

    Args:
        columns: Use only these columns, counting from 0. The others get a coefficient of zero.
        intercept: Whether to fit an intercept.
        standardize: Whether the norm is taken on columns scaled to variance 1. It matters only
            where the solution is not unique.
        errors: The standard errors: "robust" (the same as "hc3"), "hc0", "hc1", "hc2" or
            "homoskedastic". All but the last allow for clusters, if the data have them.

    Example:
        >>> import simstudy
        >>> fit = simstudy.OLS(errors="hc1").fit([0, 1, 2, 3], [1, 3, 4, 8])
        >>> print(f"{fit.coef[0]:.2f} ({fit.se[0]:.2f})")
        2.20 (0.36)
    """

    def obstacle(self, n: int, p: int) -> str | None:
        super().obstacle(n, p)
        size = len(self._chosen(p))
        return f"least squares needs p < n, but p = {size} and n = {n}" if size >= n else None


@dataclass(frozen=True, kw_only=True)
class OracleOLS(Oracle):
    """OLS on the columns whose true coefficient is not zero. It runs in studies only.

    When no coefficient is zero, it takes the k largest, with the k that minimises its own risk.
    That needs the noise level σ, so it is skipped on a DGP that does not give it.

    Args:
        intercept: Whether to fit an intercept.
        errors: The standard errors, as for `OLS`.

    Example:
        >>> import simstudy
        >>> truth = simstudy.Regression(beta=simstudy.Sparse(3)).truth(seed=1)
        >>> simstudy.OracleOLS().with_truth(truth).columns
        (0, 1, 2)
    """

    intercept: bool = True
    errors: Errors = "robust"

    def with_truth(self, truth: Truth) -> OLS:
        assert isinstance(truth, RegressionTruth)
        chosen = oracle_columns(truth, self.intercept)
        return OLS(columns=tuple(chosen.tolist()), intercept=self.intercept, errors=self.errors)

    def skip_reason(self, truth: Truth) -> str | None:
        if isinstance(truth, RegressionTruth) and truth.coef.all() and truth.sigma is None:
            return _NO_SIGMA
        return super().skip_reason(truth) or self.with_truth(truth).skip_reason(truth)


def oracle_columns(truth: RegressionTruth, intercept: bool = True) -> Indices:
    """Return the true support or, if no coefficient is zero, the columns worth estimating."""
    if not truth.coef.all():
        return np.flatnonzero(truth.coef)
    if truth.sigma is None:
        raise FitError(f"The oracle does not apply to this draw: {_NO_SIGMA}.")
    return best_approximation(truth, truth.sigma, intercept)
