"""Whether a few draws dominate a mean, judged from its largest terms."""

import math

import numpy as np

from simstudy.core.arrays import Vector

HEAVY = 0.7  # a generalised Pareto shape. The variance ends at 0.5, but a cut there flags too much.
FAR_OUT = 5  # the largest value over the tail's start. Short of that, no draw dominates the mean.


class LargestValues:
    """Keeps the largest sizes in a stream of at most so many values."""

    def __init__(self, replications: int) -> None:
        self._room = _tail_length(replications) + 1
        self._largest, self._count = np.empty(0), 0
        self._verdicts: dict[float, bool] = {}

    def add(self, values: Vector) -> None:
        sizes = np.abs(values)
        self._count += int(np.count_nonzero(sizes == sizes))
        floor = self._largest[0] if len(self._largest) == self._room else 0
        self._largest = np.sort(np.append(self._largest, sizes[sizes >= floor]))[-self._room :]

    def is_heavy(self, power: float) -> bool:
        """Return whether s/√R means nothing for the mean of this power of the values."""
        if power not in self._verdicts:
            length = _tail_length(self._count)
            tail = self._largest[-length - 1 :] ** power
            # A short tail gives a noisy shape, and ties at its start mean a score with few values.
            testable = length >= 5 and tail[1] > tail[0] * (1 + 1e-9)
            limit = max(HEAVY, 3 / math.sqrt(max(length, 1)))
            suspect = testable and tail[-1] > FAR_OUT * tail[0]
            self._verdicts[power] = bool(suspect and pareto_shape(tail[1:] - tail[0]) > limit)
        return self._verdicts[power]


def pareto_shape(excesses: Vector) -> float:
    """Fit a generalised Pareto law to sorted excesses, by Zhang and Stephens's (2009) method."""
    n = len(excesses)
    points = 30 + int(math.sqrt(n))
    quartile = excesses[int(n / 4 + 0.5) - 1]
    rates = 1 / excesses[-1] + (1 - np.sqrt(points / (np.arange(points) + 0.5))) / (3 * quartile)
    shapes = np.log1p(-np.outer(rates, excesses)).mean(axis=1)
    likelihood = n * (np.log(-rates / shapes) - shapes)
    weights = np.exp(likelihood - likelihood.max())
    return float(np.log1p(-np.average(rates, weights=weights) * excesses).mean())


def _tail_length(replications: int) -> int:
    return int(min(replications / 5, 3 * math.sqrt(replications)))
