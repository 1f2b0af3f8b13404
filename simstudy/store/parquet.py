"""A shard as a Parquet file. docs/results-folder.md describes the columns."""

from collections.abc import Container
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import TypeAdapter

from simstudy.measures.group_sums import GROUPS, GroupSums
from simstudy.store.shard import Shard, Traits

STATUS, MESSAGE, METRIC_FAILURE = "[status]", "[message]", "[metric failure]"
SUMS = "[group sums]"
TRAITS = b"simstudy"
_TRAITS = TypeAdapter(Traits)
# Only messages can be absent. A column that allows for that takes three times as long to write.
_NUMBER, _TEXTS = pa.field("element", pa.float64(), nullable=False), (MESSAGE, METRIC_FAILURE)


def encode(shard: Shard) -> Any:
    count, columns, few_values, packed = len(shard.rows), {}, [STATUS, MESSAGE], {}
    for name, values in shard.columns.items():
        if values.ndim == 2:
            kind = pa.list_(_NUMBER, values.shape[1])
            columns[name] = pa.FixedSizeListArray.from_arrays(values.ravel(), type=kind)
            packed[f"{name}.list.element"] = "lz4"  # a sparse fit is mostly zeros
        elif name != "mse" or values is not shard.columns["wmse"]:
            columns[name] = pa.array(values)
            few_values += [name] * (len(set(values[:40].tolist())) <= 30)
    if shard.failures or shard.warnings or not columns:
        status = dict.fromkeys(shard.warnings, "warned") | dict.fromkeys(shard.failures, "failed")
        columns[STATUS] = pa.array([status.get(row, "fine") for row in shard.rows])
        columns[MESSAGE] = _texts(shard.warnings | shard.failures, shard.rows)
    if shard.metric_failures:
        columns[METRIC_FAILURE] = _texts(shard.metric_failures, shard.rows)
    if shard.sums:
        sums = np.hstack([shard.sums.rounded, shard.sums.remainder])
        offsets = np.full(count + 1, sums.size)
        offsets[: len(sums)] = np.arange(len(sums)) * sums.shape[1]
        columns[SUMS] = pa.LargeListArray.from_arrays(offsets, sums.ravel(), pa.large_list(_NUMBER))
    fields = [pa.field(name, one.type, name in _TEXTS) for name, one in columns.items()]
    table = pa.table(columns, pa.schema(fields, {TRAITS: _TRAITS.dump_json(shard.traits)}))
    summed, sink = f"{SUMS}.list.element", pa.BufferOutputStream()
    with pq.ParquetWriter(
        sink,
        table.schema,
        compression=packed | {summed: "zstd"},  # a remainder uses few of its bits
        use_byte_stream_split=[summed],
        use_dictionary=few_values,
        write_statistics=False,
        write_batch_size=2**16,
    ) as writer:
        writer.write_table(table.slice(0, GROUPS))  # so that the sums can be read by themselves
        if count > GROUPS:
            writer.write_table(table.slice(GROUPS))
    return sink.getvalue()


def opened(content: bytes) -> Any:
    return pq.ParquetFile(pa.BufferReader(content), page_checksum_verification=True)


def traits_of(file: Any) -> Traits:
    return _TRAITS.validate_json(file.schema_arrow.metadata[TRAITS])


def decode(file: Any, rows: range, vectors: bool, only: Container[str] | None = None) -> Shard:
    """Read all but perhaps the vectors, or else `only` some columns."""
    schema = file.schema_arrow
    names = [
        field.name
        for field in schema
        if field.name != SUMS and (vectors or not pa.types.is_fixed_size_list(field.type))
        if only is None or field.name in only or (field.name == "wmse" and "mse" in only)
    ]
    table, shard = file.read(use_threads=False, columns=names), Shard(rows.start, rows.stop)
    shard.traits = traits_of(file)
    for name in names:
        if pa.types.is_floating(table[name].type):
            shard.columns[name] = table[name].to_numpy()
        elif pa.types.is_fixed_size_list(table[name].type):
            shard.columns[name] = _lists(table[name])
    if "wmse" in names:
        shard.columns.setdefault("mse", shard.columns["wmse"])  # W is the identity
    if STATUS in names:
        status = table[STATUS].to_pylist()
        for row, message in messages(table[MESSAGE], rows).items():
            failed = status[row - rows.start] == "failed"
            (shard.failures if failed else shard.warnings)[row] = message
    if METRIC_FAILURE in names:
        shard.metric_failures = messages(table[METRIC_FAILURE], rows)
    if only is None and SUMS in schema.names:
        head = file.read_row_group(0, [SUMS], use_threads=False)
        shard.sums = GroupSums(rows.start, *np.hsplit(_lists(head[SUMS]), 2))
    return shard


def messages(texts: Any, rows: range) -> dict[int, str]:
    return {r: text for r, text in zip(rows, texts.to_pylist(), strict=True) if text is not None}


def _texts(by_row: dict[int, str], rows: range) -> Any:
    return pa.array([by_row.get(row) for row in rows], pa.string())


def _lists(lists: Any) -> Any:
    return lists.combine_chunks().flatten().to_numpy().reshape(len(lists), -1)
