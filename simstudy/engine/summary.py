"""From the store to the summary, a window of replications at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from simstudy.core.describe import describe, options_of
from simstudy.core.truth import Tail
from simstudy.engine.plan import Planned
from simstudy.engine.worker import one_thread
from simstudy.measures.exact import exact_measures
from simstudy.measures.group_sums import GROUPS, GroupSums
from simstudy.measures.measures import BUILT_IN
from simstudy.measures.moments import Paired, Pairs
from simstudy.measures.tally import Row, Tally, honest
from simstudy.store.manifest import EstimatorRecord, ScenarioRecord
from simstudy.store.series import Store, windows
from simstudy.store.shard import Shard

WINDOW = 1000 * GROUPS  # replications; fixed, so that sums never depend on the shards
COLUMNS = "estimator", "metric", "value", "mcse", "exact", "replications", "failures"
BY_COEFFICIENT = "bias", "variance", "mse", "coverage"


@dataclass(frozen=True, eq=False)
class Summarised:
    record: ScenarioRecord
    rows: list[tuple[str, str, float, float, float, int, int]]  # in the order of COLUMNS
    relative_error: float  # the largest mcse / wmse, among the estimators whose loss has a variance


@dataclass(eq=False)
class Reading:
    """What one pass over a series finds."""

    rows: list[Row] = field(default_factory=list)
    incidents: int = 0
    first_incident: tuple[int, str] | None = None


def summarise(store: Store, planned: Planned, replications: int) -> Summarised:
    scenario, baseline = planned.scenario, planned.scenario.baseline
    records, rows, theory = {}, {}, _theory(planned)
    for label, series in planned.series.items():
        reading = _read(store, series.key, replications, planned.width)
        rows[label] = reading.rows
        records[label] = EstimatorRecord(
            key=series.key,
            description=describe(series.estimator),
            options=options_of(series.estimator),
            tail=theory[label][0],
            failures=replications - reading.rows[0].replications,
            incidents=reading.incidents,
            first_incident=reading.first_incident,
        )
    if baseline is not None and baseline in records:
        pairs = compare(store, list(records.values()), records[baseline], replications, "wmse")
        for label, pair in zip(records, pairs, strict=True):
            rows[label].append(Row("wmse_difference", pair.difference, pair.replications))
            rows[label].append(Row("wmse_ratio", pair.ratio, pair.replications))
            theory[label][1].update(_exact_comparison(theory[label][1], theory[baseline][1]))

    table, relative_error = [], 0.0
    for label, (tail, exact) in theory.items():
        for metric, estimate, count in sorted(rows[label], key=_place):
            value, mcse = estimate if metric.startswith("wmse_") else honest(metric, estimate, tail)
            known = exact.get(metric, np.nan)
            table.append((label, metric, value, mcse, known, count, replications - count))
            if metric == "wmse" and 0 < mcse < np.inf:
                relative_error = max(relative_error, mcse / value)
    record = ScenarioRecord(
        settings=scenario.settings,
        dgp=scenario.dgp.describe(),
        options=options_of(scenario.dgp),
        measures=options_of(scenario.measures),
        seed=scenario.seed,
        replications=replications,
        baseline=baseline,
        precision=scenario.precision,
        capped=relative_error > (scenario.precision or np.inf),
        estimators=records,
        skipped=planned.skipped,
    )
    return Summarised(record, table, relative_error)


def compare(
    store: Store,
    estimators: Sequence[EstimatorRecord],
    reference: EstimatorRecord,
    replications: int,
    metric: str,
) -> list[Paired]:
    """Each estimator against the reference, draw by draw."""
    results = []
    for record in estimators:
        first, second = (
            store.column(r.key, replications, metric, WINDOW) for r in (record, reference)
        )
        pairs = Pairs()
        with np.errstate(all="ignore"):
            for values in zip(first, second, strict=True):
                pairs.add(*values)
            difference, ratio, count = pairs.result
        tail = Tail.LIGHT if record.key == reference.key else min(record.tail, reference.tail)
        results.append(Paired(honest(metric, difference, tail), honest(metric, ratio, tail), count))
    return results


def _read(store: Store, key: str, replications: int, width: int) -> Reading:
    reading, tally, sums = Reading(), Tally(), None

    def noted(shards: Iterator[Shard]) -> Iterator[Shard]:
        nonlocal sums
        for shard in shards:
            reading.incidents += len(shard.failures)
            reading.first_incident = reading.first_incident or min(
                shard.failures.items(), default=None
            )
            if shard.sums:
                sums = sums or GroupSums.zeros(0, replications, shard.sums.rounded.shape[1])
                sums.absorb(shard.sums)
            yield shard

    size = WINDOW if width < 32 else WINDOW // 100
    with np.errstate(all="ignore"):
        for columns in windows(noted(store.shards(key, replications)), size):
            tally.add(columns)
        reading.rows = list(tally.rows(sums.total if sums else np.zeros((GROUPS, 1))))
    return reading


def _theory(planned: Planned) -> dict[str, tuple[Tail, dict[str, float]]]:
    """Each estimator's tail, and the exact values of its measures."""
    scenario, theory = planned.scenario, {}
    with one_thread(scenario.dgp):
        truth = scenario.dgp.truth(scenario.seed)
        weight, followed = scenario.measures.weight_for(truth), scenario.measures.followed(truth.p)
        for label, series in planned.series.items():
            estimator = series.estimator.with_truth(truth)
            tail = estimator.tail(truth)
            error = estimator.exact(truth, weight) if tail > Tail.NO_MEAN else None
            theory[label] = tail, exact_measures(error, tail, weight, followed)
    return theory


def _exact_comparison(own: dict[str, float], baseline: dict[str, float]) -> dict[str, float]:
    risk, base = own.get("wmse", np.nan), baseline.get("wmse", np.nan)
    return {"wmse_difference": risk - base, "wmse_ratio": risk / base if base else np.nan}


def _place(row: Row) -> tuple[int, int, str]:
    """Built-in measures, then the user's, then coefficient by coefficient."""
    name, _, index = row.metric.partition("[")
    if index:
        return int(index[:-1]), BY_COEFFICIENT.index(name), ""
    return 0, (*BUILT_IN, name).index(name), name
