"""What goes beside the numbers: notes, skips, failures, warnings and precision not reached."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from simstudy.report.words import counted, one_line, spell_settings
from simstudy.store.results import StoredResults

PLACES_NAMED = 3


class Incident(NamedTuple):
    text: str
    command: str | None = None  # that replays it


def incidents(results: StoredResults, most: int) -> dict[str, list[Incident]]:
    """By heading, with at most `most` under each."""
    kinds = {
        "Notes": ([Incident(one_line(note)) for note in results.notes], "results.notes"),
        "Skipped": (_skips(results), "results.skips"),
        "Failed": (_failures(results), "results.failures"),
        "Warned": (_warnings(results), "results.warnings"),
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


def replications_phrase(results: StoredResults, scenarios: Iterable[int]) -> str:
    counts = [results.scenarios[number].replications for number in scenarios]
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


def _warnings(results: StoredResults) -> list[Incident]:
    """One for each estimator, with its first message."""
    found = []
    for label, own in results.warnings.groupby("estimator", sort=False):
        count, first = counted(own["warnings"].sum(), "fit"), own["message"].iloc[0]
        text = f"{label}{_where(results, list(own.index))}: {count} warned. The first: {first}"
        found.append(Incident(one_line(text)))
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
