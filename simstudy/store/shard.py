"""One estimator's results on a run of replications: what a worker returns and the store keeps."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from simstudy.core.arrays import Vector
from simstudy.measures.group_sums import GROUPS, GroupSums

# Ends the message of a failure that may be the machine's doing, which is therefore never reused.
PASSING = " (tried again in each run)"


@dataclass(eq=False)
class Shard:
    start: int
    stop: int
    columns: dict[str, Vector] = field(default_factory=dict)  # NaN where there is no value
    failures: dict[int, str] = field(default_factory=dict)  # by replication
    sums: GroupSums | None = None  # None until a fit succeeds

    def __post_init__(self) -> None:
        self.column("wmse")

    def column(self, name: str) -> Vector:
        if name not in self.columns:
            self.columns[name] = np.full(self.stop - self.start, np.nan)
        return self.columns[name]

    def sums_of_width(self, width: int) -> GroupSums:
        self.sums = self.sums or GroupSums.zeros(self.start, self.stop, width)
        return self.sums

    def cut(self, stop: int) -> "Shard":
        """Without the replications from `stop` on, which must be unused."""
        count, sums = stop - self.start, self.sums
        if sums and count < GROUPS:
            sums = GroupSums(self.start, sums.rounded[:count], sums.remainder[:count])
        columns = {name: values[:count] for name, values in self.columns.items()}
        return Shard(self.start, stop, columns, self.failures, sums)


def joined(shards: Sequence[Shard]) -> Shard:
    """One shard in place of several that follow each other."""
    whole = Shard(shards[0].start, shards[-1].stop)
    for shard in shards:
        for name, values in shard.columns.items():
            whole.column(name)[shard.start - whole.start : shard.stop - whole.start] = values
        whole.failures |= shard.failures
        if shard.sums:
            whole.sums_of_width(shard.sums.rounded.shape[1]).absorb(shard.sums)
    return whole
