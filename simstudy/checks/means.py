"""What the checks on normal means share: their settings, and the Stein rule's closed forms."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field
from scipy.special import hyp1f1

from simstudy.checks.check import FormulaCheck, Rho, Scale, assume
from simstudy.checks.claims import Claim, exactly
from simstudy.checks.simulation import Simulation
from simstudy.core.options import Count, NonNegative
from simstudy.dgp.noise import Normal, Skewed, StudentT
from simstudy.dgp.normal_means import NormalMeans
from simstudy.estimators.base import Estimator

NOISES = {"normal": Normal(), "skewed": Skewed(), "student_t": StudentT(10)}


@dataclass(frozen=True, kw_only=True)
class MeansCheck(FormulaCheck):
    K: Annotated[Count, Field(le=200)]
    noncentrality: Annotated[NonNegative, Field(le=1e6)]
    rho: Rho
    spread: Scale
    noise: Literal["normal", "skewed", "student_t"]

    @property
    def dgp(self) -> NormalMeans:
        return NormalMeans(
            self.K, self.noncentrality, rho=self.rho, spread=self.spread, noise=NOISES[self.noise]
        )

    def exact_risk(self, statement: str, rule: Estimator, dgp: NormalMeans, risk: float) -> Claim:
        """Claim that a study gives this wmse in its `exact` column."""
        return exactly(statement, Simulation(dgp, self.seed).exact("wmse", rule), risk, self.K)

    def decomposition(self, rule: Estimator, bias2: float, variance: float) -> Iterator[Claim]:
        """Claim that a study reports these parts of the wmse, both simulated and exact."""
        draws, risk = Simulation(self.dgp, self.seed), bias2 + variance
        scale = max(risk, self.K)  # the risk can be all but zero
        for metric, expected in ("bias2", bias2), ("variance", variance):
            yield self.near(
                f"its part {metric} is as derived", draws.mean(metric, rule), expected, scale
            )
        for metric, expected in ("wmse", risk), ("bias2", bias2), ("variance", variance):
            statement = f"a study's exact column agrees on {metric}"
            yield exactly(statement, draws.exact(metric, rule), expected, scale)


@dataclass(frozen=True, kw_only=True)
class SteinCheck(MeansCheck):
    def check(self) -> None:
        super().check()
        assume(self.K > 2, "K", self.K, "K > 2")
        assume(self.noise == "normal", "noise", self.noise, "that the estimate is normal")

    def stein_risk(self, c: float, scale_df: int | None = None) -> float:
        """Return K − [2c(K−2) − c²(m+2)/m]·E[1/Q], with m infinite when V is known."""
        K = self.K
        inverse_moment = float(hyp1f1(1, K / 2, -self.noncentrality / 2)) / (K - 2)
        inflation = 1 + 2 / (scale_df or math.inf)
        return K - (2 * c * (K - 2) - c**2 * inflation) * inverse_moment
