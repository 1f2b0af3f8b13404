"""Where tasks run: in this process, in joblib's worker processes, or on a dask cluster."""

import logging
import os
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import joblib
import psutil
from joblib.externals.loky import BrokenProcessPool

from simstudy.core.errors import InputError
from simstudy.engine.local_workers import follow, through_files
from simstudy.engine.parcel import Courier, Packer, perform
from simstudy.engine.schedule import Task
from simstudy.engine.study import Backend
from simstudy.engine.worker import Bench, Outcome

MOST_JOBS = 1024


class WorkerLost(Exception):
    """A worker died, and took the unfinished tasks with it."""


class InProcess:
    workers = 1

    def __init__(self) -> None:
        self._bench: Bench | None = None

    def run(self, tasks: Sequence[Task]) -> Generator[tuple[int, Outcome]]:
        """Each task's place in the list and its outcome, as they finish."""
        for index, task in enumerate(tasks):
            if self._bench is None or self._bench.work is not task.work:
                self._bench = Bench(task.work)
            yield index, self._bench.run(task.rows.start, task.rows.stop, task.seconds)


@dataclass
class Processes:
    workers: int
    packer: Packer
    courier: Callable[[], AbstractContextManager[Courier]]
    lost: type[Exception]  # what a dead worker raises

    def run(self, tasks: Sequence[Task]) -> Generator[tuple[int, Outcome]]:
        pack = lru_cache(maxsize=2)(self.packer.pack)
        parallel = joblib.Parallel(return_as="generator_unordered", batch_size=1, max_nbytes=None)
        with self.courier() as courier, ExitStack() as stack:
            calls = (
                joblib.delayed(perform)(
                    courier, index, courier.send(index, pack(task.work)), task.rows, task.seconds
                )
                for index, task in enumerate(tasks)
            )
            try:
                outcomes = parallel(calls)
                stack.callback(_cancel, outcomes)
                for index, message in outcomes:
                    yield index, courier.receive(message)
            except self.lost:
                raise WorkerLost from None


def _cancel(outcomes: Generator[Any]) -> None:
    with warnings.catch_warnings(action="ignore"):  # of tasks cancelled, as they should be
        outcomes.close()


Pool = InProcess | Processes


def worker_count(jobs: int | None, memory: float) -> int:
    """All cores unless told otherwise, but no more workers than the memory holds."""
    if jobs is None:
        return max(1, min(joblib.cpu_count(), int(psutil.virtual_memory().available / memory)))
    if isinstance(jobs, bool) or not isinstance(jobs, int) or not 1 <= jobs <= MOST_JOBS:
        raise InputError(
            f"jobs is {jobs!r}, but it should be from 1 to {MOST_JOBS}. Leave it out for all cores."
        )
    return jobs


@contextmanager
def open_pool(backend: Backend, workers: int, packer: Packer) -> Iterator[Pool]:
    if backend.name == "dask":
        with _dask(backend.address, workers, packer) as pool:
            yield pool
    elif workers == 1:
        yield InProcess()
    else:
        # joblib keeps its workers for the next run, unless these settings change.
        settings = {"initializer": follow, "initargs": (os.getpid(), Path.cwd())}
        with joblib.parallel_config("loky", n_jobs=workers, inner_max_num_threads=1, **settings):
            yield Processes(workers, packer, through_files, BrokenProcessPool)


@contextmanager
def _dask(address: str | None, workers: int, packer: Packer) -> Iterator[Processes]:
    try:
        import distributed
    except ImportError:
        raise InputError("backend=dask needs dask: pip install 'simstudy[dask]'") from None
    with ExitStack() as stack:
        target: Any = address or stack.enter_context(
            distributed.LocalCluster(
                n_workers=workers,
                threads_per_worker=1,
                host="127.0.0.1",
                dashboard_address=None,
                scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
                worker_dashboard_address="127.0.0.1:0",
                memory_limit=0,
                silence_logs=logging.CRITICAL,
            )
        )
        try:
            client = stack.enter_context(distributed.Client(target, timeout=10))
        except (OSError, ValueError) as error:
            raise InputError(
                f"backend.address is {address!r}, but no dask scheduler answers there ({error})."
            ) from None
        client.wait_for_workers(1)
        workers = max(2, sum(client.nthreads().values()))
        with joblib.parallel_config("dask", n_jobs=workers):
            yield Processes(
                workers, packer, lambda: nullcontext(Courier()), distributed.KilledWorker
            )
