"""The Parquet store, store/<key>/<start>-<stop>.parquet. docs/long-runs.md has the format."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from simstudy.core.arrays import Vector
from simstudy.core.errors import InputError
from simstudy.measures.group_sums import GROUPS, GroupSums
from simstudy.store.files import write_atomically
from simstudy.store.shard import PASSING, Shard, joined

FAILURE, SUMS = "failure", ("group_sum", "group_sum_remainder")
_NAME = re.compile(r"(\d+)-(\d+)\.parquet")


class Store:
    def __init__(self, folder: Path) -> None:
        self.root = folder / "store"
        self._sound: set[tuple[str, range]] = set()

    def write(self, key: str, shard: Shard) -> None:
        (self.root / key).mkdir(parents=True, exist_ok=True)
        rows = range(shard.start, shard.stop)
        write_atomically(self._path(key, rows), _encoded(shard))
        self._sound.add((key, rows))

    def merge(self, key: str, parts: Sequence[range]) -> None:
        """Replace shards that follow each other with one."""
        self.write(key, joined([self._read(key, rows) for rows in parts]))
        for rows in parts:
            self._path(key, rows).unlink()

    def missing(self, key: str, replications: int) -> list[range]:
        """The replications still to compute. A shard that cannot be reused is dropped."""
        tiles = self._tiles(key, replications)
        while spoilt := [rows for rows in tiles if not self._is_sound(key, rows)]:
            for rows in spoilt:
                self._path(key, rows).unlink()
            tiles = self._tiles(key, replications)
        return _gaps(tiles, replications)

    def shards(self, key: str, replications: int, only: str | None = None) -> Iterator[Shard]:
        """Those that hold replications 0, 1, 2, …, with all their contents or `only` one column."""
        tiles = self._tiles(key, replications)
        if _gaps(tiles, replications):
            raise self._damage(f"{self.root / key} lacks some replications")
        return (self._read(key, rows, only) for rows in tiles)

    def column(self, key: str, replications: int, name: str, size: int) -> Iterator[Vector]:
        for columns in windows(self.shards(key, replications, name), size):
            yield columns.get(name, columns["wmse"])  # which is then all NaN

    def _path(self, key: str, rows: range) -> Path:
        return self.root / key / f"{rows.start:010}-{rows.stop:010}.parquet"

    def _tiles(self, key: str, replications: int) -> list[range]:
        """Shards that do not overlap. One that runs past the end is of no use: its sums do too."""
        folder = self.root / key
        names = (
            _NAME.fullmatch(path.name) for path in (folder.iterdir() if folder.is_dir() else ())
        )
        found = [range(int(name[1]), int(name[2])) for name in names if name]
        # best[r] is the longest cover by shards that end at r or before, as (rows, last, earlier).
        best: list[tuple[int, range, Any]] = [(0, range(0), None)]
        for rows in sorted(found, key=lambda rows: (rows.stop, rows.start)):
            earlier = next(cover for cover in reversed(best) if cover[1].stop <= rows.start)
            if rows.stop <= replications and earlier[0] + len(rows) > best[-1][0]:
                best.append((earlier[0] + len(rows), rows, earlier))
        tiles, cover = [], best[-1]
        while cover[2]:
            tiles.append(cover[1])
            cover = cover[2]
        return tiles[::-1]

    def _is_sound(self, key: str, rows: range) -> bool:
        if (key, rows) not in self._sound:
            try:
                if any(text.endswith(PASSING) for text in self._read(key, rows).failures.values()):
                    return False
            except InputError:
                return False
            self._sound.add((key, rows))
        return True

    def _read(self, key: str, rows: range, only: str | None = None) -> Shard:
        path = self._path(key, rows)
        content = pa.BufferReader(path.read_bytes())
        try:
            return _decoded(pq.ParquetFile(content, page_checksum_verification=True), rows, only)
        except (pa.ArrowException, OSError, ValueError):
            raise self._damage(f"{path} is damaged") from None

    def _damage(self, what: str) -> InputError:
        return InputError(f"{what}. Run the study again: it recomputes only what is lost.")


def windows(shards: Iterator[Shard], size: int) -> Iterator[dict[str, Vector]]:
    """The columns, `size` replications at a time wherever the shards happen to end."""
    pieces: list[Shard] = []
    for shard in shards:
        start = shard.start
        while start < shard.stop:
            stop = min(shard.stop, start - start % size + size)
            rows = slice(start - shard.start, stop - shard.start)
            pieces.append(Shard(start, stop, {k: v[rows] for k, v in shard.columns.items()}))
            if stop % size == 0:
                yield (joined(pieces) if pieces[1:] else pieces[0]).columns
                pieces = []
            start = stop
    if pieces:
        yield (joined(pieces) if pieces[1:] else pieces[0]).columns


def _gaps(tiles: Sequence[range], replications: int) -> list[range]:
    starts, stops = [0, *(rows.stop for rows in tiles)], [*(r.start for r in tiles), replications]
    return [range(start, stop) for start, stop in zip(starts, stops, strict=True) if start < stop]


def _encoded(shard: Shard) -> Any:
    count = shard.stop - shard.start
    columns = {name: pa.array(values) for name, values in shard.columns.items()}
    if shard.failures:
        messages = [shard.failures.get(row) for row in range(shard.start, shard.stop)]
        columns[FAILURE] = pa.array(messages, pa.string())
    if shard.sums:
        for name, sums in zip(SUMS, (shard.sums.rounded, shard.sums.remainder), strict=True):
            offsets = np.minimum(np.arange(count + 1), len(sums)) * sums.shape[1]
            columns[name] = pa.LargeListArray.from_arrays(offsets, sums.ravel())
    table, sink = pa.table(columns), pa.BufferOutputStream()
    remainder = f"{SUMS[1]}.list.element"  # few of its bits are in use, so it packs well
    with pq.ParquetWriter(
        sink,
        table.schema,
        compression={remainder: "zstd"},
        use_byte_stream_split=[remainder],
        use_dictionary=[FAILURE],
        write_statistics=False,
        write_page_checksum=True,
    ) as writer:
        writer.write_table(table.slice(0, GROUPS))  # so that the sums can be read by themselves
        if count > GROUPS:
            writer.write_table(table.slice(GROUPS))
    return sink.getvalue()


def _decoded(file: Any, rows: range, only: str | None) -> Shard:
    if file.metadata.num_rows != len(rows):
        raise ValueError("the rows do not match the name")
    present = file.schema_arrow.names
    if only == "mse" and only not in present:  # W is the identity
        return Shard(rows.start, rows.stop, {only: _decoded(file, rows, "wmse").columns["wmse"]})
    names = [name for name in present if name not in SUMS and only in (None, name)]
    table = file.read(names, use_threads=False)
    columns = {name: table[name].to_numpy() for name in names if name != FAILURE}
    shard = Shard(rows.start, rows.stop, columns)
    if FAILURE in names:
        messages = zip(rows, table[FAILURE].to_pylist(), strict=True)
        shard.failures = {row: message for row, message in messages if message is not None}
    if only is None and SUMS[0] in present:
        head = file.read_row_group(0, list(SUMS), use_threads=False)
        parts = (head[name].combine_chunks().flatten().to_numpy() for name in SUMS)
        shard.sums = GroupSums(rows.start, *(part.reshape(len(head), -1) for part in parts))
    return shard
