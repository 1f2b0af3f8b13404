"""Sums of errors over fixed groups of replications, and the squared bias that they give."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from simstudy.core.arrays import Matrix, Vector, squared_norms
from simstudy.measures.moments import Measured

GROUPS = 50  # replication r is in group r mod GROUPS; this is part of the stored format


@dataclass(eq=False)
class GroupSums:
    """Row i is the sum for the group of replication start + i.

    Each sum keeps what rounding took from it, so the total does not depend on how the
    replications were shared out among workers.
    """

    start: int
    rounded: Matrix
    remainder: Matrix

    @classmethod
    def zeros(cls, start: int, stop: int, width: int) -> Self:
        shape = min(GROUPS, stop - start), width
        return cls(start, np.zeros(shape), np.zeros(shape))

    @classmethod
    def of_block(cls, start: int, errors: Matrix) -> Self:
        """Return the sums of replications that are always taken together."""
        whole = len(errors) - len(errors) % GROUPS
        if not whole:
            return cls.of_rows(start, errors)
        sums = np.einsum("ijk->jk", errors[:whole].reshape(-1, GROUPS, errors.shape[1]))
        sums[: len(errors) - whole] += errors[whole:]
        return cls(start, sums, np.zeros(sums.shape))

    @classmethod
    def of_rows(cls, start: int, errors: Matrix) -> Self:
        """Return sums whose total does not depend on where the replications were cut."""
        sums = cls.zeros(start, start + len(errors), errors.shape[1])
        for first in range(0, len(errors), GROUPS):
            sums.add(start + first, errors[first : first + GROUPS])
        return sums

    def add(self, first: int, rows: Matrix) -> None:
        """Add the errors of at most GROUPS replications: first, first + 1, …"""
        place = (first - self.start) % GROUPS
        if place + len(rows) > GROUPS:
            self.add(self.start, rows[GROUPS - place :])
            rows = rows[: GROUPS - place]
        old = self.rounded[place : place + len(rows)]
        new = old + rows
        taken = new - old
        self.remainder[place : place + len(rows)] += (old - (new - taken)) + (rows - taken)
        old[:] = new

    def absorb(self, other: "GroupSums") -> None:
        self.add(other.start, other.rounded)
        if other.remainder.any():
            self.add(other.start, other.remainder)

    @property
    def width(self) -> int:
        return int(self.rounded.shape[1])

    @property
    def total(self) -> Matrix:
        total: Matrix = self.rounded + self.remainder
        return total


class GroupedLosses:
    """Each group's size and summed loss, which with its summed errors split wmse in two."""

    def __init__(self) -> None:
        self.counts, self.losses = np.zeros(GROUPS), np.zeros(GROUPS)
        self.sums: Matrix = np.zeros((GROUPS, 1))  # the whitened errors' sums, from group 0 on

    def add(self, losses: Vector) -> None:
        """Take the next losses. Each call but the last brings a multiple of GROUPS."""
        by_group = np.append(losses, np.full(-len(losses) % GROUPS, np.nan)).reshape(-1, GROUPS)
        succeeded = by_group == by_group
        self.counts += succeeded.sum(axis=0)
        self.losses += by_group.sum(axis=0, where=succeeded)

    @cached_property
    def bias2_and_variance(self) -> tuple[Measured, Measured]:
        size = len(self.sums)
        return bias2_and_variance(self.counts[:size], self.losses[:size], self.sums)


def bias2_and_variance(counts: Vector, losses: Vector, sums: Matrix) -> tuple[Measured, Measured]:
    """From each group's size, summed loss and summed whitened error, with jackknife errors."""
    counts, losses, sums = counts[counts > 0], losses[counts > 0], sums[counts > 0]
    R, total = counts.sum(), sums.sum(axis=0)
    if R < 2:
        return Measured(np.nan, np.nan), Measured(np.nan, np.nan)

    def split(size: Vector, loss: Vector, errors: Matrix) -> Matrix:
        bias2 = (squared_norms(errors) - loss) / (size * (size - 1))
        return np.array([bias2, loss / size - bias2])

    whole = split(R, losses.sum(), total[None])
    mcse = np.full(2, np.nan)
    if R - counts.max() >= 2:
        # The jackknife for groups of unequal size (Busing, Meijer and van der Leeden, 1999).
        ratio = R / counts
        shifts = (ratio - 1) * (whole - split(R - counts, losses.sum() - losses, total - sums))
        shifts -= (shifts / ratio).sum(axis=1, keepdims=True)
        mcse = np.sqrt((shifts**2 / (ratio - 1)).mean(axis=1))
        mcse[0] = max(mcse[0], _least_error_of_bias2(counts, sums))
    bias2, variance = map(Measured, whole[:, 0].tolist(), mcse.tolist())
    return bias2, variance


def _least_error_of_bias2(counts: Vector, sums: Matrix) -> float:
    """√(2·tr((WS)²)/(R(R − 1))), its error when there is no bias.

    The jackknife alone gives nothing when the mean error happens to fall near zero.
    """
    R = counts.sum()
    centred = (sums - np.outer(counts / R, sums.sum(axis=0))) / np.sqrt(counts)[:, None]
    products = np.einsum("ij,kj->ik", centred, centred)[np.triu_indices(len(counts), 1)]
    return float(np.sqrt(2 * products.var() / (R * (R - 1))))
