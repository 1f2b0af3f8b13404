"""Theorem 28.10: θ̂·1{Q > c} has wmse K + (2λ − K)·F(c; K + 2, λ) − λ·F(c; K + 4, λ)."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field
from scipy.special import chdtri, chndtr

from simstudy.checks.check import assume
from simstudy.checks.claims import Claim
from simstudy.checks.means import MeansCheck
from simstudy.checks.simulation import Simulation
from simstudy.core.options import Number
from simstudy.estimators.stein import Pretest


@dataclass(frozen=True, kw_only=True)
class PretestRisk(MeansCheck):
    level: Annotated[Number, Field(ge=0.01, le=0.99)]  # of the test

    def check(self) -> None:
        super().check()
        assume(self.noise == "normal", "noise", self.noise, "that the estimate is normal")

    def claims(self) -> Iterator[Claim]:
        K, noncentrality, rule = self.K, self.noncentrality, Pretest(level=self.level)
        F2, F4 = chndtr(chdtri(K, self.level), [K + 2, K + 4], noncentrality).tolist()
        risk = K + (2 * noncentrality - K) * F2 - noncentrality * F4
        wmse = Simulation(self.dgp, self.seed).risk(rule)
        yield self.near("wmse is K + (2λ−K)·F(K+2) − λ·F(K+4)", wmse, risk, max(risk, K))
        bias2 = noncentrality * F2**2  # the bias is −θ·F(c; K + 2, λ)
        yield from self.decomposition(rule, bias2, risk - bias2)
