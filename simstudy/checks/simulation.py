"""Quantities that are simulated, and their measurement by the engine."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from simstudy.dgp.base import DGP
from simstudy.engine.study import Scenario, Study
from simstudy.estimators.base import Estimator
from simstudy.measures.measures import Measures

if TYPE_CHECKING:
    from simstudy.store.results import StoredResults


class Reading(NamedTuple):
    value: float  # NaN if any fit failed
    mcse: float = 0.0
    replications: int | None = None  # None where nothing was simulated
    problem: str | None = None  # why a fit failed


@dataclass(frozen=True)
class Simulation:
    """A stream of draws, and what is measured on it."""

    dgp: DGP
    seed: int
    measures: Measures = field(default_factory=Measures)
    loss: str = "wmse"

    def risk(self, estimator: Estimator) -> "Quantity":
        return Quantity(self, self.loss, (estimator,))

    def excess(self, estimator: Estimator, over: Estimator) -> "Quantity":
        """The paired difference of two risks."""
        return Quantity(self, self.loss, (estimator, over))

    def mean(self, metric: str, estimator: Estimator) -> "Quantity":
        return Quantity(self, metric, (estimator,))

    def largest(self, metric: str, estimator: Estimator) -> "Quantity":
        """The maximum over the draws, for a claim about every one of them."""
        return Quantity(self, metric, (estimator,), largest=True)


@dataclass(frozen=True)
class Quantity:
    simulation: Simulation
    metric: str
    estimators: tuple[Estimator, ...]  # one, or the two of a difference
    largest: bool = False


def measure(
    wanted: list[tuple[Quantity, int]], store: Path, jobs: int | None, progress: bool
) -> list[Reading]:
    """Each quantity from its number of replications. Those already in the store are reused."""
    # Imported here, since workers load this module for the sake of the checks' own metrics.
    from simstudy.engine.runner import run_study

    groups: dict[tuple[Simulation, int], dict[str, Estimator]] = {}
    for quantity, replications in wanted:
        estimators = groups.setdefault((quantity.simulation, replications), {})
        estimators.update({repr(estimator): estimator for estimator in quantity.estimators})
    scenarios = tuple(
        Scenario(
            dgp=simulation.dgp,
            estimators=estimators,
            measures=simulation.measures,
            seed=simulation.seed,
            replications=replications,
        )
        for (simulation, replications), estimators in groups.items()
    )
    results = run_study(Study(name="verify", scenarios=scenarios), store, jobs, progress)
    numbers = {group: number for number, group in enumerate(groups)}
    rows = {
        (row.Index, row.estimator, row.metric): Reading(row.value, row.mcse, row.replications)
        for row in results.summary.itertuples()
        if not row.failures
    }
    return [
        _read(quantity, results, numbers[quantity.simulation, replications], rows)
        for quantity, replications in wanted
    ]


def _read(
    quantity: Quantity,
    results: "StoredResults",
    scenario: int,
    rows: Mapping[tuple[int, str, str], Reading],
) -> Reading:
    first, *second = labels = [repr(estimator) for estimator in quantity.estimators]
    if any((scenario, label, quantity.metric) not in rows for label in labels):
        failures = results.failures
        ours = failures.message[(failures.index == scenario) & failures.estimator.isin(labels)]
        return Reading(math.nan, math.nan, 0, next(iter(ours), None))
    reading = rows[scenario, first, quantity.metric]
    if second:
        difference = results.paired(first, second[0], scenario, quantity.metric).difference
        return reading._replace(value=difference.value, mcse=difference.mcse)
    if quantity.largest:
        largest = results.replications(scenario, first)[quantity.metric].max()
        return reading._replace(value=float(largest), mcse=0.0)
    return reading
