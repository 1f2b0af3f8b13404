"""Draw, fit and score a run of replications. This is all that a worker does."""

import pickle
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from operator import call

import numpy as np

from simstudy.core.arrays import Indices, Matrix
from simstudy.core.draws import NamedData
from simstudy.core.errors import InputError, RunError, SimstudyError, UsageError
from simstudy.core.outputs import Outputs
from simstudy.core.truth import Block, Truth
from simstudy.core.weights import Identity, Weight
from simstudy.dgp.base import DGP
from simstudy.engine.activity import DRAWING, IDLE, MEASURING, Activity
from simstudy.engine.conditions import WarningLog, fitting_conditions, float_warnings
from simstudy.engine.recording import Fitted, Recorder
from simstudy.estimators.base import Method
from simstudy.measures.settings import Measures
from simstudy.store.shard import Shard, joined

LONGEST = 2.0  # seconds of work that a task holds unsaved, unless one replication takes longer
FAILURES = Exception, SystemExit
# These may be the machine's doing, so their draws are tried again in each run.
PASSING = ImportError, OSError, MemoryError, EOFError, pickle.UnpicklingError
USUAL = Measures()

# Once glibc has freed a block this large, it reuses smaller ones and stops mapping each afresh.
np.empty(30 * 2**20, np.uint8)


@dataclass(frozen=True, eq=False)
class Work:
    """Methods that see the same draws, and are scored in the same way."""

    dgp: DGP
    seed: int
    measures: Measures  # the settings that change the stored scores
    methods: dict[str, Method]  # by their key in the store
    labels: dict[str, str]  # by the same keys, for messages
    blockwise: bool = False  # whether they are given whole blocks, or one replication at a time
    kept: frozenset[str] = field(default_factory=frozenset)  # those whose vectors are stored
    timeout: float | None = None
    warnings_fail: bool = False
    has_user_code: bool = False

    @property
    def step(self) -> int:
        """Tasks are cut at its multiples, so that how work is shared out never changes a sum."""
        return self.dgp.block_size if self.blockwise else 1

    @cached_property
    def drawn_together(self) -> int:
        """Small draws are made in runs, so that the code for each step stays in the cache.

        A user's DGP and method may share a file or a global, so they always take turns.
        """
        return 1 if self.has_user_code else min(max(2**19 // max(self.dgp.memory(), 1), 1), 32)

    @cached_property
    def has_usual_scores(self) -> bool:
        return self.measures == USUAL


@dataclass(frozen=True, eq=False)
class Outcome:
    stop: int  # how far the task got
    fitted: dict[str, Fitted]
    pace: float  # seconds for a replication


class Fitter:
    """A piece of work, with what can be kept from one of its tasks to the next."""

    def __init__(self, work: Work, activity: Activity | None = None, strict: bool = False) -> None:
        """A strict one raises what a run would record as a failure."""
        self.work, self.activity, self._strict = work, activity or Activity(), strict
        # Only users' code changes how floating-point errors are handled.
        self._call = float_warnings()(call) if work.has_user_code else call
        self._log = WarningLog(work.warnings_fail)
        self._running: dict[str, tuple[Truth, Method]] = {}
        self._steps = {key: step for step, key in enumerate(work.methods, start=1)}

    @cached_property
    def truth(self) -> Truth:
        self.activity.begin(DRAWING)
        with warnings.catch_warnings(action="ignore"):  # the first draw will show them
            return self.work.dgp.truth(self.work.seed)

    @cached_property
    def weight(self) -> Weight | None:
        """The study's own W, if it sets one."""
        measures = self.work.measures
        return None if measures.weight is None else measures.weight_for(self.truth)

    @cached_property
    def followed(self) -> Indices:
        return self.work.measures.followed(self.truth.p)

    @cached_property
    def contrasts(self) -> Matrix:
        return Identity(self.truth.p).factor(self.followed)

    def fit(self, rows: range, seconds: float = float("inf")) -> Outcome:
        """Work through the rows for about this long."""
        pieces: dict[str, list[Fitted]] = {key: [] for key in self.work.methods}
        with self._conditions():
            began, warm, reached, is_late = time.perf_counter(), None, rows.start, False
            limit = LONGEST if seconds < float("inf") else seconds
            while reached < rows.stop and not is_late:
                step = self.work.step
                stop = min(reached - reached % step + step, rows.stop) if step > 1 else rows.stop
                recorders = {key: Recorder(self, Shard(reached, stop)) for key in pieces}
                for reached in self._replications(recorders, range(reached, stop)):  # noqa: B020
                    now = time.perf_counter()
                    warm = warm or (now, reached)  # the first also pays for imports and compiling
                    if is_late := now - warm[0] > seconds or now - began > limit:
                        break
                self.activity.begin(IDLE)
                for key, recorder in recorders.items():
                    pieces[key].append(self._trimmed(key, recorder.finish(reached)))
        since, done = warm if warm and reached > warm[1] else (began, rows.start)
        fitted = {key: _joined(parts) for key, parts in pieces.items()}
        return Outcome(reached, fitted, (time.perf_counter() - since) / (reached - done))

    def rescore(self, shard: Shard) -> Shard:
        """Return the scores of stored outputs. The data are drawn again only if they are needed."""
        measures = self.work.measures
        redraws = shard.traits.truth_varies or measures.asks_risk
        redraws = redraws or any(metric.needs_data for _, metric in measures.metrics)
        with self._conditions():
            recorder, drawn = Recorder(self, shard), None
            for row in shard.rows if redraws or measures.metrics else ():
                if row in shard.failures:
                    continue
                block = Block(NamedData({}, seed=self.work.seed, first=row), self.truth)
                if redraws:
                    if not (drawn and row < drawn.data.first + len(drawn.data)):
                        drawn = self.draw(row)
                    block = single(drawn, row)
                    self._log.take()
                recorder.note_truth(block)
                self._measure(recorder, range(row, row + 1), block, recorder.stored(row))
            return recorder.finish(shard.stop).scores

    def draw(self, replication: int) -> Block:
        """Return the block that holds this replication."""
        truth, work = self.truth, self.work
        self.activity.begin(DRAWING, replication)
        return self._call(work.dgp.draw, truth, work.seed, replication // work.dgp.block_size)

    @contextmanager
    def _conditions(self) -> Iterator[None]:
        with fitting_conditions(self.work.dgp, self._log, self.work.has_user_code):
            yield

    def _replications(self, recorders: dict[str, Recorder], wanted: range) -> Iterator[int]:
        """Yield the replication reached, at each point where the task could end."""
        draws, whole = self._draws(recorders, wanted), self.work.step == self.work.dgp.block_size
        while batch := list(islice(draws, self.work.drawn_together)):
            for rows, block in batch:
                if block is None:
                    yield rows.stop
                    continue
                for part in [rows] if whole else map(_alone, rows):
                    one = block if whole else single(block, part.start)
                    for key, recorder in recorders.items():
                        self._fit(key, recorder, part, one)
                    yield part.stop

    def _draws(
        self, recorders: dict[str, Recorder], wanted: range
    ) -> Iterator[tuple[range, Block | None]]:
        """Yield each block's rows with the block, or with None if the DGP failed."""
        size, start = self.work.dgp.block_size, wanted.start
        while start < wanted.stop:
            rows = range(start, min(start - start % size + size, wanted.stop))
            start, block = rows.stop, None
            try:
                block = self.draw(rows.start)
            except FAILURES as error:
                for recorder in recorders.values():
                    message = self._failure(error, recorder.shard, rows, "the DGP")
                    place = "" if isinstance(error, InputError) else "In the DGP, "  # it says so
                    recorder.shard.failures |= dict.fromkeys(rows, place + message)
            if warning := self._log.take():
                for recorder in recorders.values():
                    message = f"In the DGP, {_message(warning)}"
                    recorder.shard.warnings |= dict.fromkeys(rows, message)
            yield rows, block

    def _fit(self, key: str, recorder: Recorder, rows: range, block: Block) -> None:
        shard = recorder.shard
        self.activity.begin(self._steps[key], rows.start)
        try:
            outputs = self._call(self._method(key, block.truth).fit_block, block.data)
            self._call(recorder.add, rows, block, outputs)  # it may ask a model to predict
        except FAILURES as error:
            if len(block.data) == 1 or isinstance(error, RunError):
                message = self._failure(error, shard, rows, self.work.labels[key])
                shard.failures[rows.start] = message
            else:  # find out which replications of the block are to blame
                for row in rows:
                    self._fit(key, recorder, _alone(row), single(block, row))
            return
        if warning := self._log.take():
            shard.warnings |= dict.fromkeys(rows, _message(warning))
        if self.work.measures.metrics or self.work.measures.measures:
            self._measure(recorder, rows, block, outputs)

    def _method(self, key: str, truth: Truth) -> Method:
        """Only an oracle needs more of the truth than the estimands' names and sizes."""
        known, running = self._running.get(key) or (None, self.work.methods[key])
        if known is not truth and (known is None or self.work.methods[key].is_oracle):
            running = self.work.methods[key].with_truth(truth)
            self._running[key] = truth, running
        return running

    def _measure(self, recorder: Recorder, rows: range, block: Block, outputs: Outputs) -> None:
        shard, first = recorder.measured, rows.start - block.data.first
        self.activity.begin(MEASURING, rows.start)
        risk = [("prediction_risk", None)] if self.work.measures.asks_risk else []
        for name, metric in (*risk, *self.work.measures.metrics):
            place = slice(rows.start - shard.start, rows.stop - shard.start)
            try:
                if metric is None:
                    self._call(recorder.add_test_risk, block, outputs)
                if metric is None or (values := self._call(metric.score, block, outputs)) is None:
                    continue
                shard.column(name)[place] = values[first : first + len(rows)]
                problem = "the value is not finite."
            except FAILURES as error:
                if len(block.data) > 1:
                    self._measure_each(recorder, rows, block)
                    return
                problem = self._failure(error, shard, rows, f"the metric {name}")
            shard.traits.numbers |= {name} if metric else set()
            column = shard.column(name)[place]
            for at in np.flatnonzero(~np.isfinite(column)).tolist():
                column[at] = np.nan
                shard.metric_failures.setdefault(rows[at], f"In the metric {name}, {problem}")
        if (warning := self._log.take()) and len(block.data) > 1:
            self._measure_each(recorder, rows, block)
        elif warning:
            shard.warnings[rows.start] = f"In a metric, {_message(warning)}"

    def _measure_each(self, recorder: Recorder, rows: range, block: Block) -> None:
        """Find out which replications of a block a metric fails or warns on."""
        self._log.take()
        for row in rows:
            self._measure(recorder, _alone(row), single(block, row), recorder.stored(row))

    def _failure(self, error: BaseException, shard: Shard, rows: range, culprit: str) -> str:
        """Return the message to record, unless the error must stop the run."""
        self._log.take()
        causes = [error, error.__cause__]
        if self._strict:
            raise error
        if fault := next((cause for cause in causes if isinstance(cause, RunError)), None):
            raise fault
        if isinstance(error, UsageError) and rows.start == 0:
            raise UsageError(f"In {culprit}: {error}") from None
        if any(isinstance(cause, PASSING) for cause in causes):
            shard.traits.retry = True
            return f"{_message(error)} (tried again in each run)"
        return _message(error)

    def _trimmed(self, key: str, fitted: Fitted) -> Fitted:
        if key in self.work.kept:
            return fitted
        outputs = fitted.outputs.without_vectors()
        return Fitted(outputs, outputs if self.work.has_usual_scores else fitted.scores)


def single(block: Block, replication: int) -> Block:
    if len(block.data) == 1:
        return block
    return replace(block, data=block.data.one(replication - block.data.first))


def _alone(replication: int) -> range:
    return range(replication, replication + 1)


def _joined(parts: list[Fitted]) -> Fitted:
    outputs = joined([part.outputs for part in parts])
    usual = parts[0].scores is parts[0].outputs
    return Fitted(outputs, outputs if usual else joined([part.scores for part in parts]))


def _message(error: BaseException) -> str:
    text = " ".join(str(error).split())[:500].encode(errors="replace").decode()
    if isinstance(error, SimstudyError):
        return text
    return f"{type(error).__name__}{': ' if text else ''}{text}"
