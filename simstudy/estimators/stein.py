"""The Stein family. Each acts on an estimate and its covariance, from normal means or from OLS."""

from dataclasses import KW_ONLY, dataclass

import numpy as np

from simstudy.core.arrays import Vector
from simstudy.core.draws import Means, Sample
from simstudy.core.errors import OptionError
from simstudy.core.fits import Fits
from simstudy.core.options import NonNegative, Number, Share
from simstudy.core.truth import ExactError, MeansTruth, Tail, Truth
from simstudy.core.weights import Weight
from simstudy.estimators import wild_bootstrap
from simstudy.estimators.base import Estimator, Oracle
from simstudy.estimators.shrinker import Shrinker
from simstudy.theory import shrinkage


@dataclass(frozen=True)
class Shrinkage(Shrinker):
    """Shrinkage by a fixed weight, which gives (1 − w)·θ̂ (Hansen, Theorem 28.11).

    Args:
        w: The weight on the target.
        towards: The restriction to shrink towards: "zero", "mean" (equal entries), or a matrix R.
        values: With a matrix R, the right-hand side of Rθ = values. It is zero by default.
        errors: On regression data, how OLS's covariance is estimated, as for `OLS`.
        intercept: On regression data, whether to fit an intercept, which is never shrunk.

    Example:
        >>> import simstudy
        >>> simstudy.Shrinkage(0.25).shrink([4, 8]).round(2)
        array([3., 6.])
    """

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
    """The estimate θ̂ of normal means as it is, against which shrinkage is compared.

    Example:
        >>> import simstudy
        >>> truth = simstudy.NormalMeans(K=6).truth(seed=1)
        >>> simstudy.Unshrunk().exact(truth, truth.weight).weighted_variance
        6.0
    """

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
    """Shrinkage of normal means by the best fixed weight, K/(K + λ). It runs in studies only.

    The noncentrality λ = θ'V⁻¹θ depends on the truth, so only an oracle knows this weight.

    Example:
        >>> import simstudy
        >>> truth = simstudy.NormalMeans(K=6, noncentrality=18).truth(seed=1)
        >>> round(simstudy.OracleShrinkage().with_truth(truth).w, 2)
        0.25
    """

    def skip_reason(self, truth: Truth) -> str | None:
        return None if isinstance(truth, MeansTruth) else "it needs normal means"

    def with_truth(self, truth: Truth) -> Shrinkage:
        assert isinstance(truth, MeansTruth)
        return Shrinkage(truth.p / (truth.p + truth.noncentrality))


@dataclass(frozen=True)
class SteinRule(Shrinker):
    """Shrinkage by the weight c/Q, where Q is the Wald statistic (Hansen, equation 28.25).

    Args:
        c: The constant. By default it is James and Stein's q − 2, for q restrictions.
        positive_part: Whether to stop at the target, which makes the weight min(1, c/Q).
        towards: The restriction to shrink towards: "zero", "mean" (equal entries), or a matrix R.
        values: With a matrix R, the right-hand side of Rθ = values. It is zero by default.
        errors: On regression data, how OLS's covariance is estimated, as for `OLS`.
        intercept: On regression data, whether to fit an intercept, which is never shrunk.

    Example:
        >>> import simstudy
        >>> simstudy.SteinRule(towards="mean", positive_part=True).shrink([0, 0, 2, 2]).round(2)
        array([0.25, 0.25, 1.75, 1.75])
    """

    c: NonNegative | None = None
    _: KW_ONLY
    positive_part: bool = False

    def constant(self, q: int) -> float:
        """Return the shrinkage constant for q restrictions: `c`, or q − 2 by default."""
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
    """The estimator that keeps θ̂ if a test rejects the restriction, and otherwise imposes it.

    The test is χ² when V is known, and F when its scale is estimated or the errors of a regression
    are "homoskedastic". With robust errors it is a wild bootstrap of the F statistic.

    Args:
        c: A critical value for the Wald statistic, in place of a test at `level`.
        level: The probability that the test rejects a restriction that is true.
        towards: The restriction to shrink towards: "zero", "mean" (equal entries), or a matrix R.
        values: With a matrix R, the right-hand side of Rθ = values. It is zero by default.
        errors: On regression data, how OLS's covariance is estimated, as for `OLS`.
        intercept: On regression data, whether to fit an intercept, which is never shrunk.

    Example:
        >>> import simstudy
        >>> simstudy.Pretest().shrink([1, 2]), simstudy.Pretest().shrink([2, 2])
        (array([0., 0.]), array([2., 2.]))
    """

    c: NonNegative | None = None
    _: KW_ONLY
    level: Share = 0.05

    def check(self) -> None:
        super().check()
        if self.c is not None:
            self.refuse_unused("when c is given", "level")

    def obstacle(self, n: int, p: int) -> str | None:
        if self._bootstraps and 0 < self.level < wild_bootstrap.LEAST_LEVEL:
            raise OptionError(
                "level",
                f"is {self.level:g}, but the bootstrap stops at {wild_bootstrap.LEAST_LEVEL:g}:"
                " raise it, set errors to homoskedastic, or give the critical value c.",
            )
        return super().obstacle(n, p)

    @property
    def _bootstraps(self) -> bool:
        return self.c is None and self.errors != "homoskedastic"

    def weight_on(self, estimates: Means, wald: Vector, sample: Sample | None) -> Vector | float:
        K = estimates.K
        if sample is not None and self._bootstraps:
            R = self.restriction_matrix(K)
            values = np.array(self.values or np.zeros(len(R)))
            return float(not wild_bootstrap.rejects(sample, self.intercept, R, values, self.level))
        if self.c is None and estimates.scale_df:
            critical = shrinkage.wald_critical(self.restrictions(K), estimates.scale_df, self.level)
            return (wald <= critical).astype(float)
        return super().weight_on(estimates, wald, sample)

    def critical_value(self, q: int) -> float:
        """Return the value that the Wald statistic of q restrictions must exceed."""
        return shrinkage.chi_squared_critical(q, self.level) if self.c is None else self.c

    def shrinkage_weight(self, wald: Vector, q: int) -> Vector:
        return (wald <= self.critical_value(q)).astype(float)

    def exact(self, truth: Truth, weight: Weight) -> ExactError | None:
        law = self._known_law(truth)
        if law is None or law.scale_df:
            return None
        moments = shrinkage.pretest_weight(self.critical_value(law.p))
        return shrinkage.shrinkage_error(moments, law, weight)
