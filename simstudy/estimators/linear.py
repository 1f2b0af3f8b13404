"""What least squares and ridge share as linear functions of y: their variances."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from simstudy.core.arrays import Matrix, Vector, squared_norms
from simstudy.core.draws import Regressors
from simstudy.core.truth import NoiseCovariance, cluster_sums
from simstudy.estimators.scaling import Columns, Scaled
from simstudy.solvers.smoother import Smoother

Errors = Literal["robust", "homoskedastic"]


@dataclass(frozen=True, eq=False)
class Sandwich:
    """Estimated variances.

    Robust ones use leave-one-out errors (HC3), or leave-cluster-out errors (CR3) when the data
    have clusters. Homoskedastic ones use the SSR over its expectation per unit of variance.
    """

    data: Scaled
    make_smoother: Callable[[], Smoother]
    errors: Errors

    @cached_property
    def smoother(self) -> Smoother:
        return self.make_smoother()

    @property
    def df(self) -> float:
        return self.smoother.df

    def standard_errors(self, contrasts: Matrix, with_intercept: bool = False) -> Matrix:
        columns, span = self.data.columns, self.smoother.span
        if with_intercept:
            contrasts = contrasts - columns.mean
        influence = contrasts @ self._loadings @ span.U.T
        if with_intercept:
            influence += span.centred / len(span.U)
        if self._by_cluster:
            variances = np.array([squared_norms(self._scores(influence, e)) for e in self._noise])
        else:
            variances = self._noise**2 @ (influence**2).T
        if not with_intercept:
            variances[:, contrasts[:, self._unidentified].any(axis=1)] = np.nan
        return np.asarray(np.sqrt(variances))

    def slope_errors(self) -> Vector:
        return np.asarray(np.sqrt(squared_norms(self._slope_scores())))

    def covariance(self) -> Matrix:
        scores = self._slope_scores()
        return scores @ scores.T

    def _slope_scores(self) -> Matrix:
        scores = self._scores(self._loadings @ self.smoother.span.U.T, self._noise[0])
        scores[self._unidentified] = np.nan
        return scores

    @property
    def _by_cluster(self) -> bool:
        return self.errors == "robust" and self.data.clusters is not None

    @property
    def _unidentified(self) -> Vector:
        chosen = self.data.columns.chosen
        return self.smoother.unidentified if chosen is None else chosen[self.smoother.unidentified]

    @cached_property
    def _loadings(self) -> Matrix:
        return self.data.columns.in_data_units(self.smoother.loadings.T).T

    def _scores(self, influence: Matrix, noise: Vector) -> Matrix:
        scores: Matrix = influence * noise
        clusters = self.data.clusters
        return (
            cluster_sums(scores, clusters) if self._by_cluster and clusters is not None else scores
        )

    @cached_property
    def _noise(self) -> Matrix:
        """(replications, n): what stands in for each row's error."""
        span, shares, Y = self.smoother.span, self.smoother.shares, self.data.Y
        noise = np.empty(Y.shape)
        if self.errors == "robust":
            for rows, errors in span.left_out_errors(Y, shares[None]):
                noise[:, rows] = errors.T
        else:
            freedom = len(span.U) - span.centred - len(shares) + shares @ shares
            variance = squared_norms(span.residuals(Y, shares)) / freedom
            noise[:] = np.sqrt(variance)[:, None] if freedom > 1e-40 else np.nan
        return noise


def conditional_error(
    columns: Columns,
    smoother: Smoother,
    regressors: Regressors,
    beta: Vector,
    noise: NoiseCovariance,
) -> tuple[Vector, Matrix]:
    """The bias given X, and a matrix M such that the variance given X is MM'."""
    operator = columns.in_data_units(smoother.operator().T).T
    return operator @ ((regressors.X - columns.mean) @ beta) - beta, noise.root(operator)
