"""Estimators of a treatment effect that differ in the controls they keep (Hansen, 29.20–29.21)."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from simstudy.core.arrays import Indices
from simstudy.core.draws import Sample
from simstudy.core.errors import InputError, OptionError
from simstudy.core.fits import Fits
from simstudy.core.options import ListOf, Whole
from simstudy.core.outputs import Outputs
from simstudy.core.treatment_truth import TreatmentTruth
from simstudy.core.truth import Tail, Truth
from simstudy.estimators.effect import EffectEstimator, check_variation, residual
from simstudy.estimators.equations import Equation
from simstudy.estimators.first_stage import NO_COEFFICIENTS, TwoStage
from simstudy.estimators.lasso import Lasso
from simstudy.estimators.least_squares import oracle_columns


@dataclass(frozen=True)
class SingleSelection(TwoStage):
    """OLS of y on d and the controls that one Lasso of y keeps, in which d is not penalised.

    It drops controls that matter much for d and a little for y, so its intervals cover too rarely.

    Args:
        penalty: The Lasso's penalty or its rule, or a whole `Lasso` with options of its own.
        errors: The standard error: "robust" (the same as "hc3"), "hc0", "hc1", "hc2" or
            "homoskedastic". All but the last allow for clusters, if the data have them.

    Example:
        >>> import simstudy
        >>> dgp = simstudy.Treatment(n=400, effect=0.5, r2_d=0.8, r2_y=0.8)
        >>> data = dgp.draw(dgp.truth(seed=1), seed=1, block=0).data
        >>> effect = simstudy.SingleSelection().fit(data.X, data.y, data.d)
        >>> print(f"{effect.value:.2f} ({effect.se:.2f})")
        0.55 (0.05)
    """

    equations = (Equation.STRUCTURAL,)

    def first_stage(self, p: int) -> Lasso:
        return _with_free_first_column(self.lasso, p)

    def estimate(self, sample: Sample) -> Outputs:
        selected = _support(self.fit_equation(Equation.STRUCTURAL, sample))
        return self.controlling_for(sample, selected[selected > 0] - 1)


@dataclass(frozen=True)
class DoubleSelection(TwoStage):
    """OLS of y on d and every control that a Lasso of y on X, or one of d on X, keeps.

    Args:
        penalty: The Lasso's penalty or its rule, or a whole `Lasso` with options of its own.
        errors: The standard error: "robust" (the same as "hc3"), "hc0", "hc1", "hc2" or
            "homoskedastic". All but the last allow for clusters, if the data have them.

    Example:
        >>> import simstudy
        >>> dgp = simstudy.Treatment(n=400, effect=0.5, r2_d=0.8, r2_y=0.8)
        >>> data = dgp.draw(dgp.truth(seed=1), seed=1, block=0).data
        >>> effect = simstudy.DoubleSelection().fit(data.X, data.y, data.d)
        >>> print(f"{effect.value:.2f} ({effect.se:.2f})")
        0.49 (0.05)
    """

    def estimate(self, sample: Sample) -> Outputs:
        for_y, for_d = (_support(self.fit_equation(each, sample)) for each in self.equations)
        return self.controlling_for(sample, np.union1d(for_y, for_d))


@dataclass(frozen=True)
class PartiallingOut(TwoStage):
    """The slope of the post-Lasso residual of y on that of d, each from a regression on X.

    Args:
        penalty: The Lasso's penalty or its rule, or a whole `Lasso` with options of its own.
        errors: The standard error: "robust" (the same as "hc3"), "hc0", "hc1", "hc2" or
            "homoskedastic". All but the last allow for clusters, if the data have them.

    Example:
        >>> import simstudy
        >>> dgp = simstudy.Treatment(n=400, effect=0.5, r2_d=0.8, r2_y=0.8)
        >>> data = dgp.draw(dgp.truth(seed=1), seed=1, block=0).data
        >>> effect = simstudy.PartiallingOut().fit(data.X, data.y, data.d)
        >>> print(f"{effect.value:.2f} ({effect.se:.2f})")
        0.49 (0.05)
    """

    def estimate(self, sample: Sample) -> Outputs:
        for_y, for_d = (_support(self.fit_equation(each, sample)) for each in self.equations)
        u = residual(Equation.OUTCOME.sample(sample), for_y)
        v = residual(Equation.TREATMENT.sample(sample), for_d)
        check_variation(sample, v)
        return self.first_slope(v[:, None], u, sample, controls=len(np.union1d(for_y, for_d)))


@dataclass(frozen=True, kw_only=True)
class LongRegression(EffectEstimator):
    """OLS of y on d and all the controls, which needs p < n − 2.

    Args:
        columns: Use only these controls, counting from 0. An empty list leaves d alone.
        errors: The standard error: "robust" (the same as "hc3"), "hc0", "hc1", "hc2" or
            "homoskedastic". All but the last allow for clusters, if the data have them.

    Example:
        >>> import simstudy
        >>> dgp = simstudy.Treatment(n=400, effect=0.5, r2_d=0.8, r2_y=0.8)
        >>> data = dgp.draw(dgp.truth(seed=1), seed=1, block=0).data
        >>> effect = simstudy.LongRegression().fit(data.X, data.y, data.d)
        >>> print(f"{effect.value:.2f} ({effect.se:.2f})")
        0.47 (0.10)
    """

    columns: ListOf[Whole] | None = None

    def obstacle(self, n: int, p: int) -> str | None:
        if self.columns and max(self.columns) >= p:
            raise OptionError("columns", f"counts from 0, so with p = {p} it must stay below {p}.")
        if (size := len(self._controls(p))) >= n - 2:
            return f"least squares needs fewer than n − 2 controls, but has {size} and n = {n}"
        return None

    def estimate(self, sample: Sample) -> Outputs:
        return self.controlling_for(sample, self._controls(sample.X.shape[1]))

    def tail(self, truth: Truth) -> Tail:
        if not isinstance(truth, TreatmentTruth):
            return super().tail(truth)
        # The error is divided by the length of d's residual, which has this many dimensions.
        freedom = truth.treatment.n - 1 - len(self._controls(truth.treatment.p))
        return min(super().tail(truth), Tail.of(freedom))

    def _controls(self, p: int) -> Indices:
        return np.arange(p) if self.columns is None else np.unique(np.array(self.columns, int))


@dataclass(frozen=True)
class OracleControls(EffectEstimator):
    """OLS of y on d and the controls that `OracleOLS` takes for y on X or for d on X.

    It is double selection with the truth in place of the Lasso, so it runs in studies only.

    Args:
        errors: The standard error: "robust" (the same as "hc3"), "hc0", "hc1", "hc2" or
            "homoskedastic". All but the last allow for clusters, if the data have them.

    Example:
        >>> import simstudy
        >>> truth = simstudy.Treatment(beta=simstudy.Sparse(3)).truth(seed=1)
        >>> simstudy.OracleControls().with_truth(truth).columns
        (0, 1, 2)
    """

    @property
    def is_oracle(self) -> bool:
        return True

    def with_truth(self, truth: Truth) -> LongRegression:
        assert isinstance(truth, TreatmentTruth)
        chosen = np.union1d(oracle_columns(truth.outcome), oracle_columns(truth.treatment))
        return LongRegression(columns=tuple(chosen.tolist()), errors=self.errors)

    def skip_reason(self, truth: Truth) -> str | None:
        if isinstance(truth, TreatmentTruth):
            return self.with_truth(truth).skip_reason(truth)
        return super().skip_reason(truth) or NO_COEFFICIENTS

    def estimate(self, sample: Sample) -> Outputs:
        raise InputError("OracleControls needs the truth, so it runs in studies only.")


def _support(fits: Outputs) -> Indices:
    assert isinstance(fits, Fits)
    return np.flatnonzero(fits.coef)


@lru_cache(maxsize=32)  # checking p weights in every fit would cost as much as the fit
def _with_free_first_column(lasso: Lasso, p: int) -> Lasso:
    if lasso.weights is not None and len(lasso.weights) != p:
        raise OptionError("penalty.weights", f"needs one value for each of the {p} controls.")
    return replace(lasso, weights=(0.0, *(lasso.weights or [1.0] * p)))
