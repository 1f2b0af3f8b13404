"""A finished study, as its folder holds it."""

import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from simstudy.core.errors import InputError, suggest
from simstudy.engine.replay import replay_command
from simstudy.engine.summary import COLUMNS, compare
from simstudy.measures.moments import Estimate, Paired
from simstudy.store.files import write_atomically, write_csv
from simstudy.store.format_1 import upgraded_manifest
from simstudy.store.manifest import EstimatorRecord, Manifest, ScenarioRecord, read_manifest
from simstudy.store.series import Store
from simstudy.store.shard import joined

Which = str | tuple[int, str]  # a label, or a scenario's number and a label


class StoredResults:
    """The tables are DataFrames whose index is the scenario's number, counting from 0."""

    def __init__(self, folder: Path, manifest: Manifest, rows: pd.DataFrame) -> None:
        self.folder, self._manifest, self._store = folder, manifest, Store(folder.absolute())
        self.name, self.aim, self.swept = manifest.name, manifest.aim, manifest.swept
        self.scenarios: list[ScenarioRecord] = manifest.scenarios
        self.computed, self.reused = manifest.computed, manifest.reused
        self._rows = rows
        self.summary = self._with_settings(rows if "warnings" in rows else rows.assign(warnings=0))
        manifest = Manifest(**upgraded_manifest(manifest.model_dump(), rows.metric.unique()))
        self.axes, self.presentation = manifest.axes, manifest.presentation
        self.main_metric, self.metrics = manifest.main_metric, manifest.metrics
        self.notes = manifest.notes

    @classmethod
    def of(cls, other: "StoredResults") -> Self:
        return cls(other.folder, other._manifest, other._rows)

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> Self:
        return cls.of(_load(path))

    @cached_property
    def warnings(self) -> pd.DataFrame:
        """For each estimator that warned: how often, where first, and with what message."""
        rows = [
            (number, label, record.warnings, *record.first_warning)
            for number, scenario in enumerate(self.scenarios)
            for label, record in scenario.estimators.items()
            if record.first_warning
        ]
        names = "scenario", "estimator", "warnings", "replication", "message"
        return self._with_settings(pd.DataFrame(rows, columns=names))

    def __repr__(self) -> str:
        return f"<Results of {self.name}, in {self.folder}>"

    @cached_property
    def manifest(self) -> dict[str, Any]:
        return self._manifest.model_dump(mode="json")

    @cached_property
    def failures(self) -> pd.DataFrame:
        """For each estimator that failed: how often, where first, why, and how to replay it."""
        arguments, rows = self._manifest.arguments, []
        for number, scenario in enumerate(self.scenarios):
            for label, record in scenario.estimators.items():
                if first := record.first_incident:
                    command = replay_command(arguments, number, label, first[0])
                    rows.append((number, label, record.incidents, *first, command))
        names = "scenario", "estimator", "failures", "replication", "message", "replay"
        return self._with_settings(pd.DataFrame(rows, columns=names))

    @cached_property
    def skips(self) -> pd.DataFrame:
        rows = [(i, *skip) for i, one in enumerate(self.scenarios) for skip in one.skipped.items()]
        return self._with_settings(pd.DataFrame(rows, columns=["scenario", "estimator", "reason"]))

    def replications(
        self, scenario: int | None = None, estimator: str | None = None
    ) -> pd.DataFrame:
        """A row for each fit, of the whole study or of one scenario or estimator."""
        numbers = range(len(self.scenarios)) if scenario is None else [scenario]
        wanted = [(i, label) for i in numbers for label in self._scenario(i).estimators]
        wanted = [(i, label) for i, label in wanted if estimator in (None, label)]
        tables = [self._fits(*which) for which in wanted or [(numbers[0], estimator or "")]]
        return self._with_settings(pd.concat(tables))

    def paired(
        self, first: Which, second: Which, scenario: int = 0, metric: str = "wmse"
    ) -> Paired:
        """The difference and the ratio of two estimators' means, with their paired errors."""
        (i, a), (j, b) = (w if isinstance(w, tuple) else (scenario, w) for w in (first, second))
        records = self._record(i, a), self._record(j, b)
        count = min(self.scenarios[i].replications, self.scenarios[j].replications)
        self._check_metric(i, metric)
        return compare(self._store, records[:1], records[1], count, metric)[0]

    def against_best(self, scenario: int, metric: str = "wmse") -> dict[str, Estimate]:
        """Each estimator's paired difference from the one with the least value."""
        record = self._scenario(scenario)
        values = self._values.get((scenario, metric), {})
        if not values:
            return {}
        self._check_metric(scenario, metric)
        best = record.estimators[min(values, key=values.__getitem__)]
        others = [record.estimators[label] for label in values]
        pairs = compare(self._store, others, best, record.replications, metric)
        gaps = {label: pair.difference for label, pair in zip(values, pairs, strict=True)}
        return {label: gaps[label] for label in sorted(values, key=values.__getitem__)}

    @cached_property
    def _values(self) -> dict[tuple[int, str], dict[str, float]]:
        values: dict[tuple[int, str], dict[str, float]] = {}
        known = self.summary[["metric", "estimator", "value"]].dropna()
        for number, metric, label, value in known.itertuples():
            values.setdefault((number, metric), {})[label] = value
        return values

    def _check_metric(self, scenario: int, metric: str) -> None:
        is_mean = metric not in ("bias2", "variance", "wmse_difference", "wmse_ratio")
        if not (is_mean and "[" not in metric and (scenario, metric) in self._values):
            raise InputError(
                f"{metric!r} cannot be paired in scenario {scenario}: choose a measure that each"
                " replication has, such as wmse, mse, model_size or one of your own."
            )

    def _fits(self, number: int, label: str) -> pd.DataFrame:
        count = self.scenarios[number].replications
        shard = joined(list(self._store.shards(self._record(number, label).key, count)))
        failure = pd.Series(shard.failures, index=range(count), dtype=object)
        head = {"scenario": number, "estimator": label, "replication": np.arange(count)}
        losses = dict.fromkeys(("wmse", "mse"), shard.columns["wmse"])
        return pd.DataFrame(head | {"failure": failure} | losses | shard.columns)

    def _scenario(self, number: int) -> ScenarioRecord:
        if number not in range(len(self.scenarios)):
            last = len(self.scenarios) - 1
            raise InputError(f"scenario is {number!r}, but this study's are numbered 0 to {last}.")
        return self.scenarios[number]

    def _record(self, number: int, label: str) -> EstimatorRecord:
        scenario = self._scenario(number)
        if label in scenario.skipped:
            raise InputError(f"{label} is skipped in scenario {number}: {scenario.skipped[label]}.")
        if label not in scenario.estimators:
            raise InputError(
                f"There is no estimator {label!r}. {suggest(label, scenario.estimators)}"
            )
        return scenario.estimators[label]

    @cached_property
    def _settings(self) -> pd.DataFrame:
        columns = {key: [one.settings.get(key) for one in self.scenarios] for key in self.swept}
        return pd.DataFrame(
            {
                key: pd.Series(values, dtype=object if None in values else None)
                for key, values in columns.items()
            },
            index=pd.RangeIndex(len(self.scenarios), name="scenario"),
        )

    def _with_settings(self, rows: pd.DataFrame) -> pd.DataFrame:
        settings = self._settings.take(rows["scenario"].to_numpy(dtype=int))
        rest = rows.drop(columns="scenario").set_axis(settings.index)
        return pd.concat([settings, rest], axis=1)


def save(folder: Path, manifest: Manifest, rows: Sequence[tuple[Any, ...]]) -> StoredResults:
    """Every run keeps its own manifest and summary in runs/. The latest is also at the top."""
    table, runs = pd.DataFrame(rows, columns=["scenario", *COLUMNS]), folder / "runs"
    results, text = (
        StoredResults(folder, manifest, table),
        manifest.model_dump_json(indent=1).encode(),
    )
    runs.mkdir(exist_ok=True)
    write_atomically(runs / f"{manifest.run}.parquet", table.to_parquet(index=False))
    write_atomically(runs / f"{manifest.run}.json", text)
    write_csv(results.summary, folder / "summary.csv")
    write_atomically(folder / "manifest.json", text)
    return results


def _load(path: str | os.PathLike[str]) -> StoredResults:
    """Open a results folder, or an earlier run in it by its file runs/<id>.json."""
    path = Path(path).expanduser()
    file = path if path.suffix == ".json" and not path.is_dir() else path / "manifest.json"
    manifest = read_manifest(file)
    folder = file.parent if file.name == "manifest.json" else file.absolute().parents[1]
    try:
        rows = pd.read_parquet(folder / "runs" / f"{manifest.run}.parquet")
    except (OSError, ValueError):
        raise InputError(
            f"The summary in {folder / 'runs'} is missing or damaged. Run the study again: it is"
            " rebuilt from the store."
        ) from None
    return StoredResults(folder, manifest, rows)
