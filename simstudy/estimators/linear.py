"""What least squares and ridge share as linear functions of y: their variances."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simstudy.core.arrays import Indices, Matrix, Vector, squared_norms
from simstudy.core.draws import Regressors
from simstudy.core.truth import NoiseCovariance, cluster_sums
from simstudy.estimators.error_kinds import Errors
from simstudy.estimators.scaling import Scaled, ScaledColumns
from simstudy.solvers.folds import rows_by_label
from simstudy.solvers.smoother import ROUND_OFF, Smoother


@dataclass(eq=False)
class Sandwich:
    """The estimated variances of a fit whose fitted values are Hy.

    The kinds differ in what stands in for the errors: the residuals (hc0), those times a factor
    for the degrees of freedom (hc1), those times (I − H)^(−1/2) (hc2), or the leave-one-out
    errors (hc3, or robust). With clusters they become CR0 to CR3. Homoskedastic variances use the
    SSR over its expectation per unit of variance.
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
        return self.errors != "homoskedastic" and self.data.clusters is not None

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
        if self.errors in ("robust", "hc3"):
            noise = np.empty(Y.shape)
            for rows, errors in span.left_out_errors(Y, shares[None]):
                noise[:, rows] = errors.T
            return noise
        residuals, unfitted = span.residuals(Y, shares), len(span.U) - span.centred - len(shares)
        if (freedom := unfitted + shares @ shares) <= 1e-40:  # the fit leaves no residual
            return np.full(Y.shape, np.nan)
        if self.errors == "homoskedastic":
            return np.broadcast_to(np.sqrt(squared_norms(residuals) / freedom)[:, None], Y.shape)
        if self.errors == "hc1":
            n, clusters = len(span.U), self.data.clusters
            units = n if clusters is None else clusters.max() + 1
            residuals *= np.sqrt(units / (units - 1) * (n - 1) / (unfitted + shares.sum()))
        return _standardised(residuals, self.smoother) if self.errors == "hc2" else residuals


def _standardised(residuals: Matrix, smoother: Smoother) -> Matrix:
    """Return the residuals times (I − H)^(−1/2), row by row or cluster by cluster."""
    span = smoother.span
    if span.clusters is None:
        return np.asarray(residuals / np.sqrt(span.outside + span.U**2 @ smoother.shares))
    result = residuals.copy()
    for rows in rows_by_label(span.clusters):
        directions, slack = _cluster_slack(smoother, rows)
        # A direction that is fitted exactly holds no residual, as with a dummy for the cluster.
        gain = np.where(slack > ROUND_OFF, slack, np.inf) ** -0.5
        result[:, rows] += (residuals[:, rows] @ directions * (gain - 1)) @ directions.T
    return result


def _cluster_slack(smoother: Smoother, rows: Indices) -> tuple[Matrix, Vector]:
    """Return eigenvectors and eigenvalues of I − H within a cluster. Its others are all one."""
    span = smoother.span
    constant = np.full((len(rows), int(span.centred)), len(span.U) ** -0.5)
    root = np.hstack([constant, span.U[rows] * np.sqrt(1 - smoother.shares)])
    directions, sizes, _ = np.linalg.svd(root, full_matrices=False)
    return directions, 1 - sizes**2


def conditional_error(
    columns: ScaledColumns,
    smoother: Smoother,
    regressors: Regressors,
    beta: Vector,
    noise: NoiseCovariance,
) -> tuple[Vector, Matrix]:
    """The bias given X, and a matrix M such that the variance given X is MM'."""
    operator = columns.in_data_units(smoother.operator().T).T
    return operator @ ((regressors.X - columns.mean) @ beta) - beta, noise.root(operator)
