"""Theorem 29.6: double machine learning has the same normal limit as partialling out."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from simstudy.checks.claims import Claim
from simstudy.checks.treatment_effect import EXAMPLE_ROWS, EffectCheck
from simstudy.core.arrays import Matrix, Vector
from simstudy.core.options import Count
from simstudy.estimators.dml import DML
from simstudy.estimators.lasso import PostLasso


@dataclass(frozen=True, kw_only=True)
class CrossFittedEffect(EffectCheck):
    folds: Annotated[Count, Field(ge=2, le=100)]

    def claims(self) -> Iterator[Claim]:
        yield from self.normal_limit("DML", DML(folds=self.folds))

    def example(self) -> Iterator[Claim]:
        folds = np.arange(EXAMPLE_ROWS) % self.folds

        def cross_fitted(X: Matrix, y: Vector, d: Vector) -> float:
            u, v = residuals = np.array([y, d])
            for out in np.equal.outer(range(self.folds), folds):
                for residual, target in zip(residuals, (y, d), strict=True):
                    residual[out] -= PostLasso("plugin").fit(X[~out], target[~out]).predict(X[out])
            return float(v @ u / (v @ v))

        # With sparse controls, residuals from inside the fold would cover too.
        given = DML(folds=tuple(folds.tolist()))
        yield self.by_hand("DML's residuals come from other folds", given, cross_fitted)
