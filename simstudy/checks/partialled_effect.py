"""Theorem 29.5: with sparse controls, partialling out gives a normal estimate of the effect."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from simstudy.checks.claims import Claim, below
from simstudy.checks.treatment_effect import LEVEL, EffectCheck
from simstudy.core.arrays import Matrix, Vector
from simstudy.estimators.effect_selection import DoubleSelection, PartiallingOut, SingleSelection
from simstudy.estimators.lasso import Lasso, PostLasso


@dataclass(frozen=True, kw_only=True)
class PartialledEffect(EffectCheck):
    def claims(self) -> Iterator[Claim]:
        yield from self.normal_limit("partialling out", PartiallingOut())
        yield from self.normal_limit("double selection", DoubleSelection())
        coverage = self.draws.mean("coverage[effect]", SingleSelection())
        yield below("single selection does not cover", coverage, LEVEL - self.tolerance)

    def example(self) -> Iterator[Claim]:
        yield self.by_hand("partialling out is Σv̂û/Σv̂²", PartiallingOut(), _partialling_out)
        yield self.by_hand("double selection is OLS on both sets", DoubleSelection(), _on_both_sets)


def _partialling_out(X: Matrix, y: Vector, d: Vector) -> float:
    u, v = (target - PostLasso("plugin").fit(X, target).predict(X) for target in (y, d))
    return float(v @ u / (v @ v))


def _on_both_sets(X: Matrix, y: Vector, d: Vector) -> float:
    kept = np.any([Lasso("plugin").fit(X, target).coef for target in (y, d)], axis=0)
    return float(np.linalg.lstsq(np.column_stack([d, np.ones(len(y)), X[:, kept]]), y)[0][0])
