"""The best estimator in each scenario, and those that the draws cannot tell from it."""

import math
from collections.abc import Iterable

from simstudy.report.rounding import Z95
from simstudy.report.tables import Rank
from simstudy.store.results import StoredResults


def rank(
    results: StoredResults, metric: str, scenarios: Iterable[int]
) -> dict[tuple[int, str], Rank]:
    rows = results.summary[results.summary["metric"] == metric].dropna(subset="value")
    ranks: dict[tuple[int, str], Rank] = {}
    contested = rows[rows.index.duplicated(keep=False) & rows.index.isin(list(scenarios))]
    least = contested.sort_values("value", kind="stable").groupby(level=0).head(1)
    for scenario, best, exact in least[["estimator", "exact"]].itertuples():
        if math.isinf(exact):  # its average is least by luck alone
            continue
        for label, gap in results.against_best(scenario, metric).items():
            # With no standard error there is no test, so no tie is claimed.
            if gap.value <= Z95 * gap.mcse < math.inf:
                ranks[scenario, label] = "tied"
        ranks[scenario, best] = "best"
    return ranks
