"""One metric of a study, as arrays with a row for each scenario."""

from dataclasses import dataclass

import numpy as np

from simstudy.core.arrays import Indices, Vector
from simstudy.report.measures import estimator_labels
from simstudy.report.rounding import Z95
from simstudy.report.style import markers, palette
from simstudy.store.results import StoredResults


@dataclass(frozen=True, eq=False)
class Curve:
    """One estimator's numbers, which are NaN where it has none."""

    label: str
    colour: str
    marker: str
    numbers: Vector  # (scenarios, 4): value, mcse, exact, failures

    def at(self, scenarios: Indices) -> "Curve":
        """Those scenarios, in that order. Scenario -1 leaves a gap."""
        numbers = np.where(scenarios[:, None] < 0, np.nan, self.numbers[scenarios])
        return Curve(self.label, self.colour, self.marker, numbers)

    @property
    def value(self) -> Vector:
        return _finite(self.numbers[:, 0])

    @property
    def margin(self) -> Vector:
        """Half of the 95% interval."""
        return _finite(Z95 * self.numbers[:, 1])

    @property
    def exact(self) -> Vector:
        return _finite(self.numbers[:, 2])

    @property
    def has_no_error(self) -> Vector:
        return np.asarray(np.isfinite(self.value) & np.isnan(self.margin))

    @property
    def has_no_mean(self) -> Vector:
        return np.asarray(np.isinf(self.numbers[:, 2]))

    @property
    def has_failures(self) -> Vector:
        return np.asarray(np.isfinite(self.value) & (self.numbers[:, 3] > 0))


@dataclass(frozen=True, eq=False)
class Series:
    name: str  # for the axis
    curves: list[Curve]
    reference: float | None = None  # a level to rule a line at
    is_share: bool = False  # a share is never put on a log scale

    @classmethod
    def of(
        cls, results: StoredResults, metric: str, name: str, reference: float | None = None
    ) -> "Series":
        labels = estimator_labels(results)
        colours, shapes = palette(labels), markers(labels)
        rows = results.summary[results.summary["metric"] == metric]
        curves = []
        for label in labels:
            own = rows.loc[rows["estimator"] == label, ["value", "mcse", "exact", "failures"]]
            numbers = own.reindex(range(len(results.scenarios))).to_numpy(float)
            if np.isfinite(numbers[:, 0]).any():
                curves.append(Curve(label, colours[label], shapes[label], numbers))
        return cls(name, curves, reference, is_share=metric.startswith("coverage["))

    @property
    def values(self) -> Vector:
        every = np.concatenate([curve.value for curve in self.curves])
        return np.asarray(every[np.isfinite(every)])


def _finite(numbers: Vector) -> Vector:
    return np.where(np.isfinite(numbers), numbers, np.nan)
