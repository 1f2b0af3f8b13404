"""Rebuilding one replication, exactly as a run drew and fitted it."""

import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from simstudy.core.arrays import Indices, Matrix, Vector
from simstudy.core.draws import Means, Sample
from simstudy.core.errors import FitError, InputError, suggest
from simstudy.core.truth import Block
from simstudy.engine.plan import importable
from simstudy.engine.study import Scenario, Study
from simstudy.engine.worker import Bench, Work, one_thread, single, warnings_raise


@dataclass(frozen=True, eq=False)
class RegressionDraw:
    X: Matrix
    y: Vector
    beta: Vector
    clusters: Indices | None


@dataclass(frozen=True, eq=False)
class MeansDraw:
    estimate: Vector
    V: Matrix
    theta: Vector


@dataclass(frozen=True, eq=False)
class Replayed:
    coef: Vector
    scores: dict[str, float]  # as in the store


def replay_command(
    arguments: Sequence[str] | None, scenario: int, label: str, replication: int
) -> str | None:
    """None for a study made of Python objects, which no command can name."""
    if arguments is None:
        return None
    which = ["--scenario", str(scenario), f"--estimator={label}", "--replication", str(replication)]
    return shlex.join(["simstudy", "replay", *arguments, *which])


def draw(study: Study, number: int, replication: int) -> RegressionDraw | MeansDraw:
    with _replication(study, number, replication) as (_, draws):
        data, coef = draws.data, draws.truth.coef.copy()
        if isinstance(data, Means):
            return MeansDraw(data.values[0].copy(), data.by_name()["V"], coef)
        assert isinstance(data, Sample)
        return RegressionDraw(data.X.copy(), data.y.copy(), coef, data.regressors.clusters)


def replay(
    study: Study, number: int, replication: int, label: str | None = None
) -> Iterator[tuple[str, Replayed]]:
    """Fit each estimator that applies, or just one. Whatever a run would record is raised."""
    scenario = _scenario(study, number, replication)
    if label is not None and label not in scenario.estimators:
        raise InputError(f"There is no estimator {label!r}. {suggest(label, scenario.estimators)}")
    truth = scenario.dgp.truth(scenario.seed)
    if label is not None and (reason := scenario.estimators[label].skip_reason(truth)):
        raise InputError(f"{label} is skipped in scenario {number}: {reason}.")

    def fit(name: str) -> tuple[str, Replayed]:
        with _replication(study, number, replication) as (bench, draws):
            fits, scores = bench.fit(name, draws)
            columns = scores.one_row()
            for title, metric in scenario.measures.metrics:
                columns[title] = float(metric.score(draws, fits)[0])
                if not abs(columns[title]) < float("inf"):
                    raise FitError(f"The metric {title} is {columns[title]}.")
        return name, Replayed(fits.coef[0], columns)

    wanted = scenario.estimators if label is None else [label]
    return (fit(name) for name in wanted if not scenario.estimators[name].skip_reason(truth))


def _scenario(study: Study, number: int, replication: int) -> Scenario:
    if not 0 <= replication < 2**63:
        raise InputError(f"replication is {replication}, but they are numbered from 0 up.")
    if not 0 <= number < len(study.scenarios):
        last = len(study.scenarios) - 1
        raise InputError(f"scenario is {number}, but this study's are numbered 0 to {last}.")
    return study.scenarios[number]


@contextmanager
def _replication(study: Study, number: int, replication: int) -> Iterator[tuple[Bench, Block]]:
    scenario = _scenario(study, number, replication)
    dgp = scenario.dgp
    bench = Bench(Work(dgp, scenario.seed, scenario.measures, scenario.estimators, False))
    with importable(study.folder), one_thread(dgp), warnings_raise():
        yield bench, single(bench.draw(replication // dgp.block_size), replication)
