"""Clocks, and the rows that set times against targets."""

from collections.abc import Callable, Mapping, Sequence
from time import perf_counter
from typing import TypeVar

import numpy as np

from benchmarks.settings import Settings
from benchmarks.tables import Row, duration, figure, yes_or_no

T = TypeVar("T")
Rounds = Sequence[float]  # a measurement from each round; empty for a peer that is not installed


def clocked(call: Callable[[], T]) -> tuple[float, T]:
    start = perf_counter()
    result = call()
    return perf_counter() - start, result


def best_of(clocked_call: Callable[[], tuple[float, T]], patience: float) -> tuple[float, T]:
    """The least time of the calls that fit in `patience` seconds.

    A call under 0.2 s is made three times at least, since one may meet a garbage collection.
    """
    seconds, result = clocked_call()
    times = [seconds]
    while sum(times) < patience or (patience and len(times) < 3 and seconds < 0.2):
        seconds, result = clocked_call()
        times.append(seconds)
    return min(times), result


def median(values: Rounds) -> float:
    """Return the median, which is NaN if any round is."""
    return float(np.median(values))


def ratios(numerators: Rounds, denominators: Rounds) -> list[float]:
    return [above / below for above, below in zip(numerators, denominators, strict=True)]


def spread(values: Rounds) -> str:
    if np.isnan(values).any():
        return "unknown"
    extremes = f" ({figure(min(values))}–{figure(max(values))})" if len(values) > 1 else ""
    return f"{figure(median(values))}×{extremes}"


def verdict(met: bool, settings: Settings) -> str:
    return "not judged" if settings.quick else yes_or_no(met)


def at_most(heading: str, values: Rounds, limit: float, settings: Settings) -> Row:
    """Return the cells of a ratio that should stay within a limit."""
    met = verdict(median(values) <= limit, settings)
    return {heading: spread(values), "Target": f"at most {limit:g}×", "Met": met}


def speed_up(
    ours: Rounds, peers: Mapping[str, Rounds], target: float | None, settings: Settings
) -> Row:
    """Each side's time, and how many times faster we are than the fastest peer."""
    missing = [name for name in peers if not peers[name]]
    row: dict[str, str] = {"simstudy": duration(median(ours))}
    row |= {name: duration(median(at)) if at else "not installed" for name, at in peers.items()}
    fastest = min(filter(None, peers.values()), key=median, default=None)
    gains = ratios(fastest, ours[: len(fastest)]) if fastest else []
    row["Speed-up"] = spread(gains) if gains else "unknown"
    row["Target"] = row["Met"] = ""
    if target is not None:
        row["Target"] = f"{target:g}×"
        row["Met"] = verdict(median(gains) >= target, settings) if gains else "unknown"
        if gains and missing:
            row["Met"] += f", without {' and '.join(missing)}"
    return row
