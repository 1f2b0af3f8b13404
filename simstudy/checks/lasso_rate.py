"""Theorem 29.3: at λ = Cσ√(n log p), the Lasso's risk is of order σ²·s·log p/n."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from simstudy.checks.check import Scale, SimulatedCheck, assume
from simstudy.checks.claims import Claim, above, at_most_one
from simstudy.checks.regression import AS_GIVEN
from simstudy.checks.simulation import Simulation
from simstudy.core.arrays import Vector, squared_norms
from simstudy.core.draws import Sample
from simstudy.core.fits import Fits
from simstudy.core.options import Count, Number
from simstudy.core.truth import Block
from simstudy.dgp.beta import Sparse
from simstudy.dgp.regression import Regression
from simstudy.estimators.lasso import Lasso
from simstudy.measures.settings import Measures, Metric

SIGNAL = 5  # the coefficients over the threshold λ/2n; the rate shows only once they clear it
FACTOR = 2  # how far the risk may lie from that of s coefficients each off by the threshold


@dataclass(frozen=True)
class NoiseBelowPenalty(Metric):
    """The indicator of the event ‖X'e‖∞ ≤ λ/4."""

    penalty: float

    def score(self, draws: Block, fits: Fits) -> Vector:
        assert isinstance(draws.data, Sample)
        X = draws.data.X
        noise = draws.data.Y - X @ draws.truth.coef
        occurs: Vector = np.abs(noise @ X).max(axis=1) <= self.penalty / 4
        return occurs


@dataclass(frozen=True)
class BasicInequalityRatio(NoiseBelowPenalty):
    """‖Xd‖² + (λ/2)‖d off S‖₁ over (3λ/2)‖d on S‖₁ where the event occurs, and zero elsewhere."""

    def score(self, draws: Block, fits: Fits) -> Vector:
        assert isinstance(draws.data, Sample)
        d, support = fits.coef - draws.truth.coef, draws.truth.coef != 0
        left = squared_norms(d @ draws.data.X.T) + self.penalty / 2 * np.abs(d) @ ~support
        right = 3 * self.penalty / 2 * np.abs(d) @ support
        ratio: Vector = super().score(draws, fits) * left / right
        return ratio


@dataclass(frozen=True)
class RiskOverRate(Metric):
    rate: float

    def score(self, draws: Block, fits: Fits) -> Vector:
        return squared_norms(draws.truth.weight.root(fits.coef - draws.truth.coef)) / self.rate


@dataclass(frozen=True, kw_only=True)
class LassoRate(SimulatedCheck):
    fewest: ClassVar[int] = 60
    first_stage: ClassVar[int] = 60

    n: Annotated[Count, Field(ge=50, le=10_000)]
    p: Annotated[Count, Field(ge=2, le=10_000)]
    sigma: Scale
    beta_s: Count
    C: Annotated[Number, Field(le=100)]

    def check(self) -> None:
        super().check()
        assume(
            4 * math.sqrt(2) < self.C, "C", f"{self.C:g}", "C > 4√2, so that ‖X'e‖∞ ≤ λ/4 is likely"
        )
        sparse = self.beta_s * max(math.log(self.p), 3) <= self.n / 3
        where = f"n = {self.n} and p = {self.p}"
        assume(sparse, "beta_s", self.beta_s, f"sparsity, s·max(log p, 3) ≤ n/3, with {where}")

    def claims(self) -> Iterator[Claim]:
        n, p, s = self.n, self.p, self.beta_s
        penalty = self.C * self.sigma * math.sqrt(n * math.log(p))
        dgp = Regression(n, p, self.sigma, beta=Sparse(s, SIGNAL * penalty / (2 * n)))
        metrics = (
            ("event", NoiseBelowPenalty(penalty)),
            ("sides", BasicInequalityRatio(penalty)),
            ("over_rate", RiskOverRate(self.sigma**2 * s * math.log(p) / n)),
        )
        draws, lasso = (
            Simulation(dgp, self.seed, Measures(metrics=metrics)),
            Lasso(penalty, **AS_GIVEN),
        )
        yield above("‖X'e‖∞ ≤ λ/4 on over a quarter of draws", draws.mean("event", lasso), 0.25)
        sides = draws.largest("sides", lasso)
        yield at_most_one("on each, the inequality's left/right", sides)
        constant = self.C**2 / 4
        statement = "risk/(σ²s·log p/n) stays near C²/4"
        over_rate = draws.mean("over_rate", lasso)
        yield Claim(statement, over_rate, constant, constant / FACTOR, constant * FACTOR)
