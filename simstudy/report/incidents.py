"""What did not go to plan: skips, failures, and precision that was not reached."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from simstudy.report.grid import counted, one_line, spell_settings
from simstudy.store.results import StoredResults

PLACES_NAMED = 3


class Incident(NamedTuple):
    text: str
    command: str | None = None  # that replays it


def incidents(results: StoredResults, most: int) -> dict[str, list[Incident]]:
    """By heading, with at most `most` under each."""
    kinds = {
        "Skipped": (_skips(results), "results.skips"),
        "Failed": (_failures(results), "results.failures"),
        "Short of the precision asked for": (_caps(results), ""),
    }
    listed = {}
    for heading, (found, source) in kinds.items():
        if len(found) > most:
            rest = f"… and {len(found) - most:,} more: see {source} from simstudy.load in Python."
            found = [*found[:most], Incident(rest)]
        if found:
            listed[heading] = found
    return listed


def replications_phrase(results: StoredResults) -> str:
    counts = [scenario.replications for scenario in results.scenarios]
    fewest = f"{min(counts):,} to " if min(counts) < max(counts) else ""
    return fewest + counted(max(counts), "replication")


def _skips(results: StoredResults) -> list[Incident]:
    """One for each reason, whatever sizes it quotes."""
    reasons: dict[tuple[str, str], dict[int, str]] = defaultdict(dict)
    for number, scenario in enumerate(results.scenarios):
        for label, reason in scenario.skipped.items():
            reasons[label, re.sub(r"\d[\d,]*", "", reason)][number] = reason
    labels: dict[tuple[str, str], list[str]] = defaultdict(list)
    for (label, _), by_scenario in reasons.items():
        first, *others = dict.fromkeys(by_scenario.values())
        why = f". In the first, {first}." if others else f": {first}."
        labels[_where(results, list(by_scenario)), why].append(label)
    return [
        Incident(one_line(f"{', '.join(names)}{where}{why}"))
        for (where, why), names in labels.items()
    ]


def _failures(results: StoredResults) -> list[Incident]:
    found = []
    columns = results.failures[["estimator", "failures", "replication", "message", "replay"]]
    for number, label, count, first, message, replay in columns.itertuples():
        draws = counted(results.scenarios[number].replications, "draw")
        text = (
            f"{label}{_where(results, [number])}: {count:,} of {draws}, "
            f"first in replication {first}. {message}"
        )
        found.append(Incident(one_line(text), replay if isinstance(replay, str) else None))
    return found


def _caps(results: StoredResults) -> list[Incident]:
    capped = [number for number, scenario in enumerate(results.scenarios) if scenario.capped]
    text = f"The run stopped at max_replications{_where(results, capped)}. Raise it to go on."
    return [Incident(text)] if capped else []


def _where(results: StoredResults, numbers: Sequence[int]) -> str:
    if len(results.scenarios) == 1:
        return ""
    if len(numbers) == len(results.scenarios):
        return " in every scenario"
    named = "; ".join(spell_settings(results.scenarios[n].settings) for n in numbers[:PLACES_NAMED])
    others = len(numbers) - PLACES_NAMED
    return f" at {named}" + (f" and in {counted(others, 'more scenario')}" if others > 0 else "")
