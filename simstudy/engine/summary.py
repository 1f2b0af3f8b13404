"""From the store to one scenario's summary, a window of replications at a time."""

import math
import warnings
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass
from functools import reduce
from operator import or_

import numpy as np

from simstudy.core.describe import describe, options_of
from simstudy.core.errors import InputError
from simstudy.core.truth import Tail
from simstudy.engine.conditions import one_thread
from simstudy.engine.fitting import USUAL
from simstudy.engine.plan import Planned, Series
from simstudy.engine.reuse import Reuse
from simstudy.measures.base import MeasureContext, Theory
from simstudy.measures.columns import Columns, column, of_baseline, with_inference
from simstudy.measures.group_sums import GroupSums
from simstudy.measures.tally import SummaryRow, Tally
from simstudy.store.manifest import EstimatorRecord, ScenarioRecord
from simstudy.store.results import WINDOW
from simstudy.store.shard import Shard, Traits, windows

ENOUGH_FOR_NO_SPREAD = 10_000  # replications; what has not happened in so many is rare indeed


@dataclass(frozen=True, eq=False)
class Summarised:
    record: ScenarioRecord
    rows: dict[str, list[SummaryRow]]  # by label
    main: str  # the name of the main measure
    relative_error: float  # the largest mcse / value of that measure, among those not exempt
    exempt: dict[str, str]  # the estimators that `precision` cannot judge, with the reasons


def refuse_fixed_inference(planned: Planned, series: Series, columns: Container[str]) -> None:
    """A stored 95% interval is no 90% interval, and a p-value tests one null value only."""
    for kind, key, what in ("low", "level", "interval"), ("p_value", "null_value", "p-value"):
        value = getattr(planned.scenario.measures, key)
        is_ignored = value != getattr(USUAL, key) and key not in series.takes
        if is_ignored and any(column(kind, name) in columns for name in planned.estimands):
            raise InputError(
                f"{key} is {value:g}, but {series.label} gives its own {what} without knowing that."
                f" Give its function a parameter named {key}, with no default, and use it there."
            )


def traits_of(reuse: Reuse, planned: Planned, series: Series, replications: int) -> Traits:
    files = reuse.store.covering(reuse.scores(planned, series), replications)
    return reduce(or_, (file.traits for file in files), Traits())


class Summariser:
    def __init__(self, reuse: Reuse, planned: Planned, replications: int) -> None:
        self._reuse, self._planned, self._count = reuse, planned, replications
        self._scenario, self._columns = planned.scenario, {}
        self._traits = {
            label: traits_of(reuse, planned, series, replications)
            for label, series in planned.series.items()
        }
        for label, series in planned.series.items():
            files = reuse.store.covering(reuse.scores(planned, series), replications)
            self._columns[label] = set[str]().union(*(file.columns for file in files))
            refuse_fixed_inference(planned, series, self._columns[label])
        self._main = "wmse" if planned.vector else "rmse"
        if any(traits.only_predicts for traits in self._traits.values()):
            self._main = "prediction_risk"
        elif any(self._columns.values()) and all("wmse" not in c for c in self._columns.values()):
            self._main = "rmse" if planned.estimands else self._main

    def summarised(self) -> Summarised:
        planned, scenario = self._planned, self._scenario
        tallies: dict[str, Tally] = {}
        records, theories = {}, self._theories()
        for label in sorted(planned.series, key=lambda label: label != scenario.baseline):
            baseline = tallies.get(scenario.baseline or "")
            tallies[label], records[label] = self._read(label, theories[label], baseline)
        with np.errstate(all="ignore"):
            rows = {label: list(tallies[label].rows()) for label in planned.series}
        for tally in tallies.values():  # the rows outlive this, and need none of its arrays
            tally.context.release()
        relative_error, exempt = self._precision(rows)
        record = ScenarioRecord(
            settings=scenario.settings,
            dgp=scenario.dgp.describe(),
            options=options_of(scenario.dgp),
            measures=options_of(scenario.measures),
            vector=planned.vector,
            estimands=planned.estimands,
            seed=scenario.seed,
            replications=self._count,
            baseline=scenario.baseline,
            precision=scenario.precision,
            capped=relative_error > (scenario.precision or math.inf),
            estimators={label: records[label] for label in planned.series},
            skipped=planned.skipped,
        )
        return Summarised(record, rows, self._main, relative_error, exempt)

    def _read(
        self, label: str, theory: Theory, baseline: Tally | None
    ) -> tuple[Tally, EstimatorRecord]:
        planned, scenario, series = self._planned, self._scenario, self._planned.series[label]
        numbers = sorted(self._traits[label].numbers)
        context = MeasureContext(
            scenario.measures, planned.estimands, self._count, self._main, numbers
        )
        context.theory, context.second_pass = theory, lambda: self._windows(label)
        is_baseline = label == scenario.baseline
        context.baseline = context if is_baseline else baseline.context if baseline else None
        record = EstimatorRecord(
            key=self._reuse.scores(planned, series),
            outputs=self._reuse.outputs(planned, series),
            inputs=series.inputs,
            description=describe(scenario.estimators[label]),
            options=options_of(scenario.estimators[label]),
            oracle=series.method.is_oracle,
        )
        sums: list[GroupSums] = []

        def note(shard: Shard) -> Shard:
            incidents = shard.metric_failures | shard.failures
            record.failures += len(shard.failures)
            record.incidents += len(incidents)
            record.warnings += len(shard.warnings)
            record.first_incident = record.first_incident or min(incidents.items(), default=None)
            record.first_warning = record.first_warning or min(shard.warnings.items(), default=None)
            if shard.sums:
                sums.extend([] if sums else [GroupSums.zeros(0, self._count, shard.sums.width)])
                sums[0].absorb(shard.sums)
            return shard

        tally = Tally(context, baseline)
        others = self._windows(scenario.baseline) if baseline and scenario.baseline else None
        with np.errstate(all="ignore"):
            for start, columns in zip(self._starts, self._windows(label, note), strict=True):
                compared = next(others) if others else columns if is_baseline else {}
                columns |= {of_baseline(name): values for name, values in compared.items()}
                tally.add(columns, min(self._starts.step, self._count - start))
        if sums:
            context.grouped.sums = sums[0].total
        return tally, record

    @property
    def _starts(self) -> range:
        return range(0, self._count, WINDOW if self._planned.width < 32 else WINDOW // 100)

    def _windows(
        self, label: str, note: Callable[[Shard], Shard] = lambda shard: shard
    ) -> Iterator[Columns]:
        planned, settings = self._planned, self._scenario.measures
        folder = self._reuse.scores(planned, planned.series[label])
        shards = map(note, self._reuse.store.shards(folder, self._count))
        for window in windows(shards, self._starts.step):
            if not window.columns:  # every fit failed, and the main measure says so
                main = [column("error", name) for name in planned.estimands]
                for name in ("wmse", "mse") if self._main == "wmse" else main:
                    window.column(name)
            yield with_inference(
                window.columns, planned.estimands, settings.level, settings.null_value
            )

    def _theories(self) -> dict[str, Theory]:
        scenario, theories = self._scenario, {}
        with one_thread(scenario.dgp), warnings.catch_warnings(action="ignore"):
            truth = scenario.dgp.truth(scenario.seed)
            weight = scenario.measures.weight_for(truth)
            for label, series in self._planned.series.items():
                method = series.method.with_truth(truth)
                tail = method.tail(truth)
                error = method.exact(truth, weight) if tail > Tail.NO_MEAN else None
                theories[label] = Theory(tail, error, weight)
        return theories

    def _precision(self, rows: dict[str, list[SummaryRow]]) -> tuple[float, dict[str, str]]:
        worst, exempt = 0.0, {}
        for label, own in rows.items() if self._scenario.precision else ():
            judged = [row for row in own if row.measure.name == self._main]
            if not judged:
                exempt[label] = f"it has no {self._main}"
            for row in judged:
                if row.mcse == math.inf:
                    exempt[label] = f"its {row.measure.metric} has no Monte Carlo error"
                elif row.replications < 2:
                    exempt[label] = "too few of its fits succeeded"
                elif row.mcse > 1e-10 * row.value:
                    worst = max(worst, row.mcse / row.value)
                elif math.isnan(row.exact) and row.replications >= ENOUGH_FOR_NO_SPREAD:
                    exempt[label] = f"its loss was the same in {row.replications:,} draws"
                elif math.isnan(row.exact) or math.isnan(row.mcse):
                    worst = math.inf  # no spread seen is not precision reached
        return worst, exempt
