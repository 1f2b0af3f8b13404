"""The sections that need no peer: scaling, memory and startup."""

from collections.abc import Callable, Iterator
from functools import partial
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks import commands, workloads
from benchmarks.commands import Finished, our_study
from benchmarks.settings import Settings
from benchmarks.tables import Row, Table, duration, figure, megabytes
from benchmarks.timing import ratios, spread, verdict

LEAST_SCALING, MOST_GROWTH = 1.8, 1.2


def scaling(settings: Settings) -> Iterator[Table]:
    shapes, rows, sound = settings.shapes_or(workloads.SHAPES), [], True
    workloads.warm_up()
    for replications in settings.size(1000, quick=10), settings.size(3000, quick=30):
        run = partial(our_study, workloads.regression(shapes), replications)
        pairs = [(run(jobs=1, seed=seed), run(jobs=2, seed=seed)) for seed in settings.rounds(1)]
        one, two = ([run.seconds for run in runs] for runs in zip(*pairs, strict=True))
        identical = all(first.wmse.equals(second.wmse) for first, second in pairs)
        rows.append(
            {
                "Replications": f"{replications:,}",
                "One worker": duration(median(one)),
                "Two workers": duration(median(two)),
                "Speed-up": spread(ratios(one, two)),
                "Target": f"{LEAST_SCALING}×",
                "Met": verdict(median(ratios(one, two)) >= LEAST_SCALING, settings),
                "Risks": "identical" if identical else "**different**",
            }
        )
        sound &= identical
    caption = f"{workloads.regression_in_words(shapes)}, start-up included."
    yield Table("Two workers against one", caption, rows, sound)


def memory(settings: Settings) -> Iterator[Table]:
    shapes = settings.shapes_or(workloads.SHAPES)
    studies = [
        (workloads.MEANS_IN_WORDS, workloads.MEANS, settings.size(10**5, quick=1000)),
        (workloads.regression_in_words(shapes), workloads.regression(shapes), settings.size(50, 2)),
    ]
    workloads.warm_up()
    rows = []
    for name, overrides, replications in studies:
        run = partial(our_study, overrides, jobs=2, watch_memory=True)
        few, many = (
            [run(count, seed=seed).peak_bytes for seed in settings.rounds(1)]
            for count in (replications, 10 * replications)
        )
        rows.append(
            {
                "Study": name,
                "Replications": f"{replications:,}",
                "Peak": megabytes(median(few)),
                "Peak at ten times": megabytes(median(many)),
                "Growth": spread(ratios(many, few)),
                "Target": f"at most {MOST_GROWTH}×",
                "Met": verdict(median(ratios(many, few)) <= MOST_GROWTH, settings),
            }
        )
    yield Table(
        "Peak memory", "Resident memory, summed over the command and its two workers.", rows
    )


def startup(settings: Settings) -> Iterator[Table]:
    def row(name: str, command: Callable[[], Finished], rounds: int, target: float | None) -> Row:
        seconds = [command().seconds for _ in settings.rounds(rounds)]
        cells = {"Command": name, "Time": duration(median(seconds))}
        cells["Range"] = f"{figure(min(seconds))}–{figure(max(seconds))} s" if seconds[1:] else ""
        if target is None:
            return cells
        return cells | {
            "Target": f"{target:g} s",
            "Met": verdict(median(seconds) <= target, settings),
        }

    default = ["run", "--jobs", "2", *(["replications=4"] if settings.quick else [])]
    plan = ["run", *workloads.THOUSAND_SCENARIOS, "--dry-run"]
    workloads.warm_up()
    commands.simstudy("run", "replications=2")  # plotting has caches of its own
    yield Table(
        "Start-up",
        "Wall time. The default study runs with two workers, and draws its plot.",
        [
            row("`simstudy --help`", partial(commands.simstudy, "--help"), 5, 0.3),
            row(
                "Planning 1,000 scenarios with `--dry-run`", partial(commands.simstudy, *plan), 3, 2
            ),
            row("The default study, once compiled", partial(commands.simstudy, *default), 2, 10),
            row(
                "The default study's first run, which compiles",
                partial(_uncompiled, default),
                1,
                None,
            ),
        ],
    )


def _uncompiled(arguments: list[str]) -> Finished:
    with TemporaryDirectory() as cache:
        return commands.simstudy(*arguments, environment={"NUMBA_CACHE_DIR": cache})
