"""A whole run: plan, fill the store, summarise, and write the manifest."""

import math
import platform
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

import pandas as pd

import simstudy
from simstudy.core.errors import InputError, RunError
from simstudy.core.shell import command_line
from simstudy.engine.compute import Computation
from simstudy.engine.fingerprint import digest
from simstudy.engine.notes import notes_on
from simstudy.engine.plan import Plan, Planned, importable, make_plan
from simstudy.engine.pool import WorkerPool, worker_count
from simstudy.engine.progress import Progress
from simstudy.engine.reuse import Reuse
from simstudy.engine.study import Study
from simstudy.engine.summary import Summarised, Summariser, traits_of
from simstudy.store.files import as_csv
from simstudy.store.folder import claimed, left_alone, write_files
from simstudy.store.manifest import FORMAT, Manifest, MetricRecord
from simstudy.store.results import StoredResults
from simstudy.store.runs import latest_manifest, save_run
from simstudy.store.series import Store

LIBRARIES = "numpy", "scipy", "numba", "pandas", "pyarrow", "joblib", "hydra-core"
COLUMNS = "scenario estimator metric value mcse exact replications failures warnings"
SUMMARY = "summary.csv"

Done = Sequence[tuple[Planned, Summarised]]


def run_study(
    study: Study, out: Path, jobs: int | None = None, progress: bool = False
) -> StoredResults:
    return run_plan(make_plan(study), out, jobs, progress)


def run_plan(
    plan: Plan, out: Path, jobs: int | None, progress: bool, fresh: bool = False
) -> StoredResults:
    """With `progress`, it also says what it computes again, and why."""
    workers = worker_count(jobs, max(planned.memory for planned in plan.scenarios))
    try:
        with claimed(out, "run"), importable(plan.study.folder), ExitStack() as stack:
            earlier, pool = latest_manifest(out), WorkerPool(plan, workers, stack)
            display = Progress(progress, pool.slow_steps, stack)
            reuse = Reuse(plan, Store(out, FORMAT), earlier, fresh)
            computation = Computation(plan, reuse, pool, display)
            done = _in_stages(computation)
            if earlier and earlier.format == 1:
                _adopt_summary(out)
            rows = _rows(done)
            manifest = save_run(out, _manifest(computation, done), rows)
            results = StoredResults(out, manifest, rows)
            for path in write_files(out, {SUMMARY: as_csv(results.summary)}, SUMMARY):
                display.say(left_alone(path))
            if earlier and _is_another_study(earlier, manifest):
                path = out / "runs" / f"{earlier.run}.json"
                display.say(
                    f"This run replaces the summary of {earlier.command or earlier.name}. That one"
                    f" is kept: open it with simstudy.load({path.as_posix()!r})."
                )
            return results
    except OSError as error:
        raise RunError(
            f"The run stopped at {error.filename or out}: {error.strerror or error}. Mend that and"
            " give the same command: it carries on from what is stored."
        ) from None


def next_stage(replications: int, relative_error: float, precision: float) -> int:
    """A tenth more than the error so far suggests, and from 1.2 to 10 times the last stage.

    It is rounded up to two digits. Nothing but the results so far goes into it.
    """
    wanted = replications * min(max(1.1 * (relative_error / precision) ** 2, 1.2), 10)
    unit: int = 10 ** max(int(math.log10(wanted)) - 1, 0)
    return math.ceil(wanted / unit) * unit


def _in_stages(computation: Computation) -> Done:
    plan, reuse = computation.plan, computation.reuse
    wanted = {n: (one, one.scenario.replications) for n, one in enumerate(plan.scenarios)}
    done = {}
    while wanted:
        computation.fill(dict(wanted.values()))
        stage, wanted = wanted, {}
        for number, (planned, count) in stage.items():
            traits = (traits_of(reuse, planned, one, count) for one in planned.series.values())
            # Only a fit shows that a model has no slopes. The others must then predict too.
            if any(one.only_predicts for one in traits):
                wanted[number] = plan.with_test_rows(planned), count
                if wanted[number][0] is not planned:
                    continue
                del wanted[number]
            summary = Summariser(reuse, planned, count).summarised()
            done[number] = planned, summary
            precision, cap = planned.scenario.precision, planned.scenario.max_replications
            if precision and summary.relative_error > precision and count < cap:
                further = next_stage(count, summary.relative_error, precision)
                wanted[number] = planned, min(further, cap)
    return [done[number] for number in sorted(done)]


def _rows(done: Done) -> pd.DataFrame:
    rows = [
        (number, label, row.measure.metric, *row[1:6], summary.record.estimators[label].warnings)
        for number, (_, summary) in enumerate(done)
        for label, own in summary.rows.items()
        for row in own
    ]
    return pd.DataFrame(rows, columns=COLUMNS.split())


def _manifest(computation: Computation, done: Done) -> Manifest:
    study, records = computation.plan.study, [summary.record for _, summary in done]
    by_length = sorted(records, key=lambda record: record.replications)
    fits = {e.outputs: one.replications for one in by_length for e in one.estimators.values()}
    metrics = _metrics(done)
    mains = {summary.main for _, summary in done}
    mains = mains & {"prediction_risk"} or mains
    arguments = study.arguments
    return Manifest(
        run="0",
        name=study.name,
        origin=digest(study.name, str(study.folder)),
        aim=study.aim,
        arguments=None if arguments is None else list(arguments),
        command=None if arguments is None else command_line("run", *arguments),
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        versions={"simstudy": simstudy.__version__, "python": platform.python_version()}
        | {library: version(library) for library in LIBRARIES},
        config=study.config,
        swept=study.swept,
        axes=[list(axis) for axis in study.axes] or [[key] for key in study.swept],
        main_metric=min(metrics, key=lambda name: metrics[name].measure not in mains, default=""),
        metrics=metrics,
        presentation=study.presentation,
        notes=notes_on(computation, done),
        computed=computation.computed,
        reused=max(sum(fits.values()) - computation.computed, 0),
        scenarios=records,
    )


def _metrics(done: Done) -> dict[str, MetricRecord]:
    """In the order of the fullest estimator. A nominal value that is swept is no reference."""
    every = [rows for _, summary in done for rows in summary.rows.values()]
    metrics: dict[str, MetricRecord] = {}
    for measure in (row.measure for rows in sorted(every, key=len, reverse=True) for row in rows):
        if measure.metric not in metrics:
            metrics[measure.metric] = MetricRecord.of(measure)
        elif metrics[measure.metric].nominal != measure.nominal:
            metrics[measure.metric].nominal = None
    return metrics


def _is_another_study(earlier: Manifest, latest: Manifest) -> bool:
    """It comes from another file, or shares neither a DGP nor a label with this one."""
    before, now = (
        {name for one in manifest.scenarios for name in (one.dgp, *one.estimators)}
        for manifest in (earlier, latest)
    )
    # Format 1 has no origin.
    same_file = earlier.origin == latest.origin if earlier.origin else earlier.name == latest.name
    return earlier.run != latest.run and not (same_file and before & now)


def _adopt_summary(out: Path) -> None:
    """Format 1 kept no record of its files, but its summary.csv can be told by its contents."""
    with suppress(InputError, OSError):
        content = as_csv(StoredResults.open(out).summary.drop(columns="warnings"))
        if (out / SUMMARY).read_bytes() == content:
            write_files(out, {SUMMARY: content}, SUMMARY)
