"""A finished study, as its folder holds it."""

import math
import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from simstudy.core.arrays import Vector
from simstudy.core.errors import InputError, suggest
from simstudy.core.shell import replay_command
from simstudy.measures.columns import SHOWN, Columns, column, is_internal, with_inference
from simstudy.measures.moments import Measured, Paired, Pairs, complete_rows
from simstudy.store.manifest import EstimatorRecord, Manifest, MetricRecord, ScenarioRecord
from simstudy.store.runs import open_run
from simstudy.store.series import Store
from simstudy.store.shard import joined, windows

Which = str | tuple[int, str]  # a label, or a scenario's number and a label
WINDOW = 50_000  # replications; fixed, so that sums never depend on the shards


class StoredResults:
    """The tables are DataFrames whose index is the scenario's number, counting from 0."""

    def __init__(self, folder: Path, manifest: Manifest, rows: pd.DataFrame) -> None:
        self.folder, self._manifest, self._rows = folder, manifest, rows
        self._store = Store(folder.absolute(), manifest.format)
        self.name, self.aim, self.notes = manifest.name, manifest.aim, manifest.notes
        self.swept, self.axes = manifest.swept, manifest.axes
        self.scenarios: list[ScenarioRecord] = manifest.scenarios
        self.main_metric, self.metrics = manifest.main_metric, manifest.metrics
        self.presentation = manifest.presentation
        self.computed, self.reused = manifest.computed, manifest.reused
        self.summary = self.with_settings(rows)

    @classmethod
    def of(cls, other: "StoredResults") -> Self:
        """Return the other results as an instance of this class."""
        return cls(other.folder, other._manifest, other._rows)

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> Self:
        """Open a results folder, or one run's file in it, at this path."""
        return cls(*open_run(path))

    def __repr__(self) -> str:
        return f"<Results of {self.name}, in {self.folder}>"

    @cached_property
    def manifest(self) -> dict[str, Any]:
        """The resolved config, the libraries' versions and each scenario's record, as a dict."""
        return self._manifest.model_dump(mode="json")

    @cached_property
    def failures(self) -> pd.DataFrame:
        """For each estimator that failed: how often, where first, why, and how to replay it."""
        arguments = self._manifest.arguments
        rows = [
            (i, label, record.incidents, *first, replay_command(arguments, i, label, first[0]))
            for i, label, record in self._records()
            if (first := record.first_incident)
        ]
        names = "scenario", "estimator", "failures", "replication", "message", "replay"
        return self.with_settings(pd.DataFrame(rows, columns=names))

    @cached_property
    def warnings(self) -> pd.DataFrame:
        """For each estimator that warned: how often, where first, and with what message."""
        rows = [
            (i, label, record.warnings, *record.first_warning)
            for i, label, record in self._records()
            if record.first_warning
        ]
        names = "scenario", "estimator", "warnings", "replication", "message"
        return self.with_settings(pd.DataFrame(rows, columns=names))

    @cached_property
    def skips(self) -> pd.DataFrame:
        """For each estimator that does not apply to a scenario, the reason."""
        rows = [(i, *skip) for i, one in enumerate(self.scenarios) for skip in one.skipped.items()]
        return self.with_settings(pd.DataFrame(rows, columns=["scenario", "estimator", "reason"]))

    def replications(
        self, scenario: int | None = None, estimator: str | None = None
    ) -> pd.DataFrame:
        """Return a row for each fit, with its scores.

        Args:
            scenario: A scenario's number, counting from 0. By default, all of them.
            estimator: An estimator's label. By default, all of them.

        Returns:
            A DataFrame with the swept keys, `estimator`, `replication`, the message of any
            `failure` or `warning`, and scores such as `wmse` or `estimate[shift]`.
        """
        numbers = range(len(self.scenarios)) if scenario is None else [scenario]
        wanted = [(i, label) for i in numbers for label in self._scenario(i).estimators]
        wanted = [(i, label) for i, label in wanted if estimator in (None, label)]
        tables = [self._fits(*which) for which in wanted or [(numbers[0], estimator or "")]]
        return self.with_settings(pd.concat(tables))

    def estimates(self, estimator: str, scenario: int = 0) -> pd.DataFrame:
        """Return the vectors that one estimator gave.

        Args:
            estimator: The estimator's label.
            scenario: The scenario's number, counting from 0.

        Returns:
            A DataFrame with a row for each replication, and a column for each coefficient,
            counting from 1.
        """
        record, one = self._record(scenario, estimator), self.scenarios[scenario]
        if record.outputs and one.vector:
            name = column("estimate", one.vector)
            if (values := self._store.vectors(record.outputs, one.replications, name)) is not None:
                return pd.DataFrame(values, columns=range(1, values.shape[1] + 1))
        raise InputError(
            f"No estimated vectors of {estimator} are stored. If it gives any, run the study"
            " with keep_estimates=true."
        )

    def paired(
        self, first: Which, second: Which, scenario: int = 0, metric: str | None = None
    ) -> Paired:
        """Compare two estimators on the draws where both succeeded.

        Args:
            first: An estimator's label, or a scenario's number and a label.
            second: The estimator to compare it with, in the same form.
            scenario: The scenario of a label that comes without one, counting from 0.
            metric: A measure that averages a score of each fit. By default, the main one.

        Returns:
            `difference` and `ratio`, each with its `value` and `mcse`, and `replications`.
        """
        which = [one if isinstance(one, tuple) else (scenario, one) for one in (first, second)]
        metric = metric or self.main_metric
        pairs = Pairs(self._pairable(metric, which).is_root)
        for scores in self._common_draws(which, metric):
            pairs.add(*scores)
        return self._with_tails(pairs.result, which, metric)

    def against_best(self, scenario: int, metric: str | None = None) -> dict[str, Measured]:
        """Return each estimator's paired difference from the best in one scenario and metric.

        The best comes first. It has the least value on the draws where all of them succeeded.
        """
        metric = metric or self.main_metric
        labels = self._scenario(scenario).estimators
        which = [(scenario, label) for label in labels if (scenario, label, metric) in self._known]
        if not which:
            return {}
        roots = self._pairable(metric, which).is_root
        totals = np.array([self._known[*one, metric].value for one in which])
        if any(labels[label].incidents for _, label in which):
            parts = self._common_draws(which, metric)
            totals = np.sum([[values.sum() for values in scores] for scores in parts], axis=0)
        which = [which[place] for place in np.argsort(totals, kind="stable")]
        pairs = [Pairs(roots) for _ in which]
        for scores in self._common_draws(which, metric):
            for pair, values in zip(pairs, scores, strict=True):
                pair.add(values, scores[0])
        return {
            one[1]: self._with_tails(pair.result, [one, which[0]], metric).difference
            for one, pair in zip(which, pairs, strict=True)
            if pair.result.replications
        }

    @cached_property
    def _known(self) -> dict[tuple[int, str, str], Measured]:
        rows = self.summary[["estimator", "metric", "value", "mcse"]].dropna(subset="value")
        return {(i, label, name): Measured(*rest) for i, label, name, *rest in rows.itertuples()}

    def _pairable(self, metric: str, which: Sequence[tuple[int, str]]) -> MetricRecord:
        for one in which:
            self._record(*one)
        if metric not in self.metrics or not self.metrics[metric].paired:
            choices = [name for name, record in self.metrics.items() if record.paired]
            raise InputError(
                f"{metric!r} cannot be paired draw by draw. {suggest(metric, choices)}"
            )
        return self.metrics[metric]

    def _with_tails(self, pair: Paired, which: Sequence[tuple[int, str]], metric: str) -> Paired:
        """A comparison has no error if either of its means has none."""
        errors = [self._known[*one, metric].mcse for one in which if (*one, metric) in self._known]
        if which[0] == which[1] or math.inf not in errors:
            return pair
        difference, ratio = (Measured(part.value, math.inf) for part in pair[:2])
        return Paired(difference, ratio, pair.replications)

    def _common_draws(
        self, which: Sequence[tuple[int, str]], metric: str
    ) -> Iterator[Sequence[Vector]]:
        record = self.metrics[metric]
        only = {record.score or "", *(column(kind, record.estimand) for kind in SHOWN)}

        def scores(number: int, label: str) -> Iterator[Vector]:
            count = self.scenarios[number].replications
            shards = self._store.shards(self._record(number, label).key, count, only)
            for window in windows(shards, WINDOW):
                window.columns = self._scored(number, window.columns)
                yield window.column(record.score or "")

        for parts in zip(*(scores(*one) for one in which), strict=False):
            yield complete_rows([part[: min(map(len, parts))] for part in parts])

    def _scored(self, number: int, stored: Columns) -> Columns:
        one = self.scenarios[number]
        level, null_value = one.measures["level"], one.measures.get("null_value", 0.0)
        return with_inference(stored, one.estimands, level, null_value)

    def _fits(self, number: int, label: str) -> pd.DataFrame:
        count = self._scenario(number).replications
        shard = joined(list(self._store.shards(self._record(number, label).key, count)))
        head = {"scenario": number, "estimator": label, "replication": np.arange(count)}
        texts = {"failure": shard.metric_failures | shard.failures, "warning": shard.warnings}
        head |= {k: pd.Series(v, index=range(count), dtype=object) for k, v in texts.items()}
        if self.scenarios[number].vector:
            shard.column("wmse")
        scores = self._scored(number, shard.columns)
        return pd.DataFrame(head | {k: v for k, v in scores.items() if not is_internal(k)})

    def _records(self) -> Iterator[tuple[int, str, EstimatorRecord]]:
        for number, scenario in enumerate(self.scenarios):
            yield from ((number, *entry) for entry in scenario.estimators.items())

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

    def with_settings(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Return `rows` with its column `scenario` as the index, and the swept keys in front."""
        settings = self._settings.take(rows["scenario"].to_numpy(dtype=int))
        rest = rows.drop(columns="scenario").set_axis(settings.index)
        return pd.concat([settings, rest], axis=1)
