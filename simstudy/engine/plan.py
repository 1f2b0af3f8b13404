"""From a study to what must be computed. Whatever is wrong with it is refused here, at once."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil

from simstudy.core.errors import InputError, within
from simstudy.core.user_code import without_bytecode
from simstudy.engine.fingerprint import Fingerprints
from simstudy.engine.study import Scenario, Study
from simstudy.engine.worker import one_thread
from simstudy.estimators.base import Estimator
from simstudy.measures.group_sums import GROUPS

BARE_WORKER = 200e6  # bytes


@dataclass(frozen=True, eq=False)
class Series:
    """One estimator on one stream of draws. Scenarios that have it in common compute it once."""

    key: str  # its place in the store
    estimator: Estimator
    blockwise: bool


@dataclass(frozen=True, eq=False)
class Planned:
    scenario: Scenario
    draws: str  # scenarios with the same value see the same draws and take the same measures
    series: dict[str, Series]  # by label
    skipped: dict[str, str]  # the reasons, by label
    width: int  # about how many numbers are stored for each fit
    memory: float  # about how many bytes a worker needs


@dataclass(frozen=True, eq=False)
class Plan:
    study: Study
    scenarios: list[Planned]
    fingerprints: Fingerprints
    metrics: tuple[str, ...] = ()  # the names in the summary that can be known before any fit
    has_user_methods: bool = True  # which may add further named numbers

    @property
    def fits(self) -> int:
        """How many the study asks for, before any that `precision` adds."""
        most: dict[str, int] = {}
        for planned in self.scenarios:
            for series in planned.series.values():
                most[series.key] = max(most.get(series.key, 0), planned.scenario.replications)
        return sum(most.values())


def make_plan(study: Study) -> Plan:
    fingerprints = Fingerprints()
    with importable(study.folder), without_bytecode():
        scenarios = [_plan(scenario, fingerprints) for scenario in study.scenarios]
    if not any(planned.series for planned in scenarios):
        reasons = "; ".join(f"{label}: {why}" for label, why in scenarios[0].skipped.items())
        raise InputError(f"No estimator applies ({reasons}). Choose others from `simstudy list`.")
    return Plan(study, scenarios, fingerprints)


def where(settings: dict[str, object]) -> str:
    """The words that name a scenario, to follow a statement about it."""
    return " at " * bool(settings) + ", ".join(f"{key}={value}" for key, value in settings.items())


@contextmanager
def importable(folder: Path | None) -> Iterator[None]:
    """Let users' functions import, when they are called, the modules beside their study."""
    before = list(sys.path)
    sys.path.append(str(folder or Path.cwd()))
    try:
        yield
    finally:
        sys.path[:] = before


def _plan(scenario: Scenario, fingerprints: Fingerprints) -> Planned:
    dgp, measures = scenario.dgp, scenario.measures
    memory = BARE_WORKER + dgp.memory()
    _refuse_beyond_memory(memory, scenario)
    draws = fingerprints(dgp, scenario.seed, measures)
    with within("dgp"), one_thread(dgp):
        truth = dgp.truth(scenario.seed)
    measures.weight_for(truth)
    series, skipped = {}, {}
    for label, estimator in scenario.estimators.items():
        with within(f"estimator.{label}"):
            if reason := estimator.skip_reason(truth):
                skipped[label] = reason
                continue
        blockwise = dgp.block_size > 1 and estimator.takes_blocks(truth)
        series[label] = Series(fingerprints(draws, estimator), estimator, blockwise)
    width = 2 + 4 * (dgp.block_size == 1) + 2 * len(measures.followed(truth.p))
    memory += 32 * GROUPS * truth.p * len(series)
    _refuse_beyond_memory(memory, scenario)
    return Planned(scenario, draws, series, skipped, width + len(measures.metrics), memory)


def _refuse_beyond_memory(needed: float, scenario: Scenario) -> None:
    if needed > BARE_WORKER + 1e8 and needed > (total := psutil.virtual_memory().total):
        raise InputError(
            f"One replication{where(scenario.settings)} needs about {needed / 1e9:,.0f} GB of"
            f" memory, but this machine has {total / 1e9:,.0f} GB. Lower dgp.n and dgp.p, or dgp.K."
        )
