"""Where tasks run: joblib shares them out among the cores of this machine, or a dask cluster."""

import logging
import pickle
import uuid
import warnings
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import joblib

from simstudy.core.errors import InputError
from simstudy.engine import supervisor
from simstudy.engine.activity import DRAWING, MEASURING, Activity
from simstudy.engine.fitting import Work
from simstudy.engine.memory import free_memory
from simstudy.engine.plan import Plan
from simstudy.engine.supervisor import Stopped, Team
from simstudy.engine.worker import Reply, Request, Worker, pack

MOST_JOBS = 1024


def worker_count(jobs: int | None, memory: float) -> int:
    """All cores unless told otherwise, but no more workers than the memory holds."""
    if jobs is None:
        return max(1, min(joblib.cpu_count(), int(free_memory() / memory)))
    if isinstance(jobs, bool) or not isinstance(jobs, int) or not 1 <= jobs <= MOST_JOBS:
        raise InputError(
            f"jobs is {jobs!r}, but it should be from 1 to {MOST_JOBS}. Leave it out for all cores."
        )
    return jobs


def step_names(work: Work) -> dict[int, str]:
    labels = (work.labels[key] for key in work.methods)
    return {DRAWING: "the DGP", MEASURING: "a metric"} | dict(enumerate(labels, start=1))


class WorkerPool:
    """Nothing is started until there is a task."""

    def __init__(self, plan: Plan, workers: int, stack: ExitStack) -> None:
        self._plan, self._workers, self._stack = plan, workers, stack
        self._client: Any = None
        self._here = Worker(Activity())
        has_timeout = any(planned.scenario.timeout for planned in plan.scenarios)
        self._team = Team()
        if plan.has_user_code or has_timeout or plan.study.backend.name == "dask":
            folders = str(Path.cwd()), str(plan.study.folder or Path.cwd())
            self._team = Team(uuid.uuid4().hex, *folders, plan.has_user_code, has_timeout)
        stack.callback(supervisor.dismiss, self._team)

    @property
    def workers(self) -> int:
        if self._plan.study.backend.name == "dask" and self._client is None:
            address = self._plan.study.backend.address
            self._client = self._stack.enter_context(_dask_client(address, self._workers))
            self._stack.callback(
                self._client.run, supervisor.dismiss, self._team, on_error="ignore"
            )
            self._workers = max(2, sum(self._client.nthreads().values()))
        return self._workers

    def run(self, tasks: Iterable[tuple[Work, Request]]) -> Generator[tuple[int, Reply | Stopped]]:
        """Yield each task's place in the list and its reply, as they finish."""
        workers, parcel = self.workers, lru_cache(maxsize=2)(self._parcel)

        def call(index: int, work: Work, request: Request) -> Any:
            if (packed := parcel(work)) is None:
                return joblib.delayed(lambda: (index, self._here.perform(work, request)))()
            task = packed, pickle.dumps(request, pickle.HIGHEST_PROTOCOL)
            timeout = None if work.blockwise else work.timeout  # a block is no single fit
            arguments = self._team, index, task, step_names(work), timeout
            return joblib.delayed(supervisor.perform)(*arguments)

        with joblib.parallel_config("dask" if self._client else "threading", n_jobs=workers):
            parallel = joblib.Parallel(return_as="generator_unordered", batch_size=1)
        answers = parallel(call(index, *task) for index, task in enumerate(tasks))
        try:
            for index, answer in answers:
                reply = pickle.loads(answer) if isinstance(answer, bytes) else answer
                if isinstance(reply, Exception):
                    raise reply
                yield index, reply
        except KeyboardInterrupt:
            raise KeyboardInterrupt("; ".join(self.slow_steps())) from None
        finally:
            with warnings.catch_warnings(action="ignore"):  # of tasks cancelled, as they should be
                answers.close()

    def slow_steps(self) -> list[str]:
        if self._client is None:
            return supervisor.slow_steps(self._team)
        found = self._client.run(supervisor.slow_steps, self._team, on_error="ignore")
        return [phrase for phrases in found.values() for phrase in phrases]

    def _parcel(self, work: Work) -> bytes | None:
        """None keeps the work in this process, which then has no shelter from a crash."""
        may_stay = self._workers == 1 and not work.timeout
        if may_stay and not work.has_user_code:
            return None
        try:
            return pack(work, self._plan.fingerprints)
        except InputError:
            if may_stay:
                return None
            raise


@contextmanager
def _dask_client(address: str | None, workers: int) -> Iterator[Any]:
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
        yield client
