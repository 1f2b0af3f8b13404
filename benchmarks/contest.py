"""Every program in turn on the same data sets: their times, and how their answers compare."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from benchmarks.problems import Answer, Problem, draw_data, tuning_problem
from benchmarks.settings import Settings, Shape
from benchmarks.timing import best_of, clocked
from simstudy.estimators.base import Estimator
from simstudy.estimators.elastic_net import ElasticNet
from simstudy.estimators.lasso import Lasso
from simstudy.estimators.ridge import Ridge

US = "simstudy"
Program = Callable[[Problem], tuple[float, Answer]]
Peers = Mapping[str, Sequence[Program]]  # a peer's ordinary settings; none if it is not installed


class Gaps(NamedTuple):
    """How far a peer's answer is from ours."""

    curve: float  # the worst relative difference between the tuning criteria
    choice: float  # the relative excess of our criterion at its penalty over our minimum
    fit: float  # between the fitted values, at its penalty


@dataclass(frozen=True)
class Outcome:
    """By program, a value for each data set."""

    seconds: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    residuals: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    gaps: dict[str, list[Gaps]] = field(default_factory=lambda: defaultdict(list))


def hold(
    shape: Shape, ridge_weight: float, peers: Peers, rounds: range, settings: Settings
) -> Outcome:
    def problem_of(size: Shape, seed: int) -> Problem:
        return tuning_problem(*draw_data(size, seed), ridge_weight, seed)

    tiny, trial = problem_of(Shape(40, 10), 0), problem_of(shape, 0)
    programs = {
        name: _fastest(variants, tiny, trial, settings)
        for name, variants in {US: [ours], **peers}.items()
        if variants
    }
    ours(trial)  # a new shape may reach a kernel that is not yet compiled
    outcome = Outcome()
    for seed in rounds:
        problem, answers = problem_of(shape, seed), {}
        for name, program in programs.items():
            seconds, answers[name] = best_of(partial(program, problem), settings.patience)
            outcome.seconds[name].append(seconds)
            outcome.residuals[name].append(problem.residual(answers[name]))
        for name in list(programs)[1:]:
            outcome.gaps[name].append(_gaps(problem, answers[US], answers[name]))
    return outcome


def ours(problem: Problem) -> tuple[float, Answer]:
    """Through the public interface, with its checks of the options and the data."""
    seconds, fit = clocked(lambda: tuned_estimator(problem).fit(problem.X, problem.y))
    assert fit.curve is not None and fit.penalty is not None
    return seconds, Answer(fit.coef, fit.penalty, fit.curve.penalties, fit.curve.values)


def tuned_estimator(problem: Problem) -> Estimator:
    grid, folds = problem.penalties.tolist(), problem.folds.tolist()
    if problem.ridge_weight == 0:
        return Lasso(penalty="cv", folds=folds, grid=grid)
    if problem.ridge_weight == 1:
        return Ridge(penalty="loo", grid=grid)
    return ElasticNet(penalty="cv", ridge_weight=problem.ridge_weight, folds=folds, grid=grid)


def _fastest(
    variants: Sequence[Program], tiny: Problem, trial: Problem, settings: Settings
) -> Program:
    """Warm each setting up, and choose among them on a data set that is not timed again."""
    for variant in variants:
        variant(tiny)
    if len(variants) == 1:
        return variants[0]
    return min(variants, key=lambda variant: best_of(partial(variant, trial), settings.patience)[0])


def _gaps(problem: Problem, our: Answer, their: Answer) -> Gaps:
    if not np.isin(their.penalties, our.penalties).all():
        our = ours(replace(problem, penalties=np.append(their.penalties, their.penalty)))[1]
    rising, values = our.penalties[::-1], our.curve[::-1]
    exact = ElasticNet(their.penalty, problem.ridge_weight).fit(problem.X, problem.y)
    return Gaps(
        curve=np.abs(their.curve / np.interp(their.penalties, rising, values) - 1).max(),
        choice=np.interp(their.penalty, rising, values) / values.min() - 1,
        fit=problem.fit_gap(exact.coef, their.coef),
    )
