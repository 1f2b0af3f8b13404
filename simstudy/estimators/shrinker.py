"""What the Stein family shares: an estimate and its covariance, from normal means or from OLS."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from simstudy.core.arrays import Matrix, Vector, as_matrix, as_vector, squared_norms
from simstudy.core.draws import Means, Sample
from simstudy.core.errors import FitError, InputError, OptionError
from simstudy.core.fits import Fits
from simstudy.core.options import Numbers, Table
from simstudy.core.truth import MeansTruth, Tail, Truth
from simstudy.core.weights import given_weight, inverse
from simstudy.estimators.base import Estimator
from simstudy.estimators.error_kinds import Errors


@dataclass(frozen=True, kw_only=True)
class Shrinker(Estimator):
    """An estimator θ̂ − w·(θ̂ − θ̂_restricted), whose weight w may depend on the Wald statistic.

    The restriction is θ = 0, or equal entries ("mean"), or `towards`·θ = `values`.
    """

    towards: Literal["zero", "mean"] | Table = "zero"
    values: Numbers | None = None
    errors: Errors = "robust"  # how OLS's covariance is estimated
    intercept: bool = True

    @abstractmethod
    def shrinkage_weight(self, wald: Vector, q: int) -> Vector | float:
        """Return w, given the statistics `wald` of q restrictions on an estimate of known V."""

    def weight_on(self, estimates: Means, wald: Vector, sample: Sample | None) -> Vector | float:
        """Return w for estimates with the statistics `wald`. They are OLS's, given a sample."""
        return self.shrinkage_weight(wald, self.restrictions(estimates.K))

    def check(self) -> None:
        if isinstance(self.towards, str):
            self.refuse_unused("unless towards is a matrix of restrictions", "values")
            return
        q, is_ragged = len(self.towards), len(set(map(len, self.towards))) > 1
        if is_ragged or np.linalg.matrix_rank(np.array(self.towards)) < q:
            raise OptionError("towards", "must have independent rows of equal length.")
        if self.values is not None and len(self.values) != q:
            raise OptionError("values", f"needs one number for each of the {q} restrictions.")

    def restrictions(self, K: int) -> int:
        """Return the number of restrictions on K coefficients."""
        if isinstance(self.towards, str):
            return K - (self.towards == "mean")
        if len(self.towards[0]) != K:
            raise OptionError("towards", f"needs one column for each of the {K} coefficients.")
        return len(self.towards)

    def restriction_matrix(self, K: int) -> Matrix:
        """Return the R of the restriction Rθ = `values` on K coefficients."""
        if isinstance(self.towards, str):
            return np.diff(np.eye(K), axis=0) if self.towards == "mean" else np.eye(K)
        return np.array(self.towards)

    def too_few(self, q: int) -> str | None:
        """Return the reason why q restrictions are too few, if they are."""
        return None if q else "there is no restriction to shrink towards"

    def obstacle(self, n: int, p: int) -> str | None:
        if p + self.intercept >= n:
            return f"it needs OLS and its covariance, but p = {p} and n = {n}"
        return self.too_few(self.restrictions(p))

    def skip_reason(self, truth: Truth) -> str | None:
        if isinstance(truth, MeansTruth):
            self.refuse_unused("on normal means", "errors", "intercept")
            return self.too_few(self.restrictions(truth.p))
        return super().skip_reason(truth)

    def takes_blocks(self, truth: Truth) -> bool:
        return isinstance(truth, MeansTruth)

    def shrink(self, estimate: Any, V: Any = None) -> Vector:
        """Shrink one estimate whose covariance is known.

        Args:
            estimate: The vector θ̂.
            V: Its covariance: a matrix, its diagonal, or one variance for all entries (1).

        Returns:
            The shrunken vector.

        Example:
            >>> import simstudy
            >>> simstudy.SteinRule().shrink([2, 0, 0, 2], V=2).round(2)
            array([1., 0., 0., 1.])
        """
        values = as_vector(estimate, "estimate")
        V = np.full(len(values), 1.0 if V is None else V) if np.ndim(V) == 0 else V
        covariance = given_weight(as_matrix(V, "V") if np.ndim(V) > 1 else as_vector(V, "V"), "V")
        if covariance.size != len(values):
            raise InputError(f"V is of size {covariance.size}, but the estimate has {len(values)}.")
        if reason := self.too_few(self.restrictions(len(values))):
            raise InputError(f"{type(self).__name__} does not apply here: {reason}.")
        return self.shrink_block(Means(values[None], covariance, inverse(covariance))).ravel()

    def shrink_block(self, estimates: Means, sample: Sample | None = None) -> Matrix:
        """Return a block of estimates, shrunken. They are OLS's if there is a sample."""
        gap, wald = self._gap(estimates)
        w = np.reshape(self.weight_on(estimates, wald, sample), (-1, 1))
        shrunk: Matrix = (1 - w) * gap if self.towards == "zero" else estimates.values - w * gap
        return shrunk

    def fit_block(self, data: Means | Sample) -> Fits:
        if isinstance(data, Means):
            return Fits(self.shrink_block(data))
        # Imported here so that a normal-means study never loads the compiler.
        from simstudy.estimators.least_squares import least_squares
        from simstudy.estimators.scaling import scaled

        sample = scaled(data, self.intercept, standardize=True)
        ols = least_squares(sample, self.errors)
        assert ols.inference
        V = data.shared(("ols covariance", self.intercept, self.errors), ols.inference.covariance)
        estimates = self._with_covariance(ols.coef, V, data.regressors.clusters)
        estimates = replace(estimates, scale_df=len(data.X) - len(V) - self.intercept)
        return sample.fits(self.shrink_block(estimates, data) * sample.columns.scale)

    def _with_covariance(self, coef: Matrix, V: Matrix, clusters: Any) -> Means:
        if not V.any():  # a perfect fit: every Wald statistic is infinite
            V = 1e-200 * np.eye(len(V))
        too_few_clusters = (
            self.errors != "homoskedastic" and clusters is not None and clusters.max() < len(V)
        )
        try:
            if np.isfinite(V).all() and not too_few_clusters:
                covariance = given_weight(V, "V")
                return Means(coef, covariance, inverse(covariance))
        except OptionError:
            pass
        raise FitError(
            "OLS's covariance is singular, so there is no Wald statistic: drop collinear or"
            " constant columns, and have more clusters than columns."
        )

    def _gap(self, estimates: Means) -> tuple[Matrix, Vector]:
        """Return θ̂ − θ̂_restricted, and the Wald statistic."""
        if self.towards == "zero":
            return estimates.values, estimates.wald
        if self.towards == "mean":
            ones = estimates.precision.root(np.ones((1, estimates.K)))[0]
            mean = estimates.precision.root(estimates.values) @ ones / (ones @ ones)
            gap = estimates.values - mean[:, None]
        else:
            R = np.array(self.towards)
            RF, missed = estimates.covariance.root(R), estimates.values @ R.T - (self.values or 0)
            gap = estimates.covariance.colour(missed @ np.linalg.solve(RF @ RF.T, RF))
        wald = squared_norms(estimates.precision.root(gap))
        return gap, wald if estimates.scale is None else wald / estimates.scale

    def tail(self, truth: Truth) -> Tail:
        if isinstance(truth, MeansTruth):
            return super().tail(truth)
        from simstudy.estimators.least_squares import OLS

        return OLS(intercept=self.intercept).tail(truth)

    def _known_law(self, truth: Truth) -> MeansTruth | None:
        """Return the truth, if Q is noncentral χ² and the target is zero."""
        known = isinstance(truth, MeansTruth) and truth.normal and self.towards == "zero"
        return truth if known and isinstance(truth, MeansTruth) else None
