"""Draw, fit and score a run of replications. This is all that a worker does."""

import sys
import time
import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from importlib import import_module
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from simstudy.core.errors import FitError, SimstudyError
from simstudy.core.fits import Fits
from simstudy.core.truth import Block, Truth
from simstudy.dgp.base import DGP
from simstudy.dgp.normal_means import NormalMeans
from simstudy.estimators.base import Estimator
from simstudy.measures.measures import Measures
from simstudy.measures.scores import Scorer, Scores
from simstudy.store.shard import PASSING, Shard

LONGEST = 2.0  # seconds of work that a task holds unsaved, unless one replication takes longer
HARMLESS = DeprecationWarning, PendingDeprecationWarning, FutureWarning, ResourceWarning
NOT_FINITE = "The estimate holds NaN or infinity, or is too large to square."
FAILURES = Exception, SystemExit

# Once glibc has freed a block this large, it reuses smaller ones and stops mapping each afresh.
np.empty(30 * 2**20, np.uint8)


@dataclass(frozen=True, eq=False)
class Work:
    """Estimators that see the same draws."""

    dgp: DGP
    seed: int
    measures: Measures
    estimators: dict[str, Estimator]  # by their key in the store
    blockwise: bool  # whether they are given whole blocks, or one replication at a time

    @property
    def step(self) -> int:
        """Tasks are cut at its multiples, so that how work is shared out never changes a sum."""
        return self.dgp.block_size if self.blockwise else 1


@dataclass(frozen=True, eq=False)
class Outcome:
    stop: int  # how far the task got
    shards: dict[str, Shard]
    pace: float  # seconds for a replication


class Bench:
    """A piece of work, with what can be kept from one of its tasks to the next."""

    def __init__(self, work: Work) -> None:
        self.work = work
        self._running: dict[str, tuple[Truth, Estimator]] = {}

    @cached_property
    def truth(self) -> Truth:
        with warnings.catch_warnings(action="ignore"):  # planning has shown them
            return self.work.dgp.truth(self.work.seed)

    @cached_property
    def scorer(self) -> Scorer:
        return Scorer(self.work.measures, self.truth)

    def run(self, start: int, stop: int, seconds: float) -> Outcome:
        """Work from start towards stop, for about this long."""
        shards = {key: Shard(start, stop) for key in self.work.estimators}
        with one_thread(self.work.dgp), warnings_raise():
            began, warm, reached = time.perf_counter(), None, start
            for reached in self._steps(shards, start, stop):
                now = time.perf_counter()
                warm = warm or (now, reached)  # the first step also pays for imports and compiling
                if now - warm[0] > seconds or now - began > LONGEST:
                    break
        since, done = warm if warm and reached > warm[1] else (began, start)
        pace = (time.perf_counter() - since) / (reached - done)
        return Outcome(reached, {key: shard.cut(reached) for key, shard in shards.items()}, pace)

    def draw(self, block: int) -> Block:
        with warnings.catch_warnings():
            return self.work.dgp.draw(self.truth, self.work.seed, block)

    def fit(self, key: str, draws: Block) -> tuple[Fits, Scores]:
        # Whatever a method does to the handling of warnings is undone before the next one runs.
        with warnings.catch_warnings(), np.errstate(all="warn", under="ignore"):
            fits = self._told(key, draws.truth).fit_block(draws.data)
        with np.errstate(all="ignore"):
            scores = self.scorer(fits, draws.truth)
            if not np.isfinite(np.sum(scores.columns["wmse"] + scores.columns.get("mse", 0.0))):
                raise FitError(NOT_FINITE)
        return fits, scores

    def _told(self, key: str, truth: Truth) -> Estimator:
        if key not in self._running or self._running[key][0] is not truth:
            self._running[key] = truth, self.work.estimators[key].with_truth(truth)
        return self._running[key][1]

    def _steps(self, shards: dict[str, Shard], start: int, stop: int) -> Iterator[int]:
        """Yields the replication reached, at each point where the task could end."""
        size = self.work.dgp.block_size
        for block in range(start // size, -(-stop // size)):
            rows = range(max(start, block * size), min(stop, (block + 1) * size))
            try:
                draws = self.draw(block)
            except FAILURES as error:
                for shard in shards.values():
                    shard.failures |= dict.fromkeys(rows, f"In the DGP, {_message(error)}")
                yield rows.stop
                continue
            if self.work.blockwise:
                for key, shard in shards.items():
                    self._record(key, shard, draws, rows)
                yield rows.stop
                continue
            for row in rows:
                one = single(draws, row)
                for key, shard in shards.items():
                    self._record(key, shard, one, range(row, row + 1))
                yield row + 1

    def _record(self, key: str, shard: Shard, draws: Block, rows: range) -> None:
        try:
            fits, scores = self.fit(key, draws)
        except FAILURES as error:
            if len(draws.data) == 1:
                shard.failures[rows.start] = _message(error)
            else:  # find out which replications of the block are to blame
                for row in rows:
                    self._record(key, shard, single(draws, row), range(row, row + 1))
            return
        wanted = slice(rows.start - draws.data.first, rows.stop - draws.data.first)
        place = slice(rows.start - shard.start, rows.stop - shard.start)
        for name, values in scores.columns.items():
            shard.column(name)[place] = values[wanted] if isinstance(values, np.ndarray) else values
        shard.sums_of_width(scores.whitened.shape[1]).add(rows.start, scores.whitened[wanted])
        for name, metric in self.work.measures.metrics:
            column = shard.column(name)[place]
            try:
                with warnings.catch_warnings():
                    column[:] = metric.score(draws, fits)[wanted]
                problem = "the value is not finite."
            except FAILURES as error:
                problem = _message(error)
            for row in np.flatnonzero(~np.isfinite(column)).tolist():
                column[row] = np.nan
                shard.failures.setdefault(rows[row], f"In the metric {name}, {problem}")


def single(draws: Block, replication: int) -> Block:
    if len(draws.data) == 1:
        return draws
    return replace(draws, data=draws.data.one(replication - draws.data.first))


@contextmanager
def warnings_raise() -> Iterator[None]:
    """A warning means a fit that cannot be trusted, unless it is only about the code's age."""
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        for category in HARMLESS:
            warnings.simplefilter("ignore", category)
        yield


def one_thread(dgp: DGP) -> AbstractContextManager[Any]:
    """The number of BLAS threads changes the last digits of a product."""
    if not isinstance(dgp, NormalMeans):
        import_module("scipy.linalg")  # it has a BLAS of its own, which must be loaded to be held
    limit: AbstractContextManager[Any] = _controller(len(sys.modules)).limit(limits=1)
    return limit


@lru_cache(maxsize=1)
def _controller(modules_loaded: int) -> Any:
    return ThreadpoolController()


def _message(error: BaseException) -> str:
    text = " ".join(str(error).split())[:500].encode(errors="replace").decode()
    if isinstance(error, SimstudyError):
        return text
    passing = isinstance(error, ImportError | OSError | MemoryError)
    return f"{type(error).__name__}{': ' if text else ''}{text}{PASSING * passing}"
