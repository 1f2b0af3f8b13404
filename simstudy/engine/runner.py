"""A whole run: plan, fill the store, summarise, and write the manifest."""

import hashlib
import math
import platform
import shlex
from contextlib import ExitStack
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

import simstudy
from simstudy.core.errors import RunError
from simstudy.engine.filler import Filler
from simstudy.engine.plan import Plan, Planned, importable, make_plan
from simstudy.engine.pool import worker_count
from simstudy.engine.progress import Progress
from simstudy.engine.study import Study
from simstudy.engine.summary import Summarised, summarise
from simstudy.store.folder import claimed
from simstudy.store.manifest import Manifest
from simstudy.store.results import StoredResults, save
from simstudy.store.series import Store

LIBRARIES = "numpy", "scipy", "numba", "pandas", "pyarrow", "joblib", "hydra-core"


def run_study(
    study: Study, out: Path, jobs: int | None = None, progress: bool = False
) -> StoredResults:
    return run_plan(make_plan(study), out, jobs, progress)


def run_plan(plan: Plan, out: Path, jobs: int | None, progress: bool) -> StoredResults:
    study = plan.study
    workers = worker_count(jobs, max(planned.memory for planned in plan.scenarios))
    try:
        with claimed(out, "run"), importable(study.folder), ExitStack() as stack:
            filler = Filler(plan, Store(out), workers, Progress(progress, stack), stack)
            summaries = _in_stages(filler)
            rows = [(number, *row) for number, one in enumerate(summaries) for row in one.rows]
            return save(out, _manifest(study, summaries, filler.computed), rows)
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


def _in_stages(filler: Filler) -> list[Summarised]:
    wanted = {planned: planned.scenario.replications for planned in filler.plan.scenarios}
    done: dict[Planned, Summarised] = {}
    while wanted:
        filler.fill(wanted)
        stage, wanted = wanted, {}
        for planned, count in stage.items():
            done[planned] = summary = summarise(filler.store, planned, count)
            precision, cap = planned.scenario.precision, planned.scenario.max_replications
            if precision and summary.relative_error > precision and count < cap:
                wanted[planned] = min(next_stage(count, summary.relative_error, precision), cap)
    return list(done.values())


def _manifest(study: Study, summaries: list[Summarised], computed: int) -> Manifest:
    records = [summary.record for summary in summaries]
    by_length = sorted(records, key=lambda record: record.replications)
    fits = {e.key: record.replications for record in by_length for e in record.estimators.values()}
    contents = "".join(record.model_dump_json() for record in records)
    arguments = study.arguments
    return Manifest(
        run=hashlib.sha256(contents.encode()).hexdigest()[:16],
        name=study.name,
        aim=study.aim,
        arguments=None if arguments is None else list(arguments),
        command=None if arguments is None else shlex.join(["simstudy", "run", *arguments]),
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        versions={"simstudy": simstudy.__version__, "python": platform.python_version()}
        | {library: version(library) for library in LIBRARIES},
        config=study.config,
        swept=study.swept,
        presentation=study.presentation,
        computed=computed,
        reused=max(sum(fits.values()) - computed, 0),
        scenarios=records,
    )
