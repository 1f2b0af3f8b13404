"""One method's results on a run of replications: what a worker returns and the store keeps."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from simstudy.core.arrays import Vector
from simstudy.measures.columns import Columns
from simstudy.measures.group_sums import GroupSums


@dataclass
class Traits:
    """What decides whether a shard can be used again, and for what."""

    numbers: set[str] = field(default_factory=set)  # the columns that a method or a metric named
    lacks_vectors: bool = False  # its estimated vectors were scored, and then dropped
    has_inference: bool = False  # the method could give standard errors that are not kept
    only_predicts: bool = False
    truth_varies: bool = False
    retry: bool = False  # a failure in it may have been the machine's doing
    timeout: float | None = None  # the limit at which its fit was stopped

    def __or__(self, other: "Traits") -> "Traits":
        flags = {k: v | vars(other)[k] for k, v in vars(self).items() if k != "timeout"}
        return Traits(**flags, timeout=self.timeout or other.timeout)

    @property
    def is_final(self) -> bool:
        return not self.retry and self.timeout is None


@dataclass(eq=False)
class Shard:
    """Each column has a row for each replication. The messages are by replication."""

    start: int
    stop: int
    columns: Columns = field(default_factory=dict)
    failures: dict[int, str] = field(default_factory=dict)  # of the fits that gave nothing
    warnings: dict[int, str] = field(default_factory=dict)  # of those that were kept all the same
    metric_failures: dict[int, str] = field(default_factory=dict)
    traits: Traits = field(default_factory=Traits)
    sums: GroupSums | None = None  # None without an estimated vector

    @property
    def rows(self) -> range:
        return range(self.start, self.stop)

    @property
    def cells(self) -> int:
        return sum(values.size for values in self.columns.values())

    def column(self, name: str, *width: int) -> Vector:
        """Return this column, which starts full of NaN. With a width, each row is a vector."""
        if name not in self.columns:
            self.columns[name] = np.full((self.stop - self.start, *width), np.nan)
        return self.columns[name]

    def part(self, rows: range) -> "Shard":
        """Return these replications, and if they are all of them the sums, which cannot be cut."""
        place = slice(rows.start - self.start, rows.stop - self.start)
        messages = self.failures, self.warnings, self.metric_failures
        failures, warnings, metrics = ({r: m[r] for r in m if r in rows} for m in messages)
        cut = {id(values): values[place] for values in self.columns.values()}  # twins stay twins
        columns = {name: cut[id(values)] for name, values in self.columns.items()}
        sums = self.sums if rows == self.rows else None
        return Shard(rows.start, rows.stop, columns, failures, warnings, metrics, self.traits, sums)

    def without_vectors(self) -> "Shard":
        scalars = {name: values for name, values in self.columns.items() if values.ndim == 1}
        if len(scalars) == len(self.columns):
            return self
        return replace(self, columns=scalars, traits=replace(self.traits, lacks_vectors=True))


def joined(shards: Sequence[Shard]) -> Shard:
    """Return one shard in place of several that follow each other."""
    if not shards[1:]:
        return shards[0]
    whole = Shard(shards[0].start, shards[-1].stop)
    sums = [shard.sums for shard in shards if shard.sums]
    shapes = {name: values.shape[1:] for shard in shards for name, values in shard.columns.items()}
    made: dict[tuple[int, ...], Vector] = {}  # mse is often the very array of wmse
    for name, width in shapes.items():
        parts = [shard.columns.get(name) for shard in shards]
        if (key := tuple(map(id, parts))) not in made:
            gaps = (np.broadcast_to(np.nan, (len(shard.rows), *width)) for shard in shards)
            if any(part is None for part in parts):
                parts = [gap if one is None else one for one, gap in zip(parts, gaps, strict=True)]
            made[key] = np.concatenate(parts, dtype=float)  # type: ignore[arg-type]
        whole.columns[name] = made[key]
    for shard in shards:
        whole.failures |= shard.failures
        whole.warnings |= shard.warnings
        whole.metric_failures |= shard.metric_failures
        whole.traits |= shard.traits
    for part in sums:
        whole.sums = whole.sums or GroupSums.zeros(whole.start, whole.stop, part.width)
        whole.sums.absorb(part)
    return whole


def windows(shards: Iterator[Shard], size: int) -> Iterator[Shard]:
    """Yield the columns alone, `size` replications at a time wherever the shards happen to end."""
    pieces: list[Shard] = []
    for shard in shards:
        bare, start = Shard(shard.start, shard.stop, shard.columns), shard.start
        while start < shard.stop:
            stop = min(shard.stop, start - start % size + size)
            pieces.append(bare.part(range(start, stop)))
            if stop % size == 0:
                yield joined(pieces)
                pieces = []
            start = stop
    if pieces:
        yield joined(pieces)
