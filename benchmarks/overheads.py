"""The sections that need no other program: scaling, memory, startup and first_run."""

import sys
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple, Self

import pandas as pd

from benchmarks import commands, release, workloads
from benchmarks.commands import Finished, our_study
from benchmarks.replications import SAME, SAME_FOR
from benchmarks.settings import Settings
from benchmarks.tables import AGREE, Row, Table, duration, figure, megabytes
from benchmarks.timing import at_most, ratios, spread, verdict

LEAST_SCALING, MOST_GROWTH, MOST_COMPILING = 1.8, 1.2, 0.5
# The progress display is drawn on a terminal only.
ON_TERMINAL = "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))"


def scaling(settings: Settings) -> Iterator[Table]:
    yield _scaling(settings.size(1000, quick=10), settings)


def long_scaling(settings: Settings) -> Iterator[Table]:
    yield _scaling(settings.size(3000, quick=30), settings)


def _scaling(replications: int, settings: Settings) -> Table:
    shapes = settings.shapes_or(workloads.SHAPES)
    workloads.warm_up()
    run = partial(our_study, workloads.regression(shapes), replications)
    pairs = [(run(jobs=1, seed=seed), run(jobs=2, seed=seed)) for seed in settings.rounds(1)]
    one, two = ([run.seconds for run in runs] for runs in zip(*pairs, strict=True))
    row: Row = {
        "Replications": f"{replications:,}",
        "One worker": duration(median(one)),
        "Two workers": duration(median(two)),
        "Speed-up": spread(ratios(one, two)),
        "Target": f"{LEAST_SCALING}×",
        "Met": verdict(median(ratios(one, two)) >= LEAST_SCALING, settings),
        AGREE: all(first.wmse.equals(second.wmse) for first, second in pairs),
    }
    caption = (
        f"{workloads.regression_in_words(shapes)}, start-up included. The risks must be identical."
    )
    return Table("Two workers against one", caption, [row])


def memory(settings: Settings) -> Iterator[Table]:
    shapes = settings.shapes_or(workloads.SHAPES)
    studies = [
        (workloads.MEANS_IN_WORDS, workloads.MEANS, settings.size(10**5, quick=1000)),
        (workloads.regression_in_words(shapes), workloads.regression(shapes), settings.size(50, 2)),
    ]
    workloads.warm_up()

    def row(name: str, overrides: list[str], replications: int) -> Row:
        run = partial(our_study, overrides, jobs=2, watch_memory=True)
        few, many = (
            [run(count, seed=seed).peak_bytes for seed in settings.rounds(1)]
            for count in (replications, 10 * replications)
        )
        return {
            "Study": name,
            "Replications": f"{replications:,}",
            "Peak": megabytes(median(few)),
            "Peak at ten times": megabytes(median(many)),
            **at_most("Growth", ratios(many, few), MOST_GROWTH, settings),
        }

    caption = "Resident memory, summed over the command and its two workers."
    yield Table("Peak memory", caption, (row(*study) for study in studies))


def startup(settings: Settings) -> Iterator[Table]:
    def row(name: str, words: list[str], rounds: int, target: float) -> Row:
        seconds = [commands.simstudy(*words).seconds for _ in settings.rounds(rounds)]
        return {
            "Command": name,
            "Time": duration(median(seconds)),
            "Range": f"{figure(min(seconds))}–{figure(max(seconds))} s" if seconds[1:] else "",
            "Target": f"{target:g} s",
            "Met": verdict(median(seconds) <= target, settings),
        }

    plan = ["run", *workloads.THOUSAND_SCENARIOS, "--dry-run"]
    timed = [
        ("`simstudy --help`", ["--help"], 5, 0.3),
        ("Planning 1,000 scenarios with `--dry-run`", plan, 3, 2),
        ("The default study, once compiled", _default_study(settings), 2, 10),
    ]
    commands.simstudy("run", "replications=2")  # compiles, and fills the caches of plotting
    caption = "Wall time. The default study runs with two workers, and draws its plot."
    yield Table("Start-up", caption, (row(*command) for command in timed))


def first_run(settings: Settings) -> Iterator[Table]:
    environments = dict[str, str](), release.environment(settings)
    for environment in environments:  # installing writes the bytecode, and so does this
        commands.simstudy("run", "dgp=normal_means", "replications=2", environment=environment)
    rounds = [[FirstRun.of(one, settings) for one in environments] for _ in settings.rounds(1)]
    ours, theirs = zip(*rounds, strict=True)
    cells = {}
    for name, runs in ("simstudy", ours), (release.NAME, theirs):
        cells[f"{name}, first"] = duration(median(run.first.seconds for run in runs))
        cells[f"{name}, later"] = duration(median(run.later.seconds for run in runs))
    shares = ratios([run.extra for run in ours], [run.extra for run in theirs])
    row: Row = {
        **cells,
        **at_most("Our extra time over the release's", shares, MOST_COMPILING, settings),
        "Says so": all("compil" in run.first.output.lower() for run in ours),
        AGREE: all(
            abs(risk / theirs[0].risks[which] - 1) <= SAME_FOR.get(which[1], SAME)
            for which, risk in ours[0].risks.items()
        ),
    }
    caption = (
        "The default study with two workers on a terminal, first with no compiled kernels and then"
        " with them. Our display should speak of compiling, and both should give the same risks."
    )
    yield Table("The first run after installing", caption, [row])


class FirstRun(NamedTuple):
    first: Finished
    later: Finished
    risks: dict[tuple[int, str], float]  # by p and estimator

    @classmethod
    def of(cls, environment: Mapping[str, str], settings: Settings) -> Self:
        command = [sys.executable, "-c", ON_TERMINAL, *commands.SIMSTUDY, *_default_study(settings)]
        with TemporaryDirectory() as folder:
            variables = {**environment, "NUMBA_CACHE_DIR": folder, "TERM": "xterm"}
            first, later = (
                commands.run([*command, "--out", out], folder, variables)
                for out in ("first", "later")
            )
            summary = pd.read_csv(Path(folder, "first/summary.csv"))
        risks = summary.query("metric == 'wmse'").set_index(["dgp.p", "estimator"]).value.to_dict()
        return cls(first, later, risks)

    @property
    def extra(self) -> float:
        return self.first.seconds - self.later.seconds


def _default_study(settings: Settings) -> list[str]:
    return ["run", "--jobs", "2", *(["replications=4"] if settings.quick else [])]
