"""Theorem 28.12: (1 − c/Q)·θ̂ has wmse K − c(2(K−2) − c)·E[1/Q]."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from simstudy.checks.claims import Claim, above, below
from simstudy.checks.importance import near_origin
from simstudy.checks.means import SteinCheck
from simstudy.checks.simulation import Quantity, Simulation
from simstudy.core.options import Count
from simstudy.dgp.normal_means import NormalMeans
from simstudy.estimators.stein import SteinRule, Unshrunk

HEAVY_TAILED = 8  # up to this K the loss lacks a fourth moment, so its own error is unreliable


@dataclass(frozen=True, kw_only=True)
class JamesStein(SteinCheck):
    scale_df: Count  # for the claim about an estimated scale; the others know V

    def claims(self) -> Iterator[Claim]:
        draws, best, james_stein = self._draws(self.dgp), self.K - 2, SteinRule()

        def excess(times_best: float) -> Quantity:
            return draws.excess(SteinRule(times_best * best), over=Unshrunk())

        yield below("c = 0.5(K−2) beats θ̂", excess(0.5))
        yield below("James–Stein beats θ̂", draws.excess(james_stein, over=Unshrunk()))
        yield below("c = 1.5(K−2) beats θ̂", excess(1.5))
        yield self.near("c = 2(K−2) ties with θ̂", excess(2), 0.0, self.K)
        yield above("c = 2.5(K−2) loses to θ̂", excess(2.5))
        for times in (0.5, 1.5):
            rival = SteinRule(times * best)
            yield below(f"c = K−2 beats {times} times it", draws.excess(james_stein, over=rival))

        risk = self.stein_risk(best)
        yield self.near("wmse is K − (K−2)²·E[1/Q]", draws.risk(james_stein), risk)
        yield self.exact_risk("a study's exact column agrees", james_stein, self.dgp, risk)

        estimated = replace(self.dgp, scale_df=self.scale_df)
        risk = self.stein_risk(best, self.scale_df)
        yield self.near(
            "wmse with V's scale estimated", self._draws(estimated).risk(james_stein), risk
        )
        yield self.exact_risk("the exact column agrees there", james_stein, estimated, risk)

    def _draws(self, dgp: NormalMeans) -> Simulation:
        return Simulation(dgp, self.seed) if self.K > HEAVY_TAILED else near_origin(dgp, self.seed)
