"""How far each of a study's numbers lies from the published one, and whether that is too far."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd

from simstudy.core.arrays import Vector
from simstudy.measures.base import is_proportion
from simstudy.measures.moments import Measured, share_error
from simstudy.report.published.declaration import PublishedNumber, PublishedTable
from simstudy.report.published.matching import MatchedNumber
from simstudy.store.results import StoredResults

LEAST_LIMIT = 3.0  # combined standard errors
FALSE_ALARM = 0.01  # the most that a faithful study may have, for each table
TELLING_GAP = 0.1  # of a number or of its table's range: a comparison should notice so much
ROUND_OFF = 1e-9
COLUMNS = "estimator metric published published_se value mcse z verdict note".split()  # noqa: SIM905
TOO_NOISY = "Our own error is too large for this agreement to mean much."


@dataclass(frozen=True)
class Gap:
    """One published number beside the study's own, in one scenario."""

    scenario: int
    number: PublishedNumber
    published_se: float
    ours: Measured  # NaN if the study has no such number
    limit: float  # on the size of z
    scale: float  # the size of the number, or the range of its table if that is less

    @property
    def z(self) -> float:
        """Ours minus theirs, in combined standard errors."""
        gap = self.ours.value - self.number.value
        error = math.hypot(self.ours.mcse, self.published_se)
        if abs(gap) <= ROUND_OFF * abs(self.number.value):
            return 0.0
        return gap / error if error else gap * math.inf

    @property
    def agrees(self) -> bool:
        return abs(self.z) <= self.limit

    @property
    def verdict(self) -> str:
        return "agrees" if self.agrees else "differs"

    @property
    def is_unexplained(self) -> bool:
        """Whether it differs with no note. No note excuses a number that we could not compute."""
        return not self.agrees and (not self.number.note or math.isnan(self.z))

    @property
    def is_too_noisy(self) -> bool:
        """Whether it agrees only within an error that is large, and more ours than the paper's."""
        is_ours = self.ours.mcse > self.published_se or math.isinf(self.ours.mcse)
        return self.agrees and is_ours and self.limit * self.ours.mcse > TELLING_GAP * self.scale


@dataclass(frozen=True)
class Comparison:
    """A published table beside a study."""

    table: PublishedTable
    gaps: list[Gap]
    left_out: int  # numbers whose scenario or estimator an override took away
    moved: list[str]  # the overridden keys in which some scenario departs from its number's


def compare(results: StoredResults, matches: Sequence[MatchedNumber]) -> list[Comparison]:
    """Return a comparison for each table that the matches come from."""
    by_table: dict[str, list[MatchedNumber]] = defaultdict(list)
    for match in matches:
        by_table[match.table.name].append(match)
    columns = ["estimator", "metric", "value", "mcse", "replications"]
    rows = results.summary[columns].itertuples() if matches else ()
    summary = {(row.Index, row.estimator, row.metric): row for row in rows}
    return [
        Comparison(
            own[0].table,
            list(_gaps(results, summary, own)),
            sum(not match.scenarios for match in own),
            list(dict.fromkeys(key for match in own if match.scenarios for key in match.moved)),
        )
        for own in by_table.values()
    ]


def limit_for(count: int) -> float:
    """Return the size of z beyond which one of so many numbers differs."""
    return max(LEAST_LIMIT, -NormalDist().inv_cdf(FALSE_ALARM / (2 * max(count, 1))))


def as_frame(results: StoredResults, comparisons: Sequence[Comparison]) -> pd.DataFrame:
    """Return the rows of published.csv, with the scenario's number as the index."""
    rows = [
        (
            *(gap.scenario, gap.number.estimator, gap.number.metric),
            *(gap.number.value, gap.published_se, *gap.ours, gap.z, gap.verdict),
            " ".join(filter(None, [gap.number.note, TOO_NOISY * gap.is_too_noisy])),
        )
        for comparison in comparisons
        for gap in comparison.gaps
    ]
    return results.with_settings(pd.DataFrame(rows, columns=["scenario", *COLUMNS]))


def median_error(draws: Vector, count: int) -> float:
    """Return the standard deviation of the median of `count` values resampled from the draws.

    The median's rank has a beta law. Scaling our own error would not do: a median of whole
    numbers often has none in many draws, and yet varies in a few.
    """
    from scipy.special import betainc

    shape, ordered = (count + 1) / 2, np.sort(draws)
    chances = np.diff(betainc(shape, shape, np.linspace(0, 1, len(ordered) + 1)))
    ordered, chances = ordered[chances > 0], chances[chances > 0]
    return math.sqrt(chances @ (ordered - chances @ ordered) ** 2)


def _gaps(
    results: StoredResults, summary: dict[Any, Any], own: list[MatchedNumber]
) -> Iterator[Gap]:
    limit = limit_for(sum(len(match.scenarios) for match in own))
    printed = pd.Series([match.number.value for match in own])
    by_metric = printed.groupby([match.number.metric for match in own])
    ranges = (by_metric.max() - by_metric.min()).to_dict()
    for _, number, scenarios, _ in own:
        scale = min(filter(None, [abs(number.value), ranges[number.metric]]), default=math.inf)
        for scenario in scenarios:
            row = summary.get((scenario, number.estimator, number.metric))
            ours = Measured(row.value, row.mcse) if row else Measured(math.nan, math.nan)
            yield Gap(scenario, number, _published_error(results, number, row), ours, limit, scale)


def _published_error(results: StoredResults, number: PublishedNumber, row: Any) -> float:
    """Return the printed error, or else that of as many replications as the paper had."""
    if number.se is not None:
        return number.se
    if row is None or math.isnan(row.value) or number.replications is None:
        return math.nan
    record = results.metrics[number.metric]
    if is_proportion(record.measure) and 0 <= number.value <= 1:
        return share_error(number.value, number.replications)
    if record.median_of:
        draws = results.replications(row.Index, number.estimator)[record.median_of].dropna()
        return median_error(draws.to_numpy(), number.replications)
    return float(row.mcse * math.sqrt(row.replications / number.replications))
