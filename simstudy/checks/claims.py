"""A claim says where a number lies. Its verdict says whether the evidence puts it there."""

import math
from dataclasses import dataclass
from enum import StrEnum
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from simstudy.checks.simulation import Observation, Quantity

ROUNDING = 1e-8  # the relative tolerance of a claim that involves no simulation
# The promise is 1e-3. The rest is kept back because means of skewed losses are not quite normal.
FALSE_ALARMS = 1e-4


class Verdict(StrEnum):
    """The verdicts run from best to worst."""

    PASS = "pass"
    INCONCLUSIVE = "inconclusive"
    FAIL = "fail"


@dataclass(frozen=True, eq=False)
class Claim:
    """The quantity, computed or to be simulated, lies strictly between low and high."""

    statement: str
    quantity: float | Quantity
    expected: float  # for an inequality, the limit
    low: float
    high: float

    @property
    def is_random(self) -> bool:
        """Whether the quantity has a sampling error."""
        return isinstance(self.quantity, Quantity) and not self.quantity.draws

    def room(self, observed: Observation) -> float:
        """Return how far inside the range the observation is, which is negative outside it."""
        return min(observed.value - self.low, self.high - observed.value)

    def verdict(self, observed: Observation, z: float, fewest: int) -> Verdict:
        """Judge the interval of z errors on each side, given `fewest` replications or more."""
        if math.isnan(observed.value):
            return Verdict.FAIL
        room = self.room(observed)
        if observed.replications is None:
            return Verdict.PASS if room > 0 else Verdict.FAIL
        if observed.replications >= fewest and abs(room) > z * observed.mcse:
            return Verdict.PASS if room > 0 else Verdict.FAIL
        return Verdict.INCONCLUSIVE

    @property
    def requirement(self) -> str:
        if self.low == -math.inf:
            return f"{'<' if self.high == self.expected else '≤'} {self.expected:.4g}"
        if self.high == math.inf:
            return f"> {self.low:.4g}"
        if not self.is_random:
            return f"{self.expected:z.4g}"
        if math.isclose(self.high - self.expected, self.expected - self.low, rel_tol=1e-3):
            return f"{self.expected:z.4g} ± {self.high - self.expected:.2g}"
        return f"{self.low:.3g} to {self.high:.3g}"


def equal(statement: str, quantity: float | Quantity, expected: float, margin: float) -> Claim:
    margin = margin or ROUNDING  # a share of an exact zero leaves no room for rounding
    return Claim(statement, quantity, expected, expected - margin, expected + margin)


def exactly(statement: str, quantity: Quantity, expected: float, scale: float = 0.0) -> Claim:
    """Claim equality to rounding, which is relative to `scale` if the value can be zero."""
    return equal(statement, quantity, expected, ROUNDING * abs(scale or expected))


def below(statement: str, quantity: float | Quantity, limit: float = 0.0) -> Claim:
    return Claim(statement, quantity, limit, -math.inf, limit)


def above(statement: str, quantity: float | Quantity, limit: float = 0.0) -> Claim:
    return Claim(statement, quantity, limit, limit, math.inf)


def at_most_one(statement: str, ratio: float | Quantity) -> Claim:
    """Claim a weak inequality, given as its left side over its right side."""
    return Claim(statement, ratio, 1.0, -math.inf, 1 + ROUNDING)


def agree(statement: str, observed: ArrayLike, expected: ArrayLike) -> Claim:
    """Claim that two arrays are equal, relative to the largest entry, and keep the worst entry."""
    ours, theirs = (part.ravel() for part in np.broadcast_arrays(observed, expected))
    worst = np.abs(ours - theirs).argmax()  # or the first NaN
    margin = ROUNDING * float(np.abs(theirs).max())
    return equal(statement, float(ours[worst]), float(theirs[worst]), margin)


def critical_value(intervals: int) -> float:
    """Return Bonferroni's z, for this many two-sided intervals."""
    return -NormalDist().inv_cdf(FALSE_ALARMS / (2 * max(intervals, 1)))
