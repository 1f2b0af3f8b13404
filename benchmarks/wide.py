"""The sections that look for slow spots: every estimator and DGP, and the commands at extremes."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import commands, wide_draws, wide_fits, workloads
from benchmarks.settings import Settings, Shape
from benchmarks.tables import Row, Table, duration, megabytes
from benchmarks.timing import verdict

SHAPES = [
    Shape(20, 8),
    Shape(50, 1000),
    Shape(300, 300),
    Shape(100, 10_000),
    Shape(100_000, 50),
    Shape(1_000_000, 20),
]
HARD_SHAPES = [Shape(200, 100), Shape(100, 1000)]  # these get high correlation and a dense truth
ROWS_A_REPLICATION = 36  # of the normal-means study: twelve scenarios by three estimators


def shapes(settings: Settings) -> Iterator[Table]:
    yield wide_fits.presets_table(settings.shapes_or(SHAPES), settings)


def wide(settings: Settings) -> Iterator[Table]:
    hard_shapes = [] if settings.shapes else settings.shapes_or(HARD_SHAPES)
    yield from wide_fits.tables(settings.shapes_or(SHAPES), hard_shapes, settings)


def draws(settings: Settings) -> Iterator[Table]:
    yield wide_draws.regression_table(settings.shapes_or(SHAPES), settings)
    yield wide_draws.means_table(settings)


def extremes(settings: Settings) -> Iterator[Table]:
    def rows() -> Iterator[Row]:
        yield _many_columns(settings)
        yield _tiny_scenarios(settings)
        yield from _long_report(settings)

    workloads.warm_up()
    caption = "Wall time with two workers, and resident memory summed over the processes."
    yield Table("Commands at extremes", caption, rows())


def _row(name: str, run: commands.Finished | commands.Simulated) -> dict[str, str]:
    return {
        "Command": name,
        "Time": duration(run.seconds),
        "Peak memory": megabytes(run.peak_bytes),
    }


def _tiny_scenarios(settings: Settings) -> Row:
    count = settings.size(10, quick=2)
    run = commands.our_study(workloads.THOUSAND_SCENARIOS, count, jobs=2, watch_memory=True)
    return _row(f"1,000 tiny scenarios, three estimators, {count} replications", run)


def _long_report(settings: Settings) -> list[Row]:
    count = -(-settings.size(10**7, quick=10**4) // ROWS_A_REPLICATION)
    with TemporaryDirectory() as folder:
        out = str(Path(folder, "out"))
        study = ["run", *workloads.MEANS, f"replications={count}", "--jobs", "2", "--out", out]
        return [
            _row(
                f"Storing {count * ROWS_A_REPLICATION:,} rows of normal means, with the plot",
                commands.simstudy(*study, watch_memory=True),
            ),
            _row("`simstudy report` on them", commands.simstudy("report", out, watch_memory=True)),
        ]


def _many_columns(settings: Settings) -> Row:
    shape = Shape(100, settings.size(50_000, quick=2000))
    run = commands.our_study(workloads.regression([shape]), 2, jobs=2, watch_memory=True)
    square = 8 * shape.p**2
    return _row(f"Lasso, post-Lasso and ridge at {shape}, 2 replications", run) | {
        "Target": f"under a tenth of a p × p array ({megabytes(square / 10)})",
        "Met": verdict(run.peak_bytes < square / 10, settings),
    }
