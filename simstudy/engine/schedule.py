"""Cutting what the store lacks into rounds of tasks, by how long the work is seen to take."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import fmean

from simstudy.engine.fitting import LONGEST, Outcome, Work
from simstudy.engine.plan import Planned, Series

PILOT, SHORTEST, TASK, ROUND = 0.2, 0.02, 1.0, 60.0  # seconds
# Numbers that a task returns, and tasks of that size for each worker in a round. They bound memory.
TASK_CELLS, FULL_TASKS = 2**19, 24


@dataclass(frozen=True, eq=False)
class Task:
    work: Work
    rows: range
    width: int  # numbers held for each replication
    stored_width: int  # those that go to the disk
    seconds: float = LONGEST  # after this long it returns what it has

    @property
    def fits(self) -> int:
        return len(self.rows) * len(self.work.methods)

    def split(self, count: float) -> tuple["Task", "Task | None"]:
        """About the first `count` replications, and the rest."""
        step, (start, stop) = self.work.step, (self.rows.start, self.rows.stop)
        end = (start + int(min(count, TASK_CELLS / self.width))) // step * step
        end = max(end, (start // step + 1) * step)
        if end >= stop:
            return self, None
        return replace(self, rows=range(start, end)), replace(self, rows=range(end, stop))

    def without(self, key: str, replication: int) -> list["Task"]:
        """Return tasks that do the same, but for one method on one replication."""
        others = {other: method for other, method in self.work.methods.items() if other != key}
        alone = range(replication, replication + 1) if others else range(0)
        tasks = (
            replace(self, rows=range(self.rows.start, replication)),
            replace(self, rows=alone, work=replace(self.work, methods=others)),
            replace(self, rows=range(replication + 1, self.rows.stop)),
        )
        return [task for task in tasks if task.rows]


def tasks_for(
    gaps: Iterable[tuple[Planned, Series, list[range]]], kept: frozenset[str]
) -> Iterator[Task]:
    """Methods that lack the same draws go together, and so share the work on them."""
    groups = defaultdict(list)
    for planned, series, missing in gaps:
        groups[planned.draws, series.blockwise].append((planned, series, missing))
    for members in groups.values():
        planned, works = members[0][0], dict[tuple[Series, ...], Work]()
        ends = {end for *_, missing in members for gap in missing for end in (gap.start, gap.stop)}
        for start, stop in pairwise(sorted(ends)):
            if lacking := tuple(s for _, s, gaps in members if any(start in gap for gap in gaps)):
                work = works.setdefault(lacking, planned.work(lacking, kept))
                scores, vectors = planned.width * len(lacking), planned.p * len(work.kept)
                # A block's vectors are scored at once. The others wait for the end of the task.
                held = vectors if work.blockwise else planned.p * len(lacking)
                yield Task(work, range(start, stop), scores + held, scores + vectors)


class Schedule:
    def __init__(self, workers: int, tasks: list[Task]) -> None:
        self.workers, self.waiting = workers, tasks[::-1]
        self.pace: dict[Work, float] = {}

    def next_round(self) -> list[Task]:
        """Brief pilots of the work that has not been timed; after those, the slowest work first."""
        self.waiting.sort(key=lambda task: (self.pace.get(task.work, math.inf), -task.rows.start))
        untimed = sum(task.work not in self.pace for task in self.waiting)
        tasks, cells = [], FULL_TASKS * TASK_CELLS * self.workers
        for task in self._pilots(untimed) if untimed else self._slices():
            tasks.append(task)
            cells -= max(len(task.rows) * task.width, 2**12)
            if cells <= 0:
                break
        return tasks

    def _pilots(self, count: int) -> Iterator[Task]:
        """One for each piece of work, or more if workers would otherwise stand idle."""
        for place in range(len(self.waiting) - 1, len(self.waiting) - count - 1, -1):
            for pieces in range(math.ceil(self.workers / count), 0, -1):
                task, rest = self.waiting[place].split(len(self.waiting[place].rows) / pieces)
                self.waiting[place : place + 1] = [rest] if rest else []
                yield replace(task, seconds=PILOT)
                if not rest:
                    break

    def _slices(self) -> Iterator[Task]:
        seconds = min(self.seconds(self.waiting), ROUND * self.workers)
        while self.waiting and seconds > 0:
            whole = self.waiting.pop()
            # Tasks shrink towards the end of a round, so that the workers finish together.
            length = min(max(seconds / (2 * self.workers), SHORTEST), TASK)
            task, rest = whole.split(length / self.pace[whole.work])
            self.waiting += [rest] if rest else []
            seconds -= len(task.rows) * self.pace[task.work]
            yield replace(task, seconds=LONGEST)

    def record(self, task: Task, outcome: Outcome) -> None:
        self.pace[task.work] = max(outcome.pace, 1e-9)
        if outcome.stop < task.rows.stop:
            self.waiting.append(replace(task, rows=range(outcome.stop, task.rows.stop)))

    def seconds(self, tasks: Iterable[Task]) -> float:
        """How long one worker would take. Work that has not been timed counts as average."""
        usual = fmean(self.pace.values()) if self.pace else 0.0
        return sum(len(task.rows) * self.pace.get(task.work, usual) for task in tasks)

    def time_left(self, running: Iterable[Task]) -> float:
        return self.seconds([*running, *self.waiting]) / self.workers
