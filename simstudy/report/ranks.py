"""The best estimator in a scenario, and those that the draws cannot tell from it."""

import math
from typing import Literal

import pandas as pd

from simstudy.report.rounding import Z95
from simstudy.store.results import StoredResults

Rank = Literal["best", "tied"]


def rank(results: StoredResults, rows: pd.DataFrame) -> dict[tuple[int, str, str], Rank]:
    """Rank the estimators in these rows of the summary, by scenario, estimator and metric."""
    ranked = [name for name, record in results.metrics.items() if record.ranked]
    rows = rows[rows["metric"].isin(ranked)].dropna(subset="value")
    contests: dict[tuple[int, str], dict[str, float]] = {}
    for row in rows.sort_values("value", kind="stable").itertuples():
        contests.setdefault((row.scenario, row.metric), {})[row.estimator] = row.exact
    return {
        (scenario, label, metric): standing
        for (scenario, metric), exact in contests.items()
        if len(exact) > 1
        for label, standing in _standings(results, scenario, metric, exact).items()
    }


def _standings(
    results: StoredResults, scenario: int, metric: str, exact: dict[str, float]
) -> dict[str, Rank]:
    """`exact` has the contestants' closed forms, from the least simulated value upwards."""
    gaps = results.against_best(scenario, metric) if results.metrics[metric].paired else {}
    order = [label for label in gaps or exact if label in exact]
    if not order or math.isinf(exact[order[0]]):  # its average is least by luck alone
        return {}
    best, *others = order
    standings: dict[str, Rank] = {best: "best"}
    for label in others if gaps else ():
        if best == next(iter(gaps)):
            gap = gaps[label]
        else:  # the best of all is not in this table
            gap = results.paired(label, best, scenario, metric).difference
        # With no standard error there is no test, so no tie is claimed.
        if gap.value <= Z95 * gap.mcse < math.inf:
            standings[label] = "tied"
    return standings
