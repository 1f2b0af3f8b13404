"""One estimator's stored scores, turned into its rows of the summary a window at a time."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from simstudy.core.truth import Tail
from simstudy.measures.base import Measure, MeasureContext, all_measures
from simstudy.measures.columns import Columns
from simstudy.measures.moments import UNKNOWN, complete_rows
from simstudy.measures.tails import LargestValues


class SummaryRow(NamedTuple):
    measure: Measure
    value: float
    mcse: float
    exact: float
    replications: int
    failures: int
    is_dominated: bool  # whether the draws, and not theory, showed that it has no error


def wanted_measures(context: MeasureContext) -> list[Measure]:
    """Return the measures that the settings call for. A user's number keeps its name."""
    by_name = {one.metric: one for kind in all_measures() for one in kind.wanted(context)}
    by_name |= {one.metric: one for one in _named_numbers(context)}
    place = {name: number for number, name in enumerate([None, *context.estimands])}
    return sorted(by_name.values(), key=lambda measure: place[measure.estimand])


def _named_numbers(context: MeasureContext) -> Iterator[Measure]:
    return (one for kind in all_measures() if not kind.name for one in kind.wanted(context))


class Tally:
    """Takes the scores of replications 0, 1, 2, … in multiples of 50, but for the last window."""

    def __init__(self, context: MeasureContext, baseline: "Tally | None" = None) -> None:
        self.context, self._baseline = context, baseline
        self._measures = wanted_measures(context)
        self._counts: Counter[Measure] = Counter()
        self._seen = 0
        self._tails: dict[str, LargestValues] = {}

    def add(self, columns: Columns, length: int) -> None:
        tested = set()
        for measure in self._measures:
            room = int(min(measure.most_fits - self._seen, length))
            if room > 0 and measure.applies(columns):
                scores = complete_rows([columns[name][:room] for name in measure.inputs])
                self._counts[measure] += len(scores[0])
                measure.add(*scores)
                tested |= {name for name, _ in self._tested(measure)}
        for name in tested:
            if name not in self._tails:
                self._tails[name] = LargestValues(self.context.replications)
            self._tails[name].add(columns[name])
        if "wmse" in columns:
            self.context.grouped.add(columns["wmse"])
        self._seen += length

    def rows(self) -> Iterator[SummaryRow]:
        for measure in filter(self._counts.__contains__, self._measures):
            count, exact = self._counts[measure], measure.exact(self.context.theory)
            value, mcse = measure.result() if count else UNKNOWN
            sides = [self]
            if measure.against_baseline:  # beside itself, nothing is estimated
                sides = [self, self._baseline] if self._baseline else []
            dominated = any(side._is_dominated(measure) for side in sides)
            if (
                dominated or any(side._lacks_moments(measure) for side in sides)
            ) and value == value:
                mcse = math.inf
            elif mcse == 0 and abs(value - exact) > 1e-9 * max(abs(exact), 1):
                mcse = math.nan  # theory says that there is a spread, which no draw has shown yet
            read = int(min(measure.most_fits, self.context.replications))
            yield SummaryRow(measure, value, mcse, exact, count, read - count, dominated)

    def _lacks_moments(self, measure: Measure) -> bool:
        return self._concerns_the_vector(measure) and self.context.theory.tail < measure.error_power

    def _concerns_the_vector(self, measure: Measure) -> bool:
        """Theory speaks of the coefficients or, where there are none, of the other estimands."""
        return self.context.main == "rmse" or (measure.estimand or "0").isdigit()

    def _tested(self, measure: Measure) -> list[tuple[str, float]]:
        """The scores whose tails the draws must judge, since theory is silent."""
        theory = self.context.theory
        settled = theory.error is not None and theory.tail == Tail.LIGHT and measure.error_power
        metric = dict(self.context.settings.metrics).get(measure.metric)
        if settled or (metric and metric.has_all_moments) or self._lacks_moments(measure):
            return []
        return [pair for pair in zip(measure.scores, measure.tail_powers, strict=False) if pair[1]]

    def _is_dominated(self, measure: Measure) -> bool:
        tested = (pair for pair in self._tested(measure) if pair[0] in self._tails)
        with np.errstate(all="ignore"):
            return any(self._tails[name].is_heavy(power) for name, power in tested)
