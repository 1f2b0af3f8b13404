"""What the checks on a treatment effect share: their DGP, and the claims of a normal limit."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from simstudy.checks.check import FormulaCheck, Fraction, assume
from simstudy.checks.claims import Claim, equal, exactly
from simstudy.checks.simulation import Simulation
from simstudy.core.arrays import Matrix, Vector
from simstudy.core.draws import Sample
from simstudy.core.options import Count
from simstudy.dgp.beta import PolynomialDecay, Sparse
from simstudy.dgp.noise import Heteroskedastic
from simstudy.dgp.treatment import Treatment
from simstudy.dgp.x import Independent
from simstudy.estimators.effect import EffectEstimator

EFFECT, R2_D, LEVEL = 1.0, 0.8, 0.95
# Estimators are worked out by hand on a few draws with many middling controls, among which the
# Lassos of y and of d choose differently.
DATA_SETS, EXAMPLE_ROWS = 5, 200
EXAMPLE = Treatment(EXAMPLE_ROWS, 30, EFFECT, 0.8, 0.8, beta=PolynomialDecay(0.5))


@dataclass(frozen=True, kw_only=True)
class EffectCheck(FormulaCheck):
    """Its `tolerance` is that of a coverage. Standard errors get 4 times it, and variances 8."""

    first_stage: ClassVar[int] = 2000  # each replication fits several Lassos

    n: Annotated[Count, Field(ge=500, le=100_000)]
    p: Annotated[Count, Field(ge=2, le=10_000)]
    beta_s: Count
    noise_h: Fraction

    def check(self) -> None:
        super().check()
        sparse = 2 * self.beta_s * max(math.log(self.p), 3) <= math.sqrt(self.n)
        where = f"n = {self.n} and p = {self.p}"
        assume(sparse, "beta_s", self.beta_s, f"sparsity, 2s·max(log p, 3) ≤ √n, with {where}")
        _ = self.draws

    @property
    def draws(self) -> Simulation:
        """The controls matter much for d, and just too little for y for a Lasso to keep them."""
        # Each has the coefficient 2/√n in y's own equation, and acts through d as well.
        signal = (2 * math.sqrt(self.beta_s / self.n) + EFFECT * math.sqrt(R2_D / (1 - R2_D))) ** 2
        dgp = Treatment(
            self.n,
            self.p,
            EFFECT,
            R2_D,
            r2_y=signal / (signal + 1 + EFFECT**2),
            x=Independent(),
            beta=Sparse(self.beta_s),
            noise=Heteroskedastic(self.noise_h),
        )
        return Simulation(dgp, self.seed)

    def normal_limit(self, name: str, method: EffectEstimator) -> Iterator[Claim]:
        """Claim that the method covers, with the variance E[v²e²]/E[v²]²/n, which it estimates."""
        coverage, variance, se_ratio = (
            self.draws.mean(f"{metric}[effect]", method)
            for metric in ("coverage", "variance", "se_ratio")
        )
        # Both errors have the variance 1 − h + h·z², whose square has the mean 1 + 2h².
        limit = (1 + 2 * self.noise_h**2) / self.n
        yield equal(f"{name} covers at its level", coverage, LEVEL, self.tolerance)
        yield self.near(f"{name} has variance E[v²e²]/E[v²]²/n", variance, limit, 8 * limit)
        yield self.near(f"{name} estimates that variance", se_ratio, 1.0, 4.0)

    def by_hand(
        self,
        statement: str,
        method: EffectEstimator,
        estimate: Callable[[Matrix, Vector, Vector], float],
    ) -> Claim:
        """Claim that on the example a study of the method has the errors of `estimate(X, y, d)`."""
        truth, errors = EXAMPLE.truth(self.seed), []
        for replication in range(DATA_SETS):
            sample = EXAMPLE.draw(truth, self.seed, replication).data
            assert isinstance(sample, Sample) and sample.d is not None
            errors.append(estimate(sample.X, sample.y, sample.d) - EFFECT)
        reported = Simulation(EXAMPLE, self.seed).on_first(DATA_SETS, "mse[effect]", method)
        return exactly(statement, reported, float(np.mean(np.square(errors))))
