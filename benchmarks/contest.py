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
SLOW_SECONDS, FAR_BEHIND = 0.2, 3  # a peer that is both is timed in the first round only
Program = Callable[[Problem], tuple[float, Answer]]
Peers = Mapping[str, Sequence[Program]]  # a peer's ordinary settings; none if it is not installed


class Gaps(NamedTuple):
    """How far a peer's answer is from ours."""

    curve: float  # the worst relative difference between the tuning criteria
    choice: float  # the relative excess of our criterion at its penalty over our minimum
    fit: float  # between the fitted values, at its penalty

    def cells(self) -> dict[str, str]:
        return {f"{kind.title()} gap": f"{gap:.0e}" for kind, gap in self._asdict().items()}

    def within(self, limits: "Gaps") -> bool:
        return all(gap <= limit for gap, limit in zip(self, limits, strict=True))

    def in_words(self) -> str:
        return f"The gaps may be {self.curve:g}, {self.choice:g} and {self.fit:g} at most."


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

    programs = {name: variants for name, variants in {US: [ours], **peers}.items() if variants}
    for variants in programs.values():
        for variant in variants:
            variant(problem_of(Shape(40, 10), 0))
    ours(problem_of(shape, 0))  # a new shape may reach a kernel that is not yet compiled
    outcome = Outcome()
    for seed in rounds:
        problem, answers = problem_of(shape, seed), {}
        for name, variants in programs.items():
            runs = [best_of(partial(variant, problem), settings.patience) for variant in variants]
            fastest = int(np.argmin([seconds for seconds, _ in runs]))
            programs[name], (seconds, answers[name]) = [variants[fastest]], runs[fastest]
            outcome.seconds[name].append(seconds)
            outcome.residuals[name].append(problem.residual(answers[name]))
        for name in list(programs)[1:]:
            outcome.gaps[name].append(_gaps(problem, answers[US], answers[name]))
        best = min(outcome.seconds[name][0] for name in list(programs)[1:])
        limit = max(SLOW_SECONDS, FAR_BEHIND * best)
        programs = {
            name: variants
            for name, variants in programs.items()
            if name == US or outcome.seconds[name][0] <= limit
        }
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
