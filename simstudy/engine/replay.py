"""Rebuilding one replication, exactly as a run drew and fitted it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from simstudy.core.arrays import Vector
from simstudy.core.errors import FitError, InputError, suggest
from simstudy.core.user_code import copied
from simstudy.engine.conditions import one_thread
from simstudy.engine.fitting import Fitter, Work, single
from simstudy.engine.plan import importable
from simstudy.engine.study import Scenario, Study
from simstudy.measures.columns import column, is_internal, with_inference


@dataclass(frozen=True, eq=False)
class Replication:
    """One replication's data and true values. Each is also an attribute, as in `draw.X`."""

    data: Any
    truth: dict[str, Any]

    def __getattr__(self, name: str) -> Any:
        for named in vars(self).values():
            if name in named:
                return named[name]
        if name == "clusters":
            return None
        raise AttributeError(f"This replication has nothing named {name}.")


@dataclass(frozen=True, eq=False)
class Replayed:
    """One method's fit to one replication."""

    coef: Vector | None  # the estimate of the vector estimand, if it gave one
    scores: dict[str, float]  # as in `Results.replications`
    warning: str | None


def draw(study: Study, number: int, replication: int) -> Replication:
    scenario = _scenario(study, number, replication)
    work = Work(scenario.dgp, scenario.seed, scenario.measures, {}, {})
    with importable(study.folder), one_thread(scenario.dgp):
        block = single(Fitter(work).draw(replication), replication)
    return Replication(copied(block.data.by_name()), copied(block.truth.estimands))


def replay(
    study: Study, number: int, replication: int, label: str | None = None
) -> Iterator[tuple[str, Replayed]]:
    """Fit each estimator that applies, or just one. A failure that a run would record is raised."""
    scenario = _scenario(study, number, replication)
    if label is not None and label not in scenario.estimators:
        raise InputError(f"There is no estimator {label!r}. {suggest(label, scenario.estimators)}")
    with importable(study.folder):
        truth, settings = scenario.dgp.truth(scenario.seed), scenario.measures
    if label is not None and (reason := scenario.estimators[label].skip_reason(truth)):
        raise InputError(f"{label} is skipped in scenario {number}: {reason}.")

    def fit(name: str) -> tuple[str, Replayed]:
        inference = {"level": settings.level, "null_value": settings.null_value}
        work = Work(
            scenario.dgp,
            scenario.seed,
            settings.for_each_fit(truth),
            methods={name: scenario.estimators[name].with_settings(**inference)},
            labels={name: name},
            kept=frozenset([name]),
            warnings_fail=scenario.warnings == "fail",
            has_user_code=True,
        )
        with importable(study.folder):
            fitted = Fitter(work, strict=True).fit(range(replication, replication + 1)).fitted[name]
        shard = fitted.scores
        if problem := (shard.metric_failures | shard.failures).get(replication):
            raise FitError(problem)
        scores = with_inference(
            shard.without_vectors().columns, settings.estimands(truth), **inference
        )
        coef = fitted.outputs.columns.get(column("estimate", truth.vector))
        return name, Replayed(
            None if coef is None else coef[0],
            {key: float(values[0]) for key, values in scores.items() if not is_internal(key)},
            shard.warnings.get(replication),
        )

    wanted = scenario.estimators if label is None else [label]
    return (fit(name) for name in wanted if not scenario.estimators[name].skip_reason(truth))


def _scenario(study: Study, number: int, replication: int) -> Scenario:
    if not 0 <= replication < 2**63:
        raise InputError(f"replication is {replication}, but they are numbered from 0 up.")
    if not 0 <= number < len(study.scenarios):
        last = len(study.scenarios) - 1
        raise InputError(f"scenario is {number}, but this study's are numbered 0 to {last}.")
    return study.scenarios[number]
