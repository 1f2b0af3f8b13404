"""One estimator's stored scores, turned into its rows of the summary."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from simstudy.core.arrays import Matrix, Vector
from simstudy.core.truth import Tail
from simstudy.measures.group_sums import GROUPS, bias2_and_variance
from simstudy.measures.moments import Estimate, Moments


class Row(NamedTuple):
    metric: str
    estimate: Estimate
    replications: int


class Tally:
    """Takes the scores of replications 0, 1, 2, … a window at a time."""

    def __init__(self) -> None:
        self.moments = {"wmse": Moments()}
        self.counts, self.losses = np.zeros(GROUPS), np.zeros(GROUPS)

    def add(self, columns: Mapping[str, Vector]) -> None:
        """Every window but the last holds a multiple of GROUPS replications."""
        for name, values in columns.items():
            is_error = name.startswith("error[")
            self.moments.setdefault(name, Moments(4 if is_error else 2)).add(values)
            if is_error:
                self.moments.setdefault(name.replace("error", "mse"), Moments()).add(values**2)
        losses = columns["wmse"]
        by_group = np.append(losses, np.full(-len(losses) % GROUPS, np.nan)).reshape(-1, GROUPS)
        succeeded = by_group == by_group
        self.counts += succeeded.sum(axis=0)
        self.losses += by_group.sum(axis=0, where=succeeded)

    def rows(self, sums: Matrix) -> Iterator[Row]:
        """`sums` holds the whitened errors' sums, from group 0 on."""
        wmse = self.moments["wmse"]
        counts, losses = self.counts[: len(sums)], self.losses[: len(sums)]
        bias2, variance = bias2_and_variance(counts, losses, sums)
        yield Row("wmse", wmse.mean, wmse.count)
        yield Row("mse", self.moments.get("mse", wmse).mean, wmse.count)
        yield Row("bias2", bias2, wmse.count)
        yield Row("variance", variance, wmse.count)
        for name, moments in self.moments.items():
            if name.startswith("error["):
                yield Row(name.replace("error", "bias"), moments.mean, moments.count)
                yield Row(name.replace("error", "variance"), moments.variance, moments.count)
            elif name.startswith("covered["):
                yield Row(name.replace("covered", "coverage"), moments.share, moments.count)
            elif name not in ("wmse", "mse"):
                yield Row(name, moments.mean, moments.count)


def honest(metric: str, estimate: Estimate, tail: Tail) -> Estimate:
    """The estimate, with an infinite error where theory says that it has no variance."""
    kind = metric.partition("[")[0]
    if kind in ("bias", "bias2"):
        needed = Tail.NO_VARIANCE  # these average the error itself, and not its square
    elif kind in ("wmse", "mse", "variance", "wmse_difference", "wmse_ratio"):
        needed = Tail.LIGHT
    else:
        return estimate
    sound = tail >= needed or np.isnan(estimate.value)
    return estimate if sound else estimate._replace(mcse=np.inf)
