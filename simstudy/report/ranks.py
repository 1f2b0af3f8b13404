"""The best estimator in each scenario, and those that the draws cannot tell from it."""

import math
from collections.abc import Iterable

from simstudy.engine.results import Results
from simstudy.report.rounding import Z95
from simstudy.report.tables import Rank


def rank(results: Results, metric: str, scenarios: Iterable[int]) -> dict[tuple[int, str], Rank]:
    rows = results.summary[results.summary["metric"] == metric].dropna(subset="value")
    ranks: dict[tuple[int, str], Rank] = {}
    for scenario in scenarios:
        own = rows[rows.index == scenario]
        if len(own) < 2:
            continue
        best = own.iloc[own["value"].argmin()]
        if math.isinf(best["exact"]):  # its average is least by luck alone
            continue
        for label, gap in results.against_best(scenario, metric).items():
            # With no standard error there is no test, so no tie is claimed.
            if gap.value <= Z95 * gap.mcse < math.inf:
                ranks[scenario, label] = "tied"
        ranks[scenario, best["estimator"]] = "best"
    return ranks
