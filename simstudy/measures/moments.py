"""Means, variances and paired comparisons with their Monte Carlo errors, from streams of values.

NaN marks a replication that failed, and is left out. Sums are taken about the first batch's mean,
so that a large mean does not swamp a small spread.
"""

import math
from typing import NamedTuple

import numpy as np

from simstudy.core.arrays import Vector


class Estimate(NamedTuple):
    value: float
    mcse: float


class Paired(NamedTuple):
    difference: Estimate
    ratio: Estimate
    replications: int


UNKNOWN = Estimate(math.nan, math.nan)


class Moments:
    def __init__(self, order: int = 2) -> None:
        self.count, self.centre = 0, 0.0
        self.sums = [0.0] * order

    def add(self, values: Vector) -> Vector:
        """Returns the values' deviations from the centre."""
        if math.isnan(values.sum()):
            values = values[~np.isnan(values)]
        if len(values) and not self.count:
            mean = float(values.mean())
            constant = values[0] == values.min() == values.max()
            self.centre = 0.0 if math.isinf(mean) else float(values[0]) if constant else mean
        self.count += len(values)
        power = deviations = values - self.centre
        for k in range(len(self.sums)):
            power = power * deviations if k else power
            self.sums[k] += float(power.sum())
        return deviations

    @property
    def mean(self) -> Estimate:
        if not self.count:
            return UNKNOWN
        mcse = math.sqrt(self._sample_variance / self.count)
        return Estimate(self.centre + self.sums[0] / self.count, mcse)

    @property
    def share(self) -> Estimate:
        """The mean of zeros and ones, with its binomial error."""
        share = self.mean.value
        return Estimate(share, math.sqrt(max(share * (1 - share), 0) / max(self.count, 1)))

    @property
    def variance(self) -> Estimate:
        """Its error comes from the fourth moment: the textbook one assumes normal values."""
        R = self.count
        if R < 2:
            return UNKNOWN
        m1, m2, m3, m4 = np.array(self.sums) / R
        fourth = m4 - 4 * m1 * m3 + 6 * m1**2 * m2 - 3 * m1**4
        value = self._sample_variance
        return Estimate(value, math.sqrt(max(fourth - value * value * (R - 3) / (R - 1), 0) / R))

    @property
    def _sample_variance(self) -> float:
        if self.count < 2:
            return math.nan
        first, second = self.sums[:2]
        return max(second - first * first / self.count, 0) / (self.count - 1)


class Pairs:
    """One estimator against another, on the draws where both succeeded."""

    def __init__(self) -> None:
        self.gap, self.second, self.products = Moments(), Moments(), 0.0

    def add(self, first: Vector, second: Vector) -> None:
        gaps = first - second
        both = ~np.isnan(gaps)
        self.products += float((self.gap.add(gaps[both]) * self.second.add(second[both])).sum())

    @property
    def result(self) -> Paired:
        R, gap, second = self.gap.count, self.gap.mean, self.second.mean
        if R < 2 or second.value == 0:
            return Paired(gap, UNKNOWN, R)
        # The delta method on ratio − 1 = gap / second, which stays accurate when the two are close.
        excess = gap.value / second.value
        covariance = (self.products - self.gap.sums[0] * self.second.sums[0] / R) / (R * (R - 1))
        spread = np.square(gap.mcse) - 2 * excess * covariance + np.square(excess * second.mcse)
        return Paired(gap, Estimate(1 + excess, math.sqrt(max(spread, 0)) / abs(second.value)), R)
