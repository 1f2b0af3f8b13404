"""The sentences that a reader needs beside a run's numbers."""

from collections import defaultdict
from collections.abc import Sequence

from simstudy.engine.compute import Computation
from simstudy.engine.plan import Planned, where
from simstudy.engine.spot_check import ESTIMATES
from simstudy.engine.summary import Summarised
from simstudy.measures.tally import SummaryRow

VECTORS_DROPPED = (
    "The estimated vectors would take over 2 GB or half the free disk, so only their scores are"
    " kept, and a new weight, coefficient or metric will fit again. keep_estimates=true keeps them."
)


def notes_on(computation: Computation, done: Sequence[tuple[Planned, Summarised]]) -> list[str]:
    notes = [caveat for planned, _ in done for caveat in planned.scenario.dgp.caveats()]
    places: dict[tuple[str, str], list[Planned]] = defaultdict(list)
    unrepeatable: dict[str, set[str]] = defaultdict(set)
    for planned, summary in done:
        for label, rows in summary.rows.items():
            unrepeatable[label] |= computation.reuse.unrepeatable(planned, planned.series[label])
            own = (row for row in rows if row.is_dominated and not row.measure.against_baseline)
            if row := next(own, None):
                start = f"A few draws dominate the {row.measure.metric} of {label}"
                median = (
                    "median_bias" if row.measure.estimand else f"median_{row.measure.scores[0]}"
                )
                end = f", so it has no Monte Carlo error. measures=[{median}] adds a median."
                places[start, end].append(planned)
            if gap := _gap(planned, label, rows, summary.record.estimators[label].failures):
                places[gap].append(planned)
        compared = (row.measure.against_baseline for rows in summary.rows.values() for row in rows)
        if (baseline := planned.scenario.baseline) in summary.rows and not any(compared):
            start = f"Nothing is compared with the baseline {baseline}"
            places[start, f": it has no {summary.main}, which is the main measure."].append(planned)
        for label, reason in summary.exempt.items():
            places[f"precision leaves out {label}", f": {reason}."].append(planned)
    notes += [f"{start}{_places(found)}{end}" for (start, end), found in places.items()]
    notes += [_does_not_repeat(label, names) for label, names in unrepeatable.items() if names]
    reported = {
        name
        for _, summary in done
        for rows in summary.rows.values()
        for row in rows
        for name in (row.measure.name, row.measure.metric)
    }
    asked = (name for planned, _ in done for name in planned.scenario.measures.measures)
    notes += [
        f"measures has {name}, but no estimator gives what it needs."
        for name in asked
        if name not in reported
    ]
    return list(dict.fromkeys(notes + [VECTORS_DROPPED] * computation.dropped_vectors))


def _gap(
    planned: Planned, label: str, rows: Sequence[SummaryRow], failures: int
) -> tuple[str, str] | None:
    """Return a note's two halves, if fits that did not fail lack an estimate or an interval."""
    built_in = [row for row in rows if row.measure.estimand or row.measure.ranked]
    estimands = [planned.vector] if planned.vector else planned.estimands
    if rows and estimands and not built_in:
        numbers = ", ".join(row.measure.metric for row in rows)
        return f"{label} estimates nothing", (
            f": it returns {numbers}, and only a name in the truth, such as {estimands[0]}, is"
            " scored against it."
        )
    for row in built_in:
        if row.failures > failures and not row.measure.against_baseline:
            return f"Some fits of {label} lack what {row.measure.metric} needs", (
                ", so it rests on the others alone. The summary's column failures counts them."
            )
    return None


def _places(found: Sequence[Planned]) -> str:
    more = len(found) - 1
    return where(found[0].scenario.settings) + (
        f" and in {more:,} more scenario{'s' * (more > 1)}" if more else ""
    )


def _does_not_repeat(label: str, names: set[str]) -> str:
    if ESTIMATES in names:
        return (
            f"{label} gives other estimates when it is called again on the same draw, so its"
            " numbers cannot be reproduced, and the spot check leaves them out. Give it a parameter"
            " named rng, with no default, and take its random numbers from that."
        )
    return (
        f"In {label}, {' and '.join(sorted(names))} can differ between two calls on the same draw,"
        " so the spot check leaves that out."
    )
