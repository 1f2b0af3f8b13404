"""The Stein family. Each acts on an estimate and its covariance, from normal means or from OLS."""

from abc import abstractmethod
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

import numpy as np

from simstudy.core.arrays import Matrix, Vector, as_matrix, as_vector, squared_norms
from simstudy.core.draws import Means, Sample
from simstudy.core.errors import FitError, InputError, OptionError
from simstudy.core.fits import Fits
from simstudy.core.options import NonNegative, Number, Numbers, Share, Table
from simstudy.core.truth import ExactError, MeansTruth, Tail, Truth
from simstudy.core.weights import Weight, given_weight, inverse
from simstudy.estimators.base import Estimator, Oracle
from simstudy.theory import shrinkage


@dataclass(frozen=True, kw_only=True)
class Shrinker(Estimator):
    """θ̂ − w·(θ̂ − θ̂_restricted), where the weight w may depend on the Wald statistic.

    The restriction is θ = 0, or equal entries ("mean"), or `towards`·θ = `values`.
    """

    towards: Literal["zero", "mean"] | Table = "zero"
    values: Numbers | None = None
    errors: Literal["homoskedastic", "robust"] = "robust"  # how OLS's covariance is estimated
    intercept: bool = True

    @abstractmethod
    def shrinkage_weight(self, wald: Vector, q: int) -> Vector | float:
        """w, given the Wald statistics of q restrictions."""

    def check(self) -> None:
        if isinstance(self.towards, str):
            self.refuse_unused("unless towards is a matrix of restrictions", "values")
            return
        q = len(self.towards)
        if len(set(map(len, self.towards))) > 1 or np.linalg.matrix_rank(self.towards) < q:
            raise OptionError("towards", "must have independent rows of equal length.")
        if self.values is not None and len(self.values) != q:
            raise OptionError("values", f"needs one number for each of the {q} restrictions.")

    def restrictions(self, K: int) -> int:
        if isinstance(self.towards, str):
            return K - (self.towards == "mean")
        if len(self.towards[0]) != K:
            raise OptionError("towards", f"needs one column for each of the {K} coefficients.")
        return len(self.towards)

    def too_few(self, q: int) -> str | None:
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
        """Shrink one estimate whose covariance is V: a matrix, its diagonal, or the identity."""
        values = as_vector(estimate, "estimate")
        V = np.full(len(values), 1.0 if V is None else V) if np.ndim(V) == 0 else V
        covariance = given_weight(as_matrix(V, "V") if np.ndim(V) > 1 else as_vector(V, "V"), "V")
        if covariance.size != len(values):
            raise InputError(f"V is of size {covariance.size}, but the estimate has {len(values)}.")
        if reason := self.too_few(self.restrictions(len(values))):
            raise InputError(f"{type(self).__name__} does not apply here: {reason}.")
        return self.shrink_block(Means(values[None], covariance, inverse(covariance))).ravel()

    def shrink_block(self, estimates: Means) -> Matrix:
        gap, wald = self._gap(estimates)
        w = np.reshape(self.shrinkage_weight(wald, self.restrictions(estimates.K)), (-1, 1))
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
        coef = self.shrink_block(self._with_covariance(ols.coef, V, data.regressors.clusters))
        return sample.fits(coef * sample.columns.scale)

    def _with_covariance(self, coef: Matrix, V: Matrix, clusters: Any) -> Means:
        if not V.any():  # a perfect fit: every Wald statistic is infinite
            V = 1e-200 * np.eye(len(V))
        too_few_clusters = (
            self.errors == "robust" and clusters is not None and clusters.max() < len(V)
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
        """θ̂ − θ̂_restricted, and the Wald statistic."""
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
        """The truth, if Q is noncentral χ² and the target is zero."""
        known = isinstance(truth, MeansTruth) and truth.normal and self.towards == "zero"
        return truth if known and isinstance(truth, MeansTruth) else None


@dataclass(frozen=True)
class Shrinkage(Shrinker):
    """Shrink by a fixed weight: (1 − w)·θ̂ (Theorem 28.11)."""

    w: Number = 0.5

    def shrinkage_weight(self, wald: Vector, q: int) -> float:
        return self.w

    def exact(self, truth: Truth, weight: Weight) -> ExactError | None:
        if isinstance(truth, MeansTruth) and self.towards == "zero":
            return shrinkage.fixed_shrinkage_error(self.w, truth, weight)
        return None

    def tail(self, truth: Truth) -> Tail:
        return Tail.LIGHT if self.w == 1 and self.towards == "zero" else super().tail(truth)


@dataclass(frozen=True)
class Unshrunk(Estimator):
    """θ̂ itself."""

    def skip_reason(self, truth: Truth) -> str | None:
        return None if isinstance(truth, MeansTruth) else "it needs normal means; use ols"

    def obstacle(self, n: int, p: int) -> str:
        return "it needs normal means; use OLS"

    def takes_blocks(self, truth: Truth) -> bool:
        return True

    def fit_block(self, data: Means) -> Fits:
        return Fits(data.values)

    def exact(self, truth: Truth, weight: Weight) -> ExactError | None:
        return Shrinkage(0.0).exact(truth, weight)


@dataclass(frozen=True)
class OracleShrinkage(Oracle):
    """Shrink by the best fixed weight, K/(K + λ), which only an oracle knows."""

    def skip_reason(self, truth: Truth) -> str | None:
        return None if isinstance(truth, MeansTruth) else "it needs normal means"

    def with_truth(self, truth: Truth) -> Shrinkage:
        assert isinstance(truth, MeansTruth)
        return Shrinkage(truth.p / (truth.p + truth.noncentrality))


@dataclass(frozen=True)
class SteinRule(Shrinker):
    """Shrink by the weight c/Q (Hansen, equation 28.25), or by min(1, c/Q): the positive part."""

    c: NonNegative | None = None  # None is James-Stein's K − 2, or q − 2 for q restrictions
    _: KW_ONLY
    positive_part: bool = False

    def constant(self, q: int) -> float:
        return q - 2 if self.c is None else self.c

    def too_few(self, q: int) -> str | None:
        if self.c is None and q <= 2:
            return f"James–Stein needs more than two dimensions to shrink in, but has {q}"
        return super().too_few(q)

    def shrinkage_weight(self, wald: Vector, q: int) -> Vector:
        c = self.constant(q)
        return c / np.maximum(wald, max(c if self.positive_part else 0, 1e-300))

    def tail(self, truth: Truth) -> Tail:
        q = self.restrictions(truth.p)
        explodes = self.constant(q) > 0 and not self.positive_part
        tail = Tail.of(q if explodes else np.inf)
        if isinstance(truth, MeansTruth) and not truth.normal:  # θ̂ may never come near the target
            tail = max(tail, Tail.NO_VARIANCE)
        return min(super().tail(truth), tail)

    def exact(self, truth: Truth, weight: Weight) -> ExactError | None:
        law, c = self._known_law(truth), self.constant(truth.p)
        if law and c == 0:
            return shrinkage.fixed_shrinkage_error(0.0, law, weight)
        if law is None or law.p <= 2 or (self.positive_part and law.scale_df):
            return None
        if self.positive_part:
            return shrinkage.shrinkage_error(shrinkage.positive_part_weight(c), law, weight)
        return shrinkage.shrinkage_error(shrinkage.stein_weight(c, law.scale_df), law, weight)


@dataclass(frozen=True)
class Pretest(Shrinker):
    """Keep θ̂ if the Wald statistic exceeds c, and otherwise impose the restriction."""

    c: NonNegative | None = None  # None is the χ² critical value at `level`
    _: KW_ONLY
    level: Share = 0.05

    def check(self) -> None:
        super().check()
        if self.c is not None:
            self.refuse_unused("when c is given", "level")

    def critical_value(self, q: int) -> float:
        return shrinkage.chi_squared_critical(q, self.level) if self.c is None else self.c

    def shrinkage_weight(self, wald: Vector, q: int) -> Vector:
        return (wald <= self.critical_value(q)).astype(float)

    def exact(self, truth: Truth, weight: Weight) -> ExactError | None:
        law = self._known_law(truth)
        if law is None or law.scale_df:
            return None
        moments = shrinkage.pretest_weight(self.critical_value(law.p))
        return shrinkage.shrinkage_error(moments, law, weight)
