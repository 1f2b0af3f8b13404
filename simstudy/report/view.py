"""A finished study as figures and tables see it, and the part of it that one of them shows."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd

from simstudy.core.arrays import Indices, Vector
from simstudy.core.errors import suggest
from simstudy.report import default_labels
from simstudy.report.declarations import Declaration
from simstudy.report.grid import Levels, StudyGrid
from simstudy.report.labels import Label, Labeller, joined, read_labels
from simstudy.report.published.comparison import Comparison, as_frame, compare
from simstudy.report.published.declaration import declared_numbers
from simstudy.report.published.matching import Matcher
from simstudy.report.vocabulary import DIMENSIONS, Vocabulary
from simstudy.report.words import spell
from simstudy.store.results import StoredResults

NUMBERS = ["value", "mcse", "exact", "replications", "failures", "warnings"]
PUBLISHED = ["published", "published_se"]


class StudyView:
    """A study's results, with its grid, its labels and any published numbers."""

    def __init__(self, results: StoredResults, labels: Mapping[str, Any] | None = None) -> None:
        self.results = results
        scenarios, manifest = results.scenarios, results.manifest
        settings = [scenario.settings for scenario in scenarios]
        self.grid = StudyGrid(settings, results.axes, manifest["config"], manifest["arguments"])
        fullest_first = sorted(scenarios, key=lambda scenario: -len(scenario.estimators))
        # Those that ran somewhere, in the study's order.
        self.estimators = list(dict.fromkeys(e for one in fullest_first for e in one.estimators))
        self.oracles = {e for one in scenarios for e, fit in one.estimators.items() if fit.oracle}
        present = set(results.summary["metric"].unique())
        self.metrics = {name: kind for name, kind in results.metrics.items() if name in present}
        own = read_labels(results.presentation.get("labels")) | read_labels(labels)
        self.labels = Labeller(own, self.grid, self.metrics, self.oracles)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        skipped = (label for scenario in self.results.scenarios for label in scenario.skipped)
        estimators = list(dict.fromkeys([*self.estimators, *skipped]))
        return Vocabulary(self.grid, estimators, list(self.metrics), self.estimands)

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row for each scenario, estimator and metric, with `published` and `published_se`."""
        rows = self.results.summary[["estimator", "metric", *NUMBERS]]
        rows = rows.rename_axis("scenario").reset_index()
        if not (comparisons := self.comparisons()):
            return rows.assign(**dict.fromkeys(PUBLISHED, np.nan))
        place = ["scenario", "estimator", "metric"]
        points = as_frame(self.results, comparisons).reset_index()[[*place, *PUBLISHED]]
        points = points.astype(dict.fromkeys(PUBLISHED, float)).drop_duplicates(place)
        return rows.merge(points, on=place, how="left")

    def comparisons(self, despite_overrides: bool = False) -> list[Comparison]:
        """Return each published table beside the study. `Matcher.matches` explains the option."""
        if not (tables := declared_numbers(self.results.presentation)):
            return []
        matcher = Matcher(self.vocabulary, self.results.manifest["arguments"])
        return compare(self.results, matcher.matches(tables, despite_overrides))

    @property
    def main_metric(self) -> str:
        """The study's main metric or, if no estimator has that, the first that one has."""
        main = self.results.main_metric
        return main if main in self.metrics else next(iter(self.metrics), main)

    @property
    def estimands(self) -> list[str]:
        """The scalar estimands and the followed coefficients."""
        return list(dict.fromkeys(kind.estimand for kind in self.metrics.values() if kind.estimand))

    @property
    def requested_measures(self) -> list[str]:
        """The names under the study's key `measures`."""
        lists = (one.measures.get("measures", ()) for one in self.results.scenarios)
        return list(dict.fromkeys(name for names in lists for name in names))

    def named(self, measures: Iterable[str], estimand: str | None = None) -> list[str]:
        """Return the metrics that are these measures of an estimand, where the study has them."""
        own = {m.measure: name for name, m in self.metrics.items() if m.estimand == estimand}
        return [own[measure] for measure in measures if measure in own]

    def idle_labels(self) -> list[str]:
        """Return a sentence on each of the study's labels that names nothing known."""
        grid = self.grid
        values = {(key, spell(value)) for key in grid.swept for value in grid.values[key]}
        names = [
            *(*DIMENSIONS, *grid.swept, *self.vocabulary.estimators, *self.results.metrics),
            *(record.measure for record in self.metrics.values() if record.measure),
            *self.estimands,
            *default_labels.per_replication(self.estimands),
            *sorted({text for key, value in values for text in (value, f"{key}={value}")}),
        ]
        held = (
            text for key, own in grid.values.items() for text in (key, f"{key}={spell(own[0])}")
        )
        known = {*names, *held, *grid.configured, *default_labels.NAMES}
        return [
            f"labels.{name} names nothing in this study, so it is unused. {suggest(name, names)}"
            for name in self.labels.own
            if name not in known
        ]

    def extract(self, spec: Declaration, metrics: Sequence[str] = ()) -> "Extract":
        """Return the summary's rows that a declaration chooses."""
        self.vocabulary.check(spec)
        estimators = list(dict.fromkeys(spec.estimators)) or self.estimators
        metrics = metrics or spec.chosen_metrics or [self.main_metric]
        rows, scenarios = self.summary, self.grid.scenarios(spec.where)
        chosen = rows["metric"].isin(metrics) & rows["estimator"].isin(estimators)
        rows = rows[chosen & rows["scenario"].isin(scenarios)]
        return Extract(self, self.labels, rows, scenarios, estimators, list(metrics))


@dataclass(frozen=True, eq=False)
class Variable:
    """One or more names that are laid out together, such as along an axis or down a table."""

    names: list[str]
    levels: list[tuple[Any, ...]]  # each has a value for each name
    codes: Indices  # each row's level
    labeller: Labeller

    @cached_property
    def numbers(self) -> Vector | None:
        """The levels as quantities, if the first name's values are distinct numbers."""
        if not self.names or self.names[0] == "seed":
            return None
        values = [level[0] for level in self.levels]
        numeric = all(type(value) in (int, float) and np.isfinite(value) for value in values)
        return np.array(values, float) if numeric and len(set(values)) == len(values) else None

    @property
    def label(self) -> Label:
        return joined(self.labeller.key(name, short=len(self.names) > 1) for name in self.names)

    def values(self, code: int) -> list[Label]:
        pairs = zip(self.names, self.levels[code], strict=True)
        return [self.labeller.value(name, value) for name, value in pairs]

    def title(self, code: int) -> Label:
        """Return words such as "p = 20, Lasso" for one level."""
        return joined(
            value if name in DIMENSIONS else self.labeller.key(name, short=True) + " = " + value
            for name, value in zip(self.names, self.values(code), strict=True)
        )


@dataclass(frozen=True, eq=False)
class Extract:
    """Rows with a scenario, an estimator and a metric, and the order in which to show them."""

    view: StudyView
    labels: Labeller
    rows: pd.DataFrame
    scenarios: Indices
    estimators: list[str]
    metrics: list[str]

    def with_rows(self, rows: pd.DataFrame) -> "Extract":
        return replace(self, rows=rows)

    def variable(self, names: Sequence[str], rising: bool = False) -> Variable:
        """Combine names, the first outermost. Levels keep the study's order, or are `rising`."""
        parts, combined = self._combined(names, rising)
        firsts = np.unique(combined, return_index=True)[1]
        every = [sum((levels[codes[row]] for levels, codes in parts), ()) for row in firsts]
        return Variable(list(names), every, combined, self.labels)

    def remaining(self, placed: Sequence[str]) -> list[list[str]]:
        """Return what else must be laid out for each row to have a place of its own."""
        axis_of, found = self.view.grid.axis_of, []
        for number, axis in enumerate(self.view.grid.axes):
            named = [name for name in placed if axis_of.get(name) == number]
            if self._count([*named, *axis]) > self._count(named):
                found.append([key for key in axis if key not in named and self._count([key]) > 1])
        if "estimator" not in placed and self._count(["estimator"]) > 1:
            found.append(["estimator"])
        parts = [name for name in placed if name in DIMENSIONS and name != "estimator"]
        if self._count(["metric"]) > self._count(parts):
            found.append(["metric"])
        return found

    def axes_to_plot(self, placed: Sequence[str]) -> list[list[str]]:
        """Return the remaining swept axes. First is the best to plot along: numeric, and long."""

        def merit(axis: list[str]) -> tuple[bool, int]:
            variable = self.variable(axis)
            return variable.numbers is None, -len(variable.levels)

        axes = [group for group in self.remaining(placed) if group[0] not in DIMENSIONS]
        # Of keys that move together, the one with most levels gives the positions.
        return sorted((sorted(axis, key=lambda key: merit([key])) for axis in axes), key=merit)

    def with_settings(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Return rows with the swept keys in place of the scenario's number, for a CSV file."""
        grid, scenarios = self.view.grid, rows["scenario"].to_numpy(int)
        keys = dict.fromkeys([*self.view.results.swept, *(k for axis in grid.axes for k in axis)])
        settings = {key: pd.Series(grid.values[key]).take(scenarios).to_numpy() for key in keys}
        rest = rows.drop(columns="scenario").reset_index(drop=True)
        return pd.concat([pd.DataFrame(settings), rest], axis=1)

    def _count(self, names: Sequence[str]) -> int:
        return int(self._combined(names, rising=False)[1].max(initial=-1)) + 1

    def _combined(self, names: Sequence[str], rising: bool) -> tuple[list[Levels], Indices]:
        """Return the levels of each group of names, and each row's level of them all."""
        axis_of = self.view.grid.axis_of
        parts = [
            self._levels(list(together), rising)
            for _, together in groupby(names, lambda name: axis_of.get(name, name))
        ]
        combined = np.zeros(len(self.rows), dtype=np.intp)
        for levels, codes in parts:
            combined = np.unique(combined * len(levels) + codes, return_inverse=True)[1]
        return parts, combined

    def _levels(self, names: list[str], rising: bool) -> Levels:
        """Return the levels of keys that move together, or of one dimension, and each row's."""
        if names[0] not in DIMENSIONS:
            levels, codes = self.view.grid.levels(tuple(names), rising)
            return levels, codes[self.rows["scenario"].to_numpy(int)]
        column = "estimator" if names[0] == "estimator" else "metric"
        members = self.estimators if column == "estimator" else self.metrics
        codes, values = pd.factorize(pd.Index([self._describe(one, names[0]) for one in members]))
        return [(v,) for v in values], codes[pd.Index(members).get_indexer(self.rows[column])]

    def _describe(self, member: str, dimension: str) -> str:
        record = self.view.metrics.get(member)
        if dimension == "measure":
            return (record and record.measure) or member
        return ((record and record.estimand) or "") if dimension == "estimand" else member
