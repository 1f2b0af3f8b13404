"""The elastic net."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from simstudy.core.arrays import Matrix, Vector
from simstudy.core.draws import Sample
from simstudy.core.fits import Curve, Fits
from simstudy.core.options import NonNegative, Share
from simstudy.core.truth import Tail, Truth
from simstudy.estimators import tuning
from simstudy.estimators.lasso import Lasso, cross_validate, sparse_path
from simstudy.estimators.ridge import Ridge
from simstudy.solvers.ridge_path import RidgePath

RIDGE_WEIGHTS = (0.0, 0.1, 0.5, 0.9, 1.0)


@dataclass(frozen=True)
class ElasticNet(tuning.Penalised):
    """The elastic net: minimises ‖y − a − Xβ‖² + penalty·(α‖β‖₂² + (1 − α)‖β‖₁).

    α is `ridge_weight`: 0 is the Lasso and 1 is ridge. Given a list of them, or "cv" for a list
    that spans both ends, K-fold cross-validation chooses. The penalty is a number, "cv" or "1se".
    """

    penalty: NonNegative | Literal["cv", "1se"] = "cv"
    ridge_weight: Share | Annotated[tuple[Share, ...], Field(min_length=1)] | Literal["cv"] = "cv"

    def check(self) -> None:
        if isinstance(self.ridge_weight, float):
            self.check_rule(self.penalty)
        elif not isinstance(self.penalty, str):
            self.refuse_unused("at a fixed penalty", "grid")

    def tail(self, truth: Truth) -> Tail:
        return self.unpenalised.tail(truth) if self.penalty == 0 else super().tail(truth)

    def fit_block(self, data: Sample) -> Fits:
        if isinstance(self.ridge_weight, float) and not isinstance(self.penalty, str):
            return self._fixed(data, self.penalty, self.ridge_weight)
        candidates = RIDGE_WEIGHTS if isinstance(self.ridge_weight, str) else self.ridge_weight
        search = (
            self
            if isinstance(self.penalty, str)
            else replace(self, penalty="cv", grid=(self.penalty,))
        )
        curves = {float(w): search._curve(data, float(w)) for w in np.atleast_1d(candidates)}
        ridge_weight = min(curves, key=lambda w: curves[w][1].values.min())
        coefficients, curve = curves[ridge_weight]
        penalty = tuning.chosen_penalty(curve, self.penalty)
        coef = coefficients(np.array([penalty]))
        return self.scaled(data).fits(coef, penalty=penalty, ridge_weight=ridge_weight, curve=curve)

    def _fixed(self, data: Sample, penalty: float, ridge_weight: float) -> Fits:
        if ridge_weight == 0:
            end = Lasso(penalty, intercept=self.intercept, standardize=self.standardize)
            return replace(end.fit_block(data), ridge_weight=0.0)
        sample = self.scaled(data)
        if ridge_weight == 1 or penalty == 0:
            coef = RidgePath(sample.columns.spectrum, sample.y).polished(np.array([penalty]))
        else:
            path = sparse_path(sample, ridge_weight, None, many_fits=False)
            coef = path.coefficients(np.array([penalty]))
        return sample.fits(coef, penalty=penalty, ridge_weight=ridge_weight)

    def _curve(self, data: Sample, ridge_weight: float) -> tuple[Callable[[Vector], Matrix], Curve]:
        if ridge_weight < 1:
            path, curve = cross_validate(self, data, ridge_weight)
            return path.coefficients, curve
        sample = self.scaled(data)
        ridge = RidgePath(sample.columns.spectrum, sample.y)
        return ridge.polished, Ridge("cv", folds=self.folds, grid=self.grid).curve(data, ridge)
