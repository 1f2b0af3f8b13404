"""Deciding which stored series still hold, and where each series of this run goes.

A key covers what can be read from the code. What a user's code was seen to depend on as it ran is
stored beside the series, and a spot check covers the rest. A series that no longer holds is
computed again in a new folder, so that earlier runs still open.
"""

import importlib.metadata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property, partial

from simstudy.engine.file_reads import CHANGED, FileRead, file_digest
from simstudy.engine.fingerprint import digest
from simstudy.engine.fitting import Work
from simstudy.engine.plan import Plan, Planned, Series
from simstudy.engine.spot_check import REPLICATIONS, SpotCheck, spot_check
from simstudy.engine.study import Scenario
from simstudy.engine.worker import METRICS, Reply, Request
from simstudy.store.manifest import EstimatorRecord, Manifest, ScenarioRecord
from simstudy.store.series import ShardFile, Sources, Store
from simstudy.store.shard import Shard, joined

Member = tuple[Planned, Series]
DIFFERS = "a spot check gave other numbers than the stored ones"


class Reuse:
    def __init__(self, plan: Plan, store: Store, earlier: Manifest | None, fresh: bool) -> None:
        self.store, self._plan, self._fresh = store, plan, fresh
        self._folders: dict[str, str] = {}  # by key
        self._sources: dict[str, Sources] = {}  # by folder
        self._reasons: dict[str, str] = {}  # by key, until they have been told
        self._checked: set[str] = set()  # folders, and the labels of new methods
        self._file_digest = cache(file_digest)
        self._earlier = _counterparts(plan, earlier)
        self._explained: set[tuple[Scenario, str]] = set()

    def outputs(self, planned: Planned, series: Series) -> str:
        """Return the folder of what the method gave."""
        watched = planned.dgp_code.has_user_code or series.code.has_user_code
        return self._folder(series.key, planned, watched)

    def scores(self, planned: Planned, series: Series) -> str:
        """Return the folder that the summary reads, which for the usual scores is the same."""
        outputs = self.outputs(planned, series)
        if not planned.scoring:
            return outputs
        return self._folder(
            digest(outputs, planned.scoring), planned, planned.has_user_code(series)
        )

    def unrepeatable(self, planned: Planned, series: Series) -> set[str]:
        sources = self._sources.get(self.scores(planned, series))
        return sources.unrepeatable if sources else set()

    def spot_checks(
        self, members: Iterable[Member]
    ) -> Iterator[tuple[Work, Callable[[], Request], list[Member]]]:
        """Yield the checks of the stored series that hold a user's code, and of each new method."""
        groups: dict[tuple[str, bool, range], list[Member]] = defaultdict(list)
        for planned, series in members:
            folder = self.scores(planned, series)
            if not planned.has_user_code(series) or folder in self._checked:
                continue
            self._checked.add(folder)
            rows = self._first_rows(folder) or self._first_rows(self.outputs(planned, series))
            if rows or (series.code.has_user_code and series.label not in self._checked):
                self._checked.add(series.label)
                groups[planned.draws, series.blockwise, rows or range(1)].append((planned, series))
        for (*_, rows), group in groups.items():
            every = frozenset(series.key for _, series in group)
            work = group[0][0].work([series for _, series in group], every)
            yield work, partial(self._request, group, rows), group

    def apply(self, planned: Planned, series: Series, check: SpotCheck | None) -> None:
        """Act on a spot check. None is one that could not be finished."""
        outputs, scores = self.outputs(planned, series), self.scores(planned, series)
        has_outputs = bool(self.store.files(outputs))
        if has_outputs and (check is None or check.outputs_differ):
            self._start_again(series.key, DIFFERS)
        elif self.store.files(scores) and (check is None or check.scores_differ):
            self._start_again(digest(outputs, planned.scoring), DIFFERS)
            self._reasons[series.key] = DIFFERS
        self._checked.add(scores := self.scores(planned, series))
        if check and check.unrepeatable:
            self._update(scores, Sources(unrepeatable=set(check.unrepeatable)))

    def record(self, planned: Planned, series: Series, reply: Reply) -> None:
        """Store what a user's code depended on. This comes before the shard that it concerns."""
        if not planned.has_user_code(series):
            return
        known, functions = self._plan.fingerprints.functions, planned.dgp_code.functions

        def files(owners: set[str], reached: set[str]) -> dict[str, str]:
            def matters(read: FileRead) -> bool:
                # A function that read it for another method may have kept it for this one.
                shared = any(one in reached or one not in known for one in read.functions)
                return shared or not owners.isdisjoint(read.owners)

            return {path: read.digest for path, read in reply.reads.items() if matters(read)}

        tried = Sources(files={path: read.digest for path, read in planned.dgp_reads.items()})
        own = files({series.key}, functions | series.code.functions)
        folders = {
            self.scores(planned, series): own | files({METRICS}, planned.per_fit_code.functions),
            self.outputs(planned, series): own,
        }
        for folder, found in folders.items():
            self._update(folder, tried, Sources(files=found, modules=set(reply.modules)))

    def explain(self, gaps: Iterable[tuple[Planned, Series, list[range]]]) -> list[str]:
        """Return a line for each method that is about to be computed again, with the reason."""
        counts = Counter(
            (series.label, reason)
            for planned, series, missing in gaps
            if (reason := self._reason(planned, series, min(gap.start for gap in missing)))
        )
        return [
            f"Recomputing {label}{f' in {count:,} scenarios' * (count > 1)}: {reason}."
            for (label, reason), count in counts.items()
        ]

    def _reason(self, planned: Planned, series: Series, first_missing: int) -> str | None:
        outputs, scores = self.outputs(planned, series), self.scores(planned, series)
        reasons = [
            self._reasons.pop(k, None) for k in (series.key, digest(outputs, planned.scoring))
        ]
        if damaged := self.store.damaged & {outputs, scores}:
            self.store.damaged -= damaged
            reasons.append("a stored file was damaged")
        earlier, place = self._earlier.get(planned.scenario), (planned.scenario, series.label)
        record = earlier.estimators.get(series.label) if earlier else None
        if earlier and record and first_missing < earlier.replications:
            reasons += [self._change(planned, series, record)] * (place not in self._explained)
        self._explained.add(place)
        return next(filter(None, reasons), None)

    def _change(self, planned: Planned, series: Series, earlier: EstimatorRecord) -> str:
        """Say why the fits of the latest run do not serve this one."""
        for name, now in series.inputs.items():
            if earlier.inputs.get(name) != now:
                return f"{name} has changed"
        outputs, scores = self.outputs(planned, series), self.scores(planned, series)
        if earlier.outputs != outputs:
            return "another run started it afresh, and did not finish"
        if earlier.key != scores:
            return "the new measures need something that was not kept"
        files = self.store.files(outputs)
        if any(file.traits.lacks_vectors for file in files) or (planned.scoring and not files):
            return "its estimates were not kept"
        return "some stored files are missing"

    def _folder(self, key: str, planned: Planned, has_user_code: bool) -> str:
        if key not in self._folders:
            versions = self.store.versions(key)
            reason = "--fresh asks for that" if self._fresh and versions else None
            for folder in () if self._fresh else versions:
                problem = self._outdated(folder) if has_user_code else None
                reason = reason or problem
                if not problem:
                    self._continue(key, folder, planned)
                    break
            else:
                self._start_again(key, reason)
        return self._folders[key]

    def _start_again(self, key: str, reason: str | None, files: Sequence[ShardFile] = ()) -> None:
        self._folders[key] = self.store.add_version(key, files)
        self._reasons |= {key: reason} if reason else {}

    def _continue(self, key: str, folder: str, planned: Planned) -> None:
        """Use this folder or, if some of its shards must be computed again, a copy of the rest."""
        timeout, keeps = planned.scenario.timeout, self._plan.study.keep_estimates

        def problem(file: ShardFile) -> str | None:
            if file.traits.timeout and (timeout is None or timeout > file.traits.timeout):
                return "some fits ran out of time at a lower timeout"
            if file.traits.lacks_vectors and keeps:
                return "its estimates were not kept"
            return "some failures may have been the machine's doing" if file.traits.retry else None

        files = self.store.files(folder)
        self._folders[key] = folder
        if reason := next(filter(None, map(problem, files)), None):
            self._start_again(key, reason, [file for file in files if not problem(file)])
            if folder in self._sources:
                self._update(self._folders[key], self._sources[folder])

    def _outdated(self, folder: str) -> str | None:
        if (sources := self.store.sources(folder)) is None:
            return "the record of what it read is lost" if self.store.files(folder) else None
        for path, then in sources.files.items():
            if self._file_digest(path) != then:
                return f"{path} has changed"
        for name, version in sources.versions.items():
            changed = self._versions.get(name) != version
            if changed and not sources.modules.isdisjoint(self._modules_of(name)):
                return f"{name} is no longer at version {version}"
        self._sources[folder] = sources
        return None

    def _update(self, folder: str, *found: Sources) -> None:
        known = self._sources.get(folder)
        sources = known or Sources()
        for more in found:
            files = {
                k: v if sources.files.get(k, v) == v else CHANGED for k, v in more.files.items()
            }
            sources = Sources.model_construct(
                files=sources.files | files,
                modules=sources.modules | more.modules,
                versions=self._versions,
                unrepeatable=sources.unrepeatable | more.unrepeatable,
            )
        if known is None or vars(sources) != vars(known):
            self.store.save_sources(folder, sources)
        self._sources[folder] = sources

    @cached_property
    def _versions(self) -> dict[str, str]:
        """Of every installed distribution. The first on the path is the one that is imported."""
        found = [one.metadata for one in importlib.metadata.distributions()]
        versions = {one["Name"]: one["Version"] for one in reversed(found) if "Name" in one}
        return {name: version for name, version in versions.items() if name != "simstudy"}

    def _modules_of(self, distribution: str) -> set[str]:
        listed = {name for name, owners in self._owners.items() if distribution in owners}
        return listed | {distribution.lower().replace("-", "_")}

    @cached_property
    def _owners(self) -> dict[str, list[str]]:
        return dict(importlib.metadata.packages_distributions())

    def _first_rows(self, folder: str) -> range:
        """The first few stored replications that follow each other."""
        rows = range(0)
        for file in sorted(self.store.files(folder), key=lambda file: file.rows.start):
            if file.traits.is_final and (not rows or file.rows.start == rows.stop):
                rows = range(rows.start if rows else file.rows.start, file.rows.stop)
        return rows[:REPLICATIONS]

    def _request(self, group: Sequence[Member], rows: range) -> Request:
        stored = {
            series.key: (
                self._stored(self.outputs(planned, series), rows),
                self._stored(self.scores(planned, series), rows) if planned.scoring else None,
            )
            for planned, series in group
        }
        return partial(spot_check, rows=rows, stored=stored)

    def _stored(self, folder: str, rows: range) -> Shard | None:
        parts, start = [], rows.start
        for file in sorted(self.store.files(folder), key=lambda file: file.rows.start):
            if start in file.rows and start in rows and file.traits.is_final:
                parts.append(
                    self.store.read(file).part(range(start, min(rows.stop, file.rows.stop)))
                )
                start = parts[-1].stop
        return joined(parts) if start == rows.stop else None


def _counterparts(plan: Plan, earlier: Manifest | None) -> dict[Scenario, ScenarioRecord]:
    """Pair the scenarios with an earlier run's: by their settings, and among equals in order."""
    records = defaultdict(list)
    for record in reversed(earlier.scenarios if earlier else ()):
        records[repr(record.settings)].append(record)
    places = ((one.scenario, records[repr(one.scenario.settings)]) for one in plan.scenarios)
    return {scenario: found.pop() for scenario, found in places if found}
