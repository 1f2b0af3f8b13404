"""The Lasso, and least squares on the columns that it selects."""

import math
from dataclasses import KW_ONLY, dataclass, fields
from functools import lru_cache
from statistics import NormalDist
from typing import Annotated, Self

import numpy as np
from pydantic import Field

from simstudy.core.arrays import Vector
from simstudy.core.draws import Sample
from simstudy.core.errors import InputError, OptionError
from simstudy.core.fits import CoefficientPath, Fits
from simstudy.core.options import ListOf, NonNegative
from simstudy.core.truth import Truth
from simstudy.estimators.base import Estimator
from simstudy.estimators.error_kinds import Errors
from simstudy.estimators.least_squares import least_squares
from simstudy.estimators.paths import LassoCandidates, included, lasso_candidates, sparse_path
from simstudy.estimators.scaling import scaled
from simstudy.estimators.tuning import IN_ORDER, Constrained, Penalised, PenaltyOption
from simstudy.solvers.subsets import most_correlated, project_out

PLUGIN_ROUNDS = 15
Weights = Annotated[ListOf[Annotated[float, Field(ge=0, strict=True)]], Field(min_length=1)]


@lru_cache
def plugin_factor(n: int, p: int) -> float:
    """Return 2c√n·Φ⁻¹(1 − γ/2p), for c = 1.1 and γ = 0.1/log n (Belloni, Chernozhukov, Hansen)."""
    return -2.2 * math.sqrt(n) * NormalDist().inv_cdf(0.1 / math.log(n) / (2 * p))


@dataclass(frozen=True)
class Lasso(Constrained):
    """The Lasso, which minimises ‖y − a − Xβ‖² + penalty·Σ wⱼ|βⱼ|.

    Args:
        penalty: A number, or a rule: "cv" (K-fold, the default), "1se", "validation", "oracle",
            "aic", "bic", "ebic", "gcv" or "plugin".
        tau: In place of a penalty, minimise the sum of squares subject to Σ wⱼ|βⱼ| ≤ tau.
        weights: The wⱼ, used as given. Zero leaves a column unpenalised, and infinity excludes it.
        grid: The penalties that a rule chooses from, used as given.
        folds: The number of folds of "cv" and "1se", or each row's fold.
        intercept: Whether to fit an intercept, which is never penalised.
        standardize: Whether to scale the columns to variance 1 before they are penalised.

    Example:
        >>> import simstudy
        >>> X = [[-1, -1], [-1, 1], [1, -1], [1, 1]]
        >>> print(simstudy.Lasso(8).fit(X, [-3.5, -2.5, 2.5, 3.5]).coef.round(2))
        [2. 0.]
    """

    formulas = ("plugin",)

    penalty: PenaltyOption | None = None
    _: KW_ONLY
    weights: Weights | None = None

    def check(self) -> None:
        super().check()
        if self.weights is not None and min(self.weights) == math.inf:
            raise OptionError("weights", "excludes every column: at least one must be finite.")

    def obstacle(self, n: int, p: int) -> str | None:
        if self.weights is not None and len(self.weights) != p:
            raise OptionError("weights", f"has {len(self.weights)} values, but p = {p}.")
        return super().obstacle(n, p)

    def fit_block(self, data: Sample) -> Fits:
        if self.penalty == "plugin":
            key = "plugin", self.intercept, self.standardize, self.weights
            return data.shared(key, lambda: self._plugin(data))
        candidates = self._candidates(data, many_fits=self.tuner is not None)
        if self.tau is None:
            return self.fit_along(candidates, data)
        penalty, coef = candidates.constrained(self.tau)
        return candidates.sample.fits(coef[None], penalty=penalty)

    def _path(self, data: Sample, penalties: Vector | None) -> CoefficientPath:
        return self._candidates(data, many_fits=True).as_path(penalties)

    def _candidates(self, data: Sample, many_fits: bool) -> LassoCandidates:
        return lasso_candidates(data, self.intercept, self.standardize, self.weights, many_fits)

    def _plugin(self, data: Sample) -> Fits:
        """Fit with loadings √mean(xⱼ²e²), with e from post-Lasso, until a selection recurs."""
        sample, weights = included(self.scaled(data), self.weights)
        Z, y = sample.columns.Z, sample.y
        n, p = Z.shape
        penalty, squares = np.array([plugin_factor(n, p)]), Z * Z
        floor = 1e-20 * (y @ y) / n  # after a perfect fit, it keeps round-off from being selected
        # Starting from y itself would overstate the noise, and could select nothing for good.
        selected = most_correlated(Z, y, min(5, (n - 1) // 2))
        seen: set[bytes] = set()
        while selected.tobytes() not in seen and len(seen) < PLUGIN_ROUNDS:
            seen.add(selected.tobytes())
            residual = project_out(Z, y, selected, len(selected))[1]
            loadings: Vector = np.sqrt(np.maximum(residual * residual, floor) @ squares / n)
            if weights is not None:
                loadings *= weights
            coef = sparse_path(sample, 0.0, loadings, many_fits=False).coefficients(penalty)
            selected = coef[0].nonzero()[0]
        typical = loadings.sum() / (p if weights is None else weights.sum() or 1)
        return sample.fits(coef, penalty=float(penalty[0] * typical))


@dataclass(frozen=True)
class PostLasso(Lasso):
    """Least squares on the columns that the Lasso, or another estimator, selects.

    A rule judges the Lasso's fits, and not the refits: for that, use `RelaxedLasso(gamma=0)`.
    The standard errors ignore the selection, so the intervals cover too rarely.

    Args:
        penalty: The Lasso's penalty or rule ("cv" by default). Or the estimator that selects,
            with its own options, such as `ElasticNet("bic", 0.5)`.
        tau: The Lasso's bound, in place of a penalty.
        weights: The Lasso's weights.
        errors: The kind of standard errors that the fit has.
        grid: The penalties that a rule chooses from, used as given.
        folds: The number of folds of "cv" and "1se", or each row's fold.
        intercept: Whether to fit an intercept, which is never penalised.
        standardize: Whether to scale the columns to variance 1 before they are penalised.

    Example:
        >>> import simstudy
        >>> X = [[-1, -1], [-1, 1], [1, -1], [1, 1]]
        >>> print(simstudy.PostLasso(8).fit(X, [-3.5, -2.5, 2.5, 3.5]).coef.round(2))
        [3. 0.]
    """

    penalty: Annotated[NonNegative | str | Estimator, IN_ORDER] | None = None  # type: ignore[assignment]
    _: KW_ONLY
    errors: Errors = "robust"

    def __post_init__(self) -> None:
        if isinstance(given := self.penalty, Estimator):
            options = [option.name for option in fields(Lasso)]
            self.refuse_unused("beside an estimator that has its own", *set(options) - {"penalty"})
            if type(given) is Lasso:
                vars(self).update({name: getattr(given, name) for name in options})
        super().__post_init__()

    @property
    def selector(self) -> Estimator | None:
        """The estimator that selects the columns, unless that is the Lasso."""
        return self.penalty if isinstance(self.penalty, Estimator) else None

    @property
    def is_oracle(self) -> bool:
        return self.selector.is_oracle if self.selector else super().is_oracle

    @property
    def further_numbers(self) -> tuple[str, ...]:
        return self.selector.further_numbers if self.selector else ()

    @property
    def uses_validation(self) -> bool:
        return self.selector.uses_validation if self.selector else super().uses_validation

    def obstacle(self, n: int, p: int) -> str | None:
        return self.selector.obstacle(n, p) if self.selector else super().obstacle(n, p)

    def with_truth(self, truth: Truth) -> Self:
        if self.selector:
            return self._with(penalty=self.selector.with_truth(truth))
        return super().with_truth(truth)

    def fit_block(self, data: Sample) -> Fits:
        first = self.selector.fit_block(data) if self.selector else super().fit_block(data)
        refit = self._refit(data, first.coef[0])
        tuning = first.penalty, first.ridge_weight, first.curve
        return Fits(refit.coef, refit.intercept, *tuning, refit.inference, numbers=first.numbers)

    def _path(self, data: Sample, penalties: Vector | None) -> CoefficientPath:
        if self.selector is None:
            path = super()._path(data, penalties)
        elif isinstance(self.selector, Penalised):
            path = self.selector.path(data.X, data.y, penalties)
        else:
            raise InputError(f"{type(self.selector).__name__} has no path on which to refit.")
        refits = [self._refit(data, row) for row in path.coef]
        coef = np.vstack([refit.coef for refit in refits])
        return CoefficientPath(
            path.penalties, coef, np.ravel([r.intercept for r in refits]), path.tau
        )

    def _refit(self, data: Sample, coef: Vector) -> Fits:
        intercept = getattr(self.selector, "intercept", self.intercept)
        sample = scaled(data, intercept, standardize=True)
        return least_squares(sample, self.errors, coef.nonzero()[0])
