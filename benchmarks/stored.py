"""The section that adds new measures to fits that are already stored."""

from collections.abc import Callable, Iterator
from functools import partial
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

import simstudy
from benchmarks.commands import in_python, sized
from benchmarks.settings import Settings
from benchmarks.tables import AGREE, Row, Table, duration
from benchmarks.timing import at_most, clocked, ratios

K, ESTIMATOR = 20, "james_stein_plus"
MEANS = ["dgp=normal_means", f"dgp.K={K}", f"dgp.noncentrality={K}"]  # so every mean is 1
STUDY = [*MEANS, f"estimator={ESTIMATOR}", "keep_estimates=true"]
MOST_READS, SAME = 2, 1e-9


class NewMeasure(NamedTuple):
    name: str
    override: str
    metric: str
    read: Callable[[simstudy.Results], Any]  # what is stored, and the measure needs
    by_hand: Callable[[Any], float]


def measures(settings: Settings) -> Iterator[Table]:
    fits = settings.size(10**6, quick=5000)
    words = sized(STUDY, fits, seed=1)

    def read(new: NewMeasure) -> Any:
        return new.read(simstudy.load(out))

    def row(rounds: tuple[NewMeasure, ...]) -> Row:
        reading, measuring, agree = [], [], True
        for new in rounds:
            seconds, table = clocked(partial(read, new))
            reading.append(seconds)
            seconds, results = clocked(partial(in_python, [*words, new.override], out, jobs=1))
            measuring.append(seconds)
            value = results.summary.set_index("metric").value[new.metric]
            agree &= results.computed == 0 and bool(abs(value / new.by_hand(table) - 1) <= SAME)
        return {
            "New measure": rounds[0].name,
            "Reading": duration(median(reading)),
            "Measuring": duration(median(measuring)),
            **at_most("Ratio", ratios(measuring, reading), MOST_READS, settings),
            AGREE: agree,
        }

    with TemporaryDirectory() as out:
        in_python(words, out, jobs=2)
        yield Table(
            f"New measures of {fits:,} stored fits",
            f"James–Stein on {K} means, from Python with one worker. Reading is `replications` for"
            " the median, and `estimates` for the others. They agree if nothing is fitted again,"
            " and NumPy gets the same number from what was read.",
            map(row, zip(*map(_new_measures, settings.rounds(3)), strict=True)),
        )


def _new_measures(round_: int) -> list[NewMeasure]:
    """Return measures that differ in each round, so that their scores are not stored yet."""
    j, weight = 1 + round_ % K, round_ + np.arange(K)

    def estimates(results: simstudy.Results) -> Any:
        return results.estimates(ESTIMATOR)

    return [
        NewMeasure(
            "the median loss",
            "measures=[median_wmse]",
            "median_wmse",
            simstudy.Results.replications,
            lambda table: table.wmse.median(),
        ),
        NewMeasure(
            "one coefficient's errors",
            f"coefficients=[{j}]",
            f"mse[{j}]",
            estimates,
            lambda table: np.mean((table[j] - 1) ** 2),
        ),
        NewMeasure(
            "the loss under another weight",
            f"weight={weight.tolist()}",
            "wmse",
            estimates,
            lambda table: np.mean((table.to_numpy() - 1) ** 2 @ weight),
        ),
    ]
