"""Quantities that are simulated, and their measurement by the engine."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from simstudy.dgp.base import DGP
from simstudy.engine.study import Scenario, Study
from simstudy.estimators.base import Method
from simstudy.measures.settings import Measures

if TYPE_CHECKING:
    from simstudy.store.results import StoredResults


class Observation(NamedTuple):
    """The value that was found for a quantity."""

    value: float  # NaN if any fit failed
    mcse: float = 0.0
    replications: int | None = None  # None where there is no sampling error
    problem: str | None = None  # why a fit failed


@dataclass(frozen=True)
class Simulation:
    """A stream of draws, and what is measured on it."""

    dgp: DGP
    seed: int
    measures: Measures = field(default_factory=Measures)
    loss: str = "wmse"

    def risk(self, estimator: Method) -> "Quantity":
        return Quantity(self, self.loss, (estimator,))

    def excess(self, estimator: Method, over: Method) -> "Quantity":
        """Return the paired difference of two risks."""
        return Quantity(self, self.loss, (estimator, over))

    def mean(self, metric: str, estimator: Method) -> "Quantity":
        return Quantity(self, metric, (estimator,))

    def largest(self, metric: str, estimator: Method) -> "Quantity":
        """Return the maximum over the draws, for a claim about every one of them."""
        return Quantity(self, metric, (estimator,), "largest")

    def exact(self, metric: str, estimator: Method) -> "Quantity":
        """Return the entry in the summary's `exact` column."""
        return Quantity(self, metric, (estimator,), "exact", draws=2)

    def on_first(self, draws: int, metric: str, estimator: Method) -> "Quantity":
        """Return the summary's value on the first few draws, which a check can work out too."""
        return Quantity(self, metric, (estimator,), draws=draws)


@dataclass(frozen=True)
class Quantity:
    """A number that a study reports."""

    simulation: Simulation
    metric: str
    estimators: tuple[Method, ...]  # one, or the two of a difference
    statistic: Literal["value", "largest", "exact"] = "value"
    draws: int | None = None  # if set, it is about these draws alone, and has no sampling error


def measure(
    wanted: list[tuple[Quantity, int]], store: Path, jobs: int | None, progress: bool
) -> list[Observation]:
    """Observe each quantity on its number of replications, reusing those in the store."""
    # Imported here, since workers load this module for the sake of the checks' own metrics.
    from simstudy.engine.runner import run_study

    groups: dict[tuple[Simulation, int], dict[str, Method]] = {}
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
            settings={"simulation": repr(simulation)},  # by which a later stage knows it again
        )
        for (simulation, replications), estimators in groups.items()
    )
    results = run_study(Study(name="verify", scenarios=scenarios), store, jobs, progress)
    numbers = {group: number for number, group in enumerate(groups)}
    rows = {
        (row.Index, row.estimator, row.metric): row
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
    rows: Mapping[tuple[int, str, str], Any],
) -> Observation:
    first, *second = labels = [repr(estimator) for estimator in quantity.estimators]
    if any((scenario, label, quantity.metric) not in rows for label in labels):
        failures = results.failures
        ours = failures.message[(failures.index == scenario) & failures.estimator.isin(labels)]
        return Observation(math.nan, math.nan, 0, next(iter(ours), None))
    row = rows[scenario, first, quantity.metric]
    value, mcse = row.exact if quantity.statistic == "exact" else row.value, row.mcse
    if second:
        difference = results.paired(first, second[0], scenario, quantity.metric).difference
        value, mcse = difference.value, difference.mcse
    if quantity.statistic == "largest":
        value, mcse = results.replications(scenario, first)[quantity.metric].max(), 0.0
    if quantity.draws:
        return Observation(float(value))
    return Observation(float(value), mcse, row.replications)
