"""The elastic net."""

from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any, Literal, cast

import numpy as np

from simstudy.core.arrays import Vector, squared_norms
from simstudy.core.draws import Sample
from simstudy.core.errors import InputError
from simstudy.core.fits import CoefficientPath, Fits
from simstudy.core.options import NonNegative, NonNegatives, Share
from simstudy.core.truth import Tail, Truth
from simstudy.estimators.candidates import Candidates
from simstudy.estimators.net_paths import FixedRidge, FixedWeight, NetCandidates, RidgeEnd
from simstudy.estimators.paths import LassoCandidates, lasso_candidates
from simstudy.estimators.tuning import Penalised, PenaltyOption, Proportions

RIDGE_WEIGHTS = (0.0, 0.1, 0.5, 0.9, 1.0)


@dataclass(frozen=True)
class ElasticNet(Penalised):
    """The elastic net, which minimises ‖y − a − Xβ‖² + ℓ₁·‖β‖₁ + ℓ₂·‖β‖₂².

    With a ridge weight α, ℓ₁ = penalty·(1 − α) and ℓ₂ = penalty·α. With a ridge penalty instead,
    ℓ₁ = penalty and ℓ₂ = ridge_penalty, which is Zou and Hastie's form.

    Args:
        penalty: A number, or a rule: "cv", "1se", "validation", "oracle", "aic", "bic", "ebic"
            or "gcv". The rule also chooses from a list of ridge weights or ridge penalties; at a
            fixed penalty, "cv" does.
        ridge_weight: α in [0, 1], where 0 is the Lasso and 1 is ridge; or a list to choose from;
            or "cv" for 0, 0.1, 0.5, 0.9 and 1 applied to y/sd(y), so that the fit scales with y.
        ridge_penalty: ℓ₂, or a list to choose from, in place of `ridge_weight`.
        rescale: Whether to multiply the fit by 1 + ℓ₂/n, which is Zou and Hastie's correction.
        grid: The penalties that a rule chooses from, used as given.
        folds: The number of folds of "cv" and "1se", or each row's fold.
        intercept: Whether to fit an intercept, which is never penalised.
        standardize: Whether to scale the columns to variance 1 before they are penalised.

    Example:
        >>> import simstudy
        >>> X, y = [[-1, -1], [-1, 1], [1, -1], [1, 1]], [-3.5, -2.5, 2.5, 3.5]
        >>> print(simstudy.ElasticNet(16, 0.5).fit(X, y).coef.round(2))
        [0.67 0.  ]
        >>> print(simstudy.ElasticNet(8, ridge_penalty=8, rescale=True).fit(X, y).coef.round(2))
        [2. 0.]
    """

    penalty: PenaltyOption = "cv"
    ridge_weight: Share | Proportions | Literal["cv"] = "cv"
    _: KW_ONLY
    ridge_penalty: NonNegative | NonNegatives | None = None
    rescale: bool = False

    @property
    def rule_name(self) -> str | None:
        return super().rule_name or (None if isinstance(self._ridge_option, float) else "cv")

    @property
    def offers(self) -> type[Candidates]:
        return RidgeEnd if self._is_ridge else NetCandidates

    @property
    def further_numbers(self) -> tuple[str, ...]:
        return () if self.ridge_penalty is None else ("ridge_penalty",)

    def check(self) -> None:
        if self.ridge_penalty is not None:
            self.refuse_unused("when ridge_penalty is given", "ridge_weight")
        super().check()

    def tail(self, truth: Truth) -> Tail:
        if self.ridge_penalty is not None and min(self._ridge_values) > 0:
            return Tail.of(truth.noise_moments)
        return super().tail(truth)

    def fit_block(self, data: Sample) -> Fits:
        families = [self._candidates(data, value) for value in self._ridge_values]
        best, penalty, curve = self.choose(families, data)
        chosen, value = families[best], self._ridge_values[best]
        fits = partial(chosen.sample.fits, chosen.coefficients(np.array([penalty])))
        if self.ridge_penalty is not None:
            return fits(penalty=penalty, curve=curve, numbers={"ridge_penalty": value})
        weight = chosen.ridge_weight if isinstance(chosen, FixedWeight) else value
        return fits(penalty=penalty, curve=curve, ridge_weight=weight)

    def _path(self, data: Sample, penalties: Vector | None) -> CoefficientPath:
        if len(self._ridge_values) > 1:
            raise InputError("A path has one ridge_weight or ridge_penalty: give a single number.")
        (value,) = self._ridge_values
        candidates = self._candidates(data, value)
        grid = candidates.default_grid() if penalties is None else penalties
        coef, weight = candidates.solve(grid), value if self.ridge_penalty is None else 0.0
        tau = weight * squared_norms(coef) + (1 - weight) * np.abs(coef).sum(axis=1)
        return candidates.sample.path(grid, coef, tau)

    @property
    def _ridge_option(self) -> float | NonNegatives | str:
        return self.ridge_weight if self.ridge_penalty is None else self.ridge_penalty

    @property
    def _ridge_values(self) -> tuple[float, ...]:
        option = self._ridge_option
        if isinstance(option, str):
            return RIDGE_WEIGHTS
        return option if isinstance(option, tuple) else (option,)

    @property
    def _is_ridge(self) -> bool:
        return self.ridge_penalty is None and self._ridge_values == (1,) and not self.rescale

    def _candidates(self, data: Sample, value: float) -> LassoCandidates | NetCandidates | RidgeEnd:
        """Return the fits at one ridge weight or ridge penalty, which other nets share."""
        many_fits = self.tuner is not None
        lasso = lasso_candidates(data, self.intercept, self.standardize, None, many_fits)
        if value == 0:
            return lasso
        make: partial[Any]
        if self.ridge_penalty is not None:
            make = partial(FixedRidge, lasso, self.rescale, value)
        elif value == 1 and not self.rescale:
            make = partial(RidgeEnd, lasso.sample, not self._is_ridge)
        else:
            unit = lasso.sample.unit if self.ridge_weight == "cv" else 1.0
            make = partial(FixedWeight, lasso, self.rescale, value, unit)
        return cast(NetCandidates | RidgeEnd, data.shared((make.func, make.args), make))
