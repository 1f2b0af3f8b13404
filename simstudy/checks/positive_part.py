"""Theorem 28.13: (1 − (K−2)/Q)₊·θ̂ has a smaller wmse than James–Stein."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln, hyp0f1, roots_legendre

from simstudy.checks.check import assume
from simstudy.checks.claims import Claim, below
from simstudy.checks.importance import near_origin
from simstudy.checks.means import SteinCheck
from simstudy.estimators.stein import SteinRule

FARTHEST = 500  # the gain falls like exp(−λ/2), and its square must not underflow


@dataclass(frozen=True, kw_only=True)
class PositivePart(SteinCheck):
    def check(self) -> None:
        super().check()
        limit = f"λ ≤ {FARTHEST}: beyond, the gain is too small for floating point"
        assume(self.noncentrality <= FARTHEST, "noncentrality", f"{self.noncentrality:g}", limit)

    def claims(self) -> Iterator[Claim]:
        draws, rule = near_origin(self.dgp, self.seed), SteinRule(positive_part=True)
        excess, gain = draws.excess(rule, over=SteinRule()), self.gain()
        risk = self.stein_risk(self.K - 2) - gain
        yield below("it beats James–Stein", excess)
        # The gain can be a vanishing part of the risk, so it has a claim of its own.
        yield self.near("by E[(2K − Q − c²/Q)·1{Q<c}]", excess, -gain, scale=5 * gain)
        yield self.near("its wmse is exact", draws.risk(rule), risk)
        yield self.exact_risk("a study's exact column agrees", rule, self.dgp, risk)

    def gain(self) -> float:
        """Return E[(2K − Q − c²/Q)·1{Q < c}] at c = K − 2. The integral over √Q has no pole."""
        K, c, noncentrality = self.K, self.K - 2, self.noncentrality
        nodes, weights = roots_legendre(200)
        Q = c * ((nodes + 1) / 2) ** 2
        central = (K - 1) / 2 * np.log(Q) - Q / 2 - (K / 2 - 1) * np.log(2) - gammaln(K / 2)
        density = np.exp(central - noncentrality / 2) * hyp0f1(K / 2, noncentrality * Q / 4)
        return float(np.sqrt(c) / 2 * weights @ ((2 * K - Q - c**2 / Q) * density))
