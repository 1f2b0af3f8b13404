"""Theorem 28.11: (1 − w)·θ̂ has wmse K(1 − w)² + w²λ, given only the mean and variance of θ̂."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from simstudy.checks.claims import Claim, above, below
from simstudy.checks.means import MeansCheck
from simstudy.checks.simulation import Quantity, Simulation
from simstudy.core.arrays import Vector
from simstudy.core.draws import Means
from simstudy.core.fits import Fits
from simstudy.core.options import Share
from simstudy.core.truth import Block
from simstudy.estimators.stein import OracleShrinkage, Shrinkage, Unshrunk
from simstudy.measures.settings import Measures, Metric


@dataclass(frozen=True)
class WaldExcess(Metric):
    """The metric Q − K, which is unbiased for λ."""

    def score(self, draws: Block, fits: Fits) -> Vector:
        assert isinstance(draws.data, Means)
        return draws.data.wald - draws.data.K


@dataclass(frozen=True, kw_only=True)
class FixedShrinkage(MeansCheck):
    w: Share

    def claims(self) -> Iterator[Claim]:
        yield from self._formulas()
        yield from self._choice_of_w()

    def _formulas(self) -> Iterator[Claim]:
        K, w, noncentrality, rule = self.K, self.w, self.noncentrality, Shrinkage(self.w)
        measures = Measures(coefficients=(K,), metrics=(("wald_excess", WaldExcess()),))
        draws = Simulation(self.dgp, self.seed, measures)
        # The last coordinate has the variance `spread`, and takes a part of every shock.
        theta, V = self.dgp.truth(self.seed).coef[-1], self.spread if K > 1 else 1.0
        bias, variance = -w * theta, (1 - w) ** 2 * V
        root_mse = math.sqrt(bias**2 + variance)
        risk = K * (1 - w) ** 2 + w**2 * noncentrality
        yield self.near("bias is −wθ", draws.mean(f"bias[{K}]", rule), bias, root_mse)
        yield self.near("variance is (1−w)²V", draws.mean(f"variance[{K}]", rule), variance)
        yield self.near("wmse is K(1−w)² + w²λ", draws.risk(rule), risk)
        yield from self.decomposition(rule, w**2 * noncentrality, K * (1 - w) ** 2)
        excess = draws.mean("wald_excess", rule)
        yield self.near("Q − K is unbiased for λ", excess, noncentrality, K + noncentrality)

    def _choice_of_w(self) -> Iterator[Claim]:
        draws, oracle = Simulation(self.dgp, self.seed), OracleShrinkage()
        best = self.K / (self.K + self.noncentrality)

        def excess(times_best: float) -> Quantity:
            return draws.excess(Shrinkage(times_best * best), over=Unshrunk())

        yield above("w = −0.2K/(K+λ) loses to θ̂", excess(-0.2))
        yield below("w = 0.2K/(K+λ) beats θ̂", excess(0.2))
        yield below("w = 1.8K/(K+λ) beats θ̂", excess(1.8))
        yield above("w = 2.2K/(K+λ) loses to θ̂", excess(2.2))
        for times in (0.8, 1.2):
            rival = Shrinkage(times * best)
            yield below(f"w = K/(K+λ) beats {times} times it", draws.excess(oracle, over=rival))
        yield self.near("its wmse is Kλ/(K+λ)", draws.risk(oracle), best * self.noncentrality)
