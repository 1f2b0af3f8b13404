"""Computing what the store lacks. Resuming, extending and adding an estimator are all this."""

import shutil
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import cached_property

from simstudy.core.errors import InputError, RunError
from simstudy.engine.parcel import Packer
from simstudy.engine.plan import Plan, Planned, Series, where
from simstudy.engine.pool import Pool, WorkerLost, open_pool
from simstudy.engine.progress import Progress
from simstudy.engine.replay import replay_command
from simstudy.engine.schedule import Schedule, Task, tasks_for
from simstudy.store.series import Store

MERGED_CELLS = 2**16  # smaller shards are merged, so that a long run leaves few files


class Filler:
    def __init__(
        self, plan: Plan, store: Store, workers: int, progress: Progress, stack: ExitStack
    ) -> None:
        self.plan, self.store, self.progress = plan, store, progress
        self.computed = 0  # fits
        self._workers, self._stack = workers, stack
        self._fresh: dict[str, list[tuple[range, int]]] = defaultdict(list)  # with their cells

    @cached_property
    def pool(self) -> Pool:
        """Started only when something is missing."""
        found = self.plan.fingerprints
        packer = Packer(found.own_modules, found.imported_late)
        return self._stack.enter_context(open_pool(self.plan.study.backend, self._workers, packer))

    def fill(self, replications: dict[Planned, int]) -> None:
        """Give each of these scenarios its first so many replications."""
        targets: dict[str, dict[int, tuple[Planned, Series]]] = defaultdict(dict)
        for planned, count in replications.items():
            for series in planned.series.values():
                targets[series.key][count] = planned, series
        # A series that is wanted at several lengths grows to each in turn, so each ends a shard.
        while targets:
            gaps = []
            for key, wanted in targets.items():
                count = min(wanted)
                gaps.append((*wanted.pop(count), self.store.missing(key, count)))
            targets = {key: wanted for key, wanted in targets.items() if wanted}
            if tasks := list(tasks_for(gaps)):
                self._complete(tasks)

    def _complete(self, tasks: list[Task]) -> None:
        self._refuse_beyond_disk(tasks)
        self._fresh.clear()
        self.progress.expect(sum(task.fits for task in tasks))
        schedule, losses = Schedule(self.pool.workers, tasks), 0
        while schedule.waiting:
            unfinished = self._run(schedule, schedule.next_round())
            losses = losses + 1 if unfinished else 0
            if losses > 1:  # not chance, then: the culprit is among the tasks handed out first
                suspects = 2 * self.pool.workers
                self._isolate(schedule, unfinished[:suspects])
                unfinished = unfinished[suspects:]
            schedule.waiting += unfinished
            self._merge()

    def _run(self, schedule: Schedule, tasks: Sequence[Task]) -> list[Task]:
        """Returns the tasks that were lost with a worker."""
        unfinished = dict(enumerate(tasks))
        try:
            with closing(self.pool.run(tasks)) as outcomes:
                for index, outcome in outcomes:
                    task = unfinished.pop(index)
                    rows = range(task.rows.start, outcome.stop)
                    for key, shard in outcome.shards.items():
                        self.store.write(key, shard)
                        self._fresh[key].append((rows, len(rows) * len(shard.columns)))
                    schedule.record(task, outcome)
                    fits = len(rows) * len(outcome.shards)
                    self.computed += fits
                    self.progress.advance(fits, self._time_left(schedule, unfinished.values()))
        except WorkerLost:
            return list(unfinished.values())
        return []

    def _time_left(self, schedule: Schedule, running: Iterable[Task]) -> Callable[[], float]:
        return lambda: schedule.seconds([*running, *schedule.waiting]) / schedule.workers

    def _isolate(self, schedule: Schedule, suspects: Iterable[Task]) -> None:
        """Run each alone, in ever smaller parts, until one estimator and one draw are to blame."""
        for task in suspects:
            if self._run(schedule, [task]):
                if parts := task.parts():
                    self._isolate(schedule, parts)
                elif self._run(schedule, [task]):
                    raise self._blame(task)

    def _blame(self, task: Task) -> RunError:
        number, planned, label = next(
            (number, planned, label)
            for number, planned in enumerate(self.plan.scenarios)
            for label, series in planned.series.items()
            if series.key in task.work.estimators
        )
        command = replay_command(self.plan.study.arguments, number, label, task.rows.start)
        return RunError(
            f"The worker dies whenever it runs {label} on replication {task.rows.start}"
            f"{where(planned.scenario.settings)}: it crashes or runs out of memory. Mend or drop it"
            " and run again; finished work is stored."
            + (f" To see it happen:\n  {command}" if command else "")
        )

    def _merge(self) -> None:
        for key, fresh in self._fresh.items():
            self._fresh[key] = []
            for parts in _mergeable(fresh):
                if parts[1:]:
                    self.store.merge(key, [rows for rows, _ in parts])
                whole = range(parts[0][0].start, parts[-1][0].stop), sum(size for _, size in parts)
                self._fresh[key] += [whole] if whole[1] < MERGED_CELLS / 2 else []

    def _refuse_beyond_disk(self, tasks: Iterable[Task]) -> None:
        needed = 8 * sum(len(task.rows) * task.width for task in tasks)
        if needed > 1e9 and needed > (free := shutil.disk_usage(self.store.root.parent).free):
            raise InputError(
                f"The results would take about {needed / 1e9:,.0f} GB, but the disk has"
                f" {free / 1e9:,.0f} GB free. Ask for fewer replications, or choose another --out."
            )


def _mergeable(shards: Iterable[tuple[range, int]]) -> Iterator[list[tuple[range, int]]]:
    """Runs of shards that follow each other and are small enough together."""
    run: list[tuple[range, int]] = []
    for rows, cells in sorted(shards, key=lambda shard: shard[0].start):
        apart = run and run[-1][0].stop != rows.start
        if apart or (run and cells + sum(size for _, size in run) > MERGED_CELLS):
            yield run
            run = []
        run.append((rows, cells))
    if run:
        yield run
