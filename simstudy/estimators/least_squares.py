"""Least squares: ordinary, of minimum norm, and on the columns that an oracle would choose."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from simstudy.core.arrays import Indices, squared_norms
from simstudy.core.draws import Regressors, Sample
from simstudy.core.errors import OptionError
from simstudy.core.fits import Fits
from simstudy.core.options import Whole
from simstudy.core.truth import ExactError, RegressionTruth, Tail, Truth
from simstudy.core.weights import Identity, Weight
from simstudy.estimators.base import Estimator, Oracle
from simstudy.estimators.linear import Errors, Sandwich, conditional_error
from simstudy.estimators.scaling import Columns, Scaled, scaled, scaled_columns
from simstudy.solvers.smoother import ridge_smoother
from simstudy.theory import random_design


def least_squares(data: Scaled, errors: Errors, chosen: Indices | None = None) -> Fits:
    """Of minimum norm, where the columns are collinear."""
    if chosen is not None:
        data = replace(data, columns=data.columns.only(chosen))
    spectrum = data.columns.spectrum
    sandwich = Sandwich(data, partial(ridge_smoother, spectrum, 0.0, data.clusters), errors)
    return data.fits(spectrum.solve(data.Y, 0.0), inference=sandwich)


@dataclass(frozen=True, kw_only=True)
class Ridgeless(Estimator):
    """Least squares of minimum norm: ridge as its penalty falls to zero. Defined for any p."""

    columns: tuple[Whole, ...] | None = None  # use only these, counting from 0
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
        return least_squares(replace(sample, columns=self._columns(data.regressors)), self.errors)

    def exact(self, truth: Truth, weight: Weight) -> ExactError | None:
        assert isinstance(truth, RegressionTruth)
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

    def _chosen(self, p: int) -> Indices:
        return np.arange(p) if self.columns is None else np.unique(np.array(self.columns, int))

    def _columns(self, regressors: Regressors) -> Columns:
        columns = scaled_columns(regressors, self.intercept, self.standardize)
        if self.columns is None:
            return columns
        key = "only", self.intercept, self.standardize, self.columns
        return regressors.shared(key, lambda: columns.only(self._chosen(len(columns.scale))))


@dataclass(frozen=True, kw_only=True)
class OLS(Ridgeless):
    """Ordinary least squares, for p < n. Collinear columns share their coefficient."""

    def obstacle(self, n: int, p: int) -> str | None:
        super().obstacle(n, p)
        size = len(self._chosen(p))
        return f"least squares needs p < n, but p = {size} and n = {n}" if size >= n else None


@dataclass(frozen=True, kw_only=True)
class OracleOLS(Oracle):
    """OLS on the true support.

    When no coefficient is zero, it takes the k largest, with k minimising the approximation
    error plus σ²k/n.
    """

    intercept: bool = True
    errors: Errors = "robust"

    def with_truth(self, truth: Truth) -> OLS:
        assert isinstance(truth, RegressionTruth)
        chosen = np.flatnonzero(truth.coef)
        if len(chosen) == truth.p and truth.sigma is not None:
            chosen = _best_approximation(truth, truth.sigma)
        return OLS(columns=tuple(chosen.tolist()), intercept=self.intercept, errors=self.errors)

    def skip_reason(self, truth: Truth) -> str | None:
        return super().skip_reason(truth) or self.with_truth(truth).skip_reason(truth)


def _best_approximation(truth: RegressionTruth, sigma: float) -> Indices:
    largest = np.argsort(-np.abs(truth.coef), kind="stable")[: truth.n - 1]
    signal = truth.weight.root(truth.coef[None])
    Q, R = np.linalg.qr(truth.weight.factor(largest).T)
    adds_direction = np.abs(R.diagonal()) > 1e-10 * np.abs(R).max(initial=0)
    explained = np.concatenate([[0], np.cumsum((signal[0] @ Q * adds_direction) ** 2)])
    risk = squared_norms(signal) - explained + sigma**2 * np.arange(len(explained)) / truth.n
    return np.sort(largest[: risk.argmin()])
