"""Means, variances and smooth functions of means, with their Monte Carlo errors, from streams.

Sums are taken about the first batch's mean, so that a large mean does not swamp a small spread.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from simstudy.core.arrays import Vector


class Measured(NamedTuple):
    """A simulated number and its Monte Carlo standard error."""

    value: float
    mcse: float

    def root(self) -> "Measured":
        """Return its square root, with the error by the delta method."""
        root = math.sqrt(self.value) if self.value >= 0 else math.nan
        return Measured(root, self.mcse / (2 * root) if root else self.mcse)


class Paired(NamedTuple):
    """One estimator beside another, on the draws where both succeeded."""

    difference: Measured
    ratio: Measured
    replications: int


UNKNOWN = Measured(math.nan, math.nan)


def share_error(share: float, R: int) -> float:
    """Return the error of a share of R draws: binomial, or at 0 and 1 Agresti and Coull's."""
    return math.sqrt(share * (1 - share) / R if 0 < share < 1 else 2 * (R + 2) / (R + 4) ** 3)


class Moments:
    def __init__(self, order: int = 2) -> None:
        self.count, self.centre = 0, 0.0
        self.sums = [0.0] * order

    def add(self, values: Vector) -> Vector:
        """Take more values, and return their deviations from the centre."""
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
    def mean(self) -> Measured:
        if not self.count:
            return UNKNOWN
        mcse = math.sqrt(self._sample_variance / self.count)
        return Measured(self.centre + self.sums[0] / self.count, mcse)

    @property
    def share(self) -> Measured:
        """The mean of zeros and ones."""
        if not (R := self.count):
            return UNKNOWN
        share = round(self.mean.value * R) / R
        return Measured(share, share_error(share, R))

    @property
    def variance(self) -> Measured:
        """Its error comes from the fourth moment: the textbook one assumes normal values."""
        R = self.count
        if R < 2:
            return UNKNOWN
        m1, m2, m3, m4 = np.array(self.sums) / R
        fourth = m4 - 4 * m1 * m3 + 6 * m1**2 * m2 - 3 * m1**4
        value = self._sample_variance
        return Measured(value, math.sqrt(max(fourth - value * value * (R - 3) / (R - 1), 0) / R))

    @property
    def _sample_variance(self) -> float:
        if self.count < 2:
            return math.nan
        first, second = self.sums[:2]
        return max(second - first * first / self.count, 0) / (self.count - 1)


class JointMoments:
    """The means of several scores of the same replications, with their covariance."""

    def __init__(self, size: int) -> None:
        self._parts, self._products = [Moments(1) for _ in range(size)], np.zeros((size, size))

    def add(self, *scores: Vector) -> None:
        deviations = [part.add(values) for part, values in zip(self._parts, scores, strict=True)]
        for i, first in enumerate(deviations):
            for j in range(i + 1):
                self._products[i, j] += (first * deviations[j]).sum()
                self._products[j, i] = self._products[i, j]

    @property
    def count(self) -> int:
        return self._parts[0].count

    @property
    def means(self) -> Vector:
        return np.asarray([part.centre for part in self._parts] + self._sums / self.count)

    def delta(self, value: float, gradient: Sequence[float]) -> Measured:
        """Return a function of the means, given its value and gradient, with its error."""
        R, g = self.count, np.array(gradient)
        if not math.isfinite(value):
            return UNKNOWN
        if R < 2:
            return Measured(float(value), math.nan)
        spread = np.einsum("i,ij,j", g, self._products - np.outer(self._sums, self._sums) / R, g)
        return Measured(float(value), math.sqrt(max(spread, 0) / (R * (R - 1))))

    @property
    def _sums(self) -> Vector:
        return np.array([part.sums[0] for part in self._parts])


class Pairs:
    """The means of two scores of the same replications, or the square roots of those means."""

    def __init__(self, roots: bool = False) -> None:
        self._joint, self._roots = JointMoments(2), roots

    def add(self, first: Vector, second: Vector) -> None:
        self._joint.add(first - second, second)  # the gap stays accurate when the two are close

    @property
    def result(self) -> Paired:
        joint = self._joint
        with np.errstate(all="ignore"):
            gap, second = joint.means
            difference = joint.delta(gap, (1, 0))
            ratio = joint.delta(1 + gap / second, (1 / second, -gap / second / second))
            if self._roots:
                a, b = np.sqrt([gap + second, second])
                da, db = (0.5 / root if root else 0 for root in (a, b))
                difference, ratio = joint.delta(a - b, (da, da - db)), ratio.root()
        return Paired(difference, ratio, joint.count)


def complete_rows(scores: Sequence[Vector]) -> Sequence[Vector]:
    """Return the replications that have all of these scores."""
    if not any(math.isnan(values.sum()) for values in scores):
        return scores
    complete = ~np.any([np.isnan(values) for values in scores], axis=0)
    return [values[complete] for values in scores]
