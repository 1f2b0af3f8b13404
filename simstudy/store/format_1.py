"""Reading the results that simstudy 0.1 stored, which knew one vector of coefficients only."""

import re
from collections.abc import Iterable
from typing import Any

from simstudy.measures.base import MeasureContext
from simstudy.measures.settings import Measures
from simstudy.measures.tally import wanted_measures
from simstudy.store.manifest import Manifest, MetricRecord
from simstudy.store.parquet import messages
from simstudy.store.shard import Shard

NOT_SCORES = "failure", "group_sum", "group_sum_remainder"


def upgraded(manifest: Manifest, metrics: Iterable[str]) -> Manifest:
    """Return the manifest with what later formats record. `metrics` are its summary's."""
    names, swept = list(metrics), manifest.swept
    grid = [[key.strip() for key in axis.split(",")] for axis in manifest.config.get("grid", ())]
    axes = [axis for axis in grid if set(axis) <= set(swept)]
    axes += [[key] for key in swept if not any(key in axis for axis in axes)]
    followed = [found[1] for name in names if (found := re.fullmatch(r"bias\[(\d+)\]", name))]
    context = MeasureContext(Measures(level=manifest.scenarios[0].measures["level"]), followed, 0)
    context.baseline = context
    built_in = {one.metric for one in wanted_measures(context)} - {
        "prediction_risk",
        "median_penalty",
    }
    context.numbers = [name for name in names if name not in built_in]
    known = {one.metric: MetricRecord.of(one) for one in wanted_measures(context)}
    scenarios = [one.model_copy(update={"estimands": followed}) for one in manifest.scenarios]
    later = {"axes": axes, "metrics": {name: known[name] for name in names}, "scenarios": scenarios}
    return manifest.model_copy(update=later)


def decode(file: Any, rows: range) -> Shard:
    table = file.read(use_threads=False)
    scores = {name: table[name].to_numpy() for name in table.column_names if name not in NOT_SCORES}
    shard = Shard(rows.start, rows.stop, {"wmse": scores["wmse"], "mse": scores["wmse"]} | scores)
    if "failure" in table.column_names:
        shard.failures = messages(table["failure"], rows)
    return shard
