"""Computing what the store lacks. Resuming, extending and measuring anew are all this."""

import shutil
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import count

from simstudy.core.errors import InputError, RunError
from simstudy.core.shell import replay_command
from simstudy.engine.activity import IDLE
from simstudy.engine.fitting import Fitter, Outcome, Work
from simstudy.engine.plan import Plan, Planned, Series, where
from simstudy.engine.pool import WorkerPool, step_names
from simstudy.engine.progress import Progress
from simstudy.engine.recording import Fitted
from simstudy.engine.reuse import Member, Reuse
from simstudy.engine.schedule import Schedule, Task, tasks_for
from simstudy.engine.summary import refuse_fixed_inference
from simstudy.engine.supervisor import Stopped
from simstudy.engine.worker import Reply, Request
from simstudy.measures.columns import kept_se
from simstudy.store.series import ShardFile
from simstudy.store.shard import Shard, Traits

MERGED_CELLS = 2**16  # smaller shards are merged, so that a long run leaves few files
MOST_KEPT = 2e9  # bytes of estimated vectors
MOST_DEATHS = 8  # in a row, at different draws

# A piece of work, how to make its request, and the series that it concerns.
Job = tuple[Work, Callable[[], Request], Sequence[Member]]


class Computation:
    def __init__(self, plan: Plan, reuse: Reuse, pool: WorkerPool, progress: Progress) -> None:
        self.plan, self.reuse, self.store = plan, reuse, reuse.store
        self.computed = 0  # fits
        self.dropped_vectors = False  # because they were too many
        self._pool, self._progress = pool, progress
        self._small: dict[str, list[tuple[ShardFile, int]]] = defaultdict(list)  # with their cells
        self._deaths: Counter[tuple[str, int]] = Counter()
        self._deaths_in_a_row = 0

    def fill(self, replications: dict[Planned, int]) -> None:
        """Give each of these scenarios its first so many replications."""
        members = [(one, series) for one in replications for series in one.series.values()]
        self._spot_check(members)
        kept = self._kept(replications)
        # A series that several scenarios want serves each in turn, from the shortest. So each
        # length ends a shard, and other measures of the same fits need no second fit.
        turns: dict[str, dict[tuple[int, str], Member]] = defaultdict(dict)
        for planned, series in sorted(members, key=lambda member: replications[member[0]]):
            turns[series.key].setdefault(
                (replications[planned], planned.scoring), (planned, series)
            )
        queues = [list(wanted.values()) for wanted in turns.values()]
        for turn in count():
            if not (now := [queue[turn] for queue in queues if turn < len(queue)]):
                return
            self._rescore(now, replications)
            gaps = [(*one, self._missing(*one, replications[one[0]])) for one in now]
            if gaps := [gap for gap in gaps if gap[2]]:
                self._refuse_beyond_disk(tasks := list(tasks_for(gaps, kept)))
                for line in self.reuse.explain(gaps):
                    self._progress.say(line)
                self._fit([gap[:2] for gap in gaps], tasks)

    def _missing(self, planned: Planned, series: Series, replications: int) -> list[range]:
        gaps = self.store.missing(self.reuse.scores(planned, series), replications)
        if self.plan.study.keep_estimates:
            gaps += self.store.absent(self.reuse.outputs(planned, series), replications)
        return gaps

    def _kept(self, replications: dict[Planned, int]) -> frozenset[str]:
        """Return the keys whose vectors are stored."""
        decided = self.plan.study.keep_estimates
        sizes = {
            series.key: 8 * planned.p * wanted
            for planned, wanted in sorted(replications.items(), key=lambda item: item[1])
            for series in planned.series.values()
            # On normal means and on a fixed X, a built-in fit costs less than its place on disk.
            if decided or planned.scenario.dgp.block_size == 1 or series.code.has_user_code
        }
        if decided is None and (size := sum(sizes.values())):
            self.dropped_vectors |= size > min(MOST_KEPT, self._free_disk() / 2)
        return frozenset() if decided is False or self.dropped_vectors else frozenset(sizes)

    def _spot_check(self, members: Sequence[Member]) -> None:
        for (_, _, group), reply in self._finish(list(self.reuse.spot_checks(members))):
            for planned, series in group:
                self.reuse.apply(planned, series, reply.value[series.key] if reply else None)

    def _rescore(self, members: Sequence[Member], replications: dict[Planned, int]) -> None:
        """Fill the gaps that stored outputs can."""
        jobs: list[Job] = []
        for planned, series in members:
            needed = {kept_se(j) for j in planned.per_fit.followed(planned.p) + 1}
            files = self.store.files(self.reuse.outputs(planned, series))
            # A fit refuses a metric that has the name of one of the method's own numbers.
            metrics = dict(planned.per_fit.metrics)
            files = [file for file in files if file.traits.numbers.isdisjoint(metrics)]
            work = planned.work([series], frozenset())
            for gap in self.store.missing(
                self.reuse.scores(planned, series), replications[planned]
            ):
                start = gap.start
                for file in sorted(files, key=lambda file: file.rows.start):
                    rows = range(max(start, file.rows.start), min(gap.stop, file.rows.stop))
                    has_errors = not file.traits.has_inference or needed <= file.columns
                    if rows and has_errors and not file.traits.lacks_vectors:
                        jobs.append(
                            (work, partial(self._rescoring, file, rows), [(planned, series)])
                        )
                        start = rows.stop
        for (_, _, (member,)), reply in self._finish(jobs):
            assert reply  # only a fit can run out of time
            self.reuse.record(*member, reply)
            self.store.write(self.reuse.scores(*member), reply.value)

    def _rescoring(self, file: ShardFile, rows: range) -> Request:
        return partial(Fitter.rescore, shard=self.store.read(file).part(rows))

    def _finish(self, jobs: list[Job]) -> Iterator[tuple[Job, Reply | None]]:
        """Yield each job with its reply, or with None if it ran out of time."""
        while jobs:
            batch, jobs = jobs, []
            with closing(self._pool.run((work, make()) for work, make, _ in batch)) as replies:
                for index, reply in replies:
                    if self._must_repeat(reply, batch[index][0], batch[index][2]):
                        jobs.append(batch[index])
                    else:
                        yield batch[index], reply if isinstance(reply, Reply) else None

    def _fit(self, members: Sequence[Member], tasks: list[Task]) -> None:
        self._small.clear()
        self._progress.expect(sum(task.fits for task in tasks))
        by_key = {series.key: (planned, series) for planned, series in members}
        schedule = Schedule(self._pool.workers, tasks)
        while schedule.waiting:
            running = dict(enumerate(schedule.next_round()))
            requests = [
                (task.work, partial(Fitter.fit, rows=task.rows, seconds=task.seconds))
                for task in running.values()
            ]
            with closing(self._pool.run(requests)) as replies:
                for index, reply in replies:
                    task = running.pop(index)
                    fits = self._take(task, reply, [by_key[k] for k in task.work.methods], schedule)
                    self.computed += fits
                    self._progress.advance(fits, partial(schedule.time_left, running.values()))
            self._merge()

    def _take(
        self, task: Task, reply: Reply | Stopped, members: Sequence[Member], schedule: Schedule
    ) -> int:
        """Store a task's results, put back what it left undone, and return the number of fits."""
        if self._must_repeat(reply, task.work, members):
            schedule.waiting.append(task)
            return 0
        if isinstance(reply, Stopped):
            planned, series = members[reply.step - 1]
            row, limit = reply.replication, task.work.timeout
            failure = {row: f"The fit took longer than the timeout of {limit:g} s."}
            shard = Shard(row, row + 1, failures=failure, traits=Traits(timeout=limit))
            self._write(planned, series, Fitted(shard, shard), Reply(None))
            schedule.waiting += task.without(series.key, row)
            return 1
        outcome: Outcome = reply.value
        for planned, series in members:
            self._write(planned, series, outcome.fitted[series.key], reply)
        schedule.record(task, outcome)
        return (outcome.stop - task.rows.start) * len(members)

    def _write(self, planned: Planned, series: Series, fitted: Fitted, reply: Reply) -> None:
        self.reuse.record(planned, series, reply)
        # Outputs that have lost their vectors cannot be scored in another way.
        worth_keeping = not fitted.outputs.traits.lacks_vectors
        shards = {self.reuse.outputs(planned, series): fitted.outputs} if worth_keeping else {}
        for folder, shard in (shards | {self.reuse.scores(planned, series): fitted.scores}).items():
            # One that replaces another is never merged, since a shorter run may end with it.
            is_new = all(other.rows != shard.rows for other in self.store.files(folder))
            file = self.store.write(folder, shard)
            if is_new and shard.traits.is_final:
                self._small[folder].append((file, shard.cells))
        refuse_fixed_inference(planned, series, fitted.scores.columns)

    def _must_repeat(self, reply: Reply | Stopped, work: Work, members: Sequence[Member]) -> bool:
        """A worker may die by chance once. If it dies again at the same place, the run stops."""
        if isinstance(reply, Reply) or reply.timed_out:
            self._deaths_in_a_row = 0
            return False
        planned, series = members[max(reply.step, 1) - 1]
        place = f"{series.key} {reply.step > IDLE}", reply.replication
        self._deaths[place] += reply.step != IDLE
        self._deaths_in_a_row += 1
        if self._deaths[place] < 2 and self._deaths_in_a_row < MOST_DEATHS + self._pool.workers:
            return True
        if reply.step == IDLE:
            raise RunError(
                "The workers die as they start, or between fits. If nothing above says why, they"
                " may lack memory: try fewer with --jobs."
            )
        scenarios = [one.scenario for one in self.plan.scenarios]
        arguments, number = self.plan.study.arguments, scenarios.index(planned.scenario)
        command = replay_command(arguments, number, series.label, reply.replication)
        raise RunError(
            f"The worker dies whenever it runs {step_names(work)[reply.step]} on replication"
            f" {reply.replication}{where(planned.scenario.settings)}: it crashes or runs out of"
            " memory. Mend or drop it and run again; finished work is stored."
            + (f" To see it happen:\n  {command}" if command else "")
        )

    def _merge(self) -> None:
        for folder, small in self._small.items():
            self._small[folder] = []
            for parts in _mergeable(one for one in small if one[0] in self.store.files(folder)):
                files, cells = [file for file, _ in parts], sum(size for _, size in parts)
                whole = self.store.merge(folder, files) if files[1:] else files[0]
                self._small[folder] += [(whole, cells)] if cells < MERGED_CELLS / 2 else []

    def _free_disk(self) -> float:
        return shutil.disk_usage(self.store.root.parent).free

    def _refuse_beyond_disk(self, tasks: Iterable[Task]) -> None:
        needed = 8 * sum(len(task.rows) * task.stored_width for task in tasks)
        if needed > 1e9 and needed > (free := self._free_disk()):
            raise InputError(
                f"The results would take about {needed / 1e9:,.0f} GB, but the disk has"
                f" {free / 1e9:,.0f} GB free. Ask for fewer replications, or choose another --out."
            )


def _mergeable(shards: Iterable[tuple[ShardFile, int]]) -> Iterator[list[tuple[ShardFile, int]]]:
    """Yield runs of shards that follow each other and are small enough together."""
    run: list[tuple[ShardFile, int]] = []
    for file, cells in sorted(shards, key=lambda shard: shard[0].rows.start):
        apart = run and run[-1][0].rows.stop != file.rows.start
        if apart or (run and cells + sum(size for _, size in run) > MERGED_CELLS):
            yield run
            run = []
        run.append((file, cells))
    if run:
        yield run
